"""Flow-normalised years, and the changes between them."""

import numpy as np
import pandas as pd
import pytest

from tracescape import estimate_loads
from tracescape.loads import estimation
from tracescape.loads.changes import normalised_changes
from tracescape.loads.methods.wrtds import SPREAD
from tracescape.loads.settings import LoadTrend
from tracescape.report.load_changes import change_sentences


@pytest.fixture(autouse=True)
def few_replicates(monkeypatch):
    monkeypatch.setattr(estimation, "REPLICATES", 39)


def test_changes_and_their_sentences_by_hand():
    steps = np.array([10, *range(-2, 37, 2)][:20])  # the estimate, then 19 replicates
    ends = [
        pd.DataFrame({"replicate": range(20), "water_year": year, "load_kg": load})
        for year, load in ((2000, 100), (2010, 100 + steps))
    ]
    histories = pd.concat(ends).assign(river="alder", model="m")
    histories["concentration"] = 3 - histories.load_kg / 100
    periods = LoadTrend(periods=[[2000, 2010], ["1999-10", "2010-09"], [1990, 2010]]).periods
    changes = normalised_changes(histories, periods, 10)
    assert list(changes.period) == ["2000-2010"] * 2 + ["1990-2010"] * 2
    assert list(changes.iloc[0, 4:]) == pytest.approx([10, -2, 34, 18 / 20])
    assert changes[2:].change.isna().all()
    assert normalised_changes(histories, [], 10).equals(changes[:2])

    annual = histories[:1].assign(normalised_load_kg=100, normalised_concentration=2)
    known, unknown = change_sentences(changes, annual, "mg/L")
    assert "no clear change (+10%; 90% interval −2.0% to +34%; chance of a rise 90%)" in known
    assert "concentration shows no clear change (−5.0%; 90% interval −17% to +1.0%" in known
    assert "load rose (+10%" in change_sentences(changes.assign(lower=1), annual, "mg/L")[0]
    assert "from 1990 to 2010 is not known" in unknown


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_rise_is_found_through_wetter_years_dry_months_and_gaps():
    days, random = pd.date_range("2000-10-01", "2010-09-30"), np.random.default_rng(0)
    years = np.arange(len(days)) / 365.25
    flow = pd.Series(random.lognormal(1 + years / 10, 0.3), days)
    flow["2001-08-01":"2001-08-31"] = 0
    flow["2010-02-01":"2010-03-15"] = np.nan
    samples = pd.Series(2 * np.exp(0.03 * years + random.normal(0, 0.03, len(days))), days)[::12]
    samples = samples.drop(samples["2003-06":"2006-12"].index)
    loads = estimate_loads(samples, flow, models="wrtds", trend={"periods": [[2001, 2010]]})

    annual = loads.annual.set_index("water_year")
    assert list(annual.index[annual.load_kg.isna()]) == [2004, 2005, 2006, 2010]
    assert list(annual.index[annual.normalised_load_kg.isna()]) == [2004, 2005, 2006]
    assert loads.daily.set_index("date").loc["2004"].load_kg.isna().all()
    rise = 2 * (np.exp(0.03 * 9.5) - np.exp(0.03 * 0.5))
    truths = rise * flow.mean() * 86.4 * 365.25, rise
    for row, truth in zip(loads.changes.itertuples(), truths, strict=True):
        assert row.change == pytest.approx(truth, rel=0.05)
        assert row.lower < row.change < row.upper < 1.2 * truth
        assert row.chance_rising == 39.5 / 40


def test_the_choptanks_change_and_bands_match_egrets(data):
    samples = pd.read_csv(data / "loads/choptank_sample_input.csv")
    flow = pd.read_csv(data / "loads/choptank_daily_input.csv")[["Date", "Q"]]
    loads = estimate_loads(samples, flow, models="wrtds", trend={"periods": [[1985, 2005]]})
    egret = pd.read_csv(data / "answers/egret/choptank_annual.csv")
    bands = pd.read_csv(data / "answers/egretci/choptank_annual_bands.csv")
    changes = loads.changes.set_index("quantity").change
    for ours, theirs, scale in ("load_kg", "FNFlux", 365.25), ("concentration", "FNConc", 1):
        assert changes[ours] == pytest.approx(scale * (egret[theirs][25] - egret[theirs][5]), 0.02)
        width = loads.annual[f"normalised_{ours}_upper"] - loads.annual[f"normalised_{ours}_lower"]
        their_width = scale * (bands[f"{theirs}High"] - bands[f"{theirs}Low"])
        assert (width / their_width).median() == pytest.approx(SPREAD, rel=0.2)


def test_the_choptanks_change_matches_egretcis_stored_example(data):
    """That example compares 1985 with 2010, with a half-window of ten years."""
    samples = pd.read_csv(data / "loads/choptank_sample_input.csv")
    flow = pd.read_csv(data / "loads/choptank_daily_input.csv")[["Date", "Q"]]
    models = {"wrtds": {"window_years": 10}}
    loads = estimate_loads(samples, flow, models=models, trend={"periods": [[1985, 2010]]})
    theirs = pd.read_csv(data / "answers/egretci/choptank_1985_2005.csv").iloc[0]
    changes = loads.changes.set_index("quantity")
    for quantity, letter, scale in ("load_kg", "F", 1e6), ("concentration", "C", 1):
        change, lower, upper = scale * theirs[[f"{key}{letter}" for key in ("est", "low", "up")]]
        ours = changes.loc[quantity]
        assert ours.change == pytest.approx(change, rel=0.005)
        assert ours.upper - ours.lower == pytest.approx(upper - lower, rel=0.35)
