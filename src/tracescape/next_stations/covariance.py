"""How a map's errors at any two places go together, given its stations.

The error model has measured this between the stations. Beyond them it knows only how large errors
are. So two fields are added to its own: one as wide as the map, which brings the errors to that
size, and one over the predictors' values.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist, pdist

from tracescape.core.parallel import chunks
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.next_stations.places import Places

_PREDICTOR_SHARES = (0.03, 0.1, 0.3, 1, 3)  # of the variance between the stations
_LEAST_WIDE_SHARE = 0.1  # of the errors' variance, since no network rules out wide errors
_MOST_FITTED, _MATCHING_STEPS = 600, 4
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Prior:
    """Before any station."""

    measured: Covariance
    wide: Structure
    of_predictors: Structure  # its range is a distance among the predictors' values

    @property
    def sill(self) -> float:
        return self.measured.sill + self.wide.sill + self.of_predictors.sill

    def between(self, some: Places, others: Places) -> NDArray:
        on_ground = replace(self.measured, structures=(*self.measured.structures, self.wide))
        total = on_ground.at(cdist(some.xyz, others.xyz).astype(np.float32))
        if self.of_predictors.sill:
            apart = cdist(some.predictors, others.predictors).astype(np.float32)
            total += Covariance((self.of_predictors,)).at(apart)
        return total


class ErrorCovariance:
    """What is left of the `prior` once the `stations` are known, each with its `noise`."""

    def __init__(self, prior: Prior, stations: Places, noise: NDArray) -> None:
        self.prior, self._stations = prior, stations
        own = prior.between(stations, stations) + np.diag(noise + 1e-4 * prior.sill)
        self._factor = cholesky(own, lower=True)

    @classmethod
    def fit(
        cls,
        measured: Covariance,
        stations: Places,
        noise: NDArray,
        values: NDArray,
        cells: Places,
        variance: NDArray,
    ) -> ErrorCovariance:
        """`values` are the stations' means. `variance` is the error model's at the `cells`."""
        radius = max(float(np.sqrt(cells.xyz.var(axis=0).sum())), 1e-3)
        between_stations = max(float(values.var()), 1e-3 * measured.sill)
        prior = Prior(measured, Structure(between_stations / 2, radius), Structure(0, 1))
        some = slice(None, None, len(stations) // _MOST_FITTED + 1)
        if apart := float(pdist(stations.predictors[some]).mean()):
            fields = (Structure(share * between_stations, apart, 1) for share in _PREDICTOR_SHARES)
            fits = (
                cls(replace(prior, of_predictors=field), stations[some], noise[some])
                for field in fields
            )
            prior = min(fits, key=lambda fit: fit._deviance(values[some])).prior

        wanted, few = variance.mean(), cells[:: len(cells) // _MOST_FITTED + 1]
        for _ in range(_MATCHING_STEPS):
            ratio = wanted / cls(prior, stations, noise).variance(few).mean()
            sill = max(prior.wide.sill * ratio**1.2, _LEAST_WIDE_SHARE * wanted)
            prior = replace(prior, wide=replace(prior.wide, sill=sill))
        return cls(prior, stations, noise)

    def explained(self, places: Places) -> NDArray:
        """`[station, place]`. The product of two columns is the covariance that the stations take
        from those places."""
        return solve_triangular(self._factor, self._with_stations(places), lower=True)

    def variance(self, places: Places) -> NDArray:
        return self.prior.sill - np.sum(self.explained(places) ** 2, axis=0)

    def _with_stations(self, places: Places) -> NDArray:
        parts = chunks(len(self._stations), _ROWS_AT_ONCE)
        return np.vstack([self.prior.between(self._stations[part], places) for part in parts])

    def _deviance(self, values: NDArray) -> float:
        centred = values - values.mean()
        misfit = centred @ cho_solve((self._factor, True), centred)
        return float(misfit + 2 * np.log(np.diag(self._factor)).sum())
