"""The river network between the study's cells, and sums over their catchments."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.kernels import kernel
from tracescape.core.layer import Layer
from tracescape.grids.settings import Statistic
from tracescape.io import paging


@dataclass(frozen=True)
class FlowNetwork:
    """Each study cell has an outlet, and some land that drains to it before any other outlet.

    That land is listed as pieces of the routing grid, which has the study's cell size and reaches
    as far as the catchments do.
    """

    routing: Grid
    downstream: NDArray[np.int32]  # the next study cell, or -1
    order: NDArray[np.int32]  # upstream first
    piece_outlet: NDArray[np.int64]  # a study cell
    piece_cell: NDArray[np.int64]  # a routing cell
    piece_km2: NDArray[np.float64]
    upstream_km2: NDArray[np.float64]
    unrouted_cells: int  # study cells without a flow direction

    def total(self, density: NDArray, divisor: NDArray | None = None) -> NDArray:
        """The sum of `density[routing cell, step]` × km² over each study cell's catchment."""
        by_outlet = np.argsort(self.piece_outlet, kind="stable")
        starts = np.searchsorted(self.piece_outlet[by_outlet], np.arange(len(self.downstream) + 1))
        totals = paging.empty((len(self.downstream), density.shape[1]), np.float32)
        _accumulate(
            totals,
            density,
            np.ones(len(totals)) if divisor is None else np.array(divisor),
            *_depth_first(np.array(self.downstream), np.array(self.order)),
            starts,
            self.piece_cell[by_outlet],
            self.piece_km2[by_outlet],
        )
        return totals

    def accumulate(self, layer: Layer, statistic: Statistic) -> Layer:
        """A layer of the routing grid, over each catchment. Blanks are passed over."""
        values = self.total(layer.values, self.upstream_km2 if statistic == "mean" else None)
        if np.isnan(values[self.downstream < 0]).any():  # a blank spoils all that lies below it
            blank = np.isnan(layer.values)
            values = self.total(np.where(blank, np.float32(0), layer.values))
            area = self.total((~blank).astype(np.float32))
            values[area == 0] = np.nan
            values = values / area if statistic == "mean" else values
        unit = layer.unit if statistic == "mean" else f"{layer.unit} km2".strip()
        notes = layer.notes
        if self.unrouted_cells:
            notes += (
                f"{self.unrouted_cells:,} of {len(values):,} cells have no flow direction, so each "
                "is a catchment of its own.",
            )
        return replace(
            layer,
            name=f"{layer.name}_upstream",
            values=values,
            unit=unit,
            role="",
            missing_share=None,
            notes=notes,
        )


@kernel()
def pass_downstream(totals: NDArray, downstream: NDArray, order: NDArray) -> None:
    for node in order:
        below = downstream[node]
        if below >= 0:
            for step in range(totals.shape[1]):
                totals[below, step] += totals[node, step]


@kernel()
def _depth_first(downstream: NDArray, order: NDArray) -> tuple[NDArray, NDArray]:
    """The cells so that each directly follows its whole catchment, and their steps from the sea."""
    size, depth = np.ones(len(order), np.int64), np.zeros(len(order), np.int64)
    for node in order:
        if downstream[node] >= 0:
            size[downstream[node]] += size[node]
    visits, free, roots = np.empty_like(size), np.empty_like(size), len(order)
    for node in order[::-1]:
        below = downstream[node]
        if below < 0:
            free[node], roots = roots - 1, roots - int(size[node])
        else:
            free[node], depth[node] = free[below] - 1, depth[below] + 1
            free[below] -= size[node]
        visits[free[node]] = node
    return visits, depth


@kernel()
def _accumulate(
    totals: NDArray,
    density: NDArray,
    divisor: NDArray,
    visits: NDArray,
    depth: NDArray,
    starts: NDArray,
    cell: NDArray,
    km2: NDArray,
) -> None:
    """One running sum for each depth stays in the cache, where one for each cell would not."""
    sums = np.zeros((depth.max() + 2, totals.shape[1]))
    for node in visits:
        own, below, into = sums[depth[node] + 1], sums[depth[node]], totals[node]
        for piece in range(starts[node], starts[node + 1]):
            source, area = density[cell[piece]], km2[piece]
            for step in range(len(own)):
                own[step] += source[step] * area
        factor = 1 / divisor[node]
        for step in range(len(own)):
            into[step] = own[step] * factor
        for step in range(len(own)):
            below[step] += own[step]
        own[:] = 0
