"""The coordinates of a place for kriging: its position, its height, and a few predictors.

Two places are then near only if they are also alike, by as much as the likelihood finds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.samples import Samples
from tracescape.core.sphere import to_xyz
from tracescape.models.spatial.trend import value_and_rank

_MOST_PREDICTORS = 3


@dataclass(frozen=True)
class Axis:
    column: int
    knots: NDArray
    positions: NDArray  # along the axis, at each knot
    is_height: bool = False


@dataclass(frozen=True)
class Axes:
    further: list[Axis]  # height comes first

    @classmethod
    def of(cls, samples: Samples, y: NDArray) -> Axes:
        """Of the predictors that never change at a station, those that follow the sites' means
        most closely count, by their ranks."""
        _, first, site = np.unique(samples.site, return_index=True, return_inverse=True)
        means, heights, ranked = np.bincount(site, y) / np.bincount(site), [], []
        for column in samples.static_columns():
            values = samples.x[first, column].astype(float)
            is_known = ~np.isnan(values)
            if not (is_known.any() and np.ptp(values[is_known]) and np.ptp(means)):
                continue
            knots, (_, ranks) = value_and_rank(values[is_known])
            if column in samples.columns_of("elevation"):
                heights.append(Axis(column, knots, knots / 1000, is_height=True))
            else:
                axis = Axis(column, knots, ranks)
                ranked.append((abs(np.corrcoef(_along(axis, values), means)[0, 1]), axis))
        ranked.sort(key=lambda pair: -pair[0])
        return cls(heights + [axis for _, axis in ranked[:_MOST_PREDICTORS]])

    @property
    def heights(self) -> int:
        return sum(axis.is_height for axis in self.further)

    def places(self, block: Block) -> NDArray:
        further = [_along(axis, block.columns[axis.column].values[:, 0]) for axis in self.further]
        return np.column_stack([to_xyz(block.lat, block.lon), *further])


def _along(axis: Axis, values: NDArray) -> NDArray:
    return np.nan_to_num(np.interp(values, axis.knots, axis.positions), nan=axis.positions.mean())
