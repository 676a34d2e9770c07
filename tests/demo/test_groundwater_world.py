import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from sklearn.metrics import roc_auc_score

from tracescape.demo.groundwater import generate


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    generate(folder := tmp_path_factory.mktemp("groundwater"))
    return folder


def test_a_seed_gives_the_same_bytes(world, tmp_path):
    generate(tmp_path, seed=1)
    generate(tmp_path)
    for path in world.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes(), path.name


def test_the_layers_cover_the_basin(world):
    for name, size in {"dem": 250, "land_use": 250, "truth": 500, "recharge": 1000}.items():
        with rasterio.open(world / f"{name}.tif") as raster:
            assert tuple(raster.bounds) == (400_000, 4_700_000, 480_000, 4_760_000)
            assert (raster.crs.to_epsg(), raster.res) == (32626, (size, size))
    basin = gpd.read_file(world / "basin.gpkg").union_all()
    for name in ("geology.gpkg", "soils.shp"):
        polygons = gpd.read_file(world / name)
        assert polygons.crs.to_epsg() == 32626
        assert polygons.union_all().equals(basin)
        assert polygons.area.sum() == pytest.approx(basin.area)


def test_shallow_boreholes_exceed_as_the_truth_says(world):
    samples = pd.read_csv(world / "boreholes.csv").query("depth <= 100 and date >= '2019'")
    assert (samples["nitrate"] == "<50").sum() == 2
    samples["nitrate"] = pd.to_numeric(samples["nitrate"], errors="coerce")
    wells = samples.groupby("station")[["x", "y", "nitrate"]].max()
    with rasterio.open(world / "truth.tif") as raster:
        chance = np.ma.concatenate(list(raster.sample(wells[["x", "y"]].values, masked=True)))
    exceeds = (wells["nitrate"] >= 37.5)[~np.ma.getmaskarray(chance)]
    assert exceeds.mean() == pytest.approx(0.28, abs=0.02)
    assert chance.mean() == pytest.approx(exceeds.mean(), abs=0.05)
    assert roc_auc_score(exceeds, chance.compressed()) > 0.8
