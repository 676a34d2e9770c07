"""A smooth trend: ridge regression on each predictor and its rank."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.kernels import kernel
from tracescape.io.store import read_only

_PRIOR_VARIANCES = np.geomspace(1e-5, 1, 21)  # of a slope, for a target of variance 1
_PIECES = 2**5
_RANKS = np.linspace(0, 1, _PIECES + 1)


@dataclass(frozen=True)
class Design:
    """The columns that a trend is linear in: each predictor and its rank, standardised."""

    table: NDArray
    bases: list[tuple[NDArray, NDArray]]  # by predictor: knots, and each column's value at them

    @classmethod
    def of(cls, x: NDArray) -> Design:
        table, bases = np.zeros((len(x), 2 * x.shape[1]), order="F"), []
        for i, column in enumerate(x.T):
            is_known = ~np.isnan(column)
            knots, shapes = value_and_rank(column[is_known] if is_known.any() else np.zeros(1))
            for j, shape in enumerate(shapes):
                values = np.where(is_known, np.interp(column, knots, shape), shape.mean())
                centre, spread = values.mean(), values.std() if np.ptp(values) else 1
                table[:, 2 * i + j], shapes[j] = (
                    (values - centre) / spread,
                    (shape - centre) / spread,
                )
            bases.append((knots, shapes))
        return cls(table, bases)

    def trend(self, mean: float, slopes: NDArray) -> Trend:
        pairs = zip(self.bases, slopes.reshape(-1, 2), strict=True)
        return Trend(mean, [(knots, pair @ shapes) for (knots, shapes), pair in pairs])


def ridge_slopes(whitened: NDArray, variance: float, changes: NDArray) -> tuple[NDArray, float]:
    """The slopes of the last column on the others, and how many free parameters those amount to
    that tell sites apart.

    The rows' errors are independent with the variance 1. The penalties are the most likely ones, on
    the scale of the target's `variance`. The columns that `changes` marks have their own, since
    thousands of periods may show their effect where a few dozen sites cannot show the others'.
    """
    # einsum sums in one order, where BLAS's depends on its threads.
    gram = np.einsum("ri,rj->ij", whitened, whitened)
    products, along = gram[:-1, :-1], gram[:-1, -1]

    def priors(of_static: NDArray, of_changing: NDArray) -> NDArray:
        return variance * np.where(changes, of_changing, of_static)

    def most_likely(tried: NDArray) -> NDArray:
        """`tried` has a row of priors for each of `_PRIOR_VARIANCES`."""
        precisions = products + np.eye(len(along)) / tried[:, None]
        volumes = np.linalg.slogdet(precisions)[1] + np.log(tried).sum(axis=1)
        explained = np.linalg.solve(precisions, along) @ along
        return _PRIOR_VARIANCES[np.argmin(volumes - explained)]

    each = _PRIOR_VARIANCES[:, None]
    of_changing = most_likely(priors(each, each))
    of_static = most_likely(priors(each, of_changing))
    of_changing = most_likely(priors(of_static, each))
    inverse = np.linalg.inv(products + np.diag(1 / priors(of_static, of_changing)))
    return inverse @ along, float((inverse @ products).diagonal()[~changes].sum())


@dataclass(frozen=True)
class Trend:
    """A sum of one curve a predictor. Each is flat beyond the training values."""

    mean: float
    curves: list[tuple[NDArray, NDArray]]

    def predict(self, block: Block) -> NDArray:
        """`[place, period]`, in single precision so that it does not depend on the machine."""
        static, varying = np.full((block.shape[0], 1), self.mean), np.zeros(block.shape)
        for column, (knots, heights) in zip(block.columns, self.curves, strict=True):
            into = varying if block.shape[1] > 1 and column.values.shape[1] > 1 else static
            steps, position = np.unique(column.steps[: into.shape[1]], return_inverse=True)
            values = column.values[: None if column.values.strides[0] else 1].take(steps, axis=1)
            starts = np.append(knots, np.full(_PIECES + 1 - len(knots), np.inf))
            slopes = np.append(np.diff(heights) / np.diff(knots), 0)
            _add_curve(values, position, starts, read_only(heights), slopes, heights.mean(), into)
        return (static + varying).astype(np.float32)


@kernel()
def _add_curve(
    values: NDArray,
    steps: NDArray,
    starts: NDArray,
    heights: NDArray,
    slopes: NDArray,
    blank: float,
    into: NDArray,
) -> None:
    """As `np.interp`, but with a search that never branches. A blank gets the height `blank`.

    `values` is `[place or 1, step]`, and `steps` has the step of each period.
    """
    curve, least, most = np.empty(values.shape[1]), starts[0], starts[len(heights) - 1]
    for place in range(len(into)):
        for step in range(len(curve) if place < len(values) else 0):
            value, piece = min(max(np.float64(values[place, step]), least), most), np.uint64(0)
            for power in range(4, -1, -1):
                piece |= np.uint64(starts[piece | np.uint64(1 << power)] <= value) << np.uint64(
                    power
                )
            height = heights[piece] + slopes[piece] * (value - starts[piece])
            curve[step] = blank if np.isnan(values[place, step]) else height
        for period in range(len(steps)):
            into[place, period] += curve[np.uint64(steps[period])]


def value_and_rank(column: NDArray) -> tuple[NDArray, NDArray]:
    """Knots, and the value and the rank at each."""
    knots, knot = np.unique(np.quantile(column.astype(float), _RANKS), return_inverse=True)
    return knots, np.array([knots, np.bincount(knot, _RANKS) / np.bincount(knot)])
