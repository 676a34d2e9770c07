"""Many small kriging systems, solved side by side so that each step is one vector instruction.

A system is a lane. Lanes never mix, so a result does not depend on what shares its batch. A row of
`structures` has a sill, a range and a smoothness. A neighbour of -1 is no neighbour.
"""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel, part_of_kernel

_LANES = 32
_JITTER = 1e-7  # of the sill, which keeps two sites in one place from making a system singular
_FARTHEST = 48.0  # ranges, beyond which the series in `_decay` would fail
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}}


@kernel(**_OPTIONS)
def solve(
    sites: NDArray,
    noise: NDArray,
    values: NDArray,
    points: NDArray,
    neighbours: NDArray,
    structures: NDArray,
    constant: float,
) -> tuple[NDArray, NDArray, NDArray]:
    """The weights of `neighbours[point]`, and the variance that they leave.

    If there are `values`, also the dual weights: the system solved for the neighbours' values.
    """
    count, most = neighbours.shape
    weights, variance = np.empty((count, most)), np.empty(count)
    duals = np.empty((count if len(values) else 0, most))
    sill = constant
    for structure in range(len(structures)):
        sill += structures[structure, 0]
    places = np.empty((most + 1, sites.shape[1], _LANES))
    matrix, dual = np.empty((most + 1, most + 1, _LANES)), np.empty((most, _LANES))
    for first in range(0, count, _LANES):
        used = min(_LANES, count - first)
        _gather(sites, points, neighbours, first, places)
        for lane in range(_LANES):
            for i in range(most):
                site = neighbours[first + min(lane, used - 1), i]
                matrix[i, i, lane] = sill * (1 + _JITTER) + noise[site] if site >= 0 else np.inf
                dual[i, lane] = values[site] if len(values) and site >= 0 else 0.0
            matrix[most, most, lane] = sill
        _fill(places, structures, constant, matrix)
        _factorise(matrix)
        _substitute_back(matrix, matrix[most])
        for lane in range(used):
            variance[first + lane] = max(matrix[most, most, lane], 0)
            for i in range(most):
                weights[first + lane, i] = matrix[most, i, lane]
        if len(values):
            _substitute_forward(matrix, dual, most)
            _substitute_back(matrix, dual)
            for lane in range(used):
                for i in range(most):
                    duals[first + lane, i] = dual[i, lane]
    return weights, variance, duals


@kernel(**_OPTIONS)
def differentiate(
    sites: NDArray,
    points: NDArray,
    neighbours: NDArray,
    weights: NDArray,
    duals: NDArray,
    structures: NDArray,
    axes: NDArray,
) -> NDArray:
    """`[term, 2, point]`: the derivatives of each point's kriging error and of its variance.

    The terms are the entries of `structures`. Then each row of `axes` names two axes, and its term
    is the multiple of the product of their differences that is added to squared distances.

    Where u is the weights, negated, and then 1 for the point, and a is the duals and then 0, a
    change dK in the covariances changes the error by −a'dK u and the variance by u'dK u.
    """
    count, most = neighbours.shape
    terms = structures.size + len(axes)
    found, sums = np.empty((terms, 2, count)), np.empty((terms, 2, _LANES))
    places = np.empty((most + 1, sites.shape[1], _LANES))
    u, a = np.empty((most + 1, _LANES)), np.empty((most + 1, _LANES))
    km, stretched = np.empty(_LANES), np.empty(_LANES)
    change, say = np.empty((terms, _LANES)), np.empty((2, _LANES))
    for first in range(0, count, _LANES):
        used = min(_LANES, count - first)
        _gather(sites, points, neighbours, first, places)
        for lane in range(_LANES):
            point = first + min(lane, used - 1)
            for i in range(most):
                u[i, lane], a[i, lane] = -weights[point, i], duals[point, i]
            u[most, lane], a[most, lane] = 1.0, 0.0
            for term in range(terms):
                sums[term, 0, lane], sums[term, 1, lane] = 0.0, 0.0
        for i in range(most + 1):
            for j in range(i + 1):
                _measure(places, i, j, km)
                _change_of_structures(km, structures, change, stretched)
                for row in range(len(axes)):
                    term, one, other = structures.size + row, axes[row, 0], axes[row, 1]
                    for lane in range(_LANES):
                        change[term, lane] = (
                            stretched[lane]
                            * (places[i, one, lane] - places[j, one, lane])
                            * (places[i, other, lane] - places[j, other, lane])
                        )
                share = 1.0 if j < i else 0.5  # a pair stands on both sides of the diagonal
                for lane in range(_LANES):
                    say[0, lane] = -share * (a[i, lane] * u[j, lane] + a[j, lane] * u[i, lane])
                    say[1, lane] = 2 * share * u[i, lane] * u[j, lane]
                for term in range(terms):
                    for lane in range(_LANES):
                        sums[term, 0, lane] += say[0, lane] * change[term, lane]
                        sums[term, 1, lane] += say[1, lane] * change[term, lane]
        for term in range(terms):
            for lane in range(used):
                found[term, 0, first + lane] = sums[term, 0, lane]
                found[term, 1, first + lane] = sums[term, 1, lane]
    return found


@part_of_kernel(**_OPTIONS, forceinline=True)
def _change_of_structures(
    km: NDArray, structures: NDArray, change: NDArray, stretched: NDArray
) -> None:
    """The derivatives of a covariance by each entry of `structures`, and by the squared km."""
    for lane in range(_LANES):
        stretched[lane] = 0
    for row in range(len(structures)):
        sill, per_km, smoothness = structures[row, 0], 1 / structures[row, 1], structures[row, 2]
        for lane in range(_LANES):
            ranges = min(km[lane] * per_km, _FARTHEST)
            decay = _decay(ranges)
            by_log_range = sill * decay * ranges * (1 - smoothness + smoothness * ranges)
            change[3 * row, lane] = (1 + smoothness * ranges) * decay
            change[3 * row + 1, lane] = by_log_range * per_km
            change[3 * row + 2, lane] = sill * ranges * decay
            stretched[lane] -= by_log_range
    for lane in range(_LANES):
        stretched[lane] /= 2 * km[lane] ** 2 + 1e-30


@part_of_kernel(**_OPTIONS)
def _gather(
    sites: NDArray, points: NDArray, neighbours: NDArray, first: int, places: NDArray
) -> None:
    """A point comes after its neighbours. Spare lanes repeat the last point."""
    count, most = neighbours.shape
    for lane in range(_LANES):
        point = min(first + lane, count - 1)
        for i in range(most):
            for axis in range(sites.shape[1]):
                places[i, axis, lane] = sites[neighbours[point, i], axis]
        for axis in range(sites.shape[1]):
            places[most, axis, lane] = points[point, axis]


@part_of_kernel(**_OPTIONS, forceinline=True)
def _measure(places: NDArray, i: int, j: int, km: NDArray) -> None:
    for lane in range(_LANES):
        km[lane] = 0
    for axis in range(places.shape[1]):
        for lane in range(_LANES):
            km[lane] += (places[i, axis, lane] - places[j, axis, lane]) ** 2
    for lane in range(_LANES):
        km[lane] = np.sqrt(km[lane])


@part_of_kernel(**_OPTIONS)
def _fill(places: NDArray, structures: NDArray, constant: float, matrix: NDArray) -> None:
    """The covariances below the diagonal."""
    km, entry = np.empty(_LANES), np.empty(_LANES)
    for i in range(len(places)):
        for j in range(i):
            _measure(places, i, j, km)
            for lane in range(_LANES):
                entry[lane] = constant
            for row in range(len(structures)):
                sill, per_km = structures[row, 0], 1 / structures[row, 1]
                smoothness = structures[row, 2]
                for lane in range(_LANES):
                    ranges = min(km[lane] * per_km, _FARTHEST)
                    entry[lane] += sill * (1 + smoothness * ranges) * _decay(ranges)
            for lane in range(_LANES):
                matrix[i, j, lane] = entry[lane]


@part_of_kernel(**_OPTIONS)
def _factorise(matrix: NDArray) -> None:
    """Cholesky's method in place. The diagonal is kept as its inverse, but for the last entry,
    which becomes the point's variance."""
    rest = np.empty(_LANES)
    for i in range(len(matrix)):
        _substitute_forward(matrix, matrix[i], i)
        for lane in range(_LANES):
            rest[lane] = matrix[i, i, lane]
        for j in range(i):
            for lane in range(_LANES):
                rest[lane] -= matrix[i, j, lane] ** 2
        if i < len(matrix) - 1:
            for lane in range(_LANES):
                rest[lane] = 1 / np.sqrt(rest[lane]) if rest[lane] > 0 else 0.0
        for lane in range(_LANES):
            matrix[i, i, lane] = rest[lane]


@part_of_kernel(**_OPTIONS)
def _substitute_forward(matrix: NDArray, vector: NDArray, count: int) -> None:
    entry = np.empty(_LANES)
    for i in range(count):
        for lane in range(_LANES):
            entry[lane] = vector[i, lane]
        for j in range(i):
            for lane in range(_LANES):
                entry[lane] -= matrix[i, j, lane] * vector[j, lane]
        for lane in range(_LANES):
            entry[lane] *= matrix[i, i, lane]
        for lane in range(_LANES):
            vector[i, lane] = entry[lane]


@part_of_kernel(**_OPTIONS)
def _substitute_back(matrix: NDArray, vector: NDArray) -> None:
    """Over the neighbours alone."""
    last, entry = len(matrix) - 1, np.empty(_LANES)
    for i in range(last - 1, -1, -1):
        for lane in range(_LANES):
            entry[lane] = vector[i, lane]
        for j in range(i + 1, last):
            for lane in range(_LANES):
                entry[lane] -= matrix[j, i, lane] * vector[j, lane]
        for lane in range(_LANES):
            entry[lane] *= matrix[i, i, lane]
        for lane in range(_LANES):
            vector[i, lane] = entry[lane]


@part_of_kernel(**_OPTIONS, forceinline=True)
def _decay(ranges: float) -> float:
    """exp(−ranges), by a series and squaring, since `exp` is not vectorised."""
    x = ranges * (-1 / 128)
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    return root**128


@kernel(**_OPTIONS)
def add_smooth_covariances(points: NDArray, sites: NDArray, sill: float, total: NDArray) -> None:
    """Adds Matérn's covariance of order 3/2 to `total[point, site]`. `points[point, axis]` and
    `sites[axis, site]` are in ranges."""
    squared = np.empty(sites.shape[1])
    for point in range(len(points)):
        for site in range(len(squared)):
            squared[site] = 0
        for axis in range(len(sites)):
            at = points[point, axis]
            for site in range(len(squared)):
                squared[site] += (at - sites[axis, site]) ** 2
        for site in range(len(squared)):
            ranges = min(np.sqrt(squared[site]), _FARTHEST)
            total[point, site] += sill * (1 + ranges) * _decay(ranges)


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
