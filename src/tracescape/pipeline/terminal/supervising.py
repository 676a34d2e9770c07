"""Seeing Snakemake's process through to its end, or stopping it with all its jobs."""

import io
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import psutil

from tracescape.core.errors import RunFailedError
from tracescape.pipeline.terminal.displays import display
from tracescape.pipeline.terminal.events import STOP_SIGNAL
from tracescape.pipeline.terminal.progress import Progress
from tracescape.pipeline.terminal.relay import Relay


def supervise(
    command: list[str], environment: dict[str, str], results: Path, verbose: bool, output: TextIO
) -> None:
    """The process's standard output goes to `output` once the bar is gone, and any error last."""
    progress, printed = Progress(), io.StringIO()
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace"
    )
    assert process.stdout
    assert process.stderr
    collector = threading.Thread(target=printed.writelines, args=[process.stdout], daemon=True)
    collector.start()
    try:
        with _exit_on_sigterm(), display(progress, as_log=verbose) as shown:
            relay = Relay(shown, results, verbose)
            for line in process.stderr:
                relay.take(line)
            process.wait()
    except BaseException:
        _stop(process)
        with suppress(OSError):  # the reader of a pipe may be what has gone
            print("Stopped; the same command goes on from what is done.", file=sys.stderr)
        raise
    finally:
        collector.join()
        process.stdout.close()
        process.stderr.close()
    if progress.has_worked and not process.returncode:
        print(f"Finished in {progress.elapsed}.", file=sys.stderr, flush=True)
    print(printed.getvalue(), end="", file=output, flush=True)
    if process.returncode:
        print(f"\nError: {relay.cause()}", file=sys.stderr, flush=True)
        raise RunFailedError(relay.cause())


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """By default it ends Python on the spot, which would leave Snakemake running."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _stop(process: subprocess.Popen) -> None:
    """Snakemake cancels a cluster's jobs, but would wait for those on this machine."""
    jobs = _descendants(process)
    process.send_signal(STOP_SIGNAL)
    for job in jobs:
        with suppress(psutil.Error):
            job.terminate()
    try:
        for _ in process.stderr or ():  # tracebacks of what was cut off
            pass
    except KeyboardInterrupt:  # a second Ctrl-C
        for job in (*jobs, *_descendants(process)):
            with suppress(psutil.Error):
                job.kill()
        process.kill()
    process.wait()


def _descendants(process: subprocess.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if process.poll() is None:
            return psutil.Process(process.pid).children(recursive=True)
    return []
