"""From flow directions, at the study's resolution or finer, to a network between its cells.

A cell's outlet is its pixel with the largest upstream area, and it drains to the next outlet down
the fine river. Directions are never resampled, so upstream areas are exactly those of the fine
grid.
"""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Frame, Grid
from tracescape.core.kernels import kernel
from tracescape.grids.resample import cells_per_cell
from tracescape.grids.rivers.directions import Directions, read_directions
from tracescape.grids.rivers.flow_links import upstream_first
from tracescape.grids.rivers.network import FlowNetwork, pass_downstream
from tracescape.grids.settings import Flow
from tracescape.io.rasters.crs import areas_at, centres, make_grid


def require_fine_enough(flow: Frame, grid: Grid) -> None:
    if cells_per_cell(flow, grid) < 0.8:
        raise UserError(
            "The flow grid is coarser than the study grid, so it cannot say where the study's "
            "cells drain. Use a finer one, or raise `grid.resolution`."
        )


def build_network(directions: Directions, grid: Grid) -> FlowNetwork:
    require_fine_enough(directions.frame, grid)
    row, column = grid.row_and_column(*centres(directions.frame, directions.pixels, grid.crs))
    pixel_km2 = areas_at(directions.frame, directions.pixels)
    drained = pixel_km2[:, None].copy()
    pass_downstream(drained, directions.downstream, directions.order)
    outlet = _outlets(grid.index_of(row, column), drained[:, 0], directions.order, len(grid))
    _require_overlap(directions.frame, grid, outlet >= 0)
    drains_to, downstream = _follow(outlet, directions.downstream, directions.order)
    # A cell that the flow grid misses is a catchment of its own.
    used, alone = drains_to >= 0, np.flatnonzero(outlet < 0)
    alone_row, alone_column = np.divmod(grid.cells[alone], grid.shape[1])
    routing, cell = _routing_grid(
        grid, np.append(row[used], alone_row), np.append(column[used], alone_column)
    )
    pieces, piece = np.unique(
        np.append(drains_to[used], alone) * len(routing) + cell, return_inverse=True
    )
    piece_km2 = np.bincount(piece, np.append(pixel_km2[used], grid.area_km2[alone])).astype(float)
    upstream_km2 = np.where(outlet < 0, grid.area_km2, drained[outlet, 0])
    order = upstream_first(downstream)
    return FlowNetwork(
        routing,
        downstream,
        order,
        *np.divmod(pieces, len(routing)),
        piece_km2,
        upstream_km2,
        len(alone),
    )


def river_cells(grid: Grid, flow: Flow, least_km2: float) -> Grid:
    upstream_km2 = build_network(read_directions(flow), grid).upstream_km2
    if upstream_km2.max() < least_km2:
        raise UserError(
            f"`min_upstream_area` leaves no cell. The largest drains {upstream_km2.max():,.0f} km²."
        )
    return make_grid(grid, grid.cells[upstream_km2 >= least_km2])


def _require_overlap(flow: Frame, grid: Grid, is_routed: NDArray) -> None:
    """Blanks within the flow grid, such as the sea, do not count against it."""
    row, column = flow.row_and_column(*centres(grid, grid.cells, flow.crs))
    within = (row >= 0) & (row < flow.shape[0]) & (column >= 0) & (column < flow.shape[1])
    missed = np.mean(~(within | is_routed)) if is_routed.any() else 1.0
    if missed > 0.5:
        raise UserError(
            f"The flow grid misses {missed:.0%} of the study area. Check its `crs`, or set "
            "`grid.mask` to it."
        )


def _routing_grid(grid: Grid, row: NDArray, column: NDArray) -> tuple[Grid, NDArray]:
    frame = grid.window(range(row.min(), row.max() + 1), range(column.min(), column.max() + 1))
    flat = (row - row.min()) * frame.shape[1] + column - column.min()
    cells, position = np.unique(flat, return_inverse=True)
    return make_grid(frame, cells), position


@kernel()
def _outlets(cell: NDArray, drained: NDArray, order: NDArray, count: int) -> NDArray:
    outlet = np.full(count, -1)
    for pixel in order:
        here = cell[pixel]
        if here >= 0 and (outlet[here] < 0 or drained[pixel] > drained[outlet[here]]):
            outlet[here] = pixel
    return outlet


@kernel()
def _follow(outlet: NDArray, downstream: NDArray, order: NDArray) -> tuple[NDArray, NDArray]:
    """The first outlet's cell at or below each pixel, and the next cell below each cell."""
    drains_to = np.full(len(downstream), -1)
    for cell in range(len(outlet)):
        if outlet[cell] >= 0:
            drains_to[outlet[cell]] = cell
    next_cell = np.full(len(outlet), -1, np.int32)
    for pixel in order[::-1]:
        below = drains_to[downstream[pixel]] if downstream[pixel] >= 0 else -1
        if drains_to[pixel] >= 0:
            next_cell[drains_to[pixel]] = below
        else:
            drains_to[pixel] = below
    return drains_to, next_cell
