"""Rasters' frames, and the study grid, whose values are kept for its valid cells only."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Frame:
    """Where a north-up raster lies."""

    crs: str  # WKT
    geographic: bool
    west: float
    north: float
    dx: float
    dy: float  # positive
    shape: tuple[int, int]  # rows, columns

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

    @property
    def circles_globe(self) -> bool:
        return self.geographic and abs(self.shape[1] * self.dx - 360) < self.dx / 2

    def window(self, rows: range, columns: range) -> Frame:
        """Some of the same cells. They may lie beyond the edges."""
        west, north = self.west + columns.start * self.dx, self.north - rows.start * self.dy
        shape = (len(rows), len(columns))
        return Frame(self.crs, self.geographic, west, north, self.dx, self.dy, shape)

    def row_and_column(self, x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
        """The cell of each point, inside the edges or not. Longitudes go the nearer way round."""
        if self.geographic:
            start = self.west + self.shape[1] * self.dx / 2 - 180
            x = (x - start) % 360 + start
        # The nudge keeps a point on a cell's edge from depending on rounding.
        places = ((self.north - y) / self.dy + 1e-9, (x - self.west) / self.dx + 1e-9)
        row, column = (np.floor(np.nan_to_num(p, nan=1e9).clip(-1e9, 1e9)) for p in places)
        return row.astype(np.int64), column.astype(np.int64)


@dataclass(frozen=True)
class Grid(Frame):
    """A frame, and the centre and area of each valid cell in row order."""

    cells: NDArray[np.int64]  # ascending flat indices into `shape`
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    area_km2: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.cells)

    def index_of(self, row: NDArray, column: NDArray) -> NDArray[np.int64]:
        """The position of each cell among the valid ones, or -1."""
        rows, columns = self.shape
        column = column % columns if self.circles_globe else column
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        flat = row * columns + column
        index = np.searchsorted(self.cells, flat).clip(max=len(self) - 1)
        return np.where(inside & (self.cells[index] == flat), index, -1)

    def spread(self, values: NDArray, fill: float = np.nan) -> NDArray:
        """Lay `values[..., cell]` out as rasters `[..., row, column]`."""
        lead = values.shape[:-1]
        flat = np.full((*lead, self.shape[0] * self.shape[1]), fill, np.result_type(values, fill))
        flat[..., self.cells] = values
        return flat.reshape(*lead, *self.shape)
