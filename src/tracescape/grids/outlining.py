"""A file of regions, laid over the grid."""

import numpy as np
import shapely

from tracescape.errors import UserError
from tracescape.grids.grid import Grid
from tracescape.grids.polygons import cover, read_polygons
from tracescape.grids.zones import Zone, Zones
from tracescape.study.analysis import Regions


def read_zones(settings: Regions, grid: Grid) -> Zones:
    polygons = read_polygons(settings.files(), grid, settings.crs, settings.layer, settings.name)
    regions, outlines = [], []
    for name, parts in polygons.groupby(level=0, dropna=False):
        shape = shapely.union_all(parts.to_numpy())
        cells, km2 = cover(shape, grid)
        if len(cells):
            regions.append(Zone(str(name) if name == name else "unnamed", cells, km2))
            rings = shapely.get_rings(shapely.get_parts(shape.simplify(grid.dx / 4)))
            outlines += [shapely.get_coordinates(ring).astype(np.float32) for ring in rings]
    if not regions:
        raise UserError(
            f"No region of {settings.files()[0].name} overlaps the study area. Check its `crs`."
        )
    return Zones(regions, outlines)
