"""A study of the size that most people run, with every setting left at its default."""

import tempfile
from pathlib import Path

from benchmarks.studies import first_run, measured, run_study
from benchmarks.synthetic import write_plain_study


def run(quick):
    side, stations, years = (10, 15, 1) if quick else (50, 100, 5)
    with tempfile.TemporaryDirectory() as folder:
        study = write_plain_study(Path(folder), side, stations, years)
        size = f"{stations} stations, {side**2:,} cells × {12 * years} months"
        yield first_run(f"A small study with default settings, first run: {size}", study)
        yield run_study("The small study, a later run", study)
        yield run_study("The same command again, with nothing to do", study, afresh=False)
        yield measured("`tracescape check` of the small study", "check", study)
