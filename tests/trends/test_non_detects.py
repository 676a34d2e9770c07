from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import observe, text_file
from learners import learner
from trend_worlds import FALLING_LIMITS, GRID, PLACES, TIME, world

from tracescape.core.target import Target
from tracescape.maps.matching import match_predictors
from tracescape.trends.evidence import Evidence
from tracescape.validation.scoring import score, scoring_scales


@pytest.fixture(scope="module")
def held_out():
    """Rows of a world in which two values in three are non-detects, and their true values."""
    samples = world(0, spread=0.02, limits=2 * FALLING_LIMITS)[0]
    uncensored = world(0, spread=0.02, limits=0 * FALLING_LIMITS)[0]
    test = samples.site % 2 == 0
    rows = learner("rf", samples, transform="log").predict_held_out([(~test, test)], 0, 1)
    return rows.assign(model="m", scheme="station", repeat=1), samples.y[test], uncensored.y[test]


def test_non_detects_neither_flatter_nor_spoil_the_scores(held_out):
    rows, _, truth = held_out
    outcome, scales = Target(name="x", unit="mg/L").outcome, scoring_scales("log", truth)
    found, true = (
        score(table, outcome, scales).set_index(["scale", "metric"]).value
        for table in (rows, rows.drop(columns="plausible").assign(observed=truth))
    )
    assert found["log", "rmse"] == pytest.approx(true["log", "rmse"], rel=0.1)
    assert found["log", "r2"] == pytest.approx(true["log", "r2"], abs=0.07)
    assert found["original", "coverage"] == pytest.approx(true["original", "coverage"], abs=0.05)


def test_held_out_rows_show_what_was_observed(held_out):
    rows, observed, truth = held_out
    limits = 2 * FALLING_LIMITS[rows.time.dt.year - 2010]
    assert np.array_equal(rows.observed, observed)
    assert np.array_equal(rows.plausible < limits, truth < limits)


def test_limits_that_fall_through_the_threshold_make_no_trend(tmp_path):
    known = world(0, weather=0)[0]
    values = np.random.default_rng(0).lognormal(size=len(known))
    limits = np.where(known.x[:, 2] < 4, 1.2, 0.1)
    table = pd.DataFrame({"station": known.station, "lat": known.lat, "lon": known.lon})
    table["date"] = known.time
    table["value"] = np.where(values < limits, [f"<{v}" for v in limits], values.astype(str))
    source = {"path": text_file(tmp_path / "a.csv", table.to_csv(index=False)), "unit": "mg/L"}
    found = observe(source, unit="mg/L", time=TIME, threshold=1)
    samples = match_predictors(found.values, found.stations, GRID, [], {})
    samples = samples.as_outcome(Target(name="x", unit="mg/L", threshold=1).outcome)

    def supported(samples):
        estimate = Evidence.of(samples, TIME, TIME.span, False, 0).field.at(PLACES)
        return np.mean(np.abs(estimate.slope) > estimate.reach(0.05))

    assert supported(replace(samples, is_selected=None)) > 0.1
    assert supported(samples) == 0
