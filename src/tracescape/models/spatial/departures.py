"""How each period departs from the places' means: at all sites alike, and as a field."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import Dates
from tracescape.geostatistics.records import Records
from tracescape.models.spatial.effects import Effects
from tracescape.models.spatial.fields import PeriodField
from tracescape.models.spatial.reporting import period_table
from tracescape.models.spatial.variogram import FieldValues, Variogram

_MOST_SITE_PERIODS = 50_000_000  # beyond this, only each period's common departure is kept
_LEAST_PERIODS = 4
_MEDIAN_SQUARE = 0.455  # of a standard normal value
_PRIOR_ROWS = 10  # by which a site's or a period's variance is drawn towards that of all


def some_periods(records: Records, rows: int, chances: NDArray, seed: int) -> NDArray[np.int64]:
    """All rows of periods that are drawn until they hold so many."""
    sizes = np.bincount(records.period)
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(sizes)) / chances)
    enough = np.searchsorted(sizes[order].cumsum(), rows) + 1
    return np.flatnonzero(np.isin(records.period, order[: max(enough, _LEAST_PERIODS)]))


def fit_period_variogram(
    records: Records, places: NDArray, rest: NDArray, most_rows: int, seed: int
) -> Variogram | None:
    """Periods differ in variance, as days of rain do. Each is scaled to the common one, and the
    stronger are the likelier to be used, since they rule the error."""
    too_large = len(places) * len(records.periods) > _MOST_SITE_PERIODS
    if len(records.periods) == 1 or too_large or not records.has_repeats or not rest.any():
        return None
    variances = _shrunk_means(records.period, rest**2)
    rows = some_periods(records, most_rows, variances, seed)
    scaled = rest[rows] / np.sqrt(variances[records.period[rows]] / np.mean(rest**2))
    at, groups = places[records.site[rows]], records.period[rows]
    return FieldValues.of(at, scaled, np.zeros(len(rows)), groups, most_rows, seed).hedged()


@dataclass(frozen=True)
class Departures:
    periods: Dates
    common: NDArray  # each period's departure at all sites
    local: PeriodField | None = None
    memory: float = 0.0  # the correlation of departures a day apart

    @classmethod
    def fit(
        cls, records: Records, places: NDArray, effects: Effects, variogram: Variogram | None
    ) -> Departures:
        if variogram is None:
            return cls(records.periods, effects.common)
        local = _with_sites_noise(variogram, records, places, effects.rest)
        persistence = records.persistence(effects.rest + effects.common[records.period])
        days = float(np.median(np.diff(records.periods).astype(float)))
        return cls(records.periods, effects.common, local, persistence ** (1 / days))

    def left_out(self, records: Records) -> NDArray:
        """Each training row's departure, as the other sites tell it."""
        local = self.local.left_out(records.site, records.period) if self.local else 0
        return self.common[records.period] + local

    def predict(self, places: NDArray, times: Dates, threads: int) -> NDArray:
        """`[place or 1, period]`. A period without values borrows from those on each side."""
        if len(self.periods) == 1:
            return np.zeros((1, 1))

        def observed(period: NDArray) -> NDArray:
            local = self.local.predict(places, period, threads) if self.local else 0
            return self.common[period] + local

        days, wanted = self.periods.view(np.int64), times.view(np.int64)
        before = (np.searchsorted(days, wanted, side="right") - 1).clip(min=0)
        after = np.searchsorted(days, wanted).clip(max=len(days) - 1)
        back, on = (self.memory ** np.abs(wanted - days[side]) for side in (before, after))
        if (before == after).all():
            return back * observed(before)
        across = np.where(before == after, 0, back * on)
        of_before, of_after = back - on * across, (on - back * across) * (before != after)
        return (of_before * observed(before) + of_after * observed(after)) / (1 - across**2)


def _with_sites_noise(
    variogram: Variogram, records: Records, places: NDArray, rest: NDArray
) -> PeriodField:
    """A station that its neighbours predict badly is noisy, and counts for less."""
    site, period = records.site, records.period
    field = PeriodField(variogram, places, period_table(site, period, rest), np.zeros(len(places)))
    misses = np.abs(rest - field.left_out(site, period)) + 1e-30
    # By absolute errors and a median, so that a few storms do not decide.
    typical = _shrunk_means(period, misses)[period]
    relative = _shrunk_means(site, misses) / _shrunk_means(site, typical)
    own = relative**2 * np.median(misses**2) / _MEDIAN_SQUARE
    return replace(field, noise=np.maximum(own - np.median(own), -variogram.covariance.nugget / 2))


def _shrunk_means(group: NDArray, values: NDArray) -> NDArray:
    totals = np.bincount(group, values) + _PRIOR_ROWS * values.mean()
    return totals / (np.bincount(group) + _PRIOR_ROWS)
