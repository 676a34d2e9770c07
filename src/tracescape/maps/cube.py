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
class Piece:
    periods: NDArray[np.int64]  # positions on the study's time axis
    first_cell: int
    scores: NDArray[np.float32]  # period × cell, on the model scale
    calibration: Calibration


class Cube:
    """Values are worked out from the scores as they are read, so intervals never force a refit."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = list(pieces)
        self.periods = 1 + max(int(piece.periods.max()) for piece in self.pieces)
        self.cells = max(piece.first_cell + piece.scores.shape[1] for piece in self.pieces)

    @classmethod
    def load(cls, paths: Iterable[Path]) -> "Cube":
        """Each block is a list of pieces."""
        return cls(piece for block in store.load_all(list, paths) for piece in block)

    def cell_chunks(self) -> list[slice]:
        return chunks(self.cells, VALUES_AT_ONCE // self.periods)

    def read(
        self, field: Field, periods: slice = slice(None), cells: slice = slice(None)
    ) -> NDArray[np.float32]:
        """`[period, cell]`."""
        rows, columns = range(self.periods)[periods], range(self.cells)[cells]
        values = np.empty((len(rows), len(columns)), np.float32)
        for piece in self.pieces:
            steps = np.flatnonzero((piece.periods >= rows.start) & (piece.periods < rows.stop))
            start = max(columns.start, piece.first_cell)
            stop = min(columns.stop, piece.first_cell + piece.scores.shape[1])
            if len(steps) and start < stop:
                scores = np.asarray(
                    piece.scores[steps, start - piece.first_cell : stop - piece.first_cell]
                )
                into = (
                    piece.periods[steps] - rows.start,
                    slice(start - columns.start, stop - columns.start),
                )
                values[into] = piece.calibration.values(scores, field)
        return values
