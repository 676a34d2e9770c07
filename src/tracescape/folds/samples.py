"""The training table: each observation beside its predictors."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.block import Block, Column
from tracescape.periods import Dates


@dataclass(frozen=True)
class Samples:
    names: tuple[str, ...]  # of the predictors
    categorical: tuple[bool, ...]
    x: NDArray[np.float32]  # row × predictor
    y: NDArray[np.float64]
    station: NDArray[np.str_]
    site: NDArray[np.int64]  # rows of one site, such as a cell's stations, always share a fold
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    time: Dates

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: NDArray) -> "Samples":
        return replace(self, **{name: values[rows] for name, values in self._by_row().items()})

    def block(self) -> Block:
        only_step = np.zeros(1, np.int64)
        columns = [Column(self.x[:, [i]], only_step) for i in range(len(self.names))]
        return Block(columns, self.lat, self.lon, self.time[:, None])

    def _by_row(self) -> dict[str, NDArray]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
