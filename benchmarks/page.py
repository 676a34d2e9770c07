"""The text of docs/benchmarks.md."""

import platform
from textwrap import fill

from benchmarks.machine import instruction_sets, processor
from benchmarks.timing import CORES, UNIT, Result, StudyResult

_PAGE = """# Benchmarks

<!-- Written by `make bench`. -->

{machine}

`make bench` measures everything on this page. To measure one part again, run
`.venv/bin/python -m benchmarks NAME`. The option `--help` lists the names.

## Whole studies

{studies_text}

{studies}

## Beside other programs

Tracescape and another program, the peer, do the same work on the same synthetic input. Times are
CPU seconds on one thread, without compiling, unless a note says otherwise. The column "Difference"
has the largest difference between the two answers, and a benchmark fails if they do not agree.

{comparisons}
"""


def render(by_part):
    """`by_part` has the results of each name and instruction set."""
    narrowest, *wider = instruction_sets()
    machine = (
        f"These figures were measured on an {processor()} processor, with Python "
        f"{platform.python_version()}. They are for the instruction set {narrowest}."
    )
    if wider:
        machine += (
            f" The processor also has {wider[0]}, which most laptops lack, so numba, numpy and "
            f"OpenBLAS were kept from using it. The columns that name {wider[0]} show what it adds."
        )
    studies_text = (
        f"Each study runs through the `tracescape` command on {CORES} cores, from its raw files to "
        "its report. A first run also compiles Tracescape's kernels, which later runs of any study "
        "find on disk. Rows that do not say otherwise are later runs into an empty folder. "
        "To compare machines, the time is also given in units of the time that "
        f'`python -c "{UNIT}"` takes. The memory of a job includes the pages of mapped files.'
    )
    rows = {}
    for (name, instructions), results in by_part.items():
        for number, result in enumerate(results):
            rows.setdefault((name, number), {})[instructions] = result

    def table(kind, columns):
        chosen = [own for own in rows.values() if isinstance(own[narrowest], kind)]
        rule = "|".join("---" if name in ("Work", "Peer", "Note") else "--:" for name in columns)
        return "\n".join([_line(columns), f"|{rule}|", *(row(own, wider) for own in chosen)])

    of_studies = ["Work", "Time (s)", *(f"With {name} (s)" for name in wider), "Units"]
    of_peers = ["Work", "Peer", "Peer (s)", "Tracescape (s)", "Times as fast"]
    return _PAGE.format(
        machine=fill(machine, 100),
        studies_text=fill(studies_text, 100),
        studies=table(StudyResult, [*of_studies, "CPU (s)", "Largest job (GB)"]),
        comparisons=table(
            Result, [*of_peers, *(f"With {name}" for name in wider), "Difference", "Note"]
        ),
    )


def row(by_instructions, wider=()):
    first = next(iter(by_instructions.values()))
    others = [by_instructions.get(name) for name in wider]
    if isinstance(first, StudyResult):
        seconds = [_number(own.seconds) if own else "" for own in (first, *others)]
        costs = [_number(first.units), _number(first.cpu_seconds), f"{first.gigabytes:.2f}"]
        return _line([first.work, *seconds, *costs])
    seconds = map(_number, (first.peer_seconds, first.our_seconds))
    ratios = (
        _number(own.peer_seconds / own.our_seconds) if own else "" for own in (first, *others)
    )
    difference = f"{first.largest_difference:.0e}"
    return _line([first.work, first.peer, *seconds, *ratios, difference, first.note])


def _number(value):
    if value < 1:
        return f"{value:.2g}"
    return f"{value:,.{0 if value >= 20 else 1}f}"


def _line(cells):
    return f"| {' | '.join(cells)} |"
