"""The fields of a map's error: each place's offset, its trend, and each period's departure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.seeds import derive_seed
from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.records import Records, variance_of_mean
from tracescape.uncertainty.calendar import Calendar
from tracescape.uncertainty.error_field import ErrorField, PinnedField, Points

_NOTHING = ErrorField(Covariance(()))
_LEAST_TRENDS = 5
_ENOUGH_ROWS, _LEAST_PERIODS = 3000, 6  # to fit the departures' field


@dataclass(frozen=True)
class PinnedParts:
    offset: PinnedField
    trend: PinnedField  # a year
    departures: list[PinnedField]  # by network


@dataclass(frozen=True)
class ErrorParts:
    offset: ErrorField
    trend: ErrorField
    departure: ErrorField
    persistence: float  # of departures, from one period to the next
    scatter: float  # their variance at held-out stations

    @classmethod
    def fit(
        cls,
        records: Records,
        places: NDArray,
        errors: list[NDArray],
        folds: list[NDArray],
        seed: int,
    ) -> ErrorParts:
        """`errors` and `folds` are by round of holding out, then by row. Stations come first."""
        means, slopes, departures = zip(*map(records.split, errors), strict=True)
        site_folds = [fold[np.unique(records.site, return_index=True)[1]] for fold in folds]
        persistence = scatter = 0.0
        departure = trend = _NOTHING
        if records.has_repeats:
            persistence = records.persistence(departures[0])
            scatter = float(np.mean(departures[0][records.has_departure] ** 2))
            departure = ErrorField(Covariance((), scatter))
        if records.has_repeats and len(records.periods) > 1:
            departure = _fit_departures(records, places, departures, folds, seed)
        of_means, of_slopes = _noise(records, scatter, persistence)
        everywhere = np.ones(len(places), bool)
        offset = _fit_by_site(places, means, of_means, site_folds, everywhere, seed)
        if records.has_repeats and records.has_trend.sum() >= _LEAST_TRENDS:
            trend = _fit_by_site(places, slopes, of_slopes, site_folds, records.has_trend, seed)
        return cls(offset, trend, departure, persistence, scatter)

    def pinned(
        self, records: Records, places: NDArray, calendar: Calendar, trained: NDArray[np.bool_]
    ) -> PinnedParts:
        """For a fit to the `trained` sites."""
        of_means, of_slopes = _noise(records, self.scatter, self.persistence)
        has_trend, departures = trained & records.has_trend, []
        for network in range(calendar.networks + 1):
            rows = calendar.network[records.period] == network
            periods = max(np.sum(calendar.network == network), 1)
            share = np.bincount(records.site, rows).clip(max=periods) / periods
            reports = trained & (share > 0)
            # A station that reports in a share of the periods pins the field that much less.
            noise = (1 / share[reports] - 1) * (self.scatter + self.departure.looseness)
            departures.append(self.departure.pinned(places[reports], noise))
        return PinnedParts(
            self.offset.pinned(places[trained], of_means[trained]),
            self.trend.pinned(places[has_trend], of_slopes[has_trend]),
            departures,
        )


def _noise(records: Records, scatter: float, persistence: float) -> tuple[NDArray, NDArray]:
    """The variance that departures give to each site's mean, and to its slope."""
    of_means = scatter * variance_of_mean(records.counts, persistence)
    return of_means, of_means * records.counts / records.leverage.clip(min=1e-30)


def _fit_by_site(
    places: NDArray,
    values: tuple[NDArray, ...],
    noise: NDArray,
    folds: list[NDArray],
    usable: NDArray[np.bool_],
    seed: int,
) -> ErrorField:
    fits = [
        (own, usable & (fold == k), usable & (fold != k))
        for own, fold in zip(values, folds, strict=True)
        for k in np.unique(fold)
    ]
    return _fit(places, noise, fits, seed)


def _fit_departures(
    records: Records,
    places: NDArray,
    departures: tuple[NDArray, ...],
    folds: list[NDArray],
    seed: int,
) -> ErrorField:
    """From some periods at random, each of which is another draw of the field."""
    rows = np.flatnonzero(records.has_departure)
    counts = np.bincount(records.period[rows])
    shuffled = np.random.default_rng(derive_seed(seed, "periods")).permutation(len(counts))
    enough = np.searchsorted(counts[shuffled].cumsum(), _ENOUGH_ROWS)
    chosen = shuffled[: max(enough + 1, _LEAST_PERIODS)]
    rows = rows[np.isin(records.period[rows], chosen)]
    period = records.period[rows]
    fits = [
        (own[rows], (period == t) & (fold[rows] == k), (period == t) & (fold[rows] != k))
        for own, fold in zip(departures, folds, strict=True)
        for t, k in np.unique(np.column_stack([period, fold[rows]]), axis=0)
    ]
    return _fit(places[records.site[rows]], np.zeros(len(rows)), fits, seed)


def _fit(
    places: NDArray, noise: NDArray, fits: list[tuple[NDArray, NDArray, NDArray]], seed: int
) -> ErrorField:
    """Each fit has the errors at all `places`, those that it held out, and those it trained on."""

    def points(masks: list[NDArray]) -> Points:
        rows = [np.flatnonzero(mask) for mask in masks]
        fit, row = np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows)
        return Points(places[row], noise[row], fit)

    errors = np.concatenate([values[held_out] for values, held_out, _ in fits])
    held_out, training = (points([fit[role] for fit in fits]) for role in (1, 2))
    return ErrorField.fit(errors, held_out, training, seed)
