"""The map files' values, thinned until they fit in the page."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.report.packing import pack_integers, pack_words
from tracescape.report.rounding import as_levels

FINE, COARSE = 3, 2  # significant digits
# What a laptop's browser unpacks and redraws without a wait.
_MOST_VALUES, _MOST_PIXELS = 8_000_000, 4_000_000
_PROBE_PERIODS = 12
_INTERVAL = ("lower", "upper")

Variables = Mapping[str, Any]  # of open NetCDF files, on [row, column] or [period, row, column]


@dataclass(frozen=True)
class Thinned:
    """Each block of `step` × `step` cells shows one of them.

    A mean over the block would blur peaks, and its interval would be that of no place.
    """

    step: int
    digits: int
    cells: NDArray[np.int64]  # flat indices: one for each block, then the stations' own
    blocks: int
    values: dict[str, NDArray]  # [cell, period]
    packed: dict[str, Any]


def thin(variables: Variables, grid: Grid, station_cells: NDArray, budget: int) -> Thinned:
    """The finest version that takes at most `budget` characters."""
    periods = max(len(v) if v.ndim == 3 else 1 for v in variables.values())
    step = pixel = pixel_size(grid)
    while True:
        shown = block_cells(grid, step)
        own = np.setdiff1d(station_cells, shown)
        # Stations keep their own cells, unless those would crowd out the map.
        affordable = len(own) * periods <= budget / 4
        cells = np.concatenate([shown, own]) if affordable else shown
        last = len(shown) == 1
        excess = len(cells) * periods / _MOST_VALUES
        if excess <= 1 or last:
            probe = _read(variables, cells, _PROBE_PERIODS)
            values = probe if periods <= _PROBE_PERIODS else None
            for digits in (FINE, COARSE):
                packed = _pack(probe, cells, digits)
                excess = _size(packed, periods) / budget
                if (excess <= 1 or last) and periods > _PROBE_PERIODS:
                    values = values or _read(variables, cells, periods)
                    packed = _pack(values, cells, digits)
                    excess = _size(packed, periods) / budget
                if values and (excess <= 1 or last):
                    return Thinned(step, digits, cells, len(shown), values, packed)
        step = max(step + pixel, int(step * np.sqrt(excess)) // pixel * pixel)


def pixel_size(grid: Grid) -> int:
    """In cells. A block is a whole number of pixels, so coasts stay sharper than values."""
    return int(np.ceil(np.sqrt(grid.shape[0] * grid.shape[1] / _MOST_PIXELS)))


def block_cells(grid: Grid, step: int) -> NDArray[np.int64]:
    """The valid cell nearest the middle of each block, so that rivers and coasts keep a value."""
    if step == 1:
        return grid.cells
    rows, columns = (-(-size // step) for size in grid.shape)
    valid = np.zeros((rows * step, columns * step), bool)
    valid[: grid.shape[0], : grid.shape[1]] = grid.spread(np.ones(len(grid), bool), False)
    down, across = np.divmod(np.arange(step**2), step)
    order = np.argsort(np.hypot(down - (step - 1) / 2, across - (step - 1) / 2), kind="stable")
    blocks = valid.reshape(rows, step, columns, step).swapaxes(1, 2).reshape(rows, columns, -1)
    row, column = np.nonzero(blocks.any(axis=2))
    chosen = order[blocks[row, column][:, order].argmax(axis=1)]
    return (row * step + down[chosen]) * grid.shape[1] + column * step + across[chosen]


def _read(variables: Variables, cells: NDArray, periods: int) -> dict[str, NDArray]:
    """A period at a time, since the whole of a variable may not fit in memory."""

    def at_cells(raster: NDArray) -> NDArray:
        return np.ma.filled(raster.ravel()[cells].astype(np.float32), np.nan)

    return {
        name: np.column_stack([at_cells(v[period]) for period in range(min(len(v), periods))])
        if v.ndim == 3
        else at_cells(v[:])[:, None]
        for name, v in variables.items()
    }


def _pack(values: dict[str, NDArray], cells: NDArray, digits: int) -> dict[str, Any]:
    bounds = [name for name in _INTERVAL if name in values]
    on_one_scale = [values[name] for name in ("prediction", *bounds)]
    # Where values can be negative, those near zero are no more exact than the others.
    is_signed = any((field < 0).any() for field in on_one_scale)
    levels, (prediction, *of_bounds) = as_levels(on_one_scale, digits, evenly=is_signed)
    fields = {"prediction": _field(prediction, levels=pack_words(levels))}
    for name, codes in zip(bounds, of_bounds, strict=True):
        # An interval follows its prediction, so only the distance between them is news.
        fields[name] = _field(codes - prediction, base="prediction")
    for name, field in values.items():
        if name not in fields:
            # A trend costs little beside a series, and dissimilarity needs little detail.
            levels, (codes,) = as_levels([field], digits - 1 if name == "dissimilarity" else FINE)
            fields[name] = _field(codes, levels=pack_words(levels))
    return {"cells": pack_integers(cells), "fields": fields}


def _field(codes: NDArray, **meaning: str) -> dict[str, Any]:
    return {"periods": codes.shape[1], "codes": pack_integers(codes), **meaning}


def _size(packed: dict[str, Any], periods: int) -> float:
    """In characters, once the series have all their periods."""
    to_come = (
        len(field["codes"]["data"]) * (periods / field["periods"] - 1)
        for field in packed["fields"].values()
        if field["periods"] > 1
    )
    return len(json.dumps(packed)) + sum(to_come)
