from dataclasses import replace

import numpy as np
import pymannkendall
import pytest
from builders import map_of
from trend_worlds import FALLING_LIMITS, GRID, TIME, TIMES, YEARS, world

from tracescape.core.periods import month_of, periods
from tracescape.core.time import Time
from tracescape.grids.zones import Zone
from tracescape.maps.cube import Tile
from tracescape.trends.evidence import Evidence
from tracescape.trends.map_trend import SeriesTest, map_trend
from tracescape.trends.regional import regional_series, regional_trends
from tracescape.trends.settings import Trend
from tracescape.trends.stations import station_trends

TEST = SeriesTest.of(TIME, TIME.span, Trend(), np.ones(12, bool))


def trend_of(samples, mapped_slope):
    noise = np.random.default_rng(0).normal(0, 0.02, (12, len(GRID)))
    values = (2 + mapped_slope * YEARS[:, None] + noise).astype(np.float32)
    mapped = map_of([Tile(0, 0, values)], GRID, TIMES)
    evidence = Evidence.of(samples, TIME, TIME.span, False, 0)
    return mapped, evidence, map_trend(mapped, GRID, evidence, TEST)


def test_a_trend_that_only_the_map_has_is_not_significant():
    fields = trend_of(world(0)[0], 0.1)[2].fields
    assert (fields["p"] < 0.01).all()
    assert fields["significant"].mean() <= 0.05
    assert (fields["slope_lower"] < 0).mean() > 0.9
    assert (fields["slope_upper"] < fields["slope"]).all()  # the interval is of the true slope, 0


def test_a_map_with_the_wrong_sign_is_not_significant():
    fields = trend_of(world(0, mean=0.1)[0], -0.1)[2].fields
    assert np.median(fields["chance_rising"]) > 0.99
    assert not fields["significant"].any()


def test_relative_slopes_become_sens_slopes_where_the_seasons_differ():
    time = Time(start=2002, end=2018, step="quarter")
    test = SeriesTest.of(time, time.span, Trend(), np.ones(68, bool))
    values = (np.tile([1, 1, 5, 1], 17) * np.exp(-0.08 * np.arange(68) / 4))[:, None]
    sen = pymannkendall.seasonal_sens_slope(values[:, 0], period=4).slope
    slopes = test.slopes(values, test.run(values)["slope"], is_relative=True)
    assert -0.08 * slopes.level < 1.5 * sen  # the mean would overstate it
    assert -0.08 * slopes.level_for_slopes(np.array([0.005])) == pytest.approx(sen, rel=0.01)
    assert slopes.level_for_slopes(np.array([1.0])) == pytest.approx(slopes.level, rel=0.01)


def test_two_years_of_records_support_nothing():
    samples = world(0, mean=0.1)[0]
    fields = trend_of(samples[samples.time < TIMES[2]], 0.1)[2].fields
    assert np.isnan(fields["slope_lower"]).all()
    assert not fields["significant"].any()


def test_constant_records_support_no_trend():
    samples = world(0)[0]
    _, evidence, found = trend_of(replace(samples, y=np.zeros(len(samples))), 0.1)
    assert not found.fields["significant"].any()
    assert (station_trends(evidence, found.fields, TEST).p == 1).all()


def test_a_region_of_one_cell_has_that_cells_trend():
    samples = world(0, mean=0.1, spread=0.02)[0]
    mapped, evidence, found = trend_of(samples, 0.1)
    zones = [Zone("one", samples.cell[:1], np.ones(1))]
    series = regional_series(mapped, zones)
    row = regional_trends(series, zones, GRID, found, evidence, TEST).iloc[0]
    for name in ("slope", "slope_lower", "slope_upper", "p", "chance_rising", "significant"):
        assert row[name] == pytest.approx(found.fields[name][samples.cell[0]], rel=1e-3)
    assert row.n_stations == 1


def test_a_stations_trend_is_that_of_its_own_values():
    samples = world(0, mean=0.1)[0]
    samples = samples[samples.time != TIMES[4]]
    _, evidence, found = trend_of(samples, 0.1)
    row = station_trends(evidence, found.fields, TEST).iloc[0]
    theirs = pymannkendall.original_test(
        np.insert(samples.y[samples.station == row.station], 4, np.nan)
    )
    assert (row.slope, row.p, row.years) == pytest.approx((theirs.slope, theirs.p, 11), rel=1e-5)


def test_falling_limits_give_stations_no_trend():
    samples = world(0, weather=0, limits=FALLING_LIMITS)[0]
    _, evidence, found = trend_of(samples, -0.1)
    assert (station_trends(evidence, found.fields, TEST).p < 0.05).mean() <= 0.05


def test_months_that_are_never_observed_take_no_part():
    time = Time(start="2000-04", end="2009-07")
    months, years = month_of(periods(time)), np.arange(112) / 12
    is_observed = months % 3 == 2
    values = np.where(is_observed, np.sin(months), -years)[:, None]
    found = SeriesTest.of(time, time.span, Trend(), is_observed).run(values)
    assert [found["slope"], found["difference"]] == pytest.approx([0, 0], abs=1e-6)
