from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tracescape.models.kriging import Kriging
from tracescape.report.baseline import what_is_added
from tracescape.report.model_section import models
from tracescape.report.parts import Section, aligned, percent, position, together


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("bias", [0.62, -0.00702, -1e-9, np.nan, 0.5], ["0.620", "−0.007", "0.000", "", "0.500"]),
        ("area", [41819.4, 5.75], ["41,819", "6"]),
        ("values", [12.0, np.nan], ["12", ""]),
        ("hot (%)", [32.54, 0.377, 1.5, 2.0], ["32.5", "0.4", "1.5", "2.0"]),
        ("p", [0.0004, 0.25], ["< 0.001", "0.250"]),
        ("slope", [1.234e-9], ["1.23e-09"]),
    ],
)
def test_a_column_has_one_count_of_decimals(name, values, expected):
    assert aligned(pd.Series(values, name=name)) == expected


def test_an_empty_column_is_left_out():
    section = Section("")
    section.table(pd.DataFrame({"at": [position(-1.5, 2)], "notes": [""], "r": [np.nan]}), "")
    assert section.parts[0]["rows"] == [("1.500° S, 2.000° E",)]


@pytest.mark.parametrize(
    ("mae", "rmse", "changes", "verdict"),
    [
        (0.25, 0.1, "25% lower and the RMSE is 10% lower", "That is what the model adds."),
        (-0.04, 0.02, "4% higher and the RMSE is 2% lower", "So it is not clear"),
        (0.001, -0.3, "the same and the RMSE is 30% higher", "So the model adds nothing here."),
    ],
)
def test_a_model_is_said_to_add_only_what_it_gains_on_idw(mae, rmse, changes, verdict):
    first, second = what_is_added("auto", {"MAE": mae, "RMSE": rmse}, has_predictors=False)
    assert first == f"With `auto`, the MAE is {changes}."
    assert second.startswith(verdict)


def test_the_variogram_is_a_figure_and_no_table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.uniform(0, 5, (150, 2)), columns=["lat", "lon"])
    details = Kriging().fit(X, np.sin(2 * X.lat) + random.normal(0, 0.1, 150)).details()
    settings = {"kriging": SimpleNamespace(description="kriging")}
    study = SimpleNamespace(
        models=settings, is_per_period=lambda _: False, time=None, predictors={}
    )
    _, words, figure = models(SimpleNamespace(study=study, details=lambda _: details)).parts
    assert "times as far in one direction" in words["text"]
    assert figure["caption"].startswith("The variogram of `kriging`")


def test_only_all_is_100_percent_and_only_none_is_0():
    shares = (0, 0.001, 0.5, 0.999, 1)
    assert list(map(percent, shares)) == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_a_narrow_interval_gets_the_digits_that_show_it():
    assert together(0.617, 0.576, 0.66) == ["0.617", "0.576", "0.660"]
    assert together(109.12, 108.97, 109.31) == ["109.1", "109.0", "109.3"]
    assert together(np.nan, np.nan, np.nan) == ["", "", ""]
