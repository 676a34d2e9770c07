"""The river network between the study's cells, and sums over their catchments."""

from dataclasses import dataclass, replace

import numba
import numpy as np
from numpy.typing import NDArray

from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.study.grids import Statistic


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

    def total(self, density: NDArray) -> NDArray[np.float64]:
        """The sum of `density[routing cell, step]` × km² over each study cell's catchment."""
        totals = np.zeros((len(self.downstream), density.shape[1]))
        _add_pieces(totals, density, self.piece_outlet, self.piece_cell, self.piece_km2)
        pass_downstream(totals, self.downstream, self.order)
        return totals

    def accumulate(self, layer: Layer, statistic: Statistic) -> Layer:
        """A layer of the routing grid, over each catchment. Blanks are passed over."""
        blank = np.isnan(layer.values)
        if blank.any():
            totals = self.total(np.where(blank, np.float32(0), layer.values))
            area = self.total((~blank).astype(np.float32))
            totals[area == 0] = np.nan
        else:
            totals, area = self.total(layer.values), self.upstream_km2[:, None]
        values = np.divide(
            totals, area if statistic == "mean" else 1, out=np.empty(totals.shape, np.float32)
        )
        unit = layer.unit if statistic == "mean" else f"{layer.unit} km2".strip()
        return replace(
            layer, name=f"{layer.name}_upstream", values=values, unit=unit, missing_share=None
        )


@numba.njit(cache=True)
def pass_downstream(totals: NDArray, downstream: NDArray, order: NDArray) -> None:
    for node in order:
        below = downstream[node]
        if below >= 0:
            for step in range(totals.shape[1]):
                totals[below, step] += totals[node, step]


@numba.njit(cache=True)
def _add_pieces(
    totals: NDArray, density: NDArray, outlet: NDArray, cell: NDArray, km2: NDArray
) -> None:
    for piece in range(len(outlet)):
        into, source, area = totals[outlet[piece]], density[cell[piece]], km2[piece]
        for step in range(len(into)):
            into[step] += source[step] * area
