"""A map, as the blocks that it was predicted in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tracescape.core.parallel import chunks
from tracescape.io import paging, store

VALUES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Tile:
    """A range of periods × a range of cells."""

    first_period: int
    first_cell: int
    values: NDArray[np.float32]  # period × cell

    @classmethod
    def of(cls, by_cell: NDArray, first_period: int, first_cell: int) -> Self:
        return cls(first_period, first_cell, np.ascontiguousarray(by_cell.T, np.float32))


class Cube:
    def __init__(self, tiles: Iterable[Tile]) -> None:
        self.tiles = list(tiles)
        self.periods = max(tile.first_period + tile.values.shape[0] for tile in self.tiles)
        self.cells = max(tile.first_cell + tile.values.shape[1] for tile in self.tiles)

    @classmethod
    def load(cls, paths: Iterable[Path]) -> Self:
        return cls(store.load_all(Tile, paths))

    def cell_chunks(self) -> list[slice]:
        return chunks(self.cells, VALUES_AT_ONCE // self.periods)

    def by_cells(self, compute: Callable[[slice], NDArray]) -> NDArray:
        """`[..., cell]`, computed for some cells at a time."""
        return paging.joined(map(compute, self.cell_chunks()), self.cells, axis=-1)

    def read(self, periods: slice = slice(None), cells: slice = slice(None)) -> NDArray[np.float32]:
        """`[period, cell]`."""
        rows, columns = range(self.periods)[periods], range(self.cells)[cells]
        values = np.empty((len(rows), len(columns)), np.float32)
        for tile in self.tiles:
            into_rows, own_rows = _overlap(rows, tile.first_period, tile.values.shape[0])
            into_columns, own_columns = _overlap(columns, tile.first_cell, tile.values.shape[1])
            values[into_rows, into_columns] = tile.values[own_rows, own_columns]
        return values

    def at_cells(self, cells: NDArray[np.int64]) -> NDArray[np.float32]:
        """`[period, cell]`, of cells in any order."""
        values = np.empty((self.periods, len(cells)), np.float32)
        for tile in self.tiles:
            own, (periods, count) = cells - tile.first_cell, tile.values.shape
            inside = (own >= 0) & (own < count)
            rows = slice(tile.first_period, tile.first_period + periods)
            values[rows, inside] = tile.values[:, own[inside]]
        return values


def _overlap(wanted: range, first: int, count: int) -> tuple[slice, slice]:
    """The shared part, as it lies in what is wanted and in a tile."""
    start, stop = max(wanted.start, first), min(wanted.stop, first + count)
    if start >= stop:
        return slice(0), slice(0)
    return slice(start - wanted.start, stop - wanted.start), slice(start - first, stop - first)
