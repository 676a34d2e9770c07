"""The study grid. Values are kept for its valid cells only, in row order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Grid:
    """A north-up raster, and the centre and area of each valid cell."""

    crs: str  # WKT
    geographic: bool
    west: float
    north: float
    dx: float
    dy: float  # positive
    shape: tuple[int, int]  # rows, columns
    cells: NDArray[np.int64]  # ascending flat indices into `shape`
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    area_km2: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def x(self) -> NDArray[np.float64]:
        return self.west + self.dx * (np.arange(self.shape[1]) + 0.5)

    @property
    def y(self) -> NDArray[np.float64]:
        return self.north - self.dy * (np.arange(self.shape[0]) + 0.5)

    @property
    def transform(self) -> tuple[float, float, float, float, float, float]:
        """The arguments of `Affine`."""
        return (self.dx, 0.0, self.west, 0.0, -self.dy, self.north)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        rows, columns = self.shape
        return (self.west, self.north - rows * self.dy, self.west + columns * self.dx, self.north)

    def spread(self, values: NDArray, fill: float = np.nan) -> NDArray:
        """Lay `values[..., cell]` out as rasters `[..., row, column]`."""
        lead = values.shape[:-1]
        flat = np.full((*lead, self.shape[0] * self.shape[1]), fill, np.result_type(values, fill))
        flat[..., self.cells] = values
        return flat.reshape(*lead, *self.shape)
