"""Runs the benchmarks, each beside its peer, and writes docs/benchmarks.md.

Each part's figures are kept in results/benchmarks. So single parts can be run again by name, and
the page is written whenever all parts have figures.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import page
from benchmarks.machine import instruction_sets
from benchmarks.timing import read_results
from tracescape.pipeline.fingerprints import kernels_digest

ROOT = Path(__file__).parents[1]
# Through the command line, one at a time, since they are timed by the clock.
STUDIES = ("small_study", "demo", "global_study", "maps_target", "large_maps")
# Library calls on one thread, two at a time.
CALLS = (
    *("prediction", "default_model", "tuning", "growing", "monthly"),
    *("trends", "grids", "reading", "wrtds", "loads_auto"),
)
# These take minutes, so they run with the narrowest instruction set alone.
ONCE = ("demo", "maps_target", "large_maps")


def parts(names):
    narrowest, *others = instruction_sets()
    return [(name, own) for name in names for own in [narrowest, *([] if name in ONCE else others)]]


def measure(name, instructions, folder, quick):
    """In a process of its own, since libraries choose their instructions as they are imported."""
    figures = folder / f"{name}-{instructions}.json"
    figures.unlink(missing_ok=True)
    cache = folder.parent / "compiled" / f"{instructions}-{kernels_digest()[:16]}"
    environment = os.environ | instruction_sets()[instructions] | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-m", "benchmarks.part", name, figures, str(int(quick))]
    started = time.monotonic()
    succeeded = subprocess.run(command, env=environment, cwd=ROOT, check=False).returncode == 0
    lines = [f"{name}, {instructions}: {time.monotonic() - started:.0f} s"]
    lines += [page.row({instructions: one}) for one in read_results(figures)] if succeeded else []
    print(*lines, sep="\n", flush=True)
    return succeeded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(STUDIES + CALLS))
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that all works")
    options = parser.parse_args()
    if unknown := set(options.names) - {*STUDIES, *CALLS}:
        parser.error(f"there is no benchmark named {', '.join(unknown)}")
    folder = ROOT / "results" / "benchmarks" / ("quick" if options.quick else "full")
    if not options.names:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)

    failed = set()
    for names, at_once in ((STUDIES, 1), (CALLS, 2)):
        wanted = parts(name for name in names if name in (options.names or names))
        with ThreadPoolExecutor(at_once) as pool:
            outcomes = pool.map(lambda part: measure(*part, folder, options.quick), wanted)
            failed |= {name for (name, _), good in zip(wanted, outcomes, strict=True) if not good}
    if failed:
        sys.exit(f"Some parts failed. Run them again: python -m benchmarks {' '.join(failed)}")

    files = {part: folder / "{}-{}.json".format(*part) for part in parts(STUDIES + CALLS)}
    if all(file.exists() for file in files.values()):
        path = folder / "benchmarks.md" if options.quick else ROOT / "docs" / "benchmarks.md"
        text = page.render({part: read_results(file) for part, file in files.items()})
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}")


main()
