"""How the size of errors differs between periods: by their season, and by who reported in them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import Dates, month_of
from tracescape.geostatistics.records import Records, decimal_years

_MOST_NETWORKS, _TURNS = 4, 10
_LEAST_DIFFERENCE = 0.5  # between networks, in the logarithm of their size or in radii
# What a period without values adds at least, as a share of the errors' variance.
_IN_A_KNOWN_SEASON, _IN_AN_UNKNOWN_SEASON = 0.25, 1.0


@dataclass(frozen=True)
class Calendar:
    periods: Dates  # that have values
    network: NDArray[np.int64]  # of each of those: periods with alike stations share one
    sites: NDArray[np.int64]  # how many each has
    seasonal_bias: NDArray  # of the errors, by calendar month
    unobserved: NDArray  # by calendar month: what a period without values adds to the variance

    @classmethod
    def fit(cls, records: Records, places: NDArray, scores: NDArray, errors: NDArray) -> Calendar:
        """`scores` are the observed values, on the scale of the `errors`."""
        month = month_of(records.periods)[records.period] - 1
        bias, unobserved = np.zeros((2, 12))
        if len(records.periods) > 1 and records.has_repeats:
            rows = records.has_departure
            of_errors = records.split(errors)[2][rows]
            of_scores = records.split(scores)[2][rows]
            bias = _monthly_means(month[rows], of_errors)
            anomalies = of_scores - _monthly_means(month[rows], of_scores)[month[rows]]
            # The model may then know no more of a period than its season, if it has seen that.
            is_known = np.bincount(month, minlength=12) > 0
            total, left = np.where(is_known, anomalies.var(), of_scores.var()), of_errors.var()
            least = np.where(is_known, _IN_A_KNOWN_SEASON, _IN_AN_UNKNOWN_SEASON)
            unobserved = np.maximum(total - left, least * errors.var())
        slots = np.unique(records.period * len(records.counts) + records.site)
        sites = np.bincount(slots // len(records.counts))
        return cls(records.periods, _networks(records, places, sites), sites, bias, unobserved)

    @property
    def networks(self) -> int:
        return int(self.network.max()) + 1

    @property
    def step_years(self) -> float:
        """The usual time from one period with values to the next."""
        return float(np.median(np.diff(decimal_years(self.periods))))

    def network_of(self, times: Dates) -> NDArray[np.int64]:
        """A period without values has the network after the last, which has no station."""
        position, is_observed = self._find(times)
        return np.where(is_observed, self.network[position], self.networks)

    def shared_variance(self, times: Dates) -> NDArray:
        """Of the error that all places share in a period, because few or none have a value."""
        position, is_observed = self._find(times)
        sites = np.where(is_observed, self.sites[position], 0)
        return self.unobserved[month_of(times) - 1] / (1 + sites) ** 2

    def bias(self, times: Dates) -> NDArray:
        return self.seasonal_bias[month_of(times) - 1]

    def _find(self, times: Dates) -> tuple[NDArray, NDArray]:
        position = np.searchsorted(self.periods, times).clip(max=len(self.periods) - 1)
        return position, (self.periods[position] == times) | np.isnat(times)


def _monthly_means(month: NDArray, values: NDArray) -> NDArray:
    return np.bincount(month, values, 12) / np.bincount(month, minlength=12).clip(min=1)


def _networks(records: Records, places: NDArray, sites: NDArray) -> NDArray[np.int64]:
    """Periods, clustered by the number of their stations and by where those lie."""
    centred = np.nan_to_num(places - places.mean(axis=0))
    centred /= np.sqrt(centred.var(axis=0).sum()) or 1
    rows = np.bincount(records.period)
    middles = [np.bincount(records.period, axis[records.site]) / rows for axis in centred.T]
    traits = np.column_stack([np.log(sites), *middles])
    centres = [np.median(traits, axis=0)]
    while len(centres) < _MOST_NETWORKS:
        apart = np.linalg.norm(traits[:, None] - centres, axis=2).min(axis=1)
        if apart.max() < _LEAST_DIFFERENCE:
            break
        centres.append(traits[apart.argmax()])
    for _ in range(_TURNS):
        closest = np.linalg.norm(traits[:, None] - centres, axis=2).argmin(axis=1)
        network = np.unique(closest, return_inverse=True)[1]
        centres = [traits[network == k].mean(axis=0) for k in range(network.max() + 1)]
    return network
