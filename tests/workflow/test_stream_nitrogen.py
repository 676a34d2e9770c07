"""The demo's world, from raw files to the report, against its known truth."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml
from browser import check_report
from running import demo, run, write_study

from tracescape.bundle import RECIPES
from tracescape.demo.stream_nitrogen import generate


def check_against_new_samples(folder, model, truth):
    """New samples everywhere, with the generator's offset for each place and noise for each
    visit."""
    maps, random = xr.load_dataset(folder / f"maps/{model}.nc"), np.random.default_rng(0)
    new = truth * random.lognormal(random.normal(0, 0.3, truth.shape[1:]), 0.35, truth.shape)
    inside = ((maps.lower <= new) & (new <= maps.upper)).where(maps.applicable == 1)
    assert 0.85 <= inside.mean() <= 0.97
    held = pd.read_csv(folder / "validation/predictions.csv")
    held = held[(held.model == model) & (held.scheme == "spatial")]
    estimate = np.abs(np.log(held.predicted / held.observed)).mean()
    assert estimate == pytest.approx(float(abs(np.log(maps.prediction / new)).mean()), rel=0.2)


def test_the_demo_recovers_its_truth(tmp_path, subtests):
    folder = demo(tmp_path, "stream-nitrogen")
    check_report(folder, subtests)
    maps = xr.load_dataset(folder / "maps/rf.nc")
    truth = xr.load_dataset(folder / "synthetic/data/truth.nc").sel(time=maps.time)
    assert xr.corr(np.log(maps.prediction), np.log(truth.concentration)) > 0.85
    assert (maps["mean"] > maps.prediction).sum() > 0.99 * maps.prediction.count()
    area = xr.load_dataset(folder / "predictors/upstream_area.nc").upstream_area
    np.testing.assert_allclose(area, truth.upstream_area, rtol=0.01)

    trend = xr.load_dataset(folder / "trends/rf.nc")
    found = (trend.significant == 1) & (trend.slope * truth.trend > 0)
    assert found.sum() > 0.5 * (abs(truth.trend) > 0).sum()
    assert (trend.significant.where(truth.trend == 0)).mean() < 0.05

    scores = pd.read_csv(folder / "validation/metrics.csv").query(
        "metric == 'r2' and scale == 'boxcox'"
    )
    scores = scores.set_index(["model", "scheme"]).value
    assert 0.5 < scores["rf", "station"] < scores["rf", "random"]
    for model in ("rf", "auto"):
        check_against_new_samples(folder, model, truth.concentration)
    assert set(
        pd.read_csv(folder / "importance.csv")
        .query("level == 'group' and method == 'station'")
        .name[:2]
    ) == {"loads", "landscape"}
    assert len(pd.read_csv(folder / "regional_trends.csv").dropna()) == len(
        pd.read_csv(folder / "hotspots.csv")
    )
    assert len(pd.read_csv(folder / "predictors.csv")) == 17
    held_out = pd.read_csv(folder / "validation/predictions.csv").query("scheme == 'holdout'")
    assert set(held_out.time.str[:4]) == {"2003", "2014"}
    assert "synthetic" in (folder / "report.html").read_text()


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3))])
def test_a_world_without_a_trend_has_few_significant_cells(tmp_path, seed):
    (tmp_path / "data").mkdir()
    generate(tmp_path / "data", seed, trend=0)
    sections = yaml.safe_load((RECIPES / "stream-nitrogen.yaml").read_text())
    kept = ("fertilizer", "cropland", "runoff", "latitude", "month", "cumulative_month")
    sections["predictors"] = {name: sections["predictors"][name] for name in kept}
    # The seasonal test is the most easily fooled one that a real study uses.
    sections |= {
        "name": "flat",
        "models": {"rf": {"trees": 40}},
        "trend": {"method": "seasonal"},
        "imputation": {},
    }
    run(write_study(tmp_path, **sections), tmp_path, "--target", "trends")
    assert xr.load_dataset(tmp_path / "flat/trends/rf.nc").significant.mean() <= 0.05
