"""The recipes on their demo files, from raw files to the report, against the known truth."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from browser import check_report
from running import demo


@pytest.mark.slow
def test_us_sulfate(tmp_path, subtests):
    folder = demo(tmp_path, "us-sulfate")
    check_report(folder, subtests)
    trends = pd.read_csv(folder / "regional_trends.csv").set_index("region")
    assert trends.slope["Ohio"] < 3 * trends.slope["Nevada"] < 0
    assert "sulfate falls significantly" in (folder / "report.html").read_text(encoding="utf-8")


def test_isoscape(tmp_path, subtests):
    folder = demo(tmp_path, "isoscape")
    check_report(folder, subtests)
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
    pooled = pd.read_csv(folder / "importance/rftg.csv").set_index("name").percent
    assert pooled[["temperature", "vapour_pressure", "saturation_pressure"]].sum() > 30
    held = pd.read_csv(folder / "validation/predictions.csv")
    held = held.query("model == 'rfsp' and scheme == 'holdout'")
    by_station = (held.predicted - held.observed).abs().groupby(held.station).mean()
    breakdown = pd.read_csv(folder / "validation/breakdown.csv").set_index("by")
    average = breakdown.loc["station average"].set_index(["model", "scheme"])
    assert average.mae["rfsp", "holdout"] == pytest.approx(by_station.mean(), rel=1e-4)

    origin = tmp_path / "isoscape-origin/origin"
    check_report(origin.parent, subtests)
    birds = pd.read_csv(data / "feathers_truth.csv").set_index("sample").to_xarray()
    regions = xr.load_dataset(origin / "posterior.nc").region_90.sel(sample=birds["sample"])
    assert regions.sel(lat=birds.lat, lon=birds.lon, method="nearest").sum() >= 9  # of 12
    assert 0.85 <= pd.read_csv(origin / "validation.csv").set_index("level").covered[0.9] <= 0.95
    assert pd.read_csv(origin / "assignments.csv").query("not fits")["sample"].item() == "vagrant"


def test_air_nitrate(tmp_path, subtests):
    folder = demo(tmp_path, "air-nitrate")
    check_report(folder, subtests)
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
    no2 = pd.read_csv(folder / "predictors.csv").set_index("predictor").loc["no2"]
    assert no2.pearson > 0.5
    assert no2.pearson_p < 0.01
    seasons = pd.read_csv(folder / "regional_seasons.csv").set_index(["region", "season"])["mean"]
    true = truth.weighted(np.cos(np.radians(truth.lat))).mean(["lat", "lon"])
    true = true.groupby("time.season").mean().to_series()
    ratio = seasons["whole study area", "winter/summer"]
    assert ratio == pytest.approx(true["DJF"] / true["JJA"], rel=0.15)
    assert "No observation supports the maps of 2011" in (folder / "report.html").read_text()


def test_groundwater(tmp_path, subtests):
    folder = demo(tmp_path, "groundwater")
    check_report(folder, subtests)
    with rasterio.open(folder / "synthetic/data/truth.tif") as file:
        truth = file.read(1, masked=True).filled(np.nan)
    probability = xr.load_dataset(folder / "maps/tree_ensemble.nc").prediction
    assert xr.corr(probability, probability.copy(data=truth)) > 0.7
    with rasterio.open(folder / "maps/tree_ensemble.classes.tif") as file:
        assert file.colormap(1)[5] == (215, 25, 28, 255)
        high_km2 = np.sum(file.read(1) >= 4) * 0.25
    zones = gpd.read_file(folder / "vulnerability/zones.gpkg")
    assert zones.area.sum() / 1e6 == pytest.approx(high_km2)
    exceeding = pd.read_csv(folder / "validation/predictions.csv").query(
        "model == 'tree_ensemble' and scheme == 'station' and observed >= 37.5"
    )
    assert zones.share_of_exceeding_missed[0] == pytest.approx(np.mean(exceeding.predicted < 0.55))
    assert list(pd.read_csv(folder / "vulnerability/classes.csv").method.unique()) == [
        "tree_ensemble",
        "random_forest",
        "extra_trees",
        "drastic",
        "drastic_l",
    ]
    weights = pd.read_csv(folder / "drastic/weights.csv")
    assert list(weights.original.round(3)) == [
        0.179,
        0.143,
        0.107,
        0.071,
        0.036,
        0.179,
        0.107,
        0.179,
    ]  # the paper's Table 2
    assert weights.recalculated.sum() == pytest.approx(1)
    details = json.loads((folder / "models/tree_ensemble.json").read_text())
    areas = {kind: np.trapezoid(true, false) for kind, (false, true) in details["roc"].items()}
    assert areas == pytest.approx({m["member"]: m["auc"] for m in details["members"]}, abs=0.005)
    assert len(areas) == 5


def test_river_loads(tmp_path, subtests):
    folder = demo(tmp_path, "river-loads")
    check_report(folder, subtests)
    truth = pd.read_csv(folder / "synthetic/data/truth.csv", parse_dates=["date"])
    years = [truth.river, truth.date.dt.to_period("Y-SEP").dt.year.rename("water_year")]
    annual = (
        pd.read_csv(folder / "loads/annual.csv")
        .query("model == 'auto'")
        .set_index(["river", "water_year"])
    )
    true = (truth.flow * truth.nitrate * 86.4).groupby(years).sum()
    errors = (annual.load_kg / true - 1).abs()
    # The dense record's error is nearly all in its interpolated flows, which the intervals must
    # show.
    daily = pd.read_csv(folder / "loads/daily.csv", parse_dates=["date"]).merge(truth)
    gauged = daily.query("model == 'auto' and river == 'alder' and not flow_filled")
    gauged = gauged.assign(true=gauged.flow * gauged.nitrate * 86.4)
    sums = gauged.groupby(gauged.date.dt.to_period("Y-SEP"))[["load_kg", "true"]].sum()
    assert (sums.load_kg / sums.true - 1).abs().max() < 0.005
    whole = annual.loc["alder"].query("complete")
    assert true["alder"][whole.index].between(whole.lower, whole.upper).mean() > 0.7
    assert errors["birch"].mean() < 0.08
    assert list(annual.index[~annual.complete]) == [("alder", 2012)]
    scores = pd.read_csv(folder / "validation/metrics.csv")
    assert set(scores.query("scheme == 'time'").river) == {"birch", "(all)"}  # too sparse to thin
    thinned = (
        scores.query("scheme == 'thinning' and river == 'alder'")
        .set_index(["metric", "model"])
        .value
    )
    assert thinned["mean_absolute_percent_error"].idxmin() in ("auto", "wrtds_k")
    assert set(scores.query("scheme == 'random'").folds) == {3, 5}
    assert "Annual load against discharge" in (folder / "report.html").read_text()
