"""Places on the ground and among the predictors' values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.sphere import to_xyz
from tracescape.uncertainty.applicability import Axis


@dataclass(frozen=True)
class Places:
    xyz: NDArray
    predictors: NDArray  # place × axis, standardised and weighted by importance

    @classmethod
    def of(cls, block: Block, axes: list[Axis]) -> Places:
        """A predictor that changes with time counts by its mean."""
        predictors = np.empty((len(block.lat), len(axes)))
        for column, axis in zip(predictors.T, axes, strict=True):
            column[:] = axis.of(block).by_period().mean(axis=1)
        return cls(to_xyz(block.lat, block.lon), predictors)

    def __len__(self) -> int:
        return len(self.xyz)

    def __getitem__(self, rows: NDArray | slice | list[int]) -> Places:
        return Places(self.xyz[rows], self.predictors[rows])


def spread_out(xyz: NDArray, most: int) -> tuple[NDArray, NDArray]:
    """Some of the places, each the farthest from those before it, and the nearest of them to every
    place."""
    if len(xyz) <= most:
        return np.arange(len(xyz)), np.arange(len(xyz))
    by_axis = np.ascontiguousarray(xyz.T)
    chosen, nearest = np.zeros(most, np.int64), np.zeros(len(xyz), np.int64)
    least = np.full(len(xyz), np.inf)
    for number in range(most):
        chosen[number] = least.argmax()
        squared = np.sum((by_axis - by_axis[:, [chosen[number]]]) ** 2, axis=0)
        nearest[squared < least] = number
        np.minimum(least, squared, out=least)
    return chosen, nearest
