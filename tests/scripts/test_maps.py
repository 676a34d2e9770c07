"""The scripts that fit, validate, map and report."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from small_studies import FARMING, NITRATE, UNIT

from tracescape.core.layer import ChangedLayers, Layer
from tracescape.core.samples import Samples
from tracescape.core.sphere import to_xyz
from tracescape.io import store
from tracescape.maps.cube import Tile
from tracescape.maps.model_map import MapErrors
from tracescape.maps.settings import Change
from tracescape.model_selection.splitters import Folds
from tracescape.pipeline.models import load_pooled
from tracescape.validation.settings import Holdout
from tracescape.vulnerability.settings import Drastic

BY_CELL = NITRATE.reshape(4, 48)


def band(path):
    with rasterio.open(path) as file:
        return file.read(1)


def test_fit_model(values):
    rows = store.load(Samples, values.samples)
    np.testing.assert_allclose(load_pooled(values.fit_model.fitted).predict(rows), rows.y, atol=0.5)


def test_describe_model(values):
    gains = json.loads(values.describe_model.details.read_text())["impurity"]
    assert gains["farming"] > 2 * gains["year"]  # their variances are 5.25 and 1.25


def test_measure_errors(values):
    errors = store.load(MapErrors, values.measure_errors.errors)
    assert 0 < np.median(errors.model.variance(errors.sizes, errors.times[:, None])) < 0.5**2


def test_explain_model(values):
    assert pd.read_csv(values.explain_model.importance)["name"][0] == "farming"


def test_rank_predictors(values):
    given = {"fitted": values.fit_model.fitted, "details": values.describe_model.details}
    given |= {"samples": values.samples, "groups": {}, "methods": ["station", "oob", "impurity"]}
    made = values.run("rank_predictors", {"importance": "importance/rf.csv"}, **given)
    leaders = pd.read_csv(made.importance).groupby("method").name.first()
    assert leaders.to_dict() == dict.fromkeys(given["methods"], "farming")


def test_predict_block(values):
    np.testing.assert_allclose(
        store.load(Tile, values.predict_block.block).values, BY_CELL, atol=0.5
    )


def test_map_year(values):
    settings = values.study.models["rf"].model_copy(update={"per_period": True, "mtry": [1]})
    files = {name: f"work/2020.{name}" for name in ("fitted", "block", "details")}
    year = values.run(
        "map_year",
        files,
        year=2020,
        samples=values.samples,
        layers=values.layers,
        settings=settings,
    )
    tile = store.load(Tile, year.block)
    assert tile.first_period == 2
    np.testing.assert_allclose(tile.values[0], BY_CELL[2], atol=0.5)


def test_measure_dissimilarity_is_zero_where_every_cell_has_a_station(values):
    np.testing.assert_allclose(
        store.load(Tile, values.measure_dissimilarity.block).values, 0, atol=1e-3
    )


def test_assemble_map(values):
    with xr.open_dataset(values.assemble_map.netcdf) as mapped:
        np.testing.assert_allclose(mapped.prediction, NITRATE, atol=0.5)


def test_summarise_map(values):
    np.testing.assert_allclose(band(values.summarise_map.map0), FARMING + 3.5, atol=0.3)
    np.testing.assert_allclose(band(values.folder / "maps/rf.change.tif"), 2, atol=0.4)


def test_summarise_regions(values):
    means = pd.read_csv(values.summarise_regions.table).groupby("region")["mean"].mean()
    assert means[["west", "east"]].tolist() == pytest.approx([5, 9], abs=0.2)
    table, whole = map(
        pd.read_csv, (values.summarise_regions.table, values.summarise_regions.whole)
    )
    assert table["mean"].between(table.lower, table.upper, inclusive="neither").all()
    assert (set(table.n_stations), set(whole.n_stations)) == ({24}, {48})
    overall = pd.read_csv(values.summarise_regions.by_season).set_index("region")
    overall = overall[overall.season == "all months"].loc[["west", "east"]]
    assert ((overall.lower < [5, 9]) & (overall.upper > [5, 9])).all()
    by_year = (table.upper - table.lower).groupby(table.region).mean()
    assert ((overall.upper - overall.lower) / by_year).between(0.3, 1).all()


def test_a_threshold_has_its_share_in_each_region(classes):
    table = pd.read_csv(classes.summarise_regions.table).set_index(["region", "period"])
    share, lower, upper = (table[f"share_above_7.5{end}"] for end in ("", "_lower", "_upper"))
    assert share["east"].tolist() == pytest.approx([0.5, 0.75, 1, 1], abs=0.15)
    assert share.between(lower, upper).all()


def test_draw_block(values):
    given = {"blocks": values.mapped["blocks"], "errors": values.mapped["errors"]}
    made = values.run("draw_block", {"drawn": "work/drawn"}, cells="3-7", draws=30, **given)
    drawn = store.load(Tile, made.drawn).values.reshape(30, len(NITRATE), 4)
    np.testing.assert_allclose(drawn.mean(0), NITRATE.reshape(len(NITRATE), -1)[:, 3:7], atol=0.6)


def test_draw_maps(values):
    given = {"blocks": values.mapped["blocks"], "errors": values.mapped["errors"]}
    halves = (f"0-{NITRATE[0].size // 2}", f"{NITRATE[0].size // 2}-{NITRATE[0].size}")
    blocks = [
        values.run(
            "draw_block", {"drawn": f"work/drawn{half}"}, cells=half, draws=30, **given
        ).drawn
        for half in halves
    ]
    made = values.run("draw_maps", {"netcdf": "draws.nc"}, drawn=blocks)
    with xr.open_dataset(made.netcdf) as drawn:
        assert drawn.value.dims == ("draw", "time", "lat", "lon")
        np.testing.assert_allclose(drawn.value.mean("draw"), NITRATE, atol=0.6)
        assert (drawn.value.std("draw") > 0).all()


def test_map_trends(values):
    regions = pd.read_csv(values.map_trends.table)
    np.testing.assert_allclose(regions.slope, 1, atol=0.2)
    assert regions.slope_lower.between(0.5, 1).all()
    assert regions.slope_upper.between(1, 1.5).all()
    assert regions.n_stations.sum() == 48
    np.testing.assert_allclose(pd.read_csv(values.map_trends.stations).slope, 1, atol=0.2)


def test_write_places(values):
    merged = values.merge_observations
    given = {"regions": values.study.regions, "zones": values.outline_regions.zones}
    given |= {"stations": merged.stations, "observations": merged.measured}
    made = values.run(
        "write_places", {"places": "places.gpkg"}, summary=values.summarise_map.summary, **given
    )
    assert [len(gpd.read_file(made.places, layer=name)) for name in ("stations", "regions")] == [
        48,
        2,
    ]


@pytest.fixture(scope="module")
def no_farming(values):
    given = {"changes": {"farming": Change(scale=0)}, "predictors": values.study.predictors}
    return values.run(
        "change_predictors", {"changed": "work/changed"}, layers=values.layers, **given
    ).changed


def test_change_predictors(values, no_farming):
    farming, year = store.load(ChangedLayers, no_farming).applied_to(
        store.load_all(Layer, values.layers)
    )
    assert (farming.values.max(), year.values.max()) == (0, 2021)


def test_map_scenario(values, no_farming):
    given = values.mapped | {
        "base": values.mapped["blocks"],
        "blocks": [values.predict("none", no_farming).block],
    }
    made = values.run(
        "map_scenario", {"netcdf": "none.nc", "geotiff": "none.tif"}, scenario="none", **given
    )
    np.testing.assert_allclose(band(made.geotiff), -FARMING, atol=0.4)


def test_summarise_scenario(values, no_farming):
    given = values.mapped | {"base": values.mapped["blocks"], "layers": values.layers}
    given |= {"blocks": [values.predict("none", no_farming).block], "changed": no_farming}
    given |= {"of_whole": values.summarise_regions.whole, "samples": values.samples}
    given |= {"of_regions": values.summarise_regions.table, "zones": values.outline_regions.zones}
    table = pd.read_csv(values.run("summarise_scenario", {"table": "none.csv"}, **given).table)
    truth = table.region.map({"whole study area": -3.5, "west": -1.5, "east": -5.5})
    np.testing.assert_allclose(table["mean"], truth, atol=0.3)
    assert truth.between(table.lower, table.upper).mean() > 0.8
    assert (table.upper - table.lower < 2).all()


def test_draw_folds_keeps_a_river_together(values):
    given = {"samples": values.samples, "network": values.build_network.network}
    drawn = values.run("draw_folds", {"drawn": "work/basins"}, folds=3, **given).drawn
    folds = pd.Series(store.load(Folds, drawn).of_row)
    assert folds.nunique() == 3
    assert (folds.groupby(store.load(Samples, values.samples).lat).nunique() == 1).all()


def test_validate_model(values):
    table = pd.read_parquet(values.validate_model.predictions)
    assert len(table) == 192
    assert (table.groupby("station").fold.nunique() == 1).all()


def test_a_scheme_without_intervals_has_the_same_predictions(values):
    checked = pd.read_parquet(values.validate("random").predictions)
    plain = pd.read_parquet(values.validate("random", intervals=False).predictions)
    np.testing.assert_array_equal(plain.predicted, checked.predicted)
    assert (checked.lower.notna() & plain.lower.isna()).all()


def test_read_outside(values):
    holdout = Holdout(observations=[{"path": str(values.raw / "outside.csv"), "unit": UNIT}])
    files = {"outside": "work/outside", "rejected": "outside_rejected.csv"}
    outside = values.run("read_outside", files, holdout=holdout, layers=values.layers).outside
    table = pd.read_parquet(values.validate("holdout", outside=outside).predictions)
    np.testing.assert_allclose(table.sort_values("station").predicted, NITRATE[0, 0], atol=0.5)


def test_score_models(values):
    table = pd.read_parquet(values.validate_model.predictions)
    by_hand = np.sqrt(np.mean((table.predicted - table.observed) ** 2))
    scores = pd.read_csv(values.score_models.metrics).set_index("metric").value
    assert scores["rmse"] == pytest.approx(by_hand, rel=1e-3)


def test_the_baseline_is_scored_in_a_file_of_its_own(values):
    table, made = pd.read_parquet(values.validate_model.predictions), values.score_models
    scores = pd.read_csv(made.baseline).set_index("metric").value
    assert scores["mae"] == pytest.approx((table.baseline - table.observed).abs().mean(), rel=1e-3)
    assert "baseline" not in pd.read_csv(made.predictions)
    assert pd.read_csv(made.metrics).model.nunique() == 1


@pytest.mark.parametrize("chain", ["values", "classes"])
def test_the_baseline_weights_the_other_folds_by_inverse_distance(chain, request):
    chain = request.getfixturevalue(chain)
    table = pd.read_parquet(chain.validate_model.predictions)
    table = table[table.time == table.time.max()]
    places = pd.read_parquet(chain.merge_observations.stations).set_index("station")
    xyz = to_xyz(*places.loc[table.station, ["lat", "lon"]].to_numpy().T)
    known = chain.study.target.outcome.of(table.observed.to_numpy())
    compared = 0
    for place, fold, baseline in zip(xyz, table.fold, table.baseline, strict=True):
        km = np.where(table.fold == fold, np.inf, np.linalg.norm(xyz - place, axis=1))
        order = km.argsort()
        if km[order[12]] > km[order[11]] + 1e-3:  # no tie for the last neighbour
            by_hand = np.average(known[order[:12]], weights=km[order[:12]] ** -2)
            assert baseline == pytest.approx(by_hand, abs=1e-4)
            compared += 1
    assert compared > 10


@pytest.fixture(scope="module")
def drastic(classes):
    """Every factor is rated 5."""
    factors = ["depth", "recharge", "aquifer", "soil", "slope", "vadose_zone", "conductivity"]
    layers = [classes.folder / f"work/{name}.joblib" for name in factors]
    for path in layers:
        store.save(Layer(path.stem, np.full((48, 1), 5, np.float32), unit="rating"), path)
    settings = Drastic(**{name: name for name in factors})
    files = {
        "drastic": "d.tif",
        "drastic_classes": "c.tif",
        "indices": "work/d",
        "weights": "w.csv",
    }
    given = {"layers": layers, "details": classes.describe_model.details, "settings": settings}
    return classes.run("rate_drastic", files, **given), settings


def test_rate_drastic(drastic):
    np.testing.assert_allclose(band(drastic[0].drastic), 5 * 23)  # Aller's weights sum to 23


def test_classify_maps(classes, drastic):
    merged = classes.merge_observations
    made = classes.run(
        "classify_maps",
        {"map0": "classes.tif", "table": "classes.csv", "zones": "zones.gpkg"},
        summaries=[classes.summarise_map.summary],
        predictions=[classes.validate_model.predictions],
        measured=merged.measured,
        stations=merged.stations,
        indices=drastic[0].indices,
        models=["rf"],
        settings=classes.study.vulnerability,
        index_breaks=drastic[1].breaks,
    )
    assert band(made.map0)[0, [0, 7]].tolist() == [1, 5]
    exceeding = pd.read_csv(made.table).groupby("method").exceeding.sum()
    assert exceeding.to_dict() == dict.fromkeys(["rf", "drastic"], (NITRATE > 7.5).sum())


def test_summarise_groups(values):
    measured = values.folder / "work/grouped.parquet"
    rows = pd.read_parquet(values.merge_observations.measured)
    rows.assign(**{"column side": np.where(rows.lon < 4, "west", "east")}).to_parquet(measured)
    given = {"column": "side", "trend": values.study.trend, "spans": values.study.trend_spans}
    files = {"means": "groups.csv", "trends": "group_trends.csv"}
    made = values.run("summarise_groups", files, measured=measured, **given)
    means = pd.read_csv(made.means).query("period == 'all'")["mean"]
    np.testing.assert_allclose(means, [9, 5], atol=0.02)
    np.testing.assert_allclose(pd.read_csv(made.trends).slope, 1, atol=0.02)


def test_write_report(values):
    for script in (
        "check_inputs",
        "score_models",
        "assemble_map",
        "summarise_regions",
        "map_trends",
    ):
        getattr(values, script)
    files = {"report": "report.html", "figures": "work/figures", "captions": "figures/captions.txt"}
    made = values.run("write_report", files, settings=values.study)
    page = made.report.read_text(encoding="utf-8")
    assert "192 input rows were used" in page
    assert "beside IDW, on the same folds" in page
