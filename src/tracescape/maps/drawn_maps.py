"""Equally likely maps, drawn block by block and joined into one file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tracescape.core.grid import Grid
from tracescape.core.parallel import chunks
from tracescape.core.periods import periods
from tracescape.core.sphere import to_xyz
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.io import paging
from tracescape.io.writing import grid_file
from tracescape.maps.cube import Cube, Tile
from tracescape.maps.model_map import ModelMap
from tracescape.uncertainty.draws import ErrorDraws

_VALUES_AT_ONCE, _MOST_CELLS_AT_ONCE = 2**21, 2**15


def draw_tile(mapped: ModelMap, grid: Grid, cells: slice, count: int, seed: int) -> Tile:
    """Its rows are all periods of the first draw, then all of the second, and so on."""
    errors = mapped.errors
    values = paging.empty((count, len(errors.times), cells.stop - cells.start), np.float32)
    for part in chunks(values.shape[2], min(_VALUES_AT_ONCE // count, _MOST_CELLS_AT_ONCE)):
        own = slice(cells.start + part.start, cells.start + part.stop)
        places = to_xyz(grid.lat[own], grid.lon[own])
        draws = ErrorDraws(errors.model, places, errors.sizes[own], count, seed)
        predicted = mapped.cube.read(cells=own)
        for period, time in enumerate(errors.times):
            values[:, period, part] = draws.values(predicted[period], time).T
    return Tile(0, cells.start, values.reshape(-1, values.shape[2]))


def write_draws(
    tiles: Sequence[Tile], grid: Grid, time: Time | None, target: Target, path: Path
) -> None:
    drawn, steps = Cube(tiles), len(periods(time))
    meaning = f"equally likely maps of {target.outcome.name}"
    with grid_file(path, grid, title=meaning) as file:
        if time:
            file.add_time(periods(time))
        file.add_draws(drawn.periods // steps)
        file.write_in_parts("value", drawn.read, long_name=meaning, units=target.outcome.unit)
