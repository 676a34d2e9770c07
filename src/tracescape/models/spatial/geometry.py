"""Distance as a field sees it: longer in one direction than in another, and in height."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Geometry:
    """A linear map of places, whose columns are x, y, z and then further axes such as height."""

    east: NDArray
    north: NDArray
    stretch: tuple[float, float] = (0, 0)  # along the meridian, and along the diagonal, as logs
    # The km that a unit of each further axis counts as. Axes beyond these are dropped.
    further: NDArray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def around(cls, places: NDArray) -> Geometry:
        centre = places[:, :3].mean(axis=0)
        east = np.array([-centre[1], centre[0] + 1e-9, 0])
        north = np.cross(centre + 1e-9, east)
        return cls(east / np.linalg.norm(east), north / np.linalg.norm(north))

    def apply(self, places: NDArray) -> NDArray:
        """The sum is written out, since BLAS's would depend on the block."""
        matrix = self.matrix()
        moved = places[:, :1] * matrix[0]
        for axis in range(1, len(matrix)):
            moved += places[:, axis, None] * matrix[axis]
        return moved

    def matrix(self) -> NDArray:
        """Areas are kept."""
        straight, diagonal = self.stretch
        size = math.hypot(straight, diagonal) + 1e-12
        even, odd = math.cosh(size) - 1, math.sinh(size) / size
        in_plane = [
            [even - odd * straight, odd * diagonal],
            [odd * diagonal, even + odd * straight],
        ]
        plane, matrix = np.array([self.east, self.north]), np.diag([1.0, 1, 1, *self.further])
        matrix[:3, :3] += np.einsum("ia,ij,jb->ab", plane, in_plane, plane)
        return matrix
