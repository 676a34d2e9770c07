"""Many small kriging systems, solved side by side so that each step is one vector instruction.

A system is a lane. Lanes never mix, so a result does not depend on what shares its batch.
"""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel, part_of_kernel

_LANES = 32
_JITTER = 1e-7  # of the sill, which keeps two sites in one place from making a system singular
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}}


@kernel(**_OPTIONS)
def solve(
    sites: NDArray,
    noise: NDArray,
    points: NDArray,
    neighbours: NDArray,
    sills: NDArray,
    smoothness: NDArray,
    factors: NDArray,
    constant: float,
) -> tuple[NDArray, NDArray]:
    """The weights of `neighbours[point]`, and the variance that they leave. -1 is no neighbour."""
    count, most = neighbours.shape
    weights, variance = np.empty((count, most)), np.empty(count)
    sill = 0.0
    for own in sills:
        sill += own
    sill += constant
    # The point itself comes after its neighbours.
    places = np.empty((most + 1, sites.shape[1], _LANES))
    matrix = np.empty((most + 1, most + 1, _LANES))
    for first in range(0, count, _LANES):
        used = min(_LANES, count - first)
        for lane in range(_LANES):
            point = first + min(lane, used - 1)
            for i in range(most):
                site = neighbours[point, i]
                matrix[i, i, lane] = sill * (1 + _JITTER) + noise[site] if site >= 0 else np.inf
                for axis in range(sites.shape[1]):
                    places[i, axis, lane] = sites[site, axis]
            matrix[most, most, lane] = sill
            for axis in range(sites.shape[1]):
                places[most, axis, lane] = points[point, axis]
        _fill(places, sills, smoothness, factors, constant, matrix)
        _factorise(matrix)
        _substitute(matrix)
        for lane in range(used):
            variance[first + lane] = max(matrix[most, most, lane], 0)
            for i in range(most):
                weights[first + lane, i] = matrix[most, i, lane]
    return weights, variance


@part_of_kernel(**_OPTIONS)
def _fill(
    places: NDArray,
    sills: NDArray,
    smoothness: NDArray,
    factors: NDArray,
    constant: float,
    matrix: NDArray,
) -> None:
    """The covariances below the diagonal."""
    squared, entry = np.empty(_LANES), np.empty(_LANES)
    for i in range(len(places)):
        for j in range(i):
            for lane in range(_LANES):
                entry[lane] = constant
            for structure in range(len(sills)):
                for lane in range(_LANES):
                    squared[lane] = 0
                for axis in range(places.shape[1]):
                    factor = factors[structure, axis]
                    for lane in range(_LANES):
                        squared[lane] += (
                            factor * (places[i, axis, lane] - places[j, axis, lane]) ** 2
                        )
                sill, slope = sills[structure], smoothness[structure]
                for lane in range(_LANES):
                    ranges = min(np.sqrt(squared[lane]), 48.0)
                    entry[lane] += sill * (1 + slope * ranges) * _decay(ranges)
            for lane in range(_LANES):
                matrix[i, j, lane] = entry[lane]


@part_of_kernel(**_OPTIONS)
def _factorise(matrix: NDArray) -> None:
    """Cholesky's method in place. The diagonal is kept as its inverse, but for the last entry,
    which becomes the point's variance."""
    entry, rest = np.empty(_LANES), np.empty(_LANES)
    for i in range(len(matrix)):
        for lane in range(_LANES):
            rest[lane] = matrix[i, i, lane]
        for j in range(i):
            for lane in range(_LANES):
                entry[lane] = matrix[i, j, lane]
            for k in range(j):
                for lane in range(_LANES):
                    entry[lane] -= matrix[i, k, lane] * matrix[j, k, lane]
            for lane in range(_LANES):
                entry[lane] *= matrix[j, j, lane]
                rest[lane] -= entry[lane] ** 2
            for lane in range(_LANES):
                matrix[i, j, lane] = entry[lane]
        if i < len(matrix) - 1:
            for lane in range(_LANES):
                rest[lane] = 1 / np.sqrt(rest[lane]) if rest[lane] > 0 else 0.0
        for lane in range(_LANES):
            matrix[i, i, lane] = rest[lane]


@part_of_kernel(**_OPTIONS)
def _substitute(matrix: NDArray) -> None:
    """Back substitution, which turns the last row into the weights."""
    last, entry = len(matrix) - 1, np.empty(_LANES)
    for i in range(last - 1, -1, -1):
        for lane in range(_LANES):
            entry[lane] = matrix[last, i, lane]
        for j in range(i + 1, last):
            for lane in range(_LANES):
                entry[lane] -= matrix[j, i, lane] * matrix[last, j, lane]
        for lane in range(_LANES):
            matrix[last, i, lane] = entry[lane] * matrix[i, i, lane]


@part_of_kernel(**_OPTIONS, forceinline=True)
def _decay(ranges: float) -> float:
    """exp(−ranges), by a series and squaring, since `exp` is not vectorised."""
    x = ranges * (-1 / 128)
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    return root**128


@kernel(**_OPTIONS)
def weighted_sums(neighbours: NDArray, weights: NDArray, values: NDArray) -> NDArray:
    """`[point, column]`, of `values[site, column]`, summed in one order on any machine."""
    sums = np.zeros((len(neighbours), values.shape[1]), values.dtype)
    for point in range(len(neighbours)):
        for i in range(neighbours.shape[1]):
            site, weight = neighbours[point, i], values.dtype.type(weights[point, i])
            for column in range(values.shape[1] if site >= 0 else 0):
                sums[point, column] += weight * values[site, column]
    return sums
