"""How every benchmark measures and reports."""

import json
import time
from dataclasses import asdict, dataclass

CORES = 2
UNIT = "import pandas, xarray, rasterio, sklearn.ensemble"


@dataclass
class Result:
    work: str
    peer: str
    peer_seconds: float
    our_seconds: float
    largest_difference: float
    note: str = ""
    agrees: bool | None = None  # where the answers come from different models or random draws

    def __post_init__(self):
        if not (self.largest_difference < 5e-3 if self.agrees is None else self.agrees):
            raise AssertionError(f"The answers do not agree: {self}")


@dataclass
class StudyResult:
    work: str
    seconds: float
    units: float  # the seconds, over those that Python takes for `UNIT`
    cpu_seconds: float
    gigabytes: float


def write_results(results, path):
    path.write_text(json.dumps(list(map(asdict, results)), default=lambda value: value.item()))


def read_results(path):
    rows = json.loads(path.read_text())
    return [Result(**row) if "peer" in row else StudyResult(**row) for row in rows]


def timed(work, repeats=3):
    """The least CPU time of several runs, and the answer."""
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        best = min(best, time.process_time() - start)
    return best, answer
