"""A file of regions, laid over the grid."""

import numpy as np
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource
from exactextract.raster import NumPyRasterSource
from numpy.typing import NDArray

from tracescape.core.errors import UserError, suggest
from tracescape.core.grid import Frame, Grid
from tracescape.grids.settings import Regions
from tracescape.grids.zones import Zone, Zones
from tracescape.io.rasters.crs import area_from_equator
from tracescape.io.rasters.polygons import read_polygons

# Of a region's largest share of a cell. Less is rounding, where its edge runs along a cell's.
_LEAST_SHARE = 1e-7
_PIXELS = 2000


def read_zones(settings: Regions, grid: Grid) -> Zones:
    polygons = read_polygons(
        settings.files(), grid, settings.crs, settings.layer, settings.name, settings.where
    )
    # Under a figure's pixel, or a border that two regions share would be drawn as two lines.
    tolerance = grid.dx * min(1 / 4, max(grid.shape) / _PIXELS)
    regions, outlines = [], []
    for name, parts in polygons.groupby(level=0, dropna=False):
        shape = shapely.union_all(parts.to_numpy())
        cells, km2 = cell_coverage(shape, grid)
        if len(cells):
            regions.append(Zone(str(name) if name == name else "unnamed", cells, km2, shape.wkb))
            rings = shapely.get_rings(shapely.get_parts(shape.simplify(tolerance)))
            outlines += [shapely.get_coordinates(ring).astype(np.float32) for ring in rings]
    require_regions(settings, [region.name for region in regions])
    return Zones(regions, outlines)


def require_regions(settings: Regions, names: list[str]) -> None:
    """`names` are those of the regions that overlap the study area."""
    if not names:
        raise UserError(
            f"No region of {settings.files()[0].name} overlaps the study area. Check its `crs`."
        )
    for name in settings.show or ():
        if name not in names:
            raise UserError(
                f'`regions.show`: no region "{name}" lies in the study area. {suggest(name, names)}'
            )


def cell_coverage(shape: shapely.Geometry, grid: Grid) -> tuple[NDArray, NDArray]:
    """The valid cells that a shape overlaps, and the km² that it covers of each."""
    parts = shapely.get_parts(shape)
    polygons = _in_cells(shapely.multipolygons(parts[shapely.area(parts) > 0]), grid)
    left, top, right, bottom = polygons.bounds
    rows, columns = _span(top, bottom, grid.shape[0]), _span(left, right, grid.shape[1])
    if not rows or not columns:
        return np.array([], int), np.array([])
    window = NumPyRasterSource(
        np.zeros((len(rows), len(columns)), np.int8),
        *(columns.start, rows.start, columns.stop, rows.stop),
    )
    feature = JSONFeatureSource({"geometry": shapely.geometry.mapping(polygons), "properties": {}})
    found = exact_extract(window, feature, ["cell_id", "coverage"])[0]["properties"]
    share = np.asarray(found["coverage"], float)
    # exactextract counts rows from the largest y, which here is the last row.
    rows_from_last, column = np.divmod(found["cell_id"], len(columns))
    index = grid.index_of(rows[-1] - rows_from_last, columns.start + column)
    kept = np.flatnonzero((index >= 0) & (share > _LEAST_SHARE * share.max(initial=0)))
    kept = kept[np.argsort(index[kept])]
    return index[kept], share[kept] * grid.area_km2[index[kept]]


def _in_cells(shape: shapely.Geometry, frame: Frame) -> shapely.Geometry:
    """With columns and rows as x and y, so placed that a share of a cell is one on the ground."""

    def place(xy: NDArray) -> NDArray:
        column, row = (xy[:, 0] - frame.west) / frame.dx, (frame.north - xy[:, 1]) / frame.dy
        if frame.geographic:  # a cell narrows towards the pole
            whole_rows = np.floor(row)
            north = frame.north - frame.dy * whole_rows
            top, here, bottom = map(area_from_equator, (north, xy[:, 1], north - frame.dy))
            # A row beyond the pole has no area.
            row = whole_rows + np.divide(
                top - here, top - bottom, out=row - whole_rows, where=top > bottom
            )
        return np.column_stack([column, row])

    if frame.geographic:  # straight edges are bent by that
        shape = shape.segmentize(0.02)
    return shapely.transform(shape, place)


def _span(first: float, last: float, size: int) -> range:
    return range(max(int(np.floor(first)), 0), min(int(np.ceil(last)), size))
