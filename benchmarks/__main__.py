"""Runs the benchmarks, each beside its peer, and writes docs/benchmarks.md."""

import argparse
import platform
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import studies
from tracescape.report.parts import shown

NAMES = (
    "prediction",
    "monthly",
    "tuning",
    "growing",
    "default_model",
    "trends",
    "grids",
    "reading",
    "wrtds",
    "loads_auto",
    "global_study",
    "studies",
)
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
INTRODUCTION = """# Benchmarks

<!-- Written by `make bench`. -->

Tracescape and each peer do the same work on the same seeded, synthetic input, in one run. Times are
CPU seconds on one thread, without compilation, unless a note says otherwise. The last figure is the
largest difference between the two answers, and the run stops if they do not agree.
`.venv/bin/python -m benchmarks --quick [NAME]` prints a smaller run of all, or of one of
{names}.

Measured on {machine}, Python {python}.

| Work | Peer | Peer (s) | Tracescape (s) | Times as fast | Difference | Note |
|---|---|--:|--:|--:|--:|---|
"""
STUDIES = f"""

## Whole studies

From raw synthetic files to the report, on {studies.CORES} cores. Memory includes the pages of
mapped files.

| Study | Wall time (s) | Largest job (GB) |
|---|--:|--:|
"""


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.split(": ")[1] for line in lines if "model name" in line), platform.machine())
    return name + (" with AVX-512" if any("avx512f" in line for line in lines) else "")


def row(result):
    if isinstance(result, studies.StudyResult):
        return (
            f"| {result.work} | {result.seconds:.{0 if result.seconds > 10 else 1}f} | "
            f"{result.gigabytes:.2f} |"
        )
    ratio = result.peer_seconds / result.our_seconds
    return (
        f"| {result.work} | {result.peer} | {shown(result.peer_seconds)} | "
        f"{shown(result.our_seconds)} | {ratio:,.{0 if ratio >= 20 else 1}f} | "
        f"{result.largest_difference:.0e} | {result.note} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, metavar="NAME")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    rows = {}
    for name in options.names:
        benchmark = import_module(f"benchmarks.{name}")
        with threadpool_limits(1):
            for result in benchmark.run(options.quick):
                rows.setdefault(name == "studies", []).append(row(result))
                print(row(result), flush=True)
    if not options.quick and options.names == NAMES:
        names = ", ".join(f"`{name}`" for name in NAMES)
        head = INTRODUCTION.format(
            names=names, machine=processor(), python=platform.python_version()
        )
        PAGE.write_text(head + "\n".join(rows[False]) + STUDIES + "\n".join(rows[True]) + "\n")


main()
