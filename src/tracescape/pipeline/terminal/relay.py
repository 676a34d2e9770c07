"""Sorting what a run prints: progress and notes at once, and errors for the very end."""

from collections import deque
from pathlib import Path

from tracescape.core.errors import printable
from tracescape.core.progress import SIGN_OF_LIFE, job_name
from tracescape.pipeline.terminal.displays import Bar, Log
from tracescape.pipeline.terminal.events import Event, decoded
from tracescape.pipeline.terminal.progress import Job

_LINES_QUOTED = 20


class Relay:
    def __init__(self, display: Bar | Log, results: Path, verbose: bool) -> None:
        self._display, self._progress = display, display.progress
        self._results, self._verbose = results, verbose
        self._own_errors: list[str] = []  # the workflow's, which are its last lines
        self._snakemake_errors: list[str] = []
        self._failed: dict[int, Job] = {}
        self._notes: set[str] = set()
        self._last_lines: deque[str] = deque(maxlen=_LINES_QUOTED)

    def take(self, line: str) -> None:
        text, event = decoded(line)
        if text or not event:
            self._take_text(text)
        if event:
            self._take_event(event)
        self._display.update()

    def cause(self) -> str:
        """Why the run failed. Snakemake's account is given only where the workflow has none."""
        if self._own_errors:
            return "\n".join(self._own_errors).removeprefix("Error: ").strip()
        if self._failed:
            jobs = ", ".join(job_name(Path(job.log)) for job in self._failed.values())
            return (
                f"A job stopped without saying why ({jobs}). It may have run out of memory or "
                f"time, or been killed. Snakemake's log is in {self._results / '.snakemake/log'}."
            )
        if self._snakemake_errors:
            return printable("\n".join(self._snakemake_errors)).strip()
        return "The run stopped. Its last lines were:\n" + "\n".join(self._last_lines).strip()

    def _take_text(self, text: str) -> None:
        if self._own_errors or text.startswith("Error: "):
            self._own_errors.append(text)
        elif self._verbose:
            self._say(text)
        elif alive := SIGN_OF_LIFE.fullmatch(text):
            for job in self._progress.running.values():
                if job_name(Path(job.log)) == alive["job"]:
                    job.position = alive["position"] or ""
        elif text and not text.endswith("for setting default command line arguments."):
            self._say(printable(text))

    def _take_event(self, event: Event) -> None:
        match event["kind"]:
            case "planned":
                self._progress.plan(event["jobs"])
            case "started":
                self._failed.pop(event["job"], None)  # it is tried again
                job = Job(event["rule"], event["wildcards"], event["log"])
                self._progress.start(event["job"], job)
            case "ended":
                ended = self._progress.end(event["job"], event["failed"])
                if ended and event["failed"]:
                    self._failed[event["job"]] = ended
            case "counted":
                self._progress.count(event["done"], event["total"])
            case "error":
                self._snakemake_errors.append(event["text"])
            case "note" if event["text"] not in self._notes:  # a cluster warns for every job
                self._notes.add(event["text"])
                self._say(printable(event["text"]))

    def _say(self, text: str) -> None:
        self._last_lines.append(text)
        self._display.say(text)
