"""Whole studies through the command that users type: wall time, and the largest job's memory."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

from tracescape.demo.recipes import start_study

CORES = 2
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


def run_study(work, study, results):
    command = [
        Path(sys.executable).with_name("tracescape"),
        "run",
        study,
        "--results",
        results,
        "--cores",
        str(CORES),
    ]
    start = time.perf_counter()
    peak = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command], check=True, capture_output=True
    )
    unit = 1e9 if sys.platform == "darwin" else 1e6
    return StudyResult(work, time.perf_counter() - start, int(peak.stdout) / unit)


def groundwater(folder, resolution):
    """The recipe on a fine grid, with no mask, so that every cell counts."""
    study = start_study("groundwater", folder)
    sections = yaml.safe_load(study.read_text(encoding="utf-8"))
    sections["grid"] |= {"resolution": resolution, "mask": None}
    sections |= {"models": {"tree_ensemble": None}, "validation": {"schemes": ["station"]}}
    study.write_text(yaml.safe_dump(sections, sort_keys=False))
    cells = 80_000 * 60_000 / resolution**2
    return run_study(
        f"`groundwater`, {cells / 1e6:.1f} million cells, `tree_ensemble`, five folds",
        study,
        folder,
    )


def run(quick):
    with tempfile.TemporaryDirectory() as folder:
        return [groundwater(Path(folder), 100 if quick else 24)]
