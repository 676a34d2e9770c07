from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from builders import grid_of

from tracescape.report.parts import Section, aligned, position
from tracescape.report.trust import untested_trends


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


def test_trends_far_from_any_station_are_called_untested():
    """Ten cells of 111 km in a row, with a station in the first."""
    found = SimpleNamespace(
        map_scheme="station",
        grid=grid_of((0, 0, 10, 1)),
        stations=pd.DataFrame({"lat": [0.5], "lon": [0.5]}),
        distances=pd.DataFrame({"p90_km": [300]}, index=["station"]),
    )
    assert "70% lies over 300 km" in untested_trends(found, np.ones(10))
    assert untested_trends(found, np.arange(10) < 3) == ""
