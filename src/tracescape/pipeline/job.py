"""The hook-up between a Snakemake rule and its script's `main`."""

import atexit
import gc
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from tracescape.core.errors import UserError
from tracescape.core.progress import job_name, reporting
from tracescape.io.drafts import FULL_DISK, alone, drafting, is_full_disk
from tracescape.io.paging import paged
from tracescape.pipeline.digests import file_digest
from tracescape.pipeline.receipts import Receipts
from tracescape.pipeline.watching import inputs_unchanged


def run_rule(main: Callable[..., None], rule: Any = None) -> None:
    """Call `main` with the rule's named inputs, outputs and params, as the types it asks for.

    Outputs are written under a draft name and renamed at the end, so none is ever half-written.
    Each gets a receipt, by which later runs know it as theirs and as whole.
    """
    # The libraries' objects hold no garbage, and searching them takes a fifth of a small job.
    gc.freeze()
    gc.set_threshold(10_000)  # figures and models are many objects that last
    atexit.register(gc.freeze)
    rule = rule or sys.modules["__main__"].snakemake
    outputs = {name: Path(path) for name, path in rule.output.items() if isinstance(path, str)}
    offered = {
        **dict(rule.wildcards.items()),
        **dict(rule.params.items()),
        **dict(rule.input.items()),
        "threads": rule.threads,
    }
    log = Path(rule.log[0])
    folder = _study_folder(log)
    try:
        arguments = _bind(main, {key: offered[key] for key in offered.keys() - outputs.keys()})
        with (
            reporting(job_name(log), sys.stderr),
            alone(log.with_suffix(".lock")),
            log.open("w", encoding="utf-8") as stream,
            redirect_stderr(stream),
            drafting(outputs) as drafts,
            paged(log.parent),
        ):
            log.with_suffix(".error").unlink(missing_ok=True)  # of an earlier attempt
            with inputs_unchanged(folder, arguments, offered.get("raw", [])):
                main(**arguments | _bind(main, drafts | {"outputs": drafts}))
            if folder:
                for name, draft in drafts.items():
                    if draft.is_file():
                        Receipts(folder).add(outputs[name], file_digest(draft))
    except KeyboardInterrupt:
        sys.exit(130)
    except UserError as error:
        _fail(log, str(error))
    except Exception as error:
        message = f"{type(error).__name__}: {error}\nThe traceback is in {log.resolve()}"
        if is_full_disk(error):
            message = FULL_DISK.format(folder=Path.cwd())
        _fail(log, message, traceback.format_exc())


def _study_folder(log: Path) -> Path | None:
    """A download belongs to no study."""
    folder, found, _ = str(log).partition("/work/logs/")
    return Path(folder) if found else None


def _bind(main: Callable[..., None], offered: dict[str, Any]) -> dict[str, Any]:
    bound = {}
    for name, hint in get_type_hints(main).items():
        if name in offered:
            # Snakemake's way to say "no such input" is an empty list.
            absent = hint == Path | None and not offered[name]
            bound[name] = None if absent else TypeAdapter(hint).validate_python(offered[name])
    return bound


def _fail(log: Path, message: str, details: str = "") -> None:
    """Leave the message where the end of the run finds it."""
    with suppress(OSError), log.open("a", encoding="utf-8") as stream:
        print(details + message, file=stream)
    try:
        log.with_suffix(".error").write_text(message, encoding="utf-8")
    except OSError:
        print(message, file=sys.stderr)
    sys.exit(1)
