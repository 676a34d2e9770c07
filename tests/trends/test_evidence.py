"""The stations' evidence, against the known slopes of synthetic worlds."""

from dataclasses import replace

import numpy as np
import pytest
from learners import fit_model, learner
from trend_worlds import FALLING_LIMITS, GRID, PLACES, TIME, TIMES, world

from tracescape.core.sphere import nearest_km, to_xyz
from tracescape.trends.evidence import Evidence


def field_of(samples):
    return Evidence.of(samples, TIME, TIME.span, False, 0).field


def supported(estimate):
    return np.abs(estimate.slope) > estimate.reach(0.05)


def test_intervals_hold_the_true_slopes_of_cells_and_regions():
    region, cells, regions = (GRID.lat - 40) // 4 * 3 + GRID.lon // 5, [], []
    for seed in range(8):
        samples, truth = world(seed, spread=0.04)
        field = field_of(samples)
        found = field.at(PLACES)
        cells += zip(found.slope - truth, found.reach(0.1), strict=True)
        for inside in (region == number for number in range(9)):
            found = field.of_mean(PLACES[inside], np.full(80, 1 / 80), 80)
            regions += zip(found.slope - truth[inside].mean(), found.reach(0.1), strict=True)
    for errors, reach in (np.transpose(cells), np.transpose(regions)):
        assert 0.85 <= np.mean(np.abs(errors) < reach) <= 0.96
        assert np.sqrt(np.mean(reach**2) / np.mean(errors**2)) <= 1.3 * 1.645


def test_intervals_are_no_wider_than_their_errors_where_all_slopes_are_the_same():
    found = [field_of(world(seed)[0]).at(PLACES[::20]) for seed in range(30)]
    errors, reach = np.hstack([[own.slope, own.reach(0.1)] for own in found])
    assert 0.85 <= np.mean(np.abs(errors) < reach) <= 0.96
    assert np.sqrt(np.mean(reach**2) / np.mean(errors**2)) <= 1.3 * 1.645


@pytest.mark.parametrize(
    "settings",
    [
        {"persistence": 0.5},
        {"limits": FALLING_LIMITS},
        {"limits": FALLING_LIMITS, "samples_a_year": 6, "weather": 0},
    ],
)
def test_trendless_worlds_support_no_trend(settings):
    shares = [supported(field_of(world(seed, **settings)[0]).at(PLACES)) for seed in range(4)]
    assert np.mean(shares) <= 0.05


@pytest.mark.parametrize("limits", [None, FALLING_LIMITS])
def test_a_clear_trend_is_found_near_stations_and_not_far_from_them(limits):
    field = field_of(world(0, mean=0.1, spread=0.01, limits=limits)[0])
    near = PLACES[nearest_km(field.sites.places, PLACES) < 60]
    assert supported(field.at(near)).mean() >= 0.8
    assert not supported(field.at(to_xyz(GRID.lat + 25, GRID.lon))).any()


def test_a_cleaner_station_that_replaces_another_in_its_cell_is_no_trend():
    samples = world(0, weather=0)[0]
    is_new = samples.time >= TIMES[6]
    names = np.char.add(samples.station, np.where(is_new, " new", ""))
    replaced = replace(samples, station=names, y=samples.y - is_new)
    assert supported(field_of(replace(replaced, station=samples.station)).at(PLACES)).mean() > 0.8
    assert supported(field_of(replaced).at(PLACES)).mean() <= 0.05


def test_a_few_years_do_not_speak_for_a_long_span():
    samples = world(0, mean=0.3, weather=0)[0]
    assert not supported(field_of(samples[samples.time < TIMES[4]]).at(PLACES)).any()


@pytest.mark.parametrize("transform", ["none", "log"])
@pytest.mark.parametrize("name", ["auto", "rf"])
def test_falling_limits_make_no_mapped_decline(name, transform):
    samples = world(0, weather=0, limits=FALLING_LIMITS)[0]
    predicted = fit_model(learner(name, samples, transform=transform)).predict(samples)
    halved, mapped = (np.polyfit(samples.x[:, 2], np.log(y), 1)[0] for y in (samples.y, predicted))
    assert halved < -0.03
    assert abs(mapped) < 0.015
