"""Several rasters as one: steps in time, or tiles side by side."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError, listing
from tracescape.core.periods import Dates
from tracescape.io.rasters.crs import same_crs
from tracescape.io.rasters.raster import Axis, Raster, on_axes


def on_one_grid(first: Raster, other: Raster) -> bool:
    slack = first.frame.dx / 100
    edges = zip(first.frame.bounds, other.frame.bounds, strict=True)
    return (
        all(abs(own - theirs) <= slack for own, theirs in edges)
        and np.array_equal(first.rows, other.rows)
        and np.array_equal(first.columns, other.columns)
        and same_crs(first.frame.crs, other.frame.crs)
    )


def require_one_grid(rasters: list[Raster]) -> None:
    for other in rasters[1:]:
        if not on_one_grid(rasters[0], other):
            raise _different_grids(rasters[0], other)


def in_sequence(rasters: list[Raster]) -> Raster:
    """Of rasters on one grid."""
    if len(rasters) == 1:
        return rasters[0]
    _require_one_unit(rasters)
    steps = [(file, step) for file, raster in enumerate(rasters) for step in range(raster.count)]

    def reader(wanted: slice, rows: slice, columns: slice) -> NDArray:
        runs = [(file, list(run)) for file, run in groupby(steps[wanted], key=lambda s: s[0])]
        return np.concatenate(
            [rasters[f].reader(slice(run[0][1], run[-1][1] + 1), rows, columns) for f, run in runs]
        )

    def joined(parts: list[NDArray | None]) -> NDArray | None:
        stated = [part for part in parts if part is not None]
        return np.concatenate(stated) if len(stated) == len(parts) else None

    return replace(
        rasters[0],
        label=f"{rasters[0].label} (with {len(rasters) - 1} more files)",
        reader=reader,
        count=len(steps),
        times=joined([raster.times for raster in rasters]),
        spans=joined([raster.spans for raster in rasters]),
    )


def mosaic(tiles: list[Raster]) -> Raster:
    """Blank between the tiles, and where one lacks a date. Where they overlap, the later counts."""
    if len(tiles) == 1:
        return tiles[0]
    corners = _corners(tiles)
    _require_one_unit(tiles)
    if any(tile.class_names != tiles[0].class_names for tile in tiles):
        raise UserError(f"{tiles[0].label} and the tiles beside it differ in their classes.")
    ends = corners + [tile.frame.shape for tile in tiles]
    height, width = ends.max(axis=0)
    fullest = max(tiles, key=lambda tile: tile.count)
    times, own_steps = _shared_steps(tiles, fullest)
    count = fullest.count if times is None else len(times)

    def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
        down, across = range(height)[rows], range(width)[columns]
        start, stop = np.array([down.start, across.start]), np.array([down.stop, across.stop])
        window = np.full((len(range(count)[steps]), len(down), len(across)), np.nan, np.float32)
        for number in np.flatnonzero(((corners < stop) & (ends > start)).all(axis=1)):
            low, high = np.maximum(corners[number], start), np.minimum(ends[number], stop)
            in_tile = list(map(slice, low - corners[number], high - corners[number], strict=True))
            in_window = list(map(slice, low - start, high - start, strict=True))
            for step, own_step in enumerate(own_steps[number][steps]):
                if own_step >= 0:
                    values = _cells(tiles[number], own_step, *in_tile)
                    window = window.astype(np.result_type(window, values), copy=False)
                    np.copyto(
                        window[step, in_window[0], in_window[1]], values, where=~np.isnan(values)
                    )
        return window

    frame = tiles[0].frame
    west = min(tile.frame.bounds[0] for tile in tiles)
    south = min(tile.frame.bounds[1] for tile in tiles)
    x, y = Axis(west, frame.dx, np.arange(width)), Axis(south, frame.dy, np.arange(height)[::-1])
    whole, rows, columns = on_axes(x, y, frame.crs)
    return replace(
        fullest,
        label=f"{tiles[0].label} (with {len(tiles) - 1} more tiles)",
        frame=whole,
        rows=rows,
        columns=columns,
        reader=reader,
        count=count,
        times=times,
        spans=fullest.spans if count == fullest.count else None,
    )


def _cells(tile: Raster, step: int, rows: slice, columns: slice) -> NDArray:
    """As `Raster.read` orders them, but with long class codes still exact."""
    down, across = tile.rows[rows], tile.columns[columns]
    spans = [slice(int(index.min()), int(index.max()) + 1) for index in (down, across)]
    stored = tile.reader(slice(step, step + 1), *spans)[0]
    return stored[down - down.min()][:, across - across.min()]


def _corners(tiles: list[Raster]) -> NDArray[np.int64]:
    """`[tile, (row, column)]` of each north-west cell in the mosaic."""
    first = tiles[0].frame
    west, south, east, north = np.array([tile.frame.bounds for tile in tiles]).T
    starts = np.column_stack([(north.max() - north) / first.dy, (west - west.min()) / first.dx])
    sizes = np.column_stack([(north - south) / first.dy, (east - west) / first.dx])
    for number, tile in enumerate(tiles):
        start, size = starts[number], sizes[number]
        misfit = max(np.abs(start - start.round()).max(), np.abs(size - tile.frame.shape).max())
        if misfit > 0.05 or not same_crs(first.crs, tile.frame.crs):
            raise _different_grids(tiles[0], tile)
        # Files that mostly cover the same ground are no tiles, and one would hide the other.
        shared = np.minimum(starts + sizes, start + size) - np.maximum(starts, start)
        hides = shared.clip(min=0).prod(axis=1)[:number] > 0.5 * size.prod()
        hides |= shared.clip(min=0).prod(axis=1)[:number] > 0.5 * sizes.prod(axis=1)[:number]
        if hides.any():
            raise _different_grids(tiles[hides.argmax()], tile)
    return starts.round().astype(np.int64)


def _shared_steps(tiles: list[Raster], fullest: Raster) -> tuple[Dates | None, list[NDArray]]:
    """The mosaic's dates, and at each of them every tile's own step, or -1."""
    stated = [tile.times for tile in tiles if tile.times is not None]
    if len(stated) < len(tiles):
        for tile in tiles:
            if tile.count != fullest.count:
                raise UserError(
                    f"The tile {tile.label} has {tile.count} of the {fullest.count} steps of "
                    f"{fullest.label}. Add its other files, or leave it out."
                )
        return None, [np.arange(fullest.count)] * len(tiles)
    assert fullest.times is not None
    times = np.append(fullest.times, np.setdiff1d(np.concatenate(stated), fullest.times))
    own_steps = []
    for own in stated:
        step_at = {time: step for step, time in enumerate(own)}
        if len(step_at) < len(own):
            raise UserError(f"{fullest.label} has several layers for one date and tile.")
        own_steps.append(np.array([step_at.get(time, -1) for time in times]))
    return times, own_steps


def _require_one_unit(rasters: list[Raster]) -> None:
    if len({raster.unit for raster in rasters}) > 1:
        units = listing(sorted({raster.unit for raster in rasters}))
        raise UserError(f"{rasters[0].label} and the files beside it differ in unit. {units}")


def _different_grids(first: Raster, other: Raster) -> UserError:
    return UserError(
        f"{first.label} and {other.label} lie on different grids. The files of a layer are steps "
        "on one grid, or tiles that lie side by side and have the same cells. Warp them to one "
        "grid first, for instance with gdalwarp."
    )
