"""Resampling: a tile of the grid and many steps at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Frame, Grid
from tracescape.grids.axis_weights import along_axes, kernel_scale
from tracescape.grids.date_line import split_at_date_line
from tracescape.grids.settings import Resample
from tracescape.io import paging
from tracescape.io.rasters.crs import WGS84, bounds_in, cell_areas, same_crs, transformer
from tracescape.io.rasters.raster import Raster

_VALUES_AT_ONCE, _RESULTS_AT_ONCE = 2**24, 2**26
_LEAST_WEIGHT = 1e-3  # less is rounding, where the grids' edges meet

# Changes `[step, row, column]` before it is resampled; it is told where the values lie.
Prepare = Callable[[NDArray, Frame], NDArray]


@dataclass(frozen=True)
class Tile:
    raster: Raster
    source: Frame
    target: Frame
    positions: NDArray  # of its valid cells among the grid's
    cells: NDArray  # flat, within the tile
    rows: range  # of the raster
    columns: range


def resample(
    raster: Raster,
    grid: Grid,
    method: Resample,
    groups: Sequence[NDArray] = (np.arange(1),),
    prepare: Prepare = lambda values, frame: values,
    blank_as: float | None = None,
    weights: Sequence[NDArray] | None = None,
) -> NDArray[np.float32]:
    """`[cell, group]`: each group of steps averaged, then resampled. Blank cells take no part.

    With `blank_as` they count as that number in a cell that has any value; zero keeps totals.
    `weights` are those of each group's steps, which otherwise count alike.
    """
    weights = weights or [np.ones(len(group)) for group in groups]
    result = paging.empty((len(grid), len(groups)), np.float32)
    result.fill(np.nan)
    options = _kernel_scales(raster.frame, grid) if method == "bilinear" else {}
    # Where a cell reaches past the raster's edge, that part must count as blank.
    padded = method == "average" and blank_as is not None
    most_cells = _RESULTS_AT_ONCE // len(groups)
    parts = split_at_date_line(raster, grid)
    for tile in (tile for part in parts for tile in _tiles(*part, grid, padded, most_cells)):
        source = tile.source
        most = max(
            1, _VALUES_AT_ONCE // int(max(np.prod(source.shape), np.prod(tile.target.shape)))
        )
        for first in range(0, len(groups), most):
            batch = groups[first : first + most]
            values = _group_means(batch, weights[first : first + most], tile, prepare, most)
            warped = _warp(values, source, tile.target, method, blank_as, options)
            picked = warped.reshape(len(batch), -1)[:, tile.cells]
            result[tile.positions, first : first + len(batch)] = picked.T
    return result


def is_finer(source: Frame, grid: Grid) -> bool:
    """Whether the source's cells are clearly smaller than the grid's, along both sides."""
    sides = source.dx / grid.dx, source.dy / grid.dy
    return cells_per_cell(source, grid) * min(sides) / max(sides) > 1.2


def cells_per_cell(source: Frame, grid: Grid) -> float:
    """About how many of the source's cells fit in one of the grid's."""
    middle = len(grid) // 2
    there = transformer(WGS84, source.crs).transform(grid.lon[middle], grid.lat[middle])
    row, column = map(int, source.row_and_column(*map(np.array, there)))
    row, column = min(max(row, 0), source.shape[0] - 1), min(max(column, 0), source.shape[1] - 1)
    cell = source.window(range(row, row + 1), range(column, column + 1))
    return float(grid.area_km2[middle] / cell_areas(cell).item())


def _kernel_scales(source: Frame, grid: Grid) -> dict[str, float]:
    """GDAL would guess these from each block's size, and so blur small blocks of any layer."""
    if source.geographic and grid.geographic:
        scales = [source.dx / grid.dx, source.dy / grid.dy]
    else:
        scales = [max(cells_per_cell(source, grid), 1) ** -0.5] * 2
    return {f"{axis}SCALE": kernel_scale(s) for axis, s in zip("XY", scales, strict=True)}


def _tiles(
    raster: Raster, positions: NDArray, grid: Grid, padded: bool, most_cells: int
) -> Iterator[Tile]:
    """Halve the valid cells until their results and the raster under them fit in memory."""
    row, column = np.divmod(grid.cells[positions], grid.shape[1])
    rows, columns = range(row.min(), row.max() + 1), range(column.min(), column.max() + 1)
    target = grid.window(rows, columns)
    under = _window_under(raster.frame, target, padded)
    size = max(len(under[0]) * len(under[1]), len(rows) * len(columns))
    if (size > _VALUES_AT_ONCE or len(positions) > most_cells) and len(positions) > 1:
        along, span = (row, rows) if len(rows) >= len(columns) else (column, columns)
        first_half = along < span[len(span) // 2]
        yield from _tiles(raster, positions[first_half], grid, padded, most_cells)
        yield from _tiles(raster, positions[~first_half], grid, padded, most_cells)
    elif len(under[0]) and len(under[1]):
        cells = (row - rows.start) * len(columns) + column - columns.start
        yield Tile(raster, raster.frame.window(*under), target, positions, cells, *under)


def _window_under(source: Frame, target: Frame, padded: bool) -> tuple[range, range]:
    """The source's rows and columns that a target needs: just those, where the cells coincide."""
    west, south, east, north = bounds_in(target, source.crs)
    is_warped = not same_crs(source.crs, target.crs)
    if source.geographic and is_warped and not -180 <= west < east <= 180:
        west, east = -180, 180  # the tile's rectangle reaches round the back
    if not np.isfinite([west, south, east, north]).all():
        return range(source.shape[0]), range(source.shape[1])
    down = (source.north - np.array([north, south])) / source.dy
    across = (np.array([west, east]) - source.west) / source.dx
    coincide = not is_warped and all(
        np.abs(edges - edges[0].round() - [0, count]).max() < _LEAST_WEIGHT
        for edges, count in zip((down, across), target.shape, strict=True)
    )
    if coincide:
        return range(round(down[0]), round(down[1])), range(round(across[0]), round(across[1]))
    margin = 2 + int(max(np.ptp(down) / target.shape[0], np.ptp(across) / target.shape[1]))
    rows, columns = (
        range(int(np.floor(a)) - margin, int(np.ceil(b)) + margin) for a, b in (down, across)
    )
    beyond = margin if padded else 0
    rows = _clipped(rows, source.shape[0], beyond)
    return rows, columns if source.geographic else _clipped(columns, source.shape[1], beyond)


def _clipped(span: range, size: int, beyond: int) -> range:
    return range(max(span.start, -beyond), min(span.stop, size + beyond))


def _group_means(
    groups: Sequence[NDArray], weights: Sequence[NDArray], tile: Tile, prepare: Prepare, most: int
) -> NDArray:
    def read(steps: NDArray) -> Iterator[NDArray]:
        for run in np.split(steps, np.flatnonzero(np.diff(steps) != 1) + 1):
            for first in range(run[0], run[-1] + 1, most):
                span = slice(first, min(first + most, run[-1] + 1))
                yield prepare(tile.raster.read(span, tile.rows, tile.columns), tile.source)

    if all(len(group) == 1 for group in groups):
        runs = list(read(np.concatenate(groups)))
        return np.concatenate(runs) if runs[1:] else runs[0]
    means = []
    for group, remaining in zip(groups, weights, strict=True):
        total: NDArray | float = 0.0
        count: NDArray | float = 0.0
        for values in read(group):
            weight, remaining = np.split(remaining, [len(values)])
            is_valid = ~np.isnan(values)
            total += np.einsum("s,src->rc", weight, np.where(is_valid, values, 0))
            count += np.einsum("s,src->rc", weight, is_valid)
        means.append((total / np.where(count, count, np.nan)).astype(np.float32))
    return np.stack(means)


def _warp(
    values: NDArray,
    source: Frame,
    target: Frame,
    method: Resample,
    blank_as: float | None,
    options: dict[str, float],
) -> NDArray:
    same_bounds = np.allclose(source.bounds, target.bounds, 0, _LEAST_WEIGHT * source.dx)
    if source.shape == target.shape and same_bounds and same_crs(source.crs, target.crs):
        return values

    if method in ("nearest", "mode"):
        return np.concatenate([_by_gdal(b[None], source, target, method, np.nan) for b in values])
    # Values and their weights are resampled apart. That skips blanks, keeps GDAL on its fast path,
    # and lets a cell count by its area on the ground.
    blank = np.isnan(values)
    masks = ~(blank[:1] if (blank == blank[0]).all() else blank)
    area = cell_areas(source) if method == "average" else np.ones((1, 1))
    area = (area / area.max()).astype(np.float32)
    bands = np.empty((len(values) + len(masks) + 1, *source.shape), np.float32)
    np.copyto(np.multiply(values, area, out=bands[: len(values)]), 0, where=blank)
    np.multiply(masks, area, out=bands[len(values) : -1])
    bands[-1] = area
    if same_crs(source.crs, target.crs):
        warped = along_axes(bands, source, target, method)
    else:
        warped = _by_gdal(bands, source, target, method, None, **options)
    total, weight, full = warped[: len(values)], warped[len(values) : -1], warped[-1:]
    covered = weight > (_LEAST_WEIGHT * full if method == "bilinear" else 1e-6 * full)
    if blank_as is not None:
        total, weight = total + blank_as * (full - weight), full
    return total / np.where(covered, weight, np.nan)


def _by_gdal(
    bands: NDArray,
    source: Frame,
    target: Frame,
    method: Resample,
    nodata: float | None,
    **options: float,
) -> NDArray:
    import rasterio  # which a NetCDF file in the grid's CRS does without
    from rasterio.vrt import WarpedVRT

    def profile(frame: Frame) -> dict:
        height, width = frame.shape
        transform = rasterio.Affine(*frame.transform)
        return {"crs": frame.crs, "transform": transform, "height": height, "width": width}

    with rasterio.MemoryFile() as memory:
        layout = {"count": len(bands), "dtype": "float32", "nodata": nodata, "interleave": "band"}
        with memory.open("GTiff", **layout, **profile(source)) as stored:
            stored.write(bands.astype(np.float32, copy=False))
        resampling = rasterio.enums.Resampling[method]
        # Unlike `reproject`, a warped VRT can place cells exactly, not to an eighth of one.
        with (
            memory.open() as stored,
            WarpedVRT(
                stored, resampling=resampling, tolerance=1e-4, **options, **profile(target)
            ) as warped,
        ):
            return warped.read()
