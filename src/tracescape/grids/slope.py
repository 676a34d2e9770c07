"""Slope in percent, at the DEM's own resolution, since a coarser DEM is a flatter one."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracescape.grids.geometry import cell_areas, parse_crs
from tracescape.grids.grid import Frame
from tracescape.grids.raster import Raster
from tracescape.observations.units import conversion_factor


def slope_of(dem: Raster, unit: str) -> Raster:
    """By Horn's (1981) weights. `unit` is that of the elevations."""
    to_metres = conversion_factor(unit, "m")

    def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
        z = (
            dem.read(
                steps,
                range(rows.start - 1, rows.stop + 1),
                range(columns.start - 1, columns.stop + 1),
            )[0]
            * to_metres
        )
        across, down = _cell_sides(
            dem.frame.window(range(rows.start, rows.stop), range(columns.start, columns.stop))
        )
        slope = 100 * np.hypot(_rise(z) / across, _rise(z.T).T / down)
        return np.where(np.isnan(z[1:-1, 1:-1]), np.nan, slope).astype(np.float32)[None]

    rows, columns = map(np.arange, dem.frame.shape)
    return replace(dem, rows=rows, columns=columns, reader=reader, unit="%")


def _rise(z: NDArray) -> NDArray:
    """Per cell along the rows. At an edge or a blank, the differences that exist stand for the
    rest."""
    steps = np.diff(z, axis=1)
    known, steps = ~np.isnan(steps), np.nan_to_num(steps)

    def weighted(values: NDArray) -> NDArray:
        both_sides = values[:, 1:] + values[:, :-1]
        return both_sides[:-2] + 2 * both_sides[1:-1] + both_sides[2:]

    return weighted(steps) / np.maximum(weighted(known.astype(np.float32)), 1)


def _cell_sides(frame: Frame) -> tuple[NDArray, NDArray]:
    """Metres on the ground, west to east and north to south."""
    area = cell_areas(frame) * 1e6
    if frame.geographic:
        geod = parse_crs("EPSG:4326").get_geod()
        assert geod
        sine = np.sin(np.radians(frame.y))[:, None]
        down = np.radians(frame.dy) * geod.a * (1 - geod.es) / (1 - geod.es * sine**2) ** 1.5
    else:
        down = np.sqrt(area * frame.dy / frame.dx)
    return (area / down).astype(np.float32), down.astype(np.float32)
