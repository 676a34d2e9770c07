"""Timing whole studies through the command that users type."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from benchmarks.synthetic import write_plain_study
from benchmarks.timing import CORES, UNIT, StudyResult

ROWS = 48_000  # drawn; about 43,000 are left once a station has one value a month
# Run in a process of its own, whose children's peak is then that of the largest job.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def _run(*command):
    """Seconds by the clock, CPU seconds, and the gigabytes of the largest process."""
    start = time.perf_counter()
    words = [sys.executable, "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    cpu_seconds, peak = map(float, done.stdout.split())
    per_gigabyte = 1e9 if sys.platform == "darwin" else 1e6
    return time.perf_counter() - start, cpu_seconds, peak / per_gigabyte


@cache
def _unit():
    return min(_run(sys.executable, "-c", UNIT)[0] for _ in range(3))


def measured(work, *arguments):
    seconds, *used = _run(Path(sys.executable).with_name("tracescape"), *arguments)
    return StudyResult(work, seconds, seconds / _unit(), *used)


def run_study(work, study, *more, afresh=True):
    results = study.with_name("results")
    if afresh:
        shutil.rmtree(results, ignore_errors=True)
    return measured(work, "run", study, "--results", results, "--cores", CORES, *more)


def first_run(work, study):
    """With nothing compiled. It leaves the kernels of a default study for later runs."""
    shutil.rmtree(_warm_mark().parent, ignore_errors=True)
    result = run_study(work, study)
    _warm_mark().touch()
    return result


def warm_up():
    if not _warm_mark().exists():
        with tempfile.TemporaryDirectory() as folder:
            first_run("", write_plain_study(Path(folder), side=10, stations=20, years=3))


def _warm_mark():
    return Path(os.environ["NUMBA_CACHE_DIR"], "warm")
