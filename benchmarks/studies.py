"""Whole studies through the command that users type: wall time, and the largest job's memory."""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.synthetic import world, write_study
from tracescape.demo.recipes import start_study

CORES = 2
ROWS = 48_000  # drawn; about 43,000 are left once a station has one value a month
# Run in a process of its own, whose children's peak is then that of the largest job.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
    "capture_output=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass
class StudyResult:
    work: str
    seconds: float
    gigabytes: float


def measured(work, *arguments):
    command = [Path(sys.executable).with_name("tracescape"), *map(str, arguments)]
    start = time.perf_counter()
    peak = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command], check=True, capture_output=True
    )
    unit = 1e9 if sys.platform == "darwin" else 1e6
    return StudyResult(work, time.perf_counter() - start, int(peak.stdout) / unit)


def run_study(work, study, cores=CORES, afresh=True):
    results = study.with_name("results")
    if afresh:
        shutil.rmtree(results, ignore_errors=True)
    return measured(work, "run", study, "--results", results, "--cores", cores)


def groundwater(folder, resolution):
    """The recipe on a fine grid, with no mask, so that every cell counts."""
    study = start_study("groundwater", folder)
    sections = yaml.safe_load(study.read_text(encoding="utf-8"))
    sections["grid"] |= {"resolution": resolution, "mask": None}
    sections |= {"models": {"tree_ensemble": None}, "validation": {"schemes": ["station"]}}
    study.write_text(yaml.safe_dump(sections, sort_keys=False))
    cells = 80_000 * 60_000 / resolution**2
    return run_study(
        f"`groundwater`, {cells / 1e6:.1f} million cells, `tree_ensemble`, five folds", study
    )


def run(quick):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write_study(folder, *world(10_000, 100, 6000))
        run_study("", small)  # compiles the kernels
        yield measured("`tracescape --help`", "--help")
        yield run_study("A small study: 100 stations, 10,000 cells × 288 months, `auto`", small)
        yield measured("`tracescape check` of it", "check", small)
        yield run_study("The same run again, with nothing to do", small, afresh=False)
        yield groundwater(folder / "groundwater", 100 if quick else 24)
        if quick:
            return
        yield measured("`tracescape demo`", "demo", "--results", folder / "demo", "--cores", CORES)
        study = write_study(folder, *world(67_000, rows=ROWS))
        yield run_study("The global study: 718 stations, 67,000 cells × 288 months, `auto`", study)
        yield run_study("The global study on one core", study, cores=1)
        for work, size in {
            "stations": (67_000, 7180, 10 * ROWS),
            "cells": (670_000, 718, ROWS),
        }.items():
            study = write_study(folder, *world(*size))
            yield run_study(f"The global study with ten times the {work}", study)
