"""What Snakemake's process tells the launcher, as marked lines among its standard error."""

import json
import signal
from typing import Any, Literal

Event = dict[str, Any]
Kind = Literal["planned", "started", "ended", "counted", "note", "error"]

# Asks Snakemake's process to stop as after Ctrl-C, which a background process ignores.
STOP_SIGNAL = signal.SIGUSR1
_MARK = "\x1e"  # as in a JSON text sequence


def encoded(kind: Kind, **fields: object) -> str:
    return f"{_MARK}{json.dumps({'kind': kind, **fields})}\n"


def decoded(line: str) -> tuple[str, Event | None]:
    """The plain text of a line, which a job may have left unfinished, and the event after it."""
    text, _, event = line.rstrip("\n").rpartition(_MARK)
    try:
        return (text, json.loads(event)) if _MARK in line else (event, None)
    except ValueError:  # a job wrote into the middle of it
        return text, None
