"""How every benchmark measures and reports."""

import time
from dataclasses import dataclass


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


def timed(work, repeats=3):
    """The least CPU time of several runs, and the answer."""
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        best = min(best, time.process_time() - start)
    return best, answer
