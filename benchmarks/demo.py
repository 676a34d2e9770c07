"""`tracescape demo` as a newcomer runs it, with nothing compiled."""

import os
import tempfile
from pathlib import Path

from benchmarks.studies import measured
from benchmarks.timing import CORES


def run(quick):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--cores", CORES, *(["--target", "observations"] if quick else [])]

        def first_run(work, name, *more):
            os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, name, "compiled"))
            results = Path(folder, name, "results")
            return measured(work, "demo", "--results", results, *options, *more)

        yield first_run("The real example `us-sulfate`, first run", "a", "--recipe", "us-sulfate")
        yield first_run("The whole demo, first run", "b")
