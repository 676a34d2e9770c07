"""Regions as cells and the area that they cover of each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.parallel import chunks

_VALUES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Zone:
    name: str
    cells: NDArray[np.int64]
    km2: NDArray[np.float64]
    outline: bytes | None = None  # as well-known binary, in the grid's CRS

    def mean(self, values: NDArray) -> NDArray:
        """Of `values[..., cell]`, by area."""
        return self._of_each_map(values, self._mean)

    def sd(self, values: NDArray) -> NDArray:
        """The standard deviation of `values[..., cell]`, by area."""
        return self._of_each_map(
            values, lambda own: np.sqrt(self._mean((own - self._mean(own)[..., None]) ** 2))
        )

    def quantile(self, values: NDArray, share: float) -> NDArray:
        """The value that this share of the area does not exceed."""
        return self._of_each_map(
            values,
            lambda own: np.quantile(own, share, axis=-1, weights=self.km2, method="inverted_cdf"),
        )

    def _mean(self, own: NDArray) -> NDArray:
        return (own * self.km2).sum(axis=-1) / self.km2.sum()

    def _of_each_map(self, values: NDArray, figure: Callable[[NDArray], NDArray]) -> NDArray:
        """A large region takes a few maps at a time."""
        if values.ndim == 1:
            return figure(values[self.cells])
        parts = chunks(len(values), _VALUES_AT_ONCE // len(self.cells))
        return np.concatenate([figure(values[part][..., self.cells]) for part in parts])


@dataclass(frozen=True)
class Zones:
    regions: list[Zone]
    outlines: list[NDArray]  # their rings, as x and y in the grid's CRS


def whole_area(grid: Grid) -> Zone:
    return Zone("whole study area", np.arange(len(grid)), grid.area_km2)
