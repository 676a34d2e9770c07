from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import samples_of
from learners import fit_model
from scipy import stats
from scipy.interpolate import make_smoothing_spline
from sklearn import metrics

from tracescape.core.target import Target, Values
from tracescape.core.time import Time
from tracescape.model_selection.metrics import regression_scores
from tracescape.pipeline.folds import scheme_folds
from tracescape.pipeline.models import StudyModel
from tracescape.study.models import ForestSettings
from tracescape.validation.holdout import choose_stations, holdout_split
from tracescape.validation.importance import at_held_out_stations, out_of_bag
from tracescape.validation.response import response_curve
from tracescape.validation.scoring import score, scoring_scales
from tracescape.validation.settings import Holdout, StationChoice

TARGET, FOREST = Target(name="y", unit="1"), ForestSettings(trees=30)
SITE = np.repeat(np.arange(120), 10)
YEARS = np.tile(np.arange("2000", "2010", dtype="datetime64[Y]"), 120).astype("datetime64[D]")


def world(signal, offset, seed=0):
    """x0 carries the signal; x1 to x3 only tell the stations apart."""
    random = np.random.default_rng(seed)
    x = random.random((120, 4))[SITE]
    y = (
        10
        + signal * x[:, 0]
        + offset * random.normal(size=120)[SITE]
        + random.normal(0, 0.1, len(SITE))
    )
    return samples_of(x, y, SITE, YEARS)


def fold_splits(samples, scheme, folds, repeat, seed):
    return scheme_folds(samples, scheme, folds, repeat, seed).splits()


def validate(samples, scheme):
    splits = fold_splits(samples, scheme, 5, 1, 0)
    return StudyModel(FOREST, TARGET, samples).predict_held_out(splits, 0, 1)


def test_noise_that_is_constant_per_station_scores_nothing_on_station_folds():
    scores = {}
    for scheme in ("station", "random"):
        table = validate(world(0, 1), scheme)
        scores[scheme] = metrics.r2_score(table.observed, table.predicted)
    assert scores["station"] < 0.05
    assert scores["random"] > 0.9


def test_intervals_cover_unseen_stations():
    table = validate(world(4, 1), "station")
    assert 0.85 < table.observed.between(table.lower, table.upper).mean() < 0.95


def test_folds_keep_sites_and_years_whole():
    samples = world(1, 1)
    for scheme, labels in (("station", samples.site), ("time", samples.time)):
        folds = fold_splits(samples, scheme, 5, 1, 0)
        assert np.sum([test for _, test in folds], axis=0).tolist() == [1] * len(samples)
        assert all(not set(labels[train]) & set(labels[test]) for train, test in folds)
    first, second = (fold_splits(samples, "station", 5, repeat, 0)[0][1] for repeat in (1, 2))
    assert (first != second).any()


def test_the_out_of_period_test_trains_on_the_study_period_alone():
    train, test = holdout_split(
        world(1, 1), None, Holdout(period=(2008, 2009)), Time(start=2000, end=2005), 0
    )
    assert (train.sum(), test.sum()) == (720, 240)


def test_hold_out_stations_follow_the_papers_rule():
    samples = world(1, 1)
    samples = samples[(samples.site % 3 > 0) | (samples.time < np.datetime64("2005"))]
    samples = replace(samples, site=np.where(samples.site == 1, 0, samples.site))
    stations = pd.DataFrame(
        {
            "station": np.arange(120).astype(str),
            "lat": 0.0,
            "lon": np.arange(120) * 0.2,
            "other_names": "",
        }
    )
    stations.loc[0, "other_names"] = "Basel"
    choice, time = StationChoice(always=["BASEL"]), Time(start=2000, end=2009, step="year")
    chosen = np.sort(choose_stations(samples, stations, choice, time, 0).astype(int))
    assert (len(chosen), chosen[0]) == (12, 0)
    assert (chosen[1:] % 3 > 0).all()  # the others lack half their years
    assert np.diff(chosen).min() * 0.2 * 111 >= 60
    train, test = holdout_split(samples, stations, Holdout(stations=["basel"]), time, 0)
    assert (set(samples.station[test]), set(samples.station[~train])) == ({"0"}, {"0", "1"})


def test_clusters_are_compact():
    samples = world(1, 1)
    samples = replace(samples, lat=samples.site % 3 * 20 + samples.lat / 20, lon=samples.lon / 20)
    assert all(
        np.ptp(samples.lat[test]) < 1 for _, test in fold_splits(samples, "cluster", 3, 1, 0)
    )


def test_concordance_slope_and_median_error_by_hand():
    scores = regression_scores(np.array([1.0, 2, 3]), np.array([3.0, 5, 7]))
    assert (scores["slope"], scores["mad"]) == (2, 3)
    assert scores["ccc"] == pytest.approx(2 * (4 / 3) / (2 / 3 + 8 / 3 + 9))


def test_scores_equal_scikit_learn_on_both_scales():
    random = np.random.default_rng(0)
    observed = random.lognormal(size=500)
    predicted = observed * random.lognormal(0.1, 0.4, 500)
    table = pd.DataFrame({"observed": observed, "predicted": predicted}).assign(
        model="m", scheme="s", repeat=1, lower=0, upper=1
    )
    ours = (
        score(table, Values("x", "1"), scoring_scales("boxcox", observed))
        .set_index(["scale", "metric"])
        .value
    )
    transformed, power = stats.boxcox(observed)
    for scale, pair in {
        "original": (observed, predicted),
        "boxcox": (transformed, stats.boxcox(predicted, power)),
    }.items():
        expected = [
            metrics.r2_score(*pair),
            metrics.root_mean_squared_error(*pair),
            metrics.mean_absolute_error(*pair),
            np.mean(pair[1] - pair[0]),
        ]
        assert list(ours[scale][["r2", "rmse", "mae", "bias"]]) == pytest.approx(expected, rel=1e-4)


def test_importance_at_held_out_stations_is_not_fooled_as_out_of_bag_is():
    samples = world(4, 1)
    learner = StudyModel(FOREST, TARGET, samples)
    fitted, groups = (
        fit_model(learner),
        {"signal": ["x0"], "noise": ["x1", "x2", "x3"]},
    )
    held_out = (
        at_held_out_stations(learner.model(), samples, "none", groups, 0, 1)
        .set_index("name")
        .importance
    )
    in_sample = out_of_bag(fitted, samples, groups, 0).set_index("name").importance
    assert held_out["x0"] > 1
    assert abs(held_out["noise"]) < 0.15 * held_out["signal"]
    assert in_sample["noise"] > 0.5 * in_sample["signal"]


def test_a_response_curve_is_scipys_smoothing_spline():
    x = np.linspace(0, 1, 40) ** 2
    response = np.random.default_rng(0).normal(np.sin(6 * x), 0.3)
    knots = x + np.arange(40) * 1e-3
    expected = make_smoothing_spline(knots, response, np.full(40, 1 / 40), 1e-4)(knots)
    found = response_curve(x, response, np.arange(40), 0).response
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_response_curve_finds_a_known_shape_within_its_band():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(400), 5)
    x = random.uniform(0, 3, 400)[site]
    curve = response_curve(x, np.sin(x) + random.normal(0, 0.3, 400)[site], site, 0)
    assert np.abs(curve.response - np.sin(curve.x)).max() < 0.15
    assert np.sin(curve.x).between(curve.lower, curve.upper).mean() > 0.8
