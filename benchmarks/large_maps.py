"""How time and memory grow with the cells, in a study whose model costs almost nothing."""

import tempfile
from pathlib import Path

from benchmarks.studies import run_study, warm_up
from benchmarks.synthetic import write_plain_study

CHEAP = {"models": {"rf": {"trees": 5}}, "validation": {"schemes": []}}


def run(quick):
    warm_up()
    sides = {1: 10} if quick else {1: 250, 10: 791, 40: 1581}
    for times, side in sides.items():
        size = f"{side**2:,} cells × 60 months"
        work = f"{times} times the cells: {size}" if times > 1 else f"Five trees on {size}"
        with tempfile.TemporaryDirectory() as folder:
            yield run_study(work, write_plain_study(Path(folder), side, 30, 5, **CHEAP))
