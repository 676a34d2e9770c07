"""The recipe `us-sulfate`, whose real data come with the package."""

import pandas as pd
import pytest
from scipy.stats import theilslopes

from tracescape import cli
from tracescape.bundle import BUNDLE, RECIPES
from tracescape.cli.check import problems_in
from tracescape.pipeline.run import Run

DATA = BUNDLE / "resources/us-sulfate"


def test_the_data_are_small_and_hold_the_known_fall():
    assert sum(file.stat().st_size for file in DATA.iterdir()) < 1_000_000
    values = pd.read_csv(DATA / "sulfate.csv").query("year >= 2002")
    years = values.groupby(["site_id", "year"]).sulfate.agg(["mean", "size"]).query("size == 4")
    slopes = pd.Series(
        {
            site: theilslopes(means["mean"], means.index.get_level_values("year")).slope
            for site, means in years.groupby("site_id")
            if len(means) >= 14
        }
    )
    is_east = pd.read_csv(DATA / "sites.csv", index_col="site_id").longitude > -95
    assert slopes[is_east].mean() == pytest.approx(
        -0.19452, abs=1e-4
    )  # from the EPA's unrounded file


def test_it_reads_its_files_in_place_and_as_a_copy(tmp_path):
    assert problems_in(RECIPES / "us-sulfate.yaml") == []
    assert cli.main(["init", str(tmp_path), "--recipe", "us-sulfate"]) == 0
    run = Run({"study": str(tmp_path / "study.yaml")}, tmp_path / "results")
    assert {file.parent for file in run.supplied("us-sulfate")} == {tmp_path / "data"}


def test_the_demo_runs_it_first_and_by_itself(monkeypatch):
    launched = []
    monkeypatch.setattr(
        "tracescape.pipeline.launcher.launch", lambda *_, recipes, **__: launched.append(recipes)
    )
    assert cli.main(["demo"]) == 0
    assert launched[0] == ["us-sulfate"]
    assert len(launched[1]) == 5


def test_the_demo_does_not_call_it_synthetic(tmp_path):
    run = Run({"demo": {"us-sulfate": {}, "isoscape": {}}}, tmp_path)
    assert set(run.synthetic) == {"isoscape", "isoscape-origin"}
    assert str(DATA / "sulfate.csv") in run.checksums("us-sulfate")
