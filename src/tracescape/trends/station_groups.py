"""Observed means and trends of groups of stations, such as aquifers. No model takes part."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from tracescape.core.periods import Dates, counted_day, period_year, periods, within
from tracescape.core.steps import Step
from tracescape.core.target import Exceedance, Outcome
from tracescape.core.time import Time, span_label
from tracescape.trends.annual import AnnualMeans
from tracescape.trends.mann_kendall import discoveries, trend_test
from tracescape.trends.settings import LEAST_TREND_YEARS, Trend

_LEVEL = 0.9
_STATISTICS = ["slope", "slope_lower", "slope_upper", "tau", "p"]


def group_means(
    values: pd.DataFrame, outcome: Outcome, time: Time | None, limits: Sequence[float] = ()
) -> pd.DataFrame:
    """By `region`, for the whole study and each year. Each station counts once, however long its
    record is, and the interval takes the stations for a random sample of their group."""
    shares = {f"share_above_{x:g}": Exceedance("", "", x).of(values.value) for x in limits}
    rows = values.assign(value=outcome.of(values.value).astype(float), period="all", **shares)
    if time:
        years = period_year(rows.time.to_numpy("datetime64[D]"), time.step)
        rows = pd.concat([rows, rows.assign(period=years.astype(str))])
    keys = ["region", "period"]
    stations = rows.groupby([*keys, "station"])[["value", *shares]].mean().groupby(keys)
    table = stations.value.agg(["size", "mean", "sem", "median", "min", "max"])
    count, mean, error = table.pop("size"), table["mean"], table.pop("sem")
    if isinstance(outcome, Exceedance):  # Jeffreys' interval stays between 0 and 1
        lower, upper = stats.beta.interval(_LEVEL, count * mean + 0.5, count * (1 - mean) + 0.5)
        lower, upper = np.minimum(lower, mean), np.maximum(upper, mean)
    else:
        half = stats.t.ppf(0.5 + _LEVEL / 2, count - 1) * error
        lower, upper = (mean - half).clip(lower=0 if values.is_amount.all() else None), mean + half
    table = table.assign(
        lower=lower, upper=upper, n_stations=count, n_values=rows.groupby(keys).size()
    )
    first = ["n_stations", "n_values", "mean", "lower", "upper", "median", "min", "max"]
    return table[first].join(stations[list(shares)].mean()).reset_index()


def group_trends(
    values: pd.DataFrame,
    outcome: Outcome,
    time: Time,
    trend: Trend,
    spans: Sequence[tuple[date, date]],
) -> pd.DataFrame:
    """The study's trend test, on what each group's stations have in common in each period."""
    found = []
    values = values.assign(year=period_year(values.time.to_numpy("datetime64[D]"), time.step))
    for span in spans:
        times = periods(time)[within(counted_day(periods(time), time.step), span)]
        for region, rows in values[values.time.isin(times)].groupby("region"):
            rows = _linked_records(rows)
            result = {"region": region, "period": span_label(span)}
            if rows.year.nunique() >= LEAST_TREND_YEARS:
                measured = rows.value if isinstance(outcome, Exceedance) else _at_one_limit(rows)
                common = _period_effects(rows, outcome.of(measured).to_numpy(float))
                series, dates = common.reindex(times).to_numpy(), times
                if trend.step == "year":
                    series, dates = _annual_means(common, time.step)
                tested = trend_test(series[None], dates, trend.method, trend.alpha)
                result |= {name: tested[name][0] for name in _STATISTICS}
            found.append(result | {"n_stations": rows.station.nunique()})
    table = pd.DataFrame(found, columns=["region", "period", "n_stations", *_STATISTICS])
    return table.assign(significant=discoveries(table.p.to_numpy(float), trend.alpha).astype(int))


def _annual_means(by_period: pd.Series, step: Step) -> tuple[np.ndarray, Dates]:
    """Without the seasons, so that a year with gaps is like any other."""
    dates, values = by_period.index.to_numpy("datetime64[D]"), by_period.to_numpy()
    annual = AnnualMeans.of(np.zeros(len(dates), int), dates, values, np.ones(len(dates)), step)
    series = np.where(annual.counts[0] > 0, annual.values[0], np.nan)
    years = period_year(dates, step).min() + np.arange(len(series))
    return _rounded(series, values), (years - 1970).astype("M8[Y]").astype("M8[D]")


def _linked_records(rows: pd.DataFrame) -> pd.DataFrame:
    """The largest set of records that overlap. Between others, a change cannot be told from a
    difference between the stations."""
    rows = rows[rows.groupby("station").year.transform("nunique") > 1]
    if rows.empty:
        return rows
    station, year = pd.factorize(rows.station)[0], pd.factorize(rows.year)[0]
    size = station.max() + year.max() + 2
    links = sparse.coo_array(
        (np.ones(len(rows)), (station, station.max() + 1 + year)), (size, size)
    )
    part = connected_components(links, directed=False)[1][station]
    return rows[part == np.bincount(part).argmax()]


def _at_one_limit(rows: pd.DataFrame) -> pd.Series:
    """All values below a station's highest detection limit are made alike, so that a falling limit
    is no trend. A non-detect is held as half its limit."""
    halves = rows.value.where(rows.censored == rows.n_samples)
    highest = halves.groupby(rows.station).transform("max")
    return rows.value.mask(rows.value < 2 * highest, highest)


def _period_effects(rows: pd.DataFrame, y: np.ndarray) -> pd.Series:
    """Fitted together with each station's own level, so that a changing network is no trend."""
    station, (period, times) = pd.factorize(rows.station)[0], pd.factorize(rows.time)
    row, ones = np.arange(len(rows)), np.ones(len(rows))
    design = sparse.hstack([sparse.csr_array((ones, (row, own))) for own in (period, station)])
    anomalies = y - (np.bincount(station, y) / np.bincount(station))[station]
    effects = lsqr(design, anomalies, atol=1e-12, btol=1e-12)[0][: len(times)]
    return pd.Series(_rounded(effects, y), times)


def _rounded(results: np.ndarray, values: np.ndarray) -> np.ndarray:
    """So that rounding errors in what was computed from the `values` break no ties."""
    step = 1e-8 * (np.abs(values).max() or 1)
    return np.round(results / step) * step
