"""Snakemake's command, with this module as its logger plugin `tracescape`."""

import argparse
import gc
import logging
import os
import signal
import sys
import threading
import warnings
from pathlib import Path
from typing import Any, NoReturn

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from tracescape.pipeline.forked_jobs import get_ready_for_jobs
from tracescape.pipeline.terminal.events import STOP_SIGNAL, Kind, encoded

# How messages begin that no user needs, and those that explain a wait before the first job.
_CHATTER = ("Building DAG", "Config file", "Assuming unrestricted", "Updating checkpoint")
_WAITS = ("Creating conda environment", "Pulling singularity image")


class LogHandler(LogHandlerBase):
    """Takes the place of Snakemake's own output. Its log file still gets everything."""

    writes_to_stream = has_filter = True
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._runs_jobs = False
        self._printed: set[str] = set()

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if record.levelno >= logging.ERROR:
            if event == LogEvent.JOB_ERROR:
                self._send("ended", job=record.jobid, failed=True)
            else:
                self._send("error", text=self.format(record))
        elif record.levelno >= logging.WARNING:
            self._send("note", text=self.format(record))
        elif self.common_settings.dryrun:
            self._print_plan(event, str(record.msg))
        elif event:
            self._follow_jobs(event, record)
        elif record.levelno == logging.INFO and self._is_wanted(str(record.msg)):
            self._send("note", text=record.msg)

    def _follow_jobs(self, event: LogEvent, record: Any) -> None:
        if event == LogEvent.WORKFLOW_STARTED:
            self._runs_jobs = True
        elif event == LogEvent.RUN_INFO and hasattr(record, "stats"):
            self._send("planned", jobs=record.stats)
        elif event == LogEvent.JOB_INFO and record.log:  # a target has no log, and does no work
            wildcards = dict(record.wildcards)
            job = {"rule": record.rule_name, "wildcards": wildcards, "log": str(record.log[0])}
            self._send("started", job=record.jobid, **job)
        elif event == LogEvent.JOB_FINISHED:
            self._send("ended", job=record.job_id, failed=False)
        elif event == LogEvent.PROGRESS:
            self._send("counted", done=record.done, total=record.total)

    def _is_wanted(self, message: str) -> bool:
        """Where no jobs run, as with `--report` or `--unlock`, the messages are the answer."""
        return message.startswith(_WAITS) if self._runs_jobs else not message.startswith(_CHATTER)

    def _print_plan(self, event: LogEvent | None, message: str) -> None:
        is_new = message not in self._printed  # the table of jobs comes twice
        if event in (None, LogEvent.RUN_INFO) and is_new and not message.startswith(_CHATTER):
            self._printed.add(message)
            print(message, flush=True)

    def _send(self, kind: Kind, **fields: object) -> None:
        try:
            os.write(sys.stderr.fileno(), encoded(kind, **fields).encode())
        except BrokenPipeError:  # the launcher was killed
            os.kill(os.getpid(), STOP_SIGNAL)


def _stop_once() -> None:
    """A terminal and the launcher both signal Ctrl-C, and the second would cut clean-up short."""
    signals = [STOP_SIGNAL]
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signals.append(signal.SIGINT)

    def stop(*_: object) -> None:
        for number in signals:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in signals:
        signal.signal(number, stop)


def _refuse_arguments(self: argparse.ArgumentParser, message: str) -> NoReturn:
    """Without the hundred lines of usage that would come first."""
    sys.exit(f"Error: Snakemake refuses what follows `--`: {message}")


def _with_all_cores(parser: Any, arguments: Any) -> tuple[Any, Any]:
    """Only where jobs run on this machine. Snakemake would cap a cluster's jobs at its cores."""
    from snakemake.utils import available_cpu_count
    from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

    executor = ExecutorPluginRegistry().get_plugin(arguments.executor or "local")
    if arguments.cores is None and executor.common_settings.local_exec:
        arguments.cores = available_cpu_count()
    return parser, arguments


def _cancel_timers() -> None:
    """Snakemake's scheduler leaves one running, which would hold up the end for a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


if __name__ == "__main__":
    gc.set_threshold(50_000)  # imports and planning make many objects, and little garbage
    # A folder with finished results often has nothing to do, and then the head start only costs.
    if not any(Path(sys.argv[sys.argv.index("--directory") + 1]).glob("*/provenance.json")):
        get_ready_for_jobs()
    _stop_once()
    argparse.ArgumentParser.error = _refuse_arguments  # type: ignore[method-assign]
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")  # Snakemake's, in --report
    # Snakemake finds plugins only as packages of their own, and not in an editable install.
    registry = LoggerPluginRegistry()
    registry.register_plugin(f"{registry.module_prefix}tracescape", sys.modules[__name__])
    from snakemake import cli

    parse_args = cli.parse_args
    cli.parse_args = lambda words: _with_all_cores(*parse_args(words))
    try:
        cli.main()
    finally:
        _cancel_timers()
