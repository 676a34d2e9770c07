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


def timed(work, repeats=3):
    """The least CPU time of several runs, and the answer."""
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        best = min(best, time.process_time() - start)
    return best, answer
