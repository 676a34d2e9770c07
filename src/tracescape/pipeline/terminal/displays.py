"""Progress as one bar on a terminal, or as a few lines in a log."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from tracescape.pipeline.terminal.progress import Progress

_FIRST_SILENCE = 55  # seconds, after which a log says that a long job is alive


class Log:
    """A line as each stage begins, and ever fewer while it lasts."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self._stages: set[str] = set()
        self._last_line, self._silence = time.monotonic(), _FIRST_SILENCE

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def update(self) -> None:
        for job in self.progress.running.values():
            if job.stage not in self._stages:
                self._stages.add(job.stage)
                self._state(job.stage)
                self._silence = _FIRST_SILENCE
        if self.progress.running and time.monotonic() - self._last_line > self._silence:
            self._state(self.progress.doing)
            self._silence *= 2

    def _state(self, doing: str) -> None:
        self.say(f"{self.progress.elapsed:>6} {self.progress.share:4.0%}  {doing}")
        self._last_line = time.monotonic()


class Bar:
    """One line, which rich draws again and again. Messages go above it."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.console = Console(file=sys.stderr, force_terminal=True, force_jupyter=False)
        self._spinner = Spinner("dots" if self.console.encoding.startswith("utf") else "line")
        self._doing = "planning"

    def say(self, text: str) -> None:
        self.console.print(Text(text), soft_wrap=True)

    def update(self) -> None:
        self._doing = self.progress.doing or self._doing  # which bridges the gap between two jobs

    def __rich__(self) -> Table:
        share, width = self.progress.share, self.console.width // 6
        line = Table.grid(padding=(0, 1), expand=True)
        line.width = self.console.width - 3  # or an echoed ^C would start a new line
        for _ in range(3):
            line.add_column(no_wrap=True)
        line.add_column(no_wrap=True, ratio=1)
        bar = ProgressBar(total=1, completed=share, width=width)
        line.add_row(self._spinner, bar, f"{share:4.0%} {self.progress.elapsed}", Text(self._doing))
        return line


@contextmanager
def display(progress: Progress, as_log: bool) -> Iterator[Bar | Log]:
    # Not rich's own test, which takes a notebook for a terminal.
    if as_log or not sys.stderr.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
        yield Log(progress)
        return
    bar = Bar(progress)
    with Live(
        bar, console=bar.console, transient=True, redirect_stdout=False, redirect_stderr=False
    ):
        yield bar
