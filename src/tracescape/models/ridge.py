"""A smooth trend: ridge regression on each predictor and its rank."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.block import Block

_PENALTIES = (1e-3, 1e-2, 0.03, 0.1, 0.3, 1, 3, 10)
_AS_GOOD = 1.02
_RANKS = np.linspace(0, 1, 33)


@dataclass(frozen=True)
class Ridge:
    """A sum of one curve a predictor. Each is flat beyond the training values."""

    mean: float
    curves: list[tuple[NDArray, NDArray]]

    @classmethod
    def fit(cls, x: NDArray, y: NDArray, weights: NDArray, fold: NDArray) -> "Ridge":
        """The penalty is chosen by the error over the folds."""
        bases = [_basis(column) for column in x.T]
        design = np.column_stack(
            [
                np.interp(column, knots, shape)
                for column, (knots, shapes) in zip(x.T, bases, strict=True)
                for shape in shapes
            ]
        )
        centre, spread = np.average(design, 0, weights), design.std(axis=0) + 1e-9
        mean = float(np.average(y, weights=weights))
        # einsum sums in one order, where BLAS's depends on its threads.
        table = np.column_stack([(design - centre) / spread, y - mean]) * np.sqrt(weights)[:, None]
        grams = [np.einsum("ri,rj->ij", *[table[fold == k]] * 2) for k in np.unique(fold)]
        whole, identity = np.sum(grams, axis=0), len(y) * np.eye(design.shape[1])

        def solve(gram: NDArray, penalty: float) -> NDArray:
            return np.linalg.solve(gram[:-1, :-1] + penalty * identity, gram[:-1, -1])

        def error(penalty: float) -> float:
            fits = (np.append(solve(whole - gram, penalty), -1) for gram in grams)
            return sum(fit @ gram @ fit for fit, gram in zip(fits, grams, strict=True))

        errors = np.array([error(penalty) for penalty in _PENALTIES])
        # Folds cannot tell close penalties apart, and the stronger is the safer far from stations.
        penalty = _PENALTIES[np.flatnonzero(errors <= errors.min() * _AS_GOOD)[-1]]
        slopes = solve(whole, penalty) / spread
        curves = [
            (knots, pair @ shapes)
            for (knots, shapes), pair in zip(bases, slopes.reshape(-1, 2), strict=True)
        ]
        return cls(mean - float(slopes @ centre), curves)

    def predict(self, block: Block) -> NDArray:
        """`[place, period]`, in single precision so that it does not depend on the machine."""
        static, varying = np.full((block.shape[0], 1), self.mean), np.zeros(block.shape)
        for column, curve in zip(block.columns, self.curves, strict=True):
            part = np.nan_to_num(np.interp(column.values, *curve), nan=curve[1].mean())
            if block.shape[1] > 1 and part.shape[1] > 1:
                varying += part[:, column.steps]
            else:
                static += part[:, column.steps[:1]]
        return (static + varying).astype(np.float32)


def _basis(column: NDArray) -> tuple[NDArray, NDArray]:
    """Knots, and the value and the rank at each."""
    knots, knot = np.unique(np.quantile(column.astype(float), _RANKS), return_inverse=True)
    return knots, np.array([knots, np.bincount(knot, _RANKS) / np.bincount(knot)])
