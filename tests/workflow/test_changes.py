"""Each kind of change runs the jobs that it touches and no others, and equals a clean run.

The changes add up, in one study and on a copy of the code. test_reruns.py has the quick ones.
"""

import os
import shutil
from fnmatch import fnmatch
from types import SimpleNamespace

import pytest
from builders import features
from running import published, run, tiny_study, write_study
from shapely import box

from tracescape.bundle import BUNDLE

pytestmark = pytest.mark.slow
HALVES = [box(0, 0, 3, 6), box(3, 0, 6, 6)]
SUMMARIES = ["summarise_regions", "score_models", "map_trends", "write_places", "write_report"]
OF_MODELS = ["*/rf", "*/rf/*", "*/more", "*/more/*", "match_predictors", "check_inputs"]
FITTED = [*OF_MODELS, "explain_model", "measure_dissimilarity/*", *SUMMARIES]


def add_a_model(s):
    s.sections["models"]["more"] = {"type": "rf", "trees": 3}


def replace_a_sidecar(s):
    features(s.folder / "other.shp", HALVES, basin=["up", "down"], code=["u", "d"])
    shutil.copy(s.folder / "other.dbf", s.folder / "basins.dbf")
    os.utime(s.folder / "basins.dbf", (0, 0))


def change_region_and_trend_settings(s):
    s.sections["regions"]["name"] = "code"
    s.sections["trend"] = {"method": "seasonal"}


def change_a_predictors_settings(s):
    s.sections["predictors"]["soil"]["clip"] = [0.4, 0.6]


def edit_an_observation_file(s):
    file = s.folder / "samples {1}.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-40]))


def edit_the_code(s):
    with (s.code / "src/tracescape/maps/regions.py").open("a") as file:
        file.write("\nEDITED = True\n")


def lose_snakemakes_records(s):
    shutil.rmtree(s.results / ".snakemake")
    s.sections["seed"] = 7


# A change, the jobs that must run, and those that may.
CHANGES = [
    (add_a_model, {"fit_model/more", "assemble_map/more"}, ["*/more", "*/more/*", *SUMMARIES]),
    (replace_a_sidecar, {"summarise_regions"}, ["outline_regions", *SUMMARIES]),
    (change_region_and_trend_settings, {"map_trends"}, ["outline_regions", *SUMMARIES]),
    (change_a_predictors_settings, {"fit_model/rf"}, ["resample_predictor/soil", *FITTED]),
    (edit_an_observation_file, {"fit_model/rf"}, ["read_source/0", "merge_observations", *FITTED]),
    (edit_the_code, {"summarise_regions"}, SUMMARIES),
    (lose_snakemakes_records, {"fit_model/rf"}, ["*"]),
]


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    folder = tmp_path_factory.mktemp("changes")
    code, results = folder / "code", folder / "results"
    for part in ("src", "scripts", "workflow", "envs", "config", "profiles", "resources"):
        shutil.copytree(BUNDLE / part, code / part)
    shutil.copy(BUNDLE / "Snakefile", code)
    features(folder / "basins.shp", HALVES, basin=["west", "east"], code=["w", "e"])
    sections = tiny_study(folder) | {"regions": {"path": "basins.shp", "name": "basin"}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(code / "src"))
        run(write_study(folder, **sections), results)
        yield SimpleNamespace(folder=folder, code=code, results=results, sections=sections)


@pytest.mark.parametrize(("change", "must", "may"), CHANGES, ids=[c[0].__name__ for c in CHANGES])
def test_a_change(state, tmp_path, change, must, may):
    change(state)
    study = write_study(state.folder, **state.sections)
    jobs = run(study, state.results)
    assert must <= jobs
    assert {job for job in jobs if not any(fnmatch(job, pattern) for pattern in may)} == set()
    run(study, tmp_path)
    assert published(state.results / "small") == published(tmp_path / "small")
