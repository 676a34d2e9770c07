"""Each site's record, cut into a mean, a trend, and each period's departure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tracescape.core.periods import Dates

_LEAST_TREND_YEARS, _LEAST_TREND_ROWS = 2, 4
_LEAST_REPEATS = 10  # rows beyond one a site, without which offsets and departures are one
_MOST_PERSISTENCE = 0.9


def decimal_years(times: Dates) -> NDArray:
    return np.where(np.isnat(times), 0, times.astype("datetime64[D]").view(np.int64)) / 365.25


@dataclass(frozen=True)
class Records:
    """Where and when the rows were measured."""

    site: NDArray[np.int64]  # of each row, from 0
    period: NDArray[np.int64]  # of each row, among `periods`
    periods: Dates
    counts: NDArray[np.int64]  # by site
    years: NDArray  # of each row, from the middle of its site's record; 0 in a short record
    leverage: NDArray  # by site: the sum of those squared

    @classmethod
    def of(cls, site: NDArray, times: Dates) -> Records:
        periods, period = np.unique(times, return_inverse=True)
        counts, years = np.bincount(site), decimal_years(times)
        years = years - (np.bincount(site, years) / counts)[site]
        span = np.sqrt(12 * np.bincount(site, years**2) / counts)
        years *= ((span >= _LEAST_TREND_YEARS) & (counts >= _LEAST_TREND_ROWS))[site]
        return cls(site, period, periods, counts, years, np.bincount(site, years**2))

    @cached_property
    def incidence(self) -> tuple[csr_array, csr_array, csr_array]:
        """The number of rows by site and row, by period and row, and by site and period."""
        ones, rows = np.ones(len(self.site)), np.arange(len(self.site))
        by_site, by_period = (csr_array((ones, (key, rows))) for key in (self.site, self.period))
        return by_site, by_period, by_site @ by_period.T

    @property
    def has_repeats(self) -> bool:
        return len(self.site) - len(self.counts) >= _LEAST_REPEATS

    @property
    def has_trend(self) -> NDArray[np.bool_]:
        return self.leverage > 0

    @property
    def has_departure(self) -> NDArray[np.bool_]:
        """By row."""
        return (self.counts > 1)[self.site]

    def split(self, values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Each site's mean and slope a year, and each row's departure from that line."""
        means = np.bincount(self.site, values) / self.counts
        slopes = np.bincount(self.site, values * self.years) / self.leverage.clip(min=1e-30)
        departures = values - means[self.site] - slopes[self.site] * self.years
        # A line that is fitted to a record takes some of its scatter away.
        freedom = (self.counts - 1 - self.has_trend).clip(min=1)
        return means, slopes, departures * np.sqrt(self.counts / freedom)[self.site]

    def persistence(self, departures: NDArray) -> float:
        """The correlation of a site's departures in one period and the next."""
        order = np.lexsort((self.period, self.site))
        follows = (np.diff(self.site[order]) == 0) & (np.diff(self.period[order]) == 1)
        before, after = departures[order[:-1]][follows], departures[order[1:]][follows]
        if len(before) < _LEAST_REPEATS or not before.any():
            return 0.0
        # Departures from a record's own line are less alike than the true ones.
        bias = np.mean((1 + self.has_trend)[self.site] / self.counts[self.site])
        found = 2 * np.sum(before * after) / np.sum(before**2 + after**2)
        return float(np.clip(found + bias, 0, _MOST_PERSISTENCE))


def variance_of_mean(count: NDArray | float, persistence: float) -> NDArray:
    """Of so many consecutive departures, each of variance 1."""
    count = np.asarray(count, float)
    ends = 2 * persistence * (1 - persistence**count) / (count * (1 - persistence) ** 2)
    return ((1 + persistence) / (1 - persistence) - ends) / count
