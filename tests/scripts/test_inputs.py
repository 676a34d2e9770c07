"""The scripts that prepare the grid, the observations and the predictors."""

import hashlib
import re
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
import pytest
from small_studies import FARMING, SCRIPTS

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.samples import Samples
from tracescape.grids.placing import UpstreamAreas
from tracescape.grids.predictors import PredictorSpace
from tracescape.grids.settings import Imputation, Predictor
from tracescape.grids.zones import Zones
from tracescape.io import store
from tracescape.observations.tally import Tally
from tracescape.pipeline.blocks import Plan


def values_of(layer):
    return store.load(Layer, layer).values


def test_every_script_has_a_test_of_its_name():
    text = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    scripts = [script.stem for script in SCRIPTS.glob("*.py")]
    assert scripts
    assert [name for name in scripts if not re.search(rf"def test_{name}[_(]", text)] == []


def test_download(values):
    file = values.raw / "nitrate.csv"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=values.raw)
    ) as server:
        Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
        fetched = values.run("download", {"file": "fetched.csv"}, url=url, key=sha256)
    assert fetched.file.read_bytes() == file.read_bytes()


def test_generate_demo(values):
    made = values.run(
        "generate_demo", {"stamp": "demo/README.txt"}, recipe="river-loads", fingerprint="abc"
    )
    assert "abc" in made.stamp.read_text()
    assert (pd.read_csv(made.stamp.parent / "data/birch_samples.csv").shape[0]) > 12


def test_build_grid(values):
    np.testing.assert_allclose(store.load(Grid, values.grid).lon, FARMING.ravel() + 0.5)


def test_build_network(values):
    drained = store.load(UpstreamAreas, values.build_network.upstream_area).km2
    np.testing.assert_allclose(
        drained / store.load(Grid, values.grid).area_km2, FARMING.ravel() + 1, 1e-3
    )


def test_outline_regions(values):
    regions = store.load(Zones, values.outline_regions.zones).regions
    assert {region.name: len(region.cells) for region in regions} == {"west": 24, "east": 24}


def test_read_source_keeps_every_row(values):
    tally = Tally.read(values.merge_observations.tally)
    assert (tally.used, tally.rejected) == (192, {"outside the study area": 1})


def test_a_misspelt_column_to_score_by_stops_the_run(values):
    sources = values.study.observations
    given = {"source": sources[0], "station_columns": ["kind"], "weighted_by_date": False}
    read = values.run("read_source", {"reading": "work/by_kind.joblib"}, **given)
    with pytest.raises(UserError, match=r'`validation\.by`: no station has a value for "kind"'):
        values.run("merge_observations", {}, readings=[read.reading], sources=sources, by=["kind"])


def test_merge_observations(values):
    table = pd.read_csv(values.merge_observations.observations)
    assert table[table.station == "S03"].value.tolist() == pytest.approx([5, 6, 7, 8], abs=0.1)


def test_resample_predictor(values):
    np.testing.assert_allclose(values_of(values.layers[0])[:, 0], FARMING.ravel(), atol=1e-5)


def test_derive_predictor(values):
    source = values.build_network.upstream_area
    area = values.layer("derive_predictor", "area", what="upstream_area", source=source)
    assert values_of(area.layer)[-1, 0] == pytest.approx(8 * 111.2**2, rel=0.01)


def test_accumulate_predictor(values):
    given = {
        "network": values.build_network.network,
        "predictor": Predictor(path=str(values.raw / "farming.tif"), upstream="mean"),
    }
    upstream = values.layer("accumulate_predictor", "fields", **given)
    np.testing.assert_allclose(values_of(upstream.layer)[:, 0], FARMING.ravel() / 2, atol=1e-4)


def test_build_predictor_space(values):
    given = {"predictors": {"farming": values.study.predictors["farming"]}}
    space = values.run("build_predictor_space", {"space": "work/space"}, **given).space
    assert isinstance(store.load(PredictorSpace, space), PredictorSpace)
    given = {
        "predictor": given["predictors"]["farming"],
        "imputation": Imputation(space="predictors"),
    }
    filled = values.layer("resample_predictor", "alike", space=space, **given)
    np.testing.assert_allclose(values_of(filled.layer)[:, 0], FARMING.ravel(), atol=1e-5)


def test_interpolate_water_depth(values):
    wells = {"path": str(values.raw / "piezometers.csv"), "unit": "m"}
    settings = {"derive": "water_depth", "from": str(values.raw / "dem.tif"), "piezometers": wells}
    given = {"predictor": Predictor.model_validate(settings)}
    depth = values.layer("interpolate_water_depth", "depth", {"rejected": "wells.csv"}, **given)
    np.testing.assert_allclose(values_of(depth.layer), 5, atol=0.01)


def test_total_weights(values):
    rain = Predictor(path=str(values.raw / "rain.nc"), unit="mm/day")
    totals = values_of(values.run("total_weights", {"layer": "work/weights"}, predictor=rain).layer)
    np.testing.assert_allclose(totals[0] / totals[0, 0], np.array([365, 365, 366, 365]) / 365, 1e-5)


def test_resample_product(values):
    product = Predictor(path=str(values.raw / "product.tif"), unit="ug/L as N")
    np.testing.assert_allclose(
        values_of(values.layer("resample_product", "other", product=product).layer), 7, 1e-5
    )


def test_match_predictors(values):
    rows, plan = store.load(Samples, values.samples), Plan.read(values.match_predictors.plan)
    np.testing.assert_allclose(rows.y, 2 + rows.x[:, 0] + rows.x[:, 1] - 2018, atol=0.1)
    assert (plan.cells, plan.rows, plan.years["2019"].fewest_sites[""]) == (48, 192, 48)


def test_check_inputs(values):
    assert pd.read_csv(values.check_inputs.table).n_values.tolist() == [4] * 48
