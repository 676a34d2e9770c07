"""The tracers' maps on one grid, and the area in which origins are sought."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.grids.area import cells_of
from tracescape.grids.resample import is_finer, resample
from tracescape.grids.settings import Mask, Resample
from tracescape.io.rasters.crs import WGS84, make_grid, transformer
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import Raster
from tracescape.io.rasters.settings import GeoFile
from tracescape.origin.settings import Isoscape


@dataclass(frozen=True)
class Isoscapes:
    tracers: list[str]
    grid: Grid  # the cells where every tracer has a value
    mean: NDArray[np.float32]  # tracer × cell
    sd: NDArray[np.float32]

    @classmethod
    def read(cls, settings: Mapping[str, Isoscape]) -> Isoscapes:
        """Each has a `mean` and an `sd` by now."""
        means = [isoscape.mean for isoscape in settings.values() if isoscape.mean]
        everywhere = cells_of(open_raster(means[0]).frame)
        mean = np.array([_on_grid(file, everywhere, "bilinear") for file in means])
        sd = np.empty_like(mean)
        for row, (name, isoscape) in zip(sd, settings.items(), strict=True):
            given = isoscape.sd
            row[:] = (
                _on_grid(given, everywhere, "bilinear") if isinstance(given, GeoFile) else given
            )
            if (row < 0).any():
                raise UserError(
                    f"isoscapes.{name}.sd has negative values, so it is no standard deviation. "
                    "Check its `path`, `variable` and `nodata`."
                )
        valid = np.isfinite(mean + sd).all(axis=0)
        if not valid.any():
            raise UserError("No cell has a `mean` and an `sd` of every tracer. Check their `crs`.")
        return cls(list(settings), everywhere, mean, sd).within(valid)

    def within(self, kept: NDArray[np.bool_]) -> Isoscapes:
        grid = make_grid(self.grid, self.grid.cells[kept])
        return Isoscapes(self.tracers, grid, self.mean[:, kept], self.sd[:, kept])

    def cell_of(self, lat: NDArray, lon: NDArray) -> NDArray[np.int64]:
        """-1 off the map."""
        x, y = transformer(WGS84, self.grid.crs).transform(lon, lat)
        return self.grid.index_of(*self.grid.row_and_column(x, y))

    def at(self, lat: NDArray, lon: NDArray) -> tuple[NDArray, NDArray]:
        """The mean and the sd `[place, tracer]` at places on the map, bilinearly between the
        centres of the cells that have values."""
        grid = self.grid
        x, y = transformer(WGS84, grid.crs).transform(lon, lat)
        row, column = grid.row_and_column(x, y)
        east = x - (grid.west + (column + 0.5) * grid.dx)
        if grid.geographic:
            east = (east + 180) % 360 - 180
        across, down = east / grid.dx, (grid.north - y) / grid.dy - (row + 0.5)
        rows = [(row, 1 - abs(down)), (row + np.sign(down).astype(int), abs(down))]
        columns = [(column, 1 - abs(across)), (column + np.sign(across).astype(int), abs(across))]
        cells = np.array([grid.index_of(r, c) for r, _ in rows for c, _ in columns])
        weights = np.array([of_row * of_column for _, of_row in rows for _, of_column in columns])
        weights[cells < 0] = 0
        weights /= weights.sum(axis=0)
        mean, sd = (np.sum(part[:, cells] * weights, axis=1).T for part in (self.mean, self.sd))
        return mean, sd

    def correlation_of_detail(self) -> NDArray:
        """Between the tracers' steps from one cell to the next. A map's error is mostly detail
        that it lacks, so the detail that it has shows how two tracers' errors go together."""
        maps = self.grid.spread(self.mean)
        products = np.zeros((len(maps), len(maps)))
        for axis in (1, 2):
            steps = np.diff(maps, axis=axis).reshape(len(maps), -1).astype(float)
            steps = steps[:, np.isfinite(steps[0])]
            if steps.size:
                steps -= steps.mean(axis=1, keepdims=True)
                products += steps @ steps.T
        # Steps that differ only by the rounding of the values are no detail.
        rounding = (1e-5 * np.abs(self.mean).max(axis=1)) ** 2 * len(self.grid)
        sizes = np.sqrt(np.diag(products) + rounding + 1e-30)
        return products / np.outer(sizes, sizes)


@dataclass(frozen=True)
class SearchArea:
    """The isoscapes within the mask, and each cell's prior for a unit of area."""

    isoscapes: Isoscapes
    prior: NDArray[np.float32]

    @classmethod
    def read(cls, isoscapes: Isoscapes, mask: Mask | None, prior: GeoFile | None) -> SearchArea:
        if mask:
            try:
                inside = np.isin(isoscapes.grid.cells, cells_of(isoscapes.grid, mask).cells)
            except UserError as error:
                raise UserError(str(error).replace("`grid.mask`", "`mask`")) from None
            if not inside.any():
                raise UserError("`mask` leaves no cell of the isoscapes. Check its `crs`.")
            isoscapes = isoscapes.within(inside)
        if not prior:
            return cls(isoscapes, np.ones(len(isoscapes.grid), np.float32))
        density = np.nan_to_num(_on_grid(prior, isoscapes.grid, "nearest", blank_as=0))
        if density.min() < 0:
            raise UserError("`prior` has negative values. If they mark blanks, set its `nodata`.")
        if not density.any():
            raise UserError("`prior` is zero or blank wherever the isoscapes have values.")
        return cls(isoscapes, density / density.max())

    @property
    def grid(self) -> Grid:
        return self.isoscapes.grid


def open_map(file: GeoFile) -> Raster:
    raster = open_raster(file)
    if raster.count > 1:
        raise UserError(
            f"{raster.label} holds {raster.count} maps, and one is needed. Choose a band with "
            "`variable`, or average them first."
        )
    return raster


def _on_grid(
    file: GeoFile, grid: Grid, if_coarser: Resample, blank_as: float | None = None
) -> NDArray[np.float32]:
    raster = open_map(file)
    if is_finer(raster.frame, grid):
        return resample(raster, grid, "average", blank_as=blank_as)[:, 0]
    return resample(raster, grid, if_coarser)[:, 0]
