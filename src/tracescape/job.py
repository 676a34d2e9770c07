"""The hook-up between a Snakemake rule and its script's `main`."""

import shutil
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from tracescape.errors import UserError


def run_rule(main: Callable[..., None], rule: Any = None) -> None:
    """Call `main` with the rule's named inputs, outputs and params, as the types it asks for.

    Outputs are written under a draft name and renamed at the end, so none is ever half-written.
    """
    rule = rule or sys.modules["__main__"].snakemake
    outputs = {name: Path(path) for name, path in rule.output.items() if isinstance(path, str)}
    drafts = {name: path.with_name(f".draft-{path.name}") for name, path in outputs.items()}
    offered = {
        **dict(rule.wildcards.items()),
        **dict(rule.params.items()),
        **dict(rule.input.items()),
        **drafts,
        "outputs": drafts,
        "threads": rule.threads,
    }
    log = Path(rule.log[0])
    with log.open("w", encoding="utf-8") as stream, redirect_stderr(stream):
        try:
            main(**_bind(main, offered))
            for name, draft in drafts.items():
                draft.replace(outputs[name])
        except UserError as error:
            _fail(log, str(error))
        except Exception as error:
            traceback.print_exc()
            _fail(log, f"{type(error).__name__}: {error}\nThe traceback is in {log.resolve()}")
        finally:
            for draft in drafts.values():
                shutil.rmtree(draft, ignore_errors=True)
                draft.unlink(missing_ok=True)


def _bind(main: Callable[..., None], offered: dict[str, Any]) -> dict[str, Any]:
    bound = {}
    for name, hint in get_type_hints(main).items():
        if name in offered:
            # Snakemake's way to say "no such input" is an empty list.
            absent = hint == Path | None and not offered[name]
            bound[name] = None if absent else TypeAdapter(hint).validate_python(offered[name])
    return bound


def _fail(log: Path, message: str) -> None:
    """Leave the message where the end of the run finds it."""
    print(message, file=sys.stderr)
    log.with_suffix(".error").write_text(message, encoding="utf-8")
    sys.exit(1)
