"""Classes as numbers, so that the order of their codes means nothing."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.block import Block
from tracescape.folds.samples import Samples


@dataclass(frozen=True)
class ClassMeans:
    """Each class becomes its mean target, the order in which a tree's best split lies."""

    tables: dict[int, tuple[NDArray, NDArray]]  # by column: the codes, and their means
    overall: float  # for a class that training did not meet

    @classmethod
    def fit(cls, samples: Samples) -> "ClassMeans":
        overall, tables = float(samples.y.mean()), {}
        for column in np.flatnonzero(samples.categorical):
            codes, member = np.unique(samples.x[:, column], return_inverse=True)
            means = np.bincount(member, samples.y) / np.bincount(member)
            # A class seen at few sites is drawn towards the overall mean, by one site's worth.
            sites = np.bincount(np.unique(np.column_stack([member, samples.site]), axis=0)[:, 0])
            tables[int(column)] = codes, (sites * means + overall) / (sites + 1)
        return cls(tables, overall)

    def encode_samples(self, samples: Samples) -> Samples:
        x = np.array(samples.x)
        for column in self.tables:
            x[:, column] = self._encode(column, x[:, column])
        return replace(samples, x=x)

    def encode_block(self, block: Block) -> Block:
        columns = [
            replace(column, values=self._encode(i, column.values)) if i in self.tables else column
            for i, column in enumerate(block.columns)
        ]
        return replace(block, columns=columns)

    def _encode(self, column: int, values: NDArray) -> NDArray[np.float32]:
        codes, means = self.tables[column]
        position = np.searchsorted(codes, values).clip(max=len(codes) - 1)
        return np.where(codes[position] == values, means[position], self.overall).astype(np.float32)
