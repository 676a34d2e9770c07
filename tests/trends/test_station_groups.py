from datetime import date

import numpy as np
import pandas as pd
import pymannkendall
import pytest
from scipy import stats

from tracescape.core.target import Values
from tracescape.core.time import Time
from tracescape.trends.settings import Trend
from tracescape.trends.station_groups import group_means, group_trends

TIME, VALUES = Time(start=2000, end=2019, step="year"), Values("n", "mg/L")


def records():
    """Stations with higher values open later."""
    station, year = np.indices((12, 20)).reshape(2, -1)
    rows = pd.DataFrame({"station": station, "year": year, "region": "a"})[year >= station]
    noise = np.random.default_rng(0).normal(0, 0.1, len(rows))
    return rows.assign(
        time=pd.to_datetime((2000 + rows.year).astype(str)),
        value=1 + rows.station + noise,
        censored=0,
        n_samples=1,
        is_amount=True,
    )


def trend_of(rows):
    return group_trends(rows, VALUES, TIME, Trend(), [TIME.span]).iloc[0]


def test_each_station_counts_once():
    whole = group_means(records(), VALUES, TIME, [6.5]).set_index("period").loc["all"]
    means = records().groupby("station").value.mean()
    interval = stats.ttest_1samp(means, 0).confidence_interval(0.9)
    assert [whole.lower, whole.upper] == pytest.approx(interval)
    assert whole["share_above_6.5"] == 0.5


def test_a_trend_is_found_but_not_made_by_the_network_or_the_limits():
    rows = records()
    assert not trend_of(rows).significant
    rising = trend_of(rows.assign(value=rows.value + 0.05 * rows.year))
    assert rising.significant
    assert rising.slope == pytest.approx(0.05, abs=0.005)
    assert not trend_of(rows.assign(value=1 / (1 + rows.year), censored=1)).significant


def test_step_year_tests_the_annual_means():
    time = Time(start=2000, end=2009, step="month")
    months = pd.date_range("2000-01-01", "2009-12-01", freq="MS")
    annual = np.array([3.0, 1, 4, 1.5, 5, 9, 2, 6, 5.5, 3.5])
    value = annual.repeat(12) + 10 + np.tile(np.arange(12) - 5.5, 10)
    rows = pd.DataFrame({"time": months, "value": value})
    rows = rows.assign(station="a", region="a", censored=0, n_samples=1)
    found = group_trends(rows, VALUES, time, Trend(step="year"), [time.span]).iloc[0]
    expected = pymannkendall.original_test(annual)
    assert (found.slope, found.tau, found.p) == pytest.approx(
        (expected.slope, expected.Tau, expected.p), rel=0.01
    )


def test_a_span_begins_with_its_first_winter():
    time = Time(start=2000, end=2002, step="season")
    winters = pd.to_datetime(["1999-12-01", "2000-12-01", "2001-12-01"])
    rows = pd.DataFrame({"time": winters, "value": [1.0, 2, 3]})
    rows = rows.assign(station="a", region="a", censored=0, n_samples=1)
    span = date(2000, 1, 1), date(2002, 12, 31)
    assert group_trends(rows, VALUES, time, Trend(), [span]).slope[0] == pytest.approx(1, rel=0.01)
