"""What the report says of small results whose figures are known."""

import numpy as np
import pandas as pd
import pytest

from tracescape.io.rasters.crs import make_frame, make_grid
from tracescape.loads.metrics import score_loads
from tracescape.maps.summaries import Summary
from tracescape.report.findings import Findings
from tracescape.report.load_errors import errors
from tracescape.report.load_findings import LoadFindings
from tracescape.report.load_years import latest_loads
from tracescape.report.map_figures import mean_map
from tracescape.report.outcomes import outcome_report
from tracescape.study.loads import LoadStudy
from tracescape.study.study import Study


def findings(folder, **target):
    settings = {
        "name": "wells",
        "target": {"name": "nitrate", "unit": "mg/L", **target},
        "observations": [{"path": str(folder / "wells.csv"), "unit": "mg/L"}],
        "validation": {"schemes": ["station"]},
    }
    return Findings(Study.model_validate(settings), folder)


def test_the_error_and_its_r2_are_on_one_scale(tmp_path):
    found = findings(tmp_path, transform="log")
    found.observations = pd.DataFrame({"value": [1, 2]})
    found.metrics = pd.DataFrame(
        {
            "scale": ["original"] * 3 + ["log"],
            "metric": ["mae", "coverage", "r2", "r2"],
            "value": [57.1, 0.9, 0.02, 0.28],
        }
    ).assign(model="auto", scheme="station")
    first, second = outcome_report(found).headline()
    assert first.endswith("off by 57.1 mg/L on average, and R² is 0.02.")
    assert second == "On the log scale, which it was fitted on, R² is 0.28."
    (caution,) = outcome_report(found).score_cautions("station")
    assert "On the original scale it does little better than one mean" in caution


def test_a_plain_number_has_no_unit(tmp_path):
    found = findings(tmp_path, unit="1")
    assert (found.label, found.amount(-0.5), found.limit_in_words(2)) == ("nitrate", "−0.5", "2")


@pytest.mark.parametrize(("count", "panel"), [(40, 0), (6000, 1)])
def test_stations_are_drawn_where_they_are_and_many_beside_the_map(tmp_path, count, panel):
    found, places = findings(tmp_path), np.random.default_rng(0).uniform(0, 3, (count, 2))
    found.grid = make_grid(make_frame("EPSG:4326", 0, 3, 1, 1, (3, 3)), np.arange(9))
    found.stations = pd.DataFrame(places, columns=["lon", "lat"]).assign(station=range(count))
    found.observations = found.stations.assign(value=1.0)
    maps = {"mean": np.arange(9.0), "applicable": np.ones(9)}
    found.summary = lambda _: Summary(maps, [], [], [])
    dots = mean_map(found).axes[panel].collections[-1].get_offsets()
    np.testing.assert_allclose(dots, places)


def rivers(folder):
    river = {"samples": {"path": str(folder / "samples.csv"), "format": "ncwqr", "parameter": "N"}}
    settings = {"name": "loads", "kind": "loads", "rivers": {"alder": river, "birch": river}}
    target = {"name": "nitrate", "unit": "mg/L as N"}
    return LoadFindings(LoadStudy.model_validate(settings | {"target": target}), folder)


def test_the_last_complete_year_has_its_load_as_a_number(tmp_path):
    found = rivers(tmp_path)
    found.years = pd.DataFrame(
        {"water_year": [2001, 2002, 2003], "load_kg": [9e4, 123_400, np.nan]}
    ).assign(river="alder", complete=[True, True, False], lower=1e5, upper=1.5e5)
    assert latest_loads(found) == [
        "In alder, the load of water year 2002 was 123 t as N (90% interval 100 to 150)."
    ]


def test_scores_name_their_river_and_count_a_thinned_year_once(tmp_path):
    years = pd.MultiIndex.from_product([[1, 2, 3], range(2001, 2009)], names=["repeat", "time"])
    rows = years.to_frame(index=False).assign(river="alder", model="auto", scheme="thinning")
    rows = rows.assign(folds=1, fold=1, observed=100.0, predicted=110.0)
    (tmp_path / "validation").mkdir()
    rows.to_csv(tmp_path / "validation/predictions.csv", index=False)
    score_loads(rows).to_csv(tmp_path / "validation/metrics.csv", index=False)
    (table,) = (part for part in errors(rivers(tmp_path)).parts if part["kind"] == "table")
    assert "in alder, after thinning to one sample a month, 3 times" in table["caption"]
    assert table["header"][:4] == ["model", "years", "mean absolute error (%)", "bias (%)"]
    assert [float(cell) for cell in table["rows"][0][1:4]] == [8, 10, 10]
