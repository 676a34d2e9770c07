"""Signs of life from a long job."""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

SIGN_OF_LIFE = re.compile(r"(?P<job>.+): running for [\d:]+(, (?P<position>.+))?")

_positions: dict[object, str] = {}  # of the loops under way, outermost first


class Counted[Item](list[Item]):
    """A list that tells `reporting` how far a loop over it has come."""

    def __init__(self, items: Iterable[Item], noun: str) -> None:
        super().__init__(items)
        self.noun = noun

    def __iter__(self) -> Iterator[Item]:
        loop = object()
        shown = len(self) > 1 and threading.current_thread() is threading.main_thread()
        try:
            for number, item in enumerate(super().__iter__(), 1):
                if shown:
                    _positions[loop] = f"{self.noun} {number} of {len(self)}"
                yield item
        finally:
            _positions.pop(loop, None)


def clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def job_name(log: Path) -> str:
    """Such as `nitrate: fit_model/auto`."""
    return str(log.with_suffix("")).replace("/work/logs/", ": ")


@contextmanager
def reporting(job: str, stream: TextIO, every: float = 30) -> Iterator[None]:
    """Print a line now and then, so that short jobs print none."""
    started, done = time.monotonic(), threading.Event()

    def report() -> None:
        while not done.wait(every):
            elapsed = clock(time.monotonic() - started)
            parts = [f"{job}: running for {elapsed}", *_positions.copy().values()]
            with suppress(OSError):  # a closed terminal is no reason to stop
                print(", ".join(parts), file=stream, flush=True)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
