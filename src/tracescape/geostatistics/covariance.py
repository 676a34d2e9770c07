"""How alike a field's values are at two places."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Structure:
    """Variation on one scale, with the covariance sill × (1 + smoothness × d) × exp(−d) at d
    ranges apart. A smoothness of 0 is the exponential model, and 1 is Matérn's of order 3/2."""

    sill: float
    range_km: float
    smoothness: float = 0.0


@dataclass(frozen=True)
class Covariance:
    structures: tuple[Structure, ...]
    nugget: float = 0.0  # of each place's own part, which no neighbour shares
    constant: float = 0.0  # of a level that all places share

    @property
    def sill(self) -> float:
        """The variance without the nugget."""
        return self.constant + sum(structure.sill for structure in self.structures)

    def at(self, km: NDArray) -> NDArray:
        """Between different places."""
        total = np.full(np.shape(km), self.constant)
        for structure in self.structures:
            ranges = km / structure.range_km
            total += structure.sill * (1 + structure.smoothness * ranges) * np.exp(-ranges)
        return total

    def as_array(self) -> NDArray:
        """For the kernel."""
        rows = [(own.sill, own.range_km, own.smoothness) for own in self.structures]
        return np.array(rows, float).reshape(-1, 3)
