"""`read_observations` and `estimate_loads`, as a Python user calls them."""

import doctest
import re
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from builders import text_file

from tracescape import estimate_loads, read_observations
from tracescape.bundle import BUNDLE

HEADER = "station,lat,lon,date,value\n"
DAYS = pd.date_range("2018-10-01", "2020-09-30")
FLOW = pd.Series(np.exp(2 + np.sin(np.arange(len(DAYS)) / 17)), DAYS)
TRUTH = np.sqrt(FLOW)
SAMPLES = (TRUTH * np.random.default_rng(0).lognormal(0, 0.02, len(DAYS))).iloc[::10]
TRUE_KG = 86.4 * (TRUTH * FLOW).sum()


@pytest.mark.parametrize("module", ["observations.frame", "loads.frame"])
def test_the_docstrings_examples(module):
    results = doctest.testmod(import_module(f"tracescape.{module}"))
    assert results.attempted
    assert not results.failed


def test_values_that_were_read_first_stay_below_detection(tmp_path):
    written = SAMPLES.round(3).astype(str).mask(SAMPLES < 2.2, "<2.2")
    table = written.rename("value").rename_axis("date").reset_index()
    table.assign(station="A", lat=46, lon=7).to_csv(tmp_path / "a.csv", index=False)
    read = read_observations(tmp_path / "a.csv", unit="mg/L")
    expected = estimate_loads(written, FLOW, models="loadest").annual.load_kg
    for samples in (read, read.set_index("time").value[::-1]):
        found = estimate_loads(samples, FLOW, models="loadest").annual.load_kg
        np.testing.assert_allclose(found, expected)


def test_the_pages_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "samples").mkdir()
    text_file(tmp_path / "samples/a.csv", "Site,Date,NO3\nA,2020-01-05,62.004\nZ,2020-01-05,1\n")
    text_file(tmp_path / "sites.csv", "Site,lat,lon,elevation\nA,46,7,512\n")
    SAMPLES.rename("nitrate").rename_axis("date").to_csv("river.csv")
    (FLOW / 0.3048**3).rename("discharge").rename_axis("date").to_csv("gauge.csv")
    page, names = (BUNDLE / "docs/python-reading.md").read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert list(names["X"]) == ["station", "time", "lat", "lon", "elevation"]
    assert names["y"].tolist() == pytest.approx([14.007], rel=1e-3)
    assert names["rejected"].row.tolist() == [3]
    assert names["loads"].annual.load_kg.sum() == pytest.approx(TRUE_KG, rel=0.01)


def test_a_list_of_files_is_pooled_and_unused_rows_are_counted(tmp_path):
    first = text_file(tmp_path / "a.csv", HEADER + "A,1,2,2020-01-05,1\nA,1,2,2020-01-06,?\n")
    second = text_file(tmp_path / "b.csv", HEADER + "A,1,2,2020-01-25,3\n")
    with pytest.warns(UserWarning, match="1 row was not used"):
        values = read_observations([first, str(second)], unit="mg/L", time="year", counts=True)
    assert values[["value", "n_samples"]].to_numpy().tolist() == [[2, 2]]
    assert values.attrs == {"unit": "mg/L", "rejected": {'"?" is not a number': 1}}


@pytest.mark.parametrize(
    ("names", "cells", "time"),
    [
        (",date", ",25/03/2020", "2020-03-25"),
        (",date", ",2020-03", "2020-03-01"),
        (",year,month", ",2020,3", "2020-03-01"),
        (",year", ",2020", "2020-01-01"),
        ("", "", None),
    ],
)
def test_the_files_give_the_step_and_the_unit(tmp_path, names, cells, time):
    path = text_file(tmp_path / "a.csv", f"lat,lon,value,unit{names}\n1,2,3,ug/L{cells}\n")
    values = read_observations(path)
    assert (values.value[0], values.attrs["unit"]) == (3, "ug/L")
    assert values.time[0] == pd.Timestamp(time) if time else "time" not in values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"paramter": "NO3"}, 'Did you mean "parameter"'),
        ({}, "several units. Choose one with `target_unit`"),
        ({"unit": "mg/L", "time": "weekly"}, "`time` takes a step"),
        ({"unit": "mg/L", "station_columns": "soil"}, 'no station has a value for "soil"'),
    ],
)
def test_a_wrong_argument_is_named(tmp_path, arguments, message):
    path = text_file(tmp_path / "a.csv", "lat,lon,value,unit\n1,2,3,ug/L\n2,2,3,mg/L\n")
    with pytest.raises(ValueError, match=message):
        read_observations(path, **arguments)


@pytest.mark.filterwarnings("ignore:.*rows were not used")
def test_every_form_of_a_record_gives_the_same_loads(tmp_path):
    expected = estimate_loads(SAMPLES, FLOW, models="loadest").annual
    assert expected.load_kg.sum() == pytest.approx(TRUE_KG, rel=0.01)
    gauge = pd.DataFrame({"date": DAYS, "value": FLOW.array})
    gauge.to_csv(tmp_path / "gauge.csv", index=False)
    forms = [
        (pd.DataFrame({"When": SAMPLES.index, "NO3": SAMPLES.array})[::-1], gauge),
        (SAMPLES.tz_localize("Asia/Tokyo"), FLOW.to_period("D").to_frame("Q")),
        (SAMPLES.set_axis(SAMPLES.index.date), tmp_path / "gauge.csv"),
        (pd.DataFrame({"nitrate": SAMPLES, "flow": FLOW}), None),
    ]
    for samples, flow in forms:
        found = estimate_loads(samples, flow, flow_unit="m3/s", models=["loadest"])
        pd.testing.assert_frame_equal(found.annual, expected)


def test_a_gauges_file_is_read_without_positions_and_keeps_its_unit(tmp_path):
    rows = [f"01\t{day:%Y-%m-%d}\t{flow / 0.3048**3}" for day, flow in FLOW.items()]
    path = text_file(
        tmp_path / "gauge.txt",
        "\n".join(["site_no\tdatetime\t00060_00003", "15s\t20d\t14n", *rows]),
    )
    flow = read_observations(path, format="nwis")
    assert list(flow) == ["station", "time", "value"]
    egret = pd.DataFrame({"ConcLow": SAMPLES, "ConcHigh": SAMPLES, "Uncen": 1})
    loads = estimate_loads(egret, flow, models="loadest")
    assert loads.annual.load_kg.sum() == pytest.approx(TRUE_KG, rel=0.01)


@pytest.mark.parametrize("names", [["A"], ["µ"], ["Ãµ", "Â€é"]])
def test_windows_1252_with_a_short_row(tmp_path, names):
    rows = "".join(f"{i},2,3,{name}\n{i},3,3,{name}x,\n" for i, name in enumerate(names))
    path = text_file(tmp_path / "a.csv", "lat,lon,value,station,note\n" + rows, "cp1252")
    values = read_observations(path, unit="mg/L", encoding="cp1252")
    assert set(values.station) == {*names, *(f"{name}x" for name in names)}


def test_censored_and_unused_samples():
    is_low = SAMPLES < 1.8
    flagged = pd.DataFrame({"value": SAMPLES.clip(lower=1.8), "censored": is_low})
    written = SAMPLES.astype(object).mask(is_low, "<1.8")
    written[pd.Timestamp("2021-01-01")] = 2
    by_flag = estimate_loads(flagged, FLOW, models="loadest", validation="time")
    with pytest.warns(UserWarning, match="no discharge on that day"):
        by_text = estimate_loads(written, FLOW, models="loadest")
    assert by_flag.observations.censored.sum() == is_low.sum() > 0
    assert by_text.rejected.row.tolist() == [len(SAMPLES)]
    assert by_flag.metrics.query("metric == 'nse'").value.item() > 0.95
    pd.testing.assert_frame_equal(by_flag.annual, by_text.annual)


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (SAMPLES.reset_index(drop=True), "`samples` has no dates"),
        (pd.DataFrame({"no3": SAMPLES, "tp": SAMPLES}), "which column of `samples`"),
    ],
)
def test_an_unclear_record_is_refused(samples, message):
    with pytest.raises(ValueError, match=message):
        estimate_loads(samples, FLOW)
