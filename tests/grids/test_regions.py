"""Regions and masks from polygons."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
from builders import features, geotiff, grid_of
from shapely import Polygon, box

from tracescape.core.errors import UserError
from tracescape.grids.outlining import read_zones
from tracescape.grids.settings import Regions


def zone_of(folder, shape, grid, crs="EPSG:4326"):
    path = features(folder / "regions.gpkg", [shape], crs, n=["a"])
    return read_zones(Regions(path=path, name="n"), grid).regions[0]


def geodesic_km2(shape):
    area, _ = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shape.segmentize(0.001))
    return abs(area) / 1e6


@pytest.mark.parametrize(
    "shape",
    [
        box(10.2, 52.95, 13.7, 52.956) | box(10.2, 52.9, 10.25, 52.96),
        box(11.5, 50.01, 11.502, 50.012),
        box(10.5, 50.5, 10.500001, 53.5),
        Polygon([(10.1, 50.2), (13.9, 53.6), (13.9, 53.601)]),
        box(9, 49, 12.5, 52.5) - box(10.7, 50.7, 11.2, 51.2),
    ],
)
def test_a_region_covers_its_geodesic_area_of_each_cell(tmp_path, shape):
    grid = grid_of((10, 50, 14, 54))
    zone = zone_of(tmp_path, shape, grid)
    cells = map(box, grid.lon - 0.5, grid.lat - 0.5, grid.lon + 0.5, grid.lat + 0.5, strict=True)
    parts = [shape & cell for cell in cells]
    expected = np.array([geodesic_km2(part) if part.area else 0 for part in parts])
    assert zone.cells.tolist() == np.flatnonzero(expected).tolist()
    assert zone.km2 == pytest.approx(expected[zone.cells], rel=2e-3)


def test_a_thin_region_on_a_projected_grid(tmp_path):
    grid = grid_of((4e6, 3e6, 4.003e6, 3.002e6), 1000, crs="EPSG:3035")
    zone = zone_of(tmp_path, box(4.0005e6, 3.0001e6, 4.003e6, 3.000101e6), grid, "EPSG:3035")
    assert zone.cells.tolist() == [3, 4, 5]
    assert zone.km2 == pytest.approx([0.0005, 0.001, 0.001], rel=1e-5)


def test_a_region_along_the_edges_of_cells_takes_no_neighbour(tmp_path):
    zone = zone_of(tmp_path, box(0.3, 0.3, 0.7, 0.6), grid_of((0, 0, 1, 1), 0.1))
    assert len(zone.cells) == 12


def test_a_region_across_the_date_line_and_up_to_the_pole(tmp_path):
    shape = box(175, 85, 180, 90) | box(-180, 85, -177, 90)
    zone = zone_of(tmp_path, shape, grid_of((-180, -90, 180, 90), 10))
    assert zone.cells.tolist() == [0, 35]
    assert zone.km2.sum() == pytest.approx(geodesic_km2(box(0, 85, 8, 90)), rel=1e-4)


def test_a_mask_takes_a_layer_as_regions_do(tmp_path):
    path = str(tmp_path / "land.gpkg")
    for layer, east in (("sea", 1), ("land", 3)):
        gpd.GeoSeries([box(0, 0, east, 1)], crs=4326).to_file(path, layer=layer)
    for key in ("layer", "variable"):
        assert len(grid_of((0, 0, 4, 1), mask={"path": path, key: "land"})) == 3
    with pytest.raises(UserError, match="Set `layer`"):
        grid_of((0, 0, 4, 1), mask=path)
    with pytest.raises(UserError, match="`layer` is for polygons"):
        grid_of((0, 0, 4, 1), mask={"path": geotiff(tmp_path / "a.tif", [[1] * 4]), "layer": "a"})
