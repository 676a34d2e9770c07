"""The scripts of a study of origin."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
import yaml
from builders import features, geotiff
from shapely import box
from small_studies import FARMING, Jobs

from tracescape.cli.check import problems_in
from tracescape.observations.tally import Tally
from tracescape.pipeline.run import Run

SETTINGS = {
    "kind": "origin",
    "isoscapes": {"d2H": {"mean": "rain.tif", "sd": 0.5}},
    "known": "known.csv",
    "unknown": "unknown.csv",
    "regions": {"path": "regions.gpkg", "name": "name"},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A feather has twice the isoscape's value, which falls by 10 with each column."""
    folder = tmp_path_factory.mktemp("origin")
    geotiff(folder / "rain.tif", -10 * FARMING)
    features(folder / "regions.gpkg", [box(0, 0, 4, 6), box(4, 0, 8, 6)], name=["west", "east"])
    row, column = np.indices(FARMING.shape).reshape(2, -1)
    values = np.random.default_rng(0).normal(-20 * column, 2)
    known = pd.DataFrame({"lat": row + 0.5, "lon": column + 0.5, "d2H": values})
    known.to_csv(folder / "known.csv", index=False)
    (folder / "unknown.csv").write_text("sample,d2H\n007,-120\n<far>,300\nlost,\n")
    jobs = Jobs(folder, **SETTINGS)
    files = {name: f"origin/{name}.csv" for name in ("calibration", "validation")}
    files |= {"fits": "origin/known.csv", "rejected": "rejected.csv", "tally": "work/tally.json"}
    files |= {name: f"work/{name}.joblib" for name in ("grid", "calibrated")}
    fitted = jobs.run("calibrate_origin", files, settings=jobs.study, means=[], sds=[])
    files = {"posterior": "origin/posterior.nc", "assignments": "origin/assignments.csv"}
    files |= {"odds": "origin/regions.csv", "zones": "work/zones.joblib"}
    given = {"calibrated": fitted.calibrated, "regions": jobs.study.regions}
    return SimpleNamespace(
        jobs=jobs, fitted=fitted, assigned=jobs.run("assign_origin", files, **given)
    )


def test_average_isoscape(values):
    given = {name: values.mapped[name] for name in ("blocks", "errors")}
    files = {"mean": "work/all.mean.tif", "sd": "work/all.sd.tif"}
    averaged = values.run("average_isoscape", files, months="1-2-3-4-5-6-7-8-9-10-11-12", **given)
    for name, path in vars(averaged).items():
        summary = values.summarise_map.map0.with_name(f"rf.{name}.tif")
        with rasterio.open(path) as ours, rasterio.open(summary) as published:
            np.testing.assert_allclose(ours.read(), published.read(), rtol=1e-5)


def test_calibrate_origin(made):
    assert pd.read_csv(made.fitted.calibration).slope[0] == pytest.approx(2, abs=0.03)
    scores = pd.read_csv(made.fitted.validation).set_index("level").loc[0.9]
    assert scores.share_of_area == pytest.approx(1 / 8)
    assert Tally.read(made.fitted.tally) == Tally(50, {"no tracer has a measured value": 1}, [])


def test_assign_origin(made):
    maps = xr.load_dataset(made.assigned.posterior).sel(sample="007")
    assert maps.posterior.sel(lon=6.5).sum() == pytest.approx(1, abs=1e-3)
    np.testing.assert_array_equal(maps.region_90, FARMING == 6)
    table = pd.read_csv(made.assigned.assignments)
    assert (table.region[0], table.fits.tolist()) == ("east", [True, False])


def test_a_large_file_of_maps_is_rounded_but_little(made, monkeypatch):
    monkeypatch.setattr("tracescape.origin.assignment._MOST_EXACT_VALUES", 0)
    files = {name: f"large/{path.name}" for name, path in vars(made.assigned).items()}
    large = made.jobs.run("assign_origin", files, calibrated=made.fitted.calibrated)
    rounded, exact = (xr.load_dataset(own.posterior).posterior for own in (large, made.assigned))
    assert 0 < abs(rounded / exact - 1).max() < 0.004


def test_write_origin_report(made):
    files = {"report": "report.html", "figures": "work/figures", "captions": "figures/captions.txt"}
    page = made.jobs.run("write_origin_report", files, settings=made.jobs.study).report
    assert "1 sample fits nowhere on the map: &lt;far&gt;" in page.read_text(encoding="utf-8")


def test_check_names_every_fault(made, values):
    study = made.jobs.folder.with_name("faulty.yaml")
    isoscapes = {"d2H": {"study": str(values.raw / "study.yaml"), "season": "wet"}}
    isoscapes["d18O"] = {"mean": "none.tif", "sd": 1}
    study.write_text(yaml.safe_dump(SETTINGS | {"isoscapes": isoscapes, "seed": "x"}))
    problems = "\n".join(problems_in(study))
    for fault in ("seed", 'no season "wet"', "none.tif", 'unknown.csv has no column "d18O"'):
        assert fault in problems


def test_the_study_of_an_isoscape_joins_the_run_once(made, values, tmp_path):
    study, maps = made.jobs.folder.with_name("linked.yaml"), str(values.raw / "study.yaml")
    study.write_text(yaml.safe_dump(SETTINGS | {"isoscapes": {"d2H": {"study": maps}}}))
    for files in ([study], [study, maps]):
        assert list(Run({"studies": files}, tmp_path).studies) == ["linked", "study"]
