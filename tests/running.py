"""Running the workflow as users do."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from builders import geotiff

TRACESCAPE = Path(sys.executable).with_name("tracescape")


def command(*words, succeeds=True, cwd=None):
    done = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, cwd=cwd, check=False
    )
    assert (done.returncode == 0) == succeeds, (done.stdout + done.stderr)[-3000:]
    return done


def tracescape(*arguments, succeeds=True, cwd=None):
    return command(TRACESCAPE, *arguments, succeeds=succeeds, cwd=cwd)


def write_study(folder, **sections):
    (folder / "study.yaml").write_text(
        yaml.safe_dump({"name": "small", **sections}, sort_keys=False)
    )
    return folder / "study.yaml"


def tiny_study(folder):
    """Writes the files of a study that runs in seconds, and returns its sections."""
    random = np.random.default_rng(0)
    for name in ("rain", "soil"):
        geotiff(folder / f"{name}.tif", random.random((6, 6)))
    stations = (
        pd.DataFrame(random.uniform(0, 6, (20, 2)), columns=["lat", "lon"])
        .rename_axis("station")
        .reset_index()
    )
    samples = stations.merge(
        pd.DataFrame({"date": pd.date_range("2000", periods=36, freq="MS")}), "cross"
    )
    samples.assign(value=random.lognormal(size=len(samples))).to_csv(
        folder / "samples {1}.csv", index=False
    )
    return {
        "target": {"name": "<b>$N$</b>", "unit": "mg/L", "transform": "boxcox"},
        "time": {"start": 2000, "end": 2002},
        "grid": {"resolution": 1, "bounds": [0, 0, 6, 6]},
        "observations": [{"path": "samples*.csv", "unit": "mg/L"}],
        "predictors": {
            "rain": {"path": "rain.tif"},
            "soil": {"path": "soil.tif"},
            "year": {"derive": "year"},
        },
        "models": {"rf": {"trees": 5}},
        "validation": {"schemes": ["station"], "folds": 2},
        "importance": {"curves": 1},
    }


def run(study, results, *more, cores=1):
    """The jobs that ran, by the names of their logs."""

    def logs():
        return {log: log.stat().st_mtime_ns for log in results.glob("*/work/logs/**/*.log")}

    before = logs()
    tracescape("run", study, "--results", results, "--cores", cores, *more)
    return {
        str(log.with_suffix("")).split("/logs/")[1]
        for log, at in logs().items()
        if before.get(log) != at
    }


def published(folder):
    """The bytes of every result, without the manifest's way from this folder to the study file."""
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    found = {str(file): (folder / file).read_bytes() for file in files if file.parts[0] != "work"}
    if "manifest.json" in found:
        found["manifest.json"] = re.sub(rb'"study_file_from_here".*', b"", found["manifest.json"])
    return found


def demo(results, recipe):
    tracescape("demo", "--results", results, "--cores", 1, "--recipe", recipe)
    return results / recipe
