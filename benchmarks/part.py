"""Runs one benchmark and saves its figures. `python -m benchmarks` calls this for each."""

import sys
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing import write_results

name, figures, quick = sys.argv[1:]
benchmark = import_module(f"benchmarks.{name}")
with threadpool_limits(1):
    write_results(list(benchmark.run(quick == "1")), Path(figures))
