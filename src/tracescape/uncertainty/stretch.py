"""How the two tails of the errors change with the predicted level.

Where light rain is predicted, a dry day is common and a downpour is possible. Where heavy rain is,
errors are nearly symmetric. One shape for all levels would hold too little at some of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Shares of the rows, from the lowest prediction. Amounts change fastest among their highest.
_EDGES = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.93, 0.98, 1])
_TRUST_IN_ONE_SHAPE = 100  # independent errors
_LEAST_ROWS = 400
_MOST_STRETCH = 4


@dataclass(frozen=True)
class Stretch:
    """Factors on the errors below and above the prediction, at some predicted `levels`."""

    levels: NDArray
    below: NDArray
    above: NDArray

    @classmethod
    def fit(
        cls, predicted: NDArray, errors: NDArray, site: NDArray, ends: tuple[float, float]
    ) -> Stretch | None:
        """Matches each group of rows at the two quantiles `ends` of its standardised `errors`."""
        overall = np.quantile(errors, ends)
        if len(errors) < _LEAST_ROWS or not overall[0] < 0 < overall[1]:
            return None
        # Equal predictions stay together.
        edges = np.unique(np.quantile(predicted, _EDGES[1:-1]))
        group, likeness = np.searchsorted(edges, predicted), _likeness_within_sites(errors, site)
        levels, factors = [], []
        for number in np.unique(group):
            rows = group == number
            by_site = np.bincount(site[rows])
            fellows = np.sum(by_site**2) / rows.sum() - 1
            independent = rows.sum() / (1 + fellows * likeness)
            own = (np.quantile(errors[rows], ends) / overall).clip(1 / _MOST_STRETCH, _MOST_STRETCH)
            levels.append(np.median(predicted[rows]))
            factors.append(1 + (own - 1) * independent / (independent + _TRUST_IN_ONE_SHAPE))
        return cls(np.array(levels), *np.transpose(factors))

    def at(self, predicted: NDArray, error: NDArray | float) -> NDArray:
        """On the side of the `error`."""
        if np.ndim(error) == 0:
            return np.interp(predicted, self.levels, self.below if error < 0 else self.above)
        return np.where(error < 0, self.at(predicted, -1), self.at(predicted, 1))


def _likeness_within_sites(errors: NDArray, site: NDArray) -> float:
    """The correlation of two errors at one site."""
    centred, counts = errors - errors.mean(), np.bincount(site)
    products = np.sum(np.bincount(site, centred) ** 2) - np.sum(centred**2)
    pairs = max(np.sum(counts * (counts - 1)), 1)
    return float(np.clip(products / pairs / centred.var(), 0, 1))
