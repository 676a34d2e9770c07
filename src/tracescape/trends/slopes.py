"""Order statistics of a series' pairwise slopes, without forming them all.

A pair's slope is below b when the pair falls once the trend b is taken out, so comparing detrended
values counts the slopes below b. A few counts bracket the wanted rank, and only the slopes inside
the bracket are formed. Comparisons are in float32, a block at a time. Rounding can make two values
equal but never swaps them, and pairs made equal are settled in float64.

A series is a table of season × step, with NaN in its gaps. Pairs lie within a season.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

from tracescape.core.kernels import kernel, part_of_kernel

Floats = NDArray[np.float64]
Keys = NDArray[np.float32]
Counts = NDArray[np.int64]
Mark = tuple[float, int]  # a slope, and how many slopes lie below it

_BLOCK = 32
_ALL_BITS = 2**_BLOCK - 1
_ROUNDING = 1e-14  # slopes this close differ only by float64's rounding
_part = part_of_kernel(error_model="numpy", forceinline=True)
_intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument


@_intrinsic
def _bits_at_most(_: Any, keys: Any, start: Any, limit: Any) -> Any:
    """Bit i is `keys[start + i] <= limit`, for one block. Numba cannot vectorise this by itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:

        block = ir.VectorType(ir.FloatType(), _BLOCK)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), block.as_pointer())
        limits = block(ir.Undefined)
        for lane in range(_BLOCK):
            limits = builder.insert_element(limits, arguments[2], ir.IntType(32)(lane))
        flags = builder.fcmp_ordered("<=", builder.load(address, align=4), limits)
        return builder.zext(builder.bitcast(flags, ir.IntType(_BLOCK)), ir.IntType(64))

    return types.int64(keys, types.int64, types.float32), emit


@_intrinsic
def _count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@_part
def _aligned_rows(rows: int, size: int) -> Keys:
    """Rows that start on a cache line, with room to read a block from any element."""
    width = (size // _BLOCK + 2) * _BLOCK
    space = np.empty(rows * width + _BLOCK, np.float32)
    start = -np.int64(space.ctypes.data) % 64 // 4
    return space[start : start + rows * width].reshape(rows, width)


@_part
def _detrend(series: Any, slope: float, sign: float, keys: Keys, limits: Keys) -> None:
    """Makes `keys[earlier] <= limits[later]` mean that a pair is at `slope` or on its `sign` side.

    Pairs of equal values can be most of a series, so a slope of zero leaves them out.
    """
    values, ticks, ranks, centre, _ = series
    if slope == 0:
        for i in range(len(values)):
            keys[i], limits[i] = sign * ranks[i], sign * ranks[i] - 0.5
    else:
        level, time = values[centre], ticks[centre]  # float32 is finest near zero
        for i in range(len(values)):
            keys[i] = limits[i] = sign * (values[i] - level - slope * (ticks[i] - time))


@_part
def _count_pairs(keys: Keys, limits: Keys, shape: tuple[int, ...]) -> int:
    """The pairs with `keys[earlier] <= limits[later]`."""
    seasons, steps = shape
    count = 0
    for first in range(0, seasons * steps, steps):
        end = first + steps
        for start in range(first, end, _BLOCK):
            earlier = 0
            for later in range(start + 1, min(start + _BLOCK, end)):
                earlier = 2 * earlier + 1
                count += _count_bits(_bits_at_most(keys, start, limits[np.uint64(later)]) & earlier)
            for later in range(start + _BLOCK, end):
                count += _count_bits(_bits_at_most(keys, start, limits[np.uint64(later)]))
    return count


@kernel(error_model="numpy")
def count_rising(ranks: Keys) -> Counts:
    """How many pairs of each series rise."""
    rising = np.empty(len(ranks), np.int64)
    scratch = _aligned_rows(2, ranks[0].size)
    for row in range(len(ranks)):
        flat = ranks[row].ravel()
        for i in range(len(flat)):
            scratch[0, i], scratch[1, i] = flat[i], flat[i] - 0.5
        rising[row] = _count_pairs(scratch[0], scratch[1], ranks.shape[1:])
    return rising


@_part
def _mark(series: Any, pairs: int, slope: float, scratch: Keys) -> Mark:
    _detrend(series, slope, 1.0, scratch[0], scratch[1])
    return slope, pairs - _count_pairs(scratch[0], scratch[1], series[4])


@_part
def _slopes_between(series: Any, low: float, high: float, scratch: Keys) -> Floats:
    """The slopes from `low` to `high`, and those that float32 cannot tell from them."""
    values, ticks, _, _, (seasons, steps) = series
    low_keys, low_limits, high_keys, high_limits = scratch[0], scratch[1], scratch[2], scratch[3]
    _detrend(series, low, 1.0, low_keys, low_limits)
    _detrend(series, high, -1.0, high_keys, high_limits)
    hits = np.empty(steps, np.int64)
    slopes, found = np.empty(len(values)), 0
    for first in range(0, seasons * steps, steps):
        for start in range(first, first + steps, _BLOCK):
            # Hits are rare and unpredictable, so they are noted without a branch.
            earlier = noted = 0
            for later in range(start + 1, first + steps):
                earlier = (2 * earlier + 1) & _ALL_BITS
                bits = earlier & _bits_at_most(low_keys, start, low_limits[np.uint64(later)])
                bits &= _bits_at_most(high_keys, start, high_limits[np.uint64(later)])
                hits[np.uint64(noted)] = later << _BLOCK | bits
                noted += bits != 0
            if found + noted * _BLOCK > len(slopes):
                full, slopes = slopes, np.empty(2 * found + noted * _BLOCK)
                for i in range(found):
                    slopes[i] = full[i]
            for hit in range(noted):
                later, bits = hits[hit] >> _BLOCK, hits[hit] & _ALL_BITS
                while bits:
                    i = start + _count_bits(~bits & (bits - 1))
                    slopes[found] = (values[later] - values[i]) / (ticks[later] - ticks[i])
                    found += 1
                    bits &= bits - 1
    return slopes[:found]


@_part
def _select(values: Floats, rank: int) -> float:
    """Quickselect without branches on the data. A rank beyond an end gives that end."""
    rank = min(max(rank, 0), len(values) - 1)
    kept, size = np.empty(len(values)), len(values)
    while size:
        a, b, c = values[size // 4], values[size // 2], values[3 * size // 4]
        pivot = max(min(a, b), min(max(a, b), c))
        less = more = 0
        for i in range(size):
            less += values[i] < pivot
            more += values[i] > pivot
        if less <= rank < size - more:
            return pivot
        side, rank = (-1.0, rank) if rank < less else (1.0, rank - (size - more))
        count = 0
        for i in range(size):
            value = values[i]
            kept[np.uint64(count)] = value
            count += side * value > side * pivot
        values, size = kept, count
    return np.nan


@_part
def _survey(values: Floats, ticks: Floats, steps: int) -> tuple[float, float]:
    """A guess at the median slope, and at the slopes' spread about it."""
    sample, size = np.empty(len(values)), 0
    for first in range(0, len(values), steps):
        for step in range(0, steps // 2, 1 + len(values) // 128):
            # The lag varies, or a seasonal cycle would cancel in all of the sample.
            i, j = first + step, first + steps - 1 - step // 2
            sample[size] = (values[j] - values[i]) / (ticks[j] - ticks[i])
            size += abs(sample[size]) > 0
    guess = _select(sample[:size], size // 2) if size else 0.0
    for i in range(size):
        sample[i] = abs(sample[i] - guess)
    return guess, _select(sample[:size], size // 2) if size > 4 else abs(guess)


@part_of_kernel(fastmath={"reassoc"})
def _landmarks(values: Floats, ranks: Keys) -> tuple[int, float]:
    """The index of a middling value, and a size that no difference of two values reaches."""
    centre, nearest, total = 0, np.float32(np.inf), 0.0
    for i in range(len(values)):
        if abs(ranks[i]) < nearest:
            centre, nearest = i, abs(ranks[i])
            if nearest < 8:
                break
    for i in range(len(values)):
        distance = abs(values[i] - values[centre])
        total += distance if distance > 0 else 0.0
    return centre, 2 * total


@_part
def _narrow(
    series: Any, pairs: int, rank: int, low: Mark, high: Mark, last: Mark, gap: float, scratch: Keys
) -> tuple[Mark, Mark, float]:
    """Closes in on a rank by secant steps from `last`. `gap` is the distance between slopes."""
    enough = 40 + pairs / 400  # forming this many slopes costs about as much as one more count
    counts = 0
    while high[1] - low[1] > enough and high[0] - low[0] > _ROUNDING * abs(high[0]):
        # Aim past the rank, to bring in the end that is farther from it.
        aim = rank + (enough if high[1] - rank > rank - low[1] else -enough) / 4
        gap = max(gap, _ROUNDING * abs(last[0]) / enough)
        slope = last[0] + (aim - last[1]) * gap
        if not low[0] < slope < high[0]:
            middle = (low[0] + high[0]) / 2
            if middle > 0:
                slope = min(low[0] + max(aim - low[1], 1) * gap, middle)
            else:
                slope = max(high[0] - max(high[1] - aim, 1) * gap, middle)
        _, below = _mark(series, pairs, slope, scratch)
        if counts:
            secant = abs(slope - last[0]) / max(abs(below - last[1]), 1)
            gap = min(secant, 4 * gap) if secant else 4 * gap
        last = (slope, below)
        low, high = (last, high) if below <= rank else (low, last)
        counts += 1
        if counts > 4:  # many equal slopes cannot be split
            enough *= 1.3
    return low, high, gap


@kernel(error_model="numpy")
def ranked_slopes(
    tables: Floats, ticks: Floats, ranks: Keys, signs: Counts, wanted: Counts
) -> Floats:
    """The slopes per tick at the `wanted` ranks of each series, counted from 0.

    `ticks` rise from 0. `signs` holds each series' falling pairs, rising pairs and all pairs.
    """
    shape = tables.shape[1:]
    all_ticks = np.empty(tables[0].size)
    for i in range(len(all_ticks)):
        all_ticks[i] = ticks[i % len(ticks)]
    shortest = np.inf
    for i in range(1, len(ticks)):
        shortest = min(shortest, ticks[i] - ticks[i - 1])
    scratch = _aligned_rows(4, len(all_ticks))
    answers = np.zeros(wanted.shape)

    for row in range(len(tables)):
        falling, rising, pairs = signs[row, 0], signs[row, 1], signs[row, 2]
        values, row_ranks = tables[row].ravel(), ranks[row].ravel()
        centre, extent = _landmarks(values, row_ranks)
        guess, spread = _survey(values, all_ticks, shape[1])
        series = (values, all_ticks, row_ranks, centre, shape)
        steepest = extent / shortest
        spread = spread if guess else steepest / len(values)
        last, gap = (guess, pairs // 2), 5 * spread / max(falling + rising, 1)
        low = high = (0.0, 0)
        slopes = values[:0]
        for column in range(wanted.shape[1]):
            rank = wanted[row, column]
            if falling <= rank < pairs - rising or not pairs:
                continue
            zero = (0.0, falling if rank < falling else pairs - rising)
            if not low[1] <= rank < high[1]:
                low, high = ((-steepest, 0), zero) if rank < falling else (zero, (steepest, pairs))
                low, high, gap = _narrow(series, pairs, rank, low, high, last, gap, scratch)
                slopes = values[:0]
            slope = high[0]
            for _ in range(2):
                if high[0] - low[0] <= _ROUNDING * abs(high[0]):
                    break
                if not len(slopes):
                    slopes = _slopes_between(series, low[0], high[0], scratch)
                slope = _select(slopes, rank - low[1]) if len(slopes) else high[0]
                if slope >= low[0]:
                    break
                # Float32 hid slopes below the bracket. The one found is a sure lower bound.
                low, slopes = zero, values[:0]
                if slope > 0 or rank < falling:
                    low = _mark(series, pairs, slope, scratch)
            answers[row, column], last = slope, (slope, rank)
    return answers
