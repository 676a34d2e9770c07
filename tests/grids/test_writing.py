"""Other programs read our files as we mean them."""

import geopandas as gpd
import numpy as np
import pytest
import rasterio
import shapely
import xarray as xr
from builders import features, grid_of
from cf_units import Unit
from standards import cf_problems

from tracescape.grids.outlining import read_zones
from tracescape.grids.settings import Regions
from tracescape.io import writing
from tracescape.io.cf_units import unit_attributes
from tracescape.io.rasters.crs import make_frame, make_grid
from tracescape.io.writing import grid_file, write_geotiff
from tracescape.maps.places import region_layer, write_layers


@pytest.mark.parametrize("epsg", [4326, 3035, 5070, 32632, 2227])
def test_netcdf_is_cf_and_lies_right_in_gdal(tmp_path, epsg):
    west, north, size = (170, 40, 5) if epsg == 4326 else (500_000, 2_000_000, 1000)
    grid = make_grid(make_frame(f"EPSG:{epsg}", west, north, size, size, (3, 4)), np.arange(1, 12))
    with grid_file(tmp_path / "a.nc", grid, title="A map") as file:
        file.add_months()
        file.write("v", np.tile(np.arange(1.0, 12), (12, 1)), long_name="δ18O", units="‰")
        file.write("flag", np.arange(11) > 5, long_name="a flag")
    assert cf_problems(tmp_path / "a.nc") == []
    with rasterio.open(f"netcdf:{tmp_path / 'a.nc'}:v") as raster:
        assert raster.crs.to_epsg() == epsg
        assert raster.transform == rasterio.Affine(size, 0, west, 0, -size, north)
        np.testing.assert_equal(raster.read(1).ravel(), [np.nan, *range(1, 12)])


def test_a_map_is_the_same_when_it_is_written_in_bands(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_CELLS_IN_A_BAND", 8)
    monkeypatch.setattr(writing, "_VALUES_AT_ONCE", 40)
    cells = np.array([1, 6, 17, 18, 27])  # the second band of two rows has none
    grid = make_grid(make_frame("EPSG:4326", 0, 7, 1, 1, (7, 4)), cells)
    values = np.arange(60.0).reshape(12, 5)
    with grid_file(tmp_path / "a.nc", grid) as file:
        file.add_months()
        file.write("v", values)
    expected = np.full((12, 28), np.nan)
    expected[:, cells] = values
    np.testing.assert_equal(xr.load_dataset(tmp_path / "a.nc").v.data.reshape(12, 28), expected)


@pytest.mark.parametrize(
    ("given", "value", "other"),
    [
        ("mg/L as N", 1, "g m-3"),
        ("µg/m³ as NO3 year-1", 1e-6, "g m-3 year-1"),
        ("permil year-1", 0.1, "percent year-1"),
        ("‰ VSMOW", 0.1, "percent"),
        ("kg/ha/yr", 0.1, "g m-2 year-1"),
        ("degrees Celsius", 274.15, "K"),
        ("m**2 s**-2", 1, "J/kg"),
        ("1e15 molecules/cm2", 1e19, "molecules/m2"),
    ],
)
def test_udunits_reads_a_unit_as_it_is_meant(given, value, other):
    attributes = unit_attributes(given)
    assert Unit(attributes["units"]).convert(1.0, other) == pytest.approx(value)
    assert attributes.get("original_units", attributes["units"]) == given


def test_an_unknown_unit_is_kept_but_not_claimed():
    assert unit_attributes("cattle/km2") == {"original_units": "cattle/km2"}


def test_a_geotiff_is_cloud_optimised(tmp_path):
    grid = grid_of([0, 0, 12, 6], 0.01)
    write_geotiff(tmp_path / "a.tif", grid, grid.lat, "latitude", "degrees")
    with rasterio.open(tmp_path / "a.tif") as raster:
        assert raster.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert (raster.block_shapes, raster.overviews(1)) == ([(512, 512)], [2, 4])


def test_regions_keep_their_shapes_names_and_means(tmp_path):
    boxes = [shapely.box(0, 0, 1, 2), shapely.box(1, 0, 2, 2), shapely.box(3, 0, 4, 2)]
    path = features(tmp_path / "in.gpkg", boxes, basin=["007", "Saône", "007"])
    grid, settings = grid_of([0, 0, 4, 2]), Regions(path=path, name="basin")
    layer = region_layer(settings, read_zones(settings, grid), grid, grid.lon)
    write_layers({"regions": layer}, grid.crs, tmp_path / "out.gpkg")
    regions = gpd.read_file(tmp_path / "out.gpkg", layer="regions").set_index("region")
    assert regions["mean"].to_dict() == pytest.approx({"007": 2, "Saône": 1.5})
    assert regions.geometry["007"].equals(boxes[0] | boxes[2])
