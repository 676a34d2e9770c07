import json
from datetime import date

import numpy as np
import pytest
import rasterio
import xarray as xr
from builders import grid_of, map_of

from tracescape.core.layer import Layer
from tracescape.core.periods import periods
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.grids.outlining import read_zones
from tracescape.grids.settings import Regions
from tracescape.maps.assembly import write_map
from tracescape.maps.cube import Tile
from tracescape.maps.model_map import Dissimilarity, DissimilarityTile
from tracescape.maps.regional_table import regional_means
from tracescape.maps.regions import hotspots
from tracescape.maps.summaries import latitude_profile, summarise

GRID, TIME = grid_of((0, 0, 60, 60), 30), Time(start=2000, end=2001)
# Four cells, which double in the second year.
VALUES = (np.repeat([1, 2], 12)[:, None] * [1, 2, 3, 4]).astype(np.float32)


def cube_of(values):
    tiles = (Tile(p, c, values[p : p + 10, c : c + 3]) for p in (0, 10, 20) for c in (0, 3))
    return map_of(tiles, GRID, periods(TIME))


def polygons(path, **rings):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for name, ring in rings.items()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return Regions(path=str(path), name="name")


def test_blocks_become_a_map_that_xarray_and_gdal_agree_on(tmp_path):
    unlike = Dissimilarity([DissimilarityTile(0, 0, VALUES, threshold=3)])
    write_map(
        cube_of(VALUES),
        unlike,
        GRID,
        TIME,
        Target(name="y", unit="1"),
        [2.5],
        "title",
        tmp_path / "a.nc",
    )
    with xr.open_dataset(tmp_path / "a.nc") as file:
        np.testing.assert_array_equal(file.applicable.values.reshape(24, 4), VALUES <= 3)
        assert file.above_2_5.values[0].ravel() == pytest.approx([0, 0.25, 0.75, 1], abs=0.01)
        assert file.prediction.dims == ("time", "lat", "lon")
        assert file.prediction.sel(time="2001-03-01", lat=15, lon=45) == 8
        assert file.upper.sel(time="2000-12-01", lat=45, lon=15) == pytest.approx(
            1 + 0.9 * (1 + 1 / 101) ** 1.5,  # with the doubt in the level of 101 stations
            rel=1e-4,
        )
    with rasterio.open(f"netcdf:{tmp_path / 'a.nc'}:prediction") as file:
        assert (file.crs.to_epsg(), next(file.sample([(45, 15)]))[0]) == (4326, 4)


def test_means_changes_and_the_latitude_profile():
    years = [(date(year, 1, 1), date(year, 12, 31)) for year in (2000, 2001)]
    maps = summarise(cube_of(VALUES), periods(TIME), years).maps
    assert maps["mean"] == pytest.approx([1.5, 3, 4.5, 6])
    assert maps["change"] == pytest.approx([1, 2, 3, 4])
    assert maps["change_percent"] == pytest.approx([100] * 4)
    assert latitude_profile(maps["mean"], GRID)[
        ["lat", "mean"]
    ].to_numpy().ravel() == pytest.approx([15, 5.25, 45, 2.25])


def test_amounts_weight_the_means_and_seasons_divide():
    values = np.tile(np.arange(1, 13, dtype=np.float32), 2)[:, None] * np.ones(4, np.float32)
    rain = Layer("rain", np.tile(np.float32([3, *[0] * 10, 1]), (4, 1)), "normal")
    seasons = {"winter": [12, 1, 2], "summer": [6, 7, 8]}
    plain, weighted = (
        summarise(cube_of(values), periods(TIME), None, seasons, ("winter", "summer"), a)
        for a in (None, rain)
    )
    assert plain.maps["ratio"] == pytest.approx([5 / 7] * 4)
    assert weighted.annual == pytest.approx(np.full((2, 4), 15 / 4))
    assert weighted.maps["summer"] == pytest.approx([7] * 4)


def test_regions_are_weighted_by_the_area_that_they_cover(tmp_path):
    regions = polygons(
        tmp_path / "a.geojson",
        west=[[0, 0], [30, 0], [30, 60], [0, 60], [0, 0]],
        south=[[15, 0], [60, 0], [60, 30], [15, 30], [15, 0]],
        bowtie=[[40, 40], [50, 50], [50, 40], [40, 50], [40, 40]],
        elsewhere=[[100, 0], [110, 0], [110, 5], [100, 0]],
    )
    zones, summary = (
        read_zones(regions, GRID).regions,
        summarise(cube_of(VALUES), periods(TIME), None),
    )
    table = regional_means(summary, zones, dated=True).set_index(["region", "period"])
    north, south = np.sin(np.radians(60)) - 0.5, 0.5
    assert table["mean"]["west", 2000] == pytest.approx(
        (north + 3 * south) / (north + south), rel=3e-3
    )
    assert table["mean"]["south", 2001] == pytest.approx((6 * 0.5 + 8) / 1.5)
    assert (table["median"]["west", 2000], table["median"]["south", 2000]) == (3, 4)
    assert list(hotspots(summary.maps["mean"], np.ones(4), GRID, zones).region) == [
        "south",
        "west",
        "bowtie",
    ]


def test_no_hotspot_lies_outside_the_area_of_applicability():
    grid, values, inside = grid_of((0, 0, 10, 5)), np.zeros((5, 10)), np.ones((5, 10))
    values[0, :4], values[3:, 8] = [5, 6, 5, 20], 9
    inside[0, 3] = inside[3:] = 0.4
    table = hotspots(values.ravel(), inside.ravel(), grid, [])
    assert table[["peak", "share_applicable"]].to_numpy().tolist() == [[6, 1]]
    assert hotspots(values.ravel(), np.zeros(50), grid, []).empty


def test_without_regions_hot_patches_are_ranked():
    grid, values = grid_of((0, 0, 10, 5)), np.zeros((5, 10))
    values[0, :3], values[3:, 8] = 5, [9, 11]
    values[1, 0] = 5
    table = hotspots(values.ravel(), np.ones(len(grid)), grid, [])
    assert list(table["mean"]) == pytest.approx([10, 5], rel=1e-3)
    assert table[["peak_lat", "peak_lon"]].iloc[0].tolist() == [0.5, 8.5]
