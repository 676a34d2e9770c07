"""A model's map, as the blocks that it was predicted in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracescape import store
from tracescape.models.calibration import Calibration, Field
from tracescape.parallel import chunks

VALUES_AT_ONCE = 2**22


@dataclass(frozen=True)
class PredictedBlock:
    first_period: int
    first_cell: int
    scores: NDArray[np.float32]  # period × cell, on the model scale
    calibration: Calibration


class Cube:
    """Values are worked out from the scores as they are read, so intervals never force a refit."""

    def __init__(self, blocks: Iterable[PredictedBlock]) -> None:
        self.blocks = list(blocks)
        self.periods = max(block.first_period + block.scores.shape[0] for block in self.blocks)
        self.cells = max(block.first_cell + block.scores.shape[1] for block in self.blocks)

    @classmethod
    def load(cls, paths: Iterable[Path]) -> "Cube":
        return cls(store.load_all(PredictedBlock, paths))

    def cell_chunks(self) -> list[slice]:
        return chunks(self.cells, VALUES_AT_ONCE // self.periods)

    def read(
        self, field: Field, periods: slice = slice(None), cells: slice = slice(None)
    ) -> NDArray[np.float32]:
        """`[period, cell]`."""
        wanted = range(self.periods)[periods], range(self.cells)[cells]
        values = np.empty((len(wanted[0]), len(wanted[1])), np.float32)
        for block in self.blocks:
            firsts = (block.first_period, block.first_cell)
            into, source = zip(*map(_overlap, wanted, firsts, block.scores.shape), strict=True)
            if (scores := np.asarray(block.scores[source])).size:
                values[into] = block.calibration.values(scores, field)
        return values


def _overlap(wanted: range, first: int, size: int) -> tuple[slice, slice]:
    start = max(wanted.start, first)
    stop = max(min(wanted.stop, first + size), start)
    return slice(start - wanted.start, stop - wanted.start), slice(start - first, stop - first)
