"""A re-run does what a change calls for, no more, and ends where a clean run does."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from builders import geotiff
from running import published, run, tiny_study, tracescape, write_study

from tracescape.bundle import BUNDLE


@pytest.fixture
def sections(tmp_path):
    return tiny_study(tmp_path)


def test_changes_rerun_what_they_touch_and_equal_a_clean_run(tmp_path, sections):
    study, results = write_study(tmp_path, **sections), tmp_path / "my results"
    run(study, results)
    assert b"<b>$N" not in (results / "small/report.html").read_bytes()
    provenance = results / "small/provenance.json"
    record = json.loads(written := provenance.read_text())
    rain = hashlib.sha256((tmp_path / "rain.tif").read_bytes()).hexdigest()
    assert record["inputs"][str(tmp_path / "rain.tif")] == rain
    assert (record["format"], record["seed"], record["targets"]) == (1, 0, ["report"])
    assert record["study"]["validation"]["repeats"] == 1  # a default
    assert record["versions"]["numpy"] == np.__version__
    provenance.rename(
        results / "small/work/provenance.json"
    )  # as a kill after the last job leaves it

    study.write_text(study.read_text() + "# a comment\n")
    (tmp_path / "rain.tif").write_bytes((tmp_path / "rain.tif").read_bytes())
    assert run(study, results) == set()
    assert provenance.read_text() == written

    geotiff(tmp_path / "rain.tif", np.arange(36).reshape(6, 6))
    os.utime(tmp_path / "rain.tif", (0, 0))  # as unzip leaves it
    jobs = run(study, results)
    assert {"resample_predictor/rain", "fit_model/rf", "write_report"} <= jobs
    assert not jobs & {
        "resample_predictor/soil",
        "read_source/0",
        "merge_observations",
        "build_grid",
    }

    (tmp_path / "samples more.csv").write_text("station,date,lat,lon,value\nnew,2001-05-05,3,3,7\n")
    jobs = run(study, results)
    assert {"read_source/0", "fit_model/rf"} <= jobs
    assert not any("predictor/" in job for job in jobs)

    sections["trend"] = {"method": "seasonal"}
    sections["predictors"]["soil"]["clip"] = [-5, 5]  # the same bytes come out
    assert run(write_study(tmp_path, **sections), results) == {
        "resample_predictor/soil",
        "match_predictors",
        "map_trends",
        "write_report",
    }

    (results / "small/maps/mine.txt").write_text("kept")
    sections["models"] = {"other": {"type": "rf", "trees": 3}}
    run(write_study(tmp_path, **sections), results)
    assert (results / "small/maps/mine.txt").read_text() == "kept"
    (results / "small/maps/mine.txt").unlink()
    run(study, tmp_path / "clean", "--", "--config", "values_per_block=700", cores=2)
    assert published(results / "small") == published(tmp_path / "clean/small")


def test_a_users_error_ends_the_output_without_a_traceback(tmp_path, sections):
    sections["observations"][0]["columns"] = {"value": "valeu"}
    shutil.copy(tmp_path / "samples {1}.csv", tmp_path / "rain.tif")
    study = write_study(tmp_path, **sections)
    done = tracescape("run", study, "--target", "observations", succeeds=False, cwd=tmp_path)
    assert 'Did you mean "value"?' in done.stderr[-200:]
    assert not re.search("Traceback|RuleException|Error in rule", done.stdout + done.stderr)
    listed = tracescape("check", study, succeeds=False).stderr
    assert "observations[0]: " in listed
    assert "predictors.rain: rain.tif" in listed


def test_one_value_refits_only_its_year_of_a_per_period_model(tmp_path, sections):
    sections["models"] = {"rf_monthly": {"trees": 5, "min_stations": 5}}
    study = write_study(tmp_path, **sections)
    run(study, tmp_path / "out", "--target", "maps")
    table = pd.read_csv(tmp_path / "samples {1}.csv")
    table.loc[14, "value"] = 50
    table.to_csv(tmp_path / "samples {1}.csv", index=False)
    jobs = run(study, tmp_path / "out", "--target", "maps")
    assert {job for job in jobs if "map_year" in job or "fit_model" in job} == {
        "map_year/base/rf_monthly/2001"
    }
    run(study, tmp_path / "clean", "--target", "maps")
    assert published(tmp_path / "out/small") == published(tmp_path / "clean/small")


def test_plain_snakemake_finishes_after_a_kill(tmp_path, sections):
    sections |= {"validation": [], "trend": False}
    del sections["predictors"]["year"]
    write_study(tmp_path, **sections)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        BUNDLE / "Snakefile",
        "--cores",
        "1",
        "--config",
        "study=study.yaml",
        "results=out",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as first:
        next(line for line in first.stderr if "Finished" in line)
        second = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        os.killpg(first.pid, signal.SIGKILL)
    assert "Another run is working" in second.stderr
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert "the same every year" in (tmp_path / "out/small/report.html").read_text()


def test_a_change_to_one_river_reruns_only_that_river(tmp_path):
    tracescape("init", tmp_path, "--recipe", "river-loads")
    sections = yaml.safe_load((tmp_path / "study.yaml").read_text())
    study = write_study(tmp_path, **sections | {"models": ["sann"]})
    tracescape("check", study)
    run(study, tmp_path / "out", "--target", "loads")
    with (tmp_path / "data/birch_samples.csv").open("a") as file:
        file.write("2012-05-05,3.3\n")
    assert run(study, tmp_path / "out", "--target", "loads") == {
        "read_river/birch",
        "estimate_loads/sann/birch",
        "collect_loads",
    }
