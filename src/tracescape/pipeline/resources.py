"""What jobs ask of a cluster. Requests follow the size of the inputs, and double on each retry."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Rule = Any  # Snakemake's, as are the arguments of a request
Request = Callable[[Any, Any, int], int]

# Scripts that work on little data for a second or two, less than the wait in any queue.
SMALL_SCRIPTS = {
    "collect_loads",
    "derive_predictor",
    "list_rivers",
    "read_river",
    "score_loads",
    "summarise_regions",
    "write_places",
}
_OF_ALL_CELLS = re.compile(
    r"/work/(layers|products|weights|errors|blocks|years|dissimilarity|draws|summaries)\b"
)
_GRID = "/work/grid.joblib"
_PER_GRID_MB = 12  # a job on the whole grid holds a few maps of one period each
_MOST_WINDOWS_MB = 2000
_MOST_MINUTES = 8 * 60  # at first, since partitions refuse a request above their limit


def memory(base_mb: int, per_input_mb: float | None = None) -> Request:
    """Without `per_input_mb`, the job is taken to read all its files a window at a time. Layers and
    maps are read so in any case."""

    def megabytes(wildcards: Any, input: Any, attempt: int) -> int:
        held = in_windows = 0.0
        for file, size_mb in zip(input, input.size_files_mb, strict=True):
            if file.endswith(_GRID):
                held += 0 if wildcards.get("cells") else _PER_GRID_MB * size_mb
            elif per_input_mb is None or _OF_ALL_CELLS.search(file):
                in_windows += size_mb
            else:
                held += per_input_mb * size_mb
        return _doubled(base_mb + held + min(2 * in_windows, _MOST_WINDOWS_MB), attempt)

    return megabytes


def runtime(fits: bool) -> Request:
    """A fit takes far longer for each megabyte than reading or writing does."""
    base, per_input_mb = (60, 10.0) if fits else (15, 0.1)

    def minutes(wildcards: Any, input: Any, attempt: int) -> int:
        return _doubled(min(base + per_input_mb * input.size_mb, _MOST_MINUTES), attempt)

    return minutes


def schedule(rules: Iterable[Rule], keep_local: Callable[[str], None]) -> None:
    """Give a time limit to each rule that has none, and keep the small ones out of the queue."""
    for rule in rules:
        if rule.script and Path(rule.script).stem in SMALL_SCRIPTS:
            keep_local(rule.name)
        if rule.script and "runtime" not in rule.resources:
            # Only fitting draws random numbers.
            rule.resources["runtime"] = runtime(fits="seed" in dict(rule.params.items()))


def _doubled(amount: float, attempt: int) -> int:
    return int(amount) * 2 ** (attempt - 1)
