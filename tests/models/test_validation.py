from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import samples_of
from scipy import stats
from sklearn import metrics

from tracescape.models.fitting import fit_model
from tracescape.study.analysis import Holdout
from tracescape.study.models import ForestSettings
from tracescape.study.target import Target
from tracescape.study.time import Time
from tracescape.validation.cross import fold_splits, holdout_split, predict_held_out
from tracescape.validation.importance import permutation_importance
from tracescape.validation.metrics import score, scoring_scales
from tracescape.validation.response import response_curve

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


def validate(samples, scheme, settings=FOREST, target=TARGET):
    return predict_held_out(settings, target, samples, fold_splits(samples, scheme, 5, 1, 0), 0, 1)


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


def test_a_held_out_fold_cannot_change_its_own_predictions():
    samples, tuned = world(4, 1), ForestSettings(trees=[5, 10], mtry=[1, 3], tune_folds=2)
    folds = fold_splits(samples, "station", 5, 1, 0)[:1]
    changed = replace(samples, y=np.where(folds[0][1], samples.y**2, samples.y))
    target = Target(name="y", unit="1", transform="boxcox")
    one, other = (
        predict_held_out(tuned, target, s, folds, 0, 1).drop(columns="observed")
        for s in (samples, changed)
    )
    pd.testing.assert_frame_equal(one, other)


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
        world(1, 1), Holdout(period=(2008, 2009)), Time(start=2000, end=2005)
    )
    assert (train.sum(), test.sum()) == (720, 240)


def test_scores_equal_scikit_learn_on_both_scales():
    random = np.random.default_rng(0)
    observed = random.lognormal(size=500)
    predicted = observed * random.lognormal(0.1, 0.4, 500)
    table = pd.DataFrame({"observed": observed, "predicted": predicted}).assign(
        model="m", scheme="s", repeat=1, lower=0, upper=1
    )
    ours = score(table, scoring_scales("boxcox", observed)).set_index(["scale", "metric"]).value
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
    scorer = fit_model(FOREST, TARGET, samples, 0, 1).scorer
    groups = {"signal": ["x0"], "noise": ["x1", "x2", "x3"]}
    held_out, out_of_bag = (
        permutation_importance(scorer, samples, groups, method, 0, 1).set_index("name").importance
        for method in ("station", "oob")
    )
    assert held_out["x0"] > 1
    assert abs(held_out["noise"]) < 0.15 * held_out["signal"]
    assert out_of_bag["noise"] > 0.5 * out_of_bag["signal"]


def test_a_response_curve_finds_a_known_shape_within_its_band():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(400), 5)
    x = random.uniform(0, 3, 400)[site]
    curve = response_curve(x, np.sin(x) + random.normal(0, 0.3, 400)[site], site, 0)
    assert np.abs(curve.response - np.sin(curve.x)).max() < 0.15
    assert np.sin(curve.x).between(curve.lower, curve.upper).mean() > 0.8
