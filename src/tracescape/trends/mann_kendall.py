"""Mann-Kendall tests and Sen's slope, for many series on one time axis."""

from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from tracescape.core.errors import UserError, suggest
from tracescape.core.parallel import chunks, map_threads
from tracescape.core.periods import DAY, Dates
from tracescape.trends.kernel import Floats, hamed_rao_factor, hirsch_slack_variance, rank
from tracescape.trends.settings import TrendMethod
from tracescape.trends.slopes import count_rising, ranked_slopes

STATISTICS = ("slope", "slope_lower", "slope_upper", "tau", "p")
_FEWEST_VALUES = 3
_VALUES_PER_CHUNK = 2**16  # a chunk's float64 copies stay in the processor's cache


@dataclass(frozen=True)
class Timeline:
    """A time axis in any calendar and any order."""

    ticks: Floats  # in years, months or days
    ticks_per_year: float
    months: NDArray[np.int64] | None = None  # counted across years; none where a year is one step

    @classmethod
    def of_calendar(cls, months: NDArray[np.int64], days: Floats, days_per_year: float) -> Self:
        """Stamps that never share a year, or a month, stand for whole years or months."""
        if _distinct(months // 12):
            return cls((months // 12).astype(float), 1)
        if _distinct(months):
            return cls(months.astype(float), 12, months)
        return cls(days, days_per_year, months)

    @classmethod
    def of_dates(cls, dates: Dates) -> Self:
        if np.isnat(dates).any():
            raise UserError("A trend needs a date for every step, but one is missing.")
        days = (dates - dates[:1]) / DAY
        return cls.of_calendar(dates.astype("datetime64[M]").astype(np.int64), days, 365.25)


def trend_test(
    series: NDArray[Any],
    times: Dates | Timeline,
    method: TrendMethod,
    alpha: float = 0.05,
    threads: int = 1,
) -> dict[str, Floats]:
    """The `STATISTICS` of each row of `series`. Values that are not finite are gaps.

    Slopes are per year. A row with fewer than three values, or no two in one season, gives NaN.
    """
    timeline = times if isinstance(times, Timeline) else Timeline.of_dates(times)
    _check(series, timeline, method, alpha)
    results = np.full((len(STATISTICS), len(series)), np.nan)
    if series.shape[1] >= _FEWEST_VALUES:
        if timeline.months is None and method != "hamed_rao":
            method = "original"
        layout = _Layout(timeline, by_season=method in ("seasonal", "hirsch_slack"))
        size = max(_VALUES_PER_CHUNK // max(series.shape[1], len(layout.ticks)), 1)

        def test_chunk(chunk: slice) -> None:
            results[:, chunk] = _test(layout.arrange(series[chunk]), layout, method, alpha)

        map_threads(test_chunk, chunks(len(series), size), threads)
    return dict(zip(STATISTICS, results, strict=True))


def discoveries(p: NDArray[np.floating], alpha: float) -> NDArray[np.bool_]:
    """The tests that hold at a false discovery rate of `alpha` (Benjamini and Hochberg, 1995)."""
    from scipy.stats import false_discovery_control  # slow to import, and needed once a map

    is_tested, holds = ~np.isnan(p), np.zeros(p.shape, bool)
    if is_tested.any():
        holds[is_tested] = false_discovery_control(p[is_tested]) <= alpha
    return holds


def describe(unit: str = "") -> dict[str, dict[str, str]]:
    """The NetCDF attributes of each result, for a series in `unit`."""
    rate = "year-1" if unit in ("", "1") else f"{unit} year-1"
    return {
        "slope": {"long_name": "Sen's slope", "units": rate},
        "slope_lower": {"long_name": "lower confidence limit of Sen's slope", "units": rate},
        "slope_upper": {"long_name": "upper confidence limit of Sen's slope", "units": rate},
        "tau": {"long_name": "Kendall's tau", "units": "1"},
        "p": {"long_name": "two-sided p-value of the Mann-Kendall test", "units": "1"},
        "significant": {"long_name": "trend is significant after false discovery control"},
    }


def _distinct(values: NDArray[Any]) -> bool:
    return len(np.unique(values)) == len(values)


def _check(series: NDArray[Any], timeline: Timeline, method: str, alpha: float) -> None:
    if method not in (methods := get_args(TrendMethod)):
        raise UserError(f'"{method}" is not a trend method. {suggest(str(method), methods)}')
    if not 0 < alpha < 1:
        raise UserError(f"alpha must lie between 0 and 1, but it is {alpha}.")
    if series.shape[1:] != timeline.ticks.shape:
        raise UserError(f"Series of shape {series.shape} do not fit {len(timeline.ticks)} times.")
    if repeats := len(timeline.ticks) - len(np.unique(timeline.ticks)):
        raise UserError(
            f"The time axis has repeated times ({repeats} of {len(timeline.ticks)} steps). "
            "Average or drop the repeats first."
        )


class _Layout:
    """Turns series into tables of season × step: 12 × years by season, otherwise 1 × times."""

    def __init__(self, timeline: Timeline, by_season: bool) -> None:
        self.order = np.argsort(timeline.ticks)
        self.months = None
        if by_season and timeline.months is not None:
            # Years run from the first month, so a record that starts in October has no gaps.
            months = timeline.months[self.order] - timeline.months.min()
            self.months, self.month_starts = np.unique(months, return_index=True)
            years, self.columns = np.unique(self.months // 12, return_inverse=True)
            self.ticks, self.ticks_per_year = years.astype(float), 1.0
        else:
            ticks = timeline.ticks[self.order]
            step = float(np.median(np.diff(ticks)))  # Hamed-Rao needs the slope per step
            self.ticks = (ticks - ticks[0]) / step
            self.ticks_per_year = timeline.ticks_per_year / step

    def arrange(self, series: NDArray[Any]) -> Floats:
        values = series.take(self.order, axis=1).astype(np.float64, order="C", copy=False)
        values[np.isinf(values)] = np.nan
        if self.months is None:
            return values[:, None]
        if len(self.months) < len(self.order):
            values = self._monthly_means(values)
        tables = np.full((len(values), 12, len(self.ticks)), np.nan)
        tables[:, self.months % 12, self.columns] = values
        return tables

    def _monthly_means(self, values: Floats) -> Floats:
        # Summing from the month's least value keeps equal months tied, whatever their lengths.
        least = np.fmin.reduceat(values, self.month_starts, axis=1)
        lengths = np.diff(self.month_starts, append=values.shape[1])
        excess = values - np.repeat(least, lengths, axis=1)
        sums = np.add.reduceat(np.nan_to_num(excess), self.month_starts, axis=1)
        counts = np.add.reduceat(~np.isnan(excess), self.month_starts, axis=1)
        return least + sums / np.maximum(counts, 1)


def _test(tables: Floats, layout: _Layout, method: TrendMethod, alpha: float) -> Floats:
    critical = -ndtri(alpha / 2)
    sizes = np.count_nonzero(~np.isnan(tables), axis=2)
    pairs = (sizes * (sizes - 1) // 2).sum(axis=1)
    ranks, tied, variance = rank(tables)
    rising = count_rising(ranks)
    falling = pairs - tied - rising
    signs = np.column_stack([falling, rising, pairs])

    def slopes_at(*positions: NDArray[Any]) -> Floats:
        wanted = np.column_stack(positions).clip(0, pairs[:, None] - 1).astype(np.int64)
        return ranked_slopes(tables, layout.ticks, ranks, signs, wanted).T

    def limits(variance: Floats) -> tuple[Floats, Floats]:
        reach = critical * np.sqrt(variance)
        return np.rint((pairs - reach) / 2) - 1, np.rint((pairs + reach) / 2)

    middle = (pairs - 1) // 2, pairs // 2
    if method == "hirsch_slack":
        variance = hirsch_slack_variance(ranks)
    if method == "hamed_rao":  # its variance needs the slope first
        slope = slopes_at(*middle).mean(axis=0)
        variance *= hamed_rao_factor(tables, slope, critical)
        lower, upper = slopes_at(*limits(variance))
    else:
        *medians, lower, upper = slopes_at(*middle, *limits(variance))
        slope = np.mean(medians, axis=0)

    score = rising - falling
    continuity = 0 if method == "hirsch_slack" else 1  # as in pymannkendall
    z = np.maximum(abs(score) - continuity, 0) / np.sqrt(np.where(variance > 0, variance, 1))
    rates = np.array([slope, lower, upper]) * layout.ticks_per_year
    results = np.vstack([rates, score / np.maximum(pairs, 1), 2 * ndtr(-z)])
    return np.where((sizes.sum(axis=1) >= _FEWEST_VALUES) & (pairs > 0), results, np.nan)
