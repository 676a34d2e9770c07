"""Many small kriging systems, solved side by side so that each step is one vector instruction.

A system is a lane. Lanes never mix, so a result does not depend on what shares its batch.
"""

import numba
import numpy as np
from numpy.typing import NDArray

_LANES = 64
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@_compiled
def krige(
    sites: NDArray,
    values: NDArray,
    noise: NDArray,
    points: NDArray,
    nearest: NDArray,
    periods: NDArray,
    point_of: NDArray,
    most: int,
) -> NDArray:
    """`[row, step]`, from the `most` first of `nearest[point]` that have a value in the period.

    Row `i` asks for `periods[i]` at `points[point_of[i]]`. Places are in units of the range.
    """
    result = np.zeros(periods.shape)
    rows, steps = np.nonzero(periods >= 0)
    # The point itself comes after its neighbours.
    places, known = np.zeros((most + 1, 4, _LANES)), np.zeros((most + 1, _LANES))
    variance, factor = np.ones((most + 1, _LANES)), np.empty((most + 1, most + 1, _LANES))
    found = np.empty(most + 1, np.int64)
    for first in range(0, len(rows), _LANES):
        count = min(_LANES, len(rows) - first)
        for lane in range(count):
            row = rows[first + lane]
            point, period, size = point_of[row], periods[row, steps[first + lane]], 0
            for candidate in range(nearest.shape[1]):
                found[size] = site = nearest[point, candidate]
                size += values[site, period] == values[site, period]
                if size == most:
                    break
            for i in range(size):
                known[i, lane], variance[i, lane] = values[found[i], period], 1 + noise[found[i]]
                for axis in range(4):
                    places[i, axis, lane] = sites[found[i], axis]
            for i in range(size, most):  # a neighbour that is lacking gets no weight
                known[i, lane], variance[i, lane] = 0, np.inf
            for axis in range(4):
                places[most, axis, lane] = points[point, axis]
        known[most] = 0
        _eliminate(places, variance, known, factor)
        for lane in range(count):
            result[rows[first + lane], steps[first + lane]] = -known[most, lane]
    return result


@_compiled
def _eliminate(places: NDArray, variance: NDArray, known: NDArray, factor: NDArray) -> None:
    """Cholesky's method, which takes from each place's value what the earlier ones predict.

    The diagonal of `factor` is kept as its inverse.
    """
    entry, rest, value = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    for i in range(len(places)):
        for lane in range(_LANES):
            rest[lane], value[lane] = variance[i, lane], known[i, lane]
        for j in range(i):
            for lane in range(_LANES):
                entry[lane] = _correlation(
                    (places[i, 0, lane] - places[j, 0, lane]) ** 2
                    + (places[i, 1, lane] - places[j, 1, lane]) ** 2
                    + (places[i, 2, lane] - places[j, 2, lane]) ** 2
                    + (places[i, 3, lane] - places[j, 3, lane]) ** 2
                )
            for k in range(j):
                for lane in range(_LANES):
                    entry[lane] -= factor[i, k, lane] * factor[j, k, lane]
            for lane in range(_LANES):
                entry[lane] *= factor[j, j, lane]
                rest[lane] -= entry[lane] ** 2
                value[lane] -= entry[lane] * known[j, lane]
            for lane in range(_LANES):
                factor[i, j, lane] = entry[lane]
        for lane in range(_LANES):
            factor[i, i, lane] = scale = 1 / np.sqrt(rest[lane]) if i < len(places) - 1 else 1.0
            known[i, lane] = value[lane] * scale


@numba.njit(cache=True, inline="always")
def _correlation(squared_distance: float) -> float:
    """The mean of exp(−d) and exp(−d / 4), by a series and squaring. `exp` is not vectorised."""
    x = min(np.sqrt(squared_distance), 128.0) * (-1 / 512)
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    far = root**128
    return 0.5 * (far + far**4)
