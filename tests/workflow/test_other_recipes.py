"""The recipes on their synthetic files, from raw files to the report, against the known truth."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from running import demo


def test_isoscape(tmp_path):
    folder = demo(tmp_path, "isoscape")
    maps, data = xr.load_dataset(folder / "maps/rfsp.nc"), folder / "synthetic/data"
    assert xr.corr(maps.prediction, xr.load_dataset(data / "truth.nc").d18O) > 0.8
    rain = xr.load_dataset(folder / "predictors/precipitation.nc").precipitation.sel(time="2016")
    expected = (maps.prediction.sel(time="2016") * rain).sum("time") / rain.sum("time")
    np.testing.assert_allclose(
        xr.load_dataset(folder / "maps/rfsp.annual.nc")["mean"].sel(time="2016")[0],
        expected,
        rtol=1e-4,
    )
    assert json.loads((folder / "models/rfsp.json").read_text())["pooled_periods"] == [
        "2015-01-01",
        "2015-02-01",
    ]
    stations = pd.read_csv(folder / "stations.csv")
    assert stations.other_names.count() == 3
    assert stations.far_from_grid.any()
    scores = (
        pd.read_csv(folder / "validation/metrics.csv")
        .set_index(["scheme", "metric", "model"])
        .value.sort_index()
    )
    assert scores["station", "mae", "rfsp"] < scores["station", "mae", "rfsp_gnip"]
    assert scores["holdout", "n", "other_product"] == scores["holdout", "n", "rfsp"]
    assert pd.read_csv(folder / "importance.csv").query(
        "method == 'impurity'"
    ).percent.sum() == pytest.approx(100)


def test_air_nitrate(tmp_path):
    folder = demo(tmp_path, "air-nitrate")
    truth = xr.load_dataset(folder / "synthetic/data/truth.nc").nitrate
    assert xr.corr(xr.load_dataset(folder / "maps/stack.nc").prediction, truth) > 0.85
    assert (
        pd.read_csv(folder / "predictors.csv").set_index("predictor").ground_r2["temperature"] > 0.8
    )
    assert set(
        pd.read_csv(folder / "validation/breakdown.csv").query("by == 'Site type'").group
    ) == {"urban", "rural", "background"}
    outside = pd.read_csv(folder / "validation/predictions.csv").query("scheme == 'holdout'")
    assert len(outside) == len(pd.read_csv(folder / "synthetic/data/literature.csv"))
    assert outside.observed.corr(outside.predicted) > 0.7
    two_years = pd.read_csv(folder / "regional_trends.csv").query("period == '2014-2015'")
    assert two_years.p.isna().all()
    assert two_years.difference.mean() < 0
    assert "No observation supports the maps of 2011" in (folder / "report.html").read_text()
