"""The model of the error, through the public estimators, against synthetic truth."""

import numpy as np
import pandas as pd
import pytest

from tracescape import AutoClassifier, AutoRegressor
from tracescape.core.transform import Transform
from tracescape.uncertainty.calibration import Calibration
from tracescape.uncertainty.probability import drawn_chance


def wells(count, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        random.uniform([40, 0, 0], [50, 10, 1], (count, 3)), columns=["lat", "lon", "x"]
    )


def width(model, **columns):
    return np.diff(model.predict_interval(pd.DataFrame({"lat": 45.0, "x": 0.5, **columns})))[:, 0]


@pytest.fixture(scope="module")
def sloping():
    X = wells(150)
    return AutoRegressor().fit(
        X, -77 - 2 * X.lon + 3 * X.x + np.random.default_rng(1).normal(0, 0.5, 150)
    )


def test_far_from_stations_intervals_keep_growing_and_hold_a_gradient(sloping):
    far = pd.DataFrame({"lat": 45.0, "lon": [5.0, 20, 30, 40], "x": 0.5})
    lower, upper = sloping.predict_interval(far).T
    assert (np.diff(upper - lower) > 10).all()
    assert (-75.5 - 2 * far.lon).between(lower, upper).all()


def test_intervals_widen_where_a_predictor_leaves_its_range(sloping):
    within, beyond, far_beyond = width(sloping, lon=5.0, x=[0.9, 1.5, 3])
    assert within < beyond < far_beyond
    assert far_beyond / 2 > 3 * 2  # the effect that the flat model misses


def test_intervals_hold_at_every_level_where_the_errors_change_their_shape():
    random = np.random.default_rng(0)
    predicted = random.uniform(0, 10, 20_000)
    skew = np.where(predicted < 4, 1, -1)
    observed = predicted + skew * (random.exponential(size=20_000) - 1)
    calibration = Calibration.of(Transform.fit("none", observed), observed, predicted)
    calibration = calibration.with_shape(observed, predicted, np.ones(20_000), np.arange(20_000))
    levels = np.array([1.0, 9.0])
    found = [calibration.values(levels, end, np.ones(2)) - levels for end in ("lower", "upper")]
    short, long = 1 + np.log(0.95), -np.log(0.05) - 1  # of an exponential about its mean
    np.testing.assert_allclose(found, [[-short, -long], [long, short]], rtol=0.12)


def test_the_doubt_in_a_share_is_its_binomial_error_beyond_that_of_the_mean():
    observed, predicted = np.random.default_rng(0).normal(size=4000), np.zeros(4000)
    calibration = Calibration.of(Transform.fit("none", observed), observed, predicted)
    calibration = calibration.with_shape(observed, predicted, np.ones(4000), np.arange(4000))
    share, density = 0.1587, 0.2420  # of a standard normal at 1
    of_share = np.sqrt((share * (1 - share) - density**2) / 4000)
    found = calibration.doubt_in_chances(1.0) * share * (1 - share)
    assert found == pytest.approx(of_share, rel=0.1)


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.8])
def test_drawn_probabilities_have_their_chance_as_their_mean(chance):
    normal = np.random.default_rng(0).normal(size=100_000)
    drawn = drawn_chance(np.array([chance]), np.array([0.5]), normal)
    assert drawn.mean() == pytest.approx(chance, abs=0.003)
    assert drawn.std() == pytest.approx(0.5 * np.sqrt(chance * (1 - chance)), rel=0.1)


def test_a_probability_is_less_sure_far_from_stations():
    X = wells(600)
    chance = 0.5 + 0.4 * np.sin(X.lat) * np.sin(X.lon)
    model = AutoClassifier().fit(X, np.random.default_rng(1).random(600) < chance)
    near, far = width(model, lon=[5.0, 25])
    assert far > 1.3 * near
    lower, upper = model.predict_interval(X).T
    assert chance.between(lower, upper).mean() > 0.8


def test_a_period_without_values_borrows_from_its_neighbours_and_is_less_sure():
    months = pd.date_range("2010", periods=60, freq="MS")
    X = wells(40).merge(pd.DataFrame({"time": months[1::3]}), "cross")
    falling = -0.4 * (X.time.dt.year - 2010 + X.time.dt.month / 12) * (X.lon > 5)
    model = AutoRegressor().fit(X, 6 + falling + np.random.default_rng(1).normal(0, 0.1, len(X)))
    rows = {"lon": 1.5, "time": pd.to_datetime(["2014-05", "2014-06"])}
    assert model.predict(pd.DataFrame({"lat": 45.0, "x": 0.5, **rows})) == pytest.approx(
        6, abs=0.25
    )
    observed, empty = width(model, **rows)
    assert empty > 1.2 * observed


def test_draws_follow_the_intervals_and_near_places_err_together():
    X = wells(60)
    model = AutoRegressor().fit(X, np.sin(X.lat) + np.sin(X.lon))
    new = pd.DataFrame({"lat": [45, 45, 38], "lon": [11.5, 11.52, -1], "x": 0.5})
    draws = model.sample(new, 4000)
    lower, upper = model.predict_interval(new).T[:, :, None]
    assert ((lower <= draws) & (draws <= upper)).mean(axis=1) == pytest.approx(0.9, abs=0.025)
    correlation = np.corrcoef(draws)
    assert correlation[0, 1] > 0.8 > 0.3 > correlation[0, 2]
    np.testing.assert_array_equal(model.sample(new[1:], 4000), draws[1:])
    assert not np.array_equal(model.sample(new, 5, random_state=1), model.sample(new, 5))
