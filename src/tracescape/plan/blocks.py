"""How a map is cut into blocks, each the work of one job."""

import json
from pathlib import Path

VALUES_PER_BLOCK = 4_000_000
_MOST_CELLS = 1_000_000  # a block holds every predictor of its cells


def write_plan(cells: int, path: Path) -> None:
    path.write_text(json.dumps({"cells": cells}))


def cell_ranges(plan: Path, periods: int, values_per_block: int) -> list[str]:
    """Even ranges, as `start-stop`."""
    cells = json.loads(plan.read_text())["cells"]
    count = -(-cells // min(max(values_per_block // periods, 1), _MOST_CELLS))
    return [f"{cells * i // count}-{cells * (i + 1) // count}" for i in range(count)]


def parse_range(text: str) -> slice:
    return slice(*map(int, text.split("-")))
