"""From the move of each pixel to its downstream pixel, and an order from source to sea."""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel
from tracescape.grids.rivers.flow_codes import BLANK, D8_OFFSETS, SINK


def link_pixels(moves: NDArray, wraps: bool) -> tuple[NDArray, NDArray, NDArray]:
    """The `pixels`, `downstream` and `order` of `Directions`."""
    pixels = np.flatnonzero(moves != BLANK)
    downstream = _link(pixels, D8_OFFSETS, moves.ravel()[pixels], *moves.shape, wraps)
    return pixels, downstream, upstream_first(downstream)


@kernel()
def _link(
    pixels: NDArray, offsets: NDArray, moves: NDArray, rows: int, columns: int, wraps: bool
) -> NDArray:
    """A river also ends where it leaves the raster or meets a blank."""
    position = np.full(rows * columns, -1, np.int32)
    for i in range(len(pixels)):
        position[pixels[i]] = i
    downstream = np.full(len(pixels), -1, np.int32)
    for i in range(len(pixels)):
        if moves[i] == SINK:
            continue
        row = pixels[i] // columns + offsets[moves[i], 0]
        column = pixels[i] % columns + offsets[moves[i], 1]
        column = column % columns if wraps else column
        if 0 <= row < rows and 0 <= column < columns:
            downstream[i] = position[row * columns + column]
    return downstream


@kernel()
def upstream_first(downstream: NDArray) -> NDArray:
    """An order in which every node follows all that drain into it. Nodes on loops are left out."""
    waiting = np.zeros(len(downstream), np.int32)
    for below in downstream:
        if below >= 0:
            waiting[below] += 1
    order, count = np.empty(len(downstream), np.int32), 0
    for source in range(len(downstream)):
        node = source
        while node >= 0 and waiting[node] == 0:
            order[count], waiting[node] = node, -1
            count += 1
            node = downstream[node]
            if node >= 0:
                waiting[node] -= 1
    return order[:count]
