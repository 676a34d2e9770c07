"""k-NN imputation in predictor space, with the distance of scikit-learn's `KNNImputer`."""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel
from tracescape.grids.impute import average_donors, steps_by_gaps


def impute_alike(values: NDArray, space: NDArray, neighbours: int) -> None:
    """Set each blank of `values[cell, step]` to the mean of the valid cells that are most alike.

    `space[cell, predictor]` may have blanks of its own; two cells are compared where both have
    values.
    """
    for blank, steps in steps_by_gaps(values):
        donors, receivers = np.flatnonzero(~blank), np.flatnonzero(blank)
        by_predictor = np.ascontiguousarray(space[donors].T)
        nearest = _most_alike(space[receivers], by_predictor, min(neighbours, len(donors)))
        comparable = nearest[:, 0] >= 0
        for count in np.unique((nearest[comparable] >= 0).sum(axis=1)):
            these = (nearest >= 0).sum(axis=1) == count
            average_donors(values, receivers[these], donors[nearest[these, :count]], steps)
        values[np.ix_(receivers[~comparable], steps)] = values[np.ix_(donors, steps)].mean(axis=0)


@kernel(error_model="numpy")
def _most_alike(receivers: NDArray, donors: NDArray, count: int) -> NDArray:
    nearest = np.full((len(receivers), count), -1)
    squares, shared = np.empty(donors.shape[1]), np.empty(donors.shape[1])
    for r in range(len(receivers)):
        squares[:], shared[:] = 0, 0
        for p in range(len(donors)):
            for d in range(donors.shape[1]):
                square = (donors[p, d] - receivers[r, p]) ** 2
                known = square == square
                squares[d] += square if known else 0.0
                shared[d] += known
        best = np.full(count, np.inf)
        for d in range(len(squares)):
            if squares[d] < best[-1] * shared[d]:
                distance, rank = squares[d] / shared[d], count - 1
                while rank and best[rank - 1] > distance:
                    best[rank], nearest[r, rank] = best[rank - 1], nearest[r, rank - 1]
                    rank -= 1
                best[rank], nearest[r, rank] = distance, d
    return nearest
