"""The exact distance from each cell and period to the nearest training row.

A cell's static predictors are compared once with each site. A box around each site's rows then
rules most sites out for most periods.
"""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.kernels import kernel, part_of_kernel
from tracescape.core.parallel import chunks

_CELLS_AT_ONCE, _MOST_IN_A_BOX = 2048, 64


def nearest_rows(block: Block, rows: NDArray, site: NDArray) -> NDArray[np.float32]:
    """`[place, period]`. `rows` are in the order of their sites."""
    varies = np.array([column.values.shape[1] > 1 for column in block.columns])
    # Stations of one site may differ in their own static predictors.
    box = np.unique(np.column_stack([site, rows[:, ~varies]]), axis=0, return_inverse=True)[1]
    order = np.lexsort((rows[:, np.where(varies, rows.std(axis=0), -1).argmax()], box))
    rows, box = rows[order], box[order]
    within = np.arange(len(box)) - np.searchsorted(box, box)
    starts = np.flatnonzero(within % _MOST_IN_A_BOX == 0)
    changing = np.ascontiguousarray(rows[:, varies].T)
    boxes = (
        np.ascontiguousarray(rows[starts][:, ~varies].T),
        np.minimum.reduceat(changing, starts, axis=1),
        np.maximum.reduceat(changing, starts, axis=1),
        np.append(starts, len(rows)),
    )
    result = np.empty(block.shape, np.float32)
    for cells in chunks(block.shape[0], _CELLS_AT_ONCE):
        columns = block.places(cells).columns
        static = np.column_stack([column.values[:, 0] for column in columns])[:, ~varies]
        series = np.stack([columns[i].by_period() for i in np.flatnonzero(varies)], axis=1)
        _search(*map(np.ascontiguousarray, (static, series)), changing, *boxes, result[cells])
    return np.sqrt(result)


@kernel(fastmath=True)
def _search(
    static: NDArray,
    series: NDArray,
    changing: NDArray,
    fixed: NDArray,
    low: NDArray,
    high: NDArray,
    starts: NDArray,
    result: NDArray,
) -> None:
    boxes, periods, zero = fixed.shape[1], series.shape[2], np.float32(0)
    apart, bound = np.empty(boxes, np.float32), np.empty(boxes, np.float32)
    waiting = np.empty(boxes, np.int64)  # a heap of boxes, the one of the least bound first
    to_box, to_row = np.empty(periods, np.float32), np.empty(_MOST_IN_A_BOX, np.float32)
    for cell in range(len(static)):
        apart[:] = 0
        for axis in range(len(fixed)):
            own, theirs = static[cell, axis], fixed[axis]
            for b in range(boxes):
                apart[b] += (theirs[b] - own) ** 2
        for b in range(boxes):
            bound[b], waiting[b] = apart[b], b
        for axis in range(len(changing)):
            least = most = series[cell, axis, 0]
            for t in range(periods):
                least, most = min(least, series[cell, axis, t]), max(most, series[cell, axis, t])
            for b in range(boxes):
                bound[b] += max(low[axis, b] - most, least - high[axis, b], zero) ** 2
        best = result[cell]
        best[:] = worst = np.float32(1e30)
        for parent in range(boxes // 2, -1, -1):
            _sink(waiting, boxes, parent, bound)
        for left in range(boxes - 1, -1, -1):
            b, waiting[0] = waiting[0], waiting[left]
            if bound[b] >= worst:
                break
            _sink(waiting, left, 0, bound)
            to_box[:] = apart[b]
            for axis in range(len(changing)):
                values, least, most = series[cell, axis], low[axis, b], high[axis, b]
                for t in range(periods):
                    to_box[t] += max(least - values[t], values[t] - most, zero) ** 2
            first, count, worst = starts[b], starts[b + 1] - starts[b], zero
            for t in range(periods):
                if to_box[t] < best[t]:
                    to_row[:count] = apart[b]
                    for axis in range(len(changing)):
                        own, theirs = series[cell, axis, t], changing[axis, first : first + count]
                        for r in range(count):
                            to_row[r] += (theirs[r] - own) ** 2
                    nearest = best[t]
                    for r in range(count):
                        nearest = min(nearest, to_row[r])
                    best[t] = nearest
                worst = max(worst, best[t])


@part_of_kernel()
def _sink(heap: NDArray, size: int, at: int, keys: NDArray) -> None:
    """Move an entry of a binary heap down, until no child of it has a smaller key."""
    entry = heap[at]
    while 2 * at + 1 < size:
        left, right = 2 * at + 1, min(2 * at + 2, size - 1)
        child = right if keys[heap[right]] < keys[heap[left]] else left
        if keys[entry] <= keys[heap[child]]:
            break
        heap[at], at = heap[child], child
    heap[at] = entry
