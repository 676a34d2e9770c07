"""Starting Snakemake on the bundled Snakefile."""

import json
import os
import select
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from tracescape.bundle import BUNDLE
from tracescape.core.errors import RunFailedError
from tracescape.pipeline.housekeeping import require_writable

_LINES_KEPT = 1000
_LINES_QUOTED = 20


def launch(
    study: Path | None,
    results: Path,
    *,
    target: str = "report",
    cores: int | str = "all",
    profile: str | None = None,
    recipes: Sequence[str] = (),
    snakemake_arguments: Sequence[str] = (),
    all_to_stderr: bool = False,
) -> None:
    """Run a study, or without one the demo of some `recipes`.

    A notebook may not show what a process prints by itself, so `all_to_stderr` passes all of it on.
    """
    results = results.expanduser().resolve()
    require_writable(results)
    config: dict[str, object] = {
        "studies": [str(study.expanduser().resolve())] if study else [],
        "results": str(results),
    }
    if recipes:
        config["recipes"] = list(recipes)
    command = [sys.executable, "-m", "snakemake", "--quiet", "rules", "--cores", str(cores)]
    command += ["--snakefile", str(BUNDLE / "Snakefile"), "--directory", str(results)]
    command += ["--workflow-profile", str(BUNDLE / "profiles" / "default"), target]
    if profile:
        shipped = BUNDLE / "profiles" / profile
        command += ["--profile", str(shipped) if shipped.is_dir() else profile]
    command += _with_config(snakemake_arguments, config)
    # A notebook names a backend of its own, which a job's conda env does not have.
    environment = os.environ | _cache_setting(results) | {"MPLBACKEND": "agg"}
    _run_to_the_end(command, environment, all_to_stderr)


def _with_config(arguments: Sequence[str], config: dict[str, object]) -> list[str]:
    """A second `--config` would replace the first, so our settings join the user's own."""
    # The spaces keep Snakemake from stripping a string's quotes, which would undo its escapes.
    pairs = [f"{key}= {json.dumps(value, ensure_ascii=False)} " for key, value in config.items()]
    for at, argument in enumerate(arguments, 1):
        if argument in ("--config", "-C"):
            return [*arguments[:at], *pairs, *arguments[at:]]
    return [*arguments, "--config", *pairs]


def _cache_setting(results: Path) -> dict[str, str]:
    """Where the home cannot be written, as in many containers, caches go beside the results."""
    cache = platformdirs.user_cache_path()
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.lexists(folder))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return {}
    return {"XDG_CACHE_HOME": str(results / ".snakemake" / "cache")}


def _run_to_the_end(command: list[str], environment: dict[str, str], all_to_stderr: bool) -> None:
    """Snakemake's messages pass through here, so that after Ctrl-C its tracebacks do not."""
    last_lines: deque[str] = deque(maxlen=_LINES_KEPT)
    with subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.PIPE if all_to_stderr else None,
        stderr=subprocess.STDOUT if all_to_stderr else subprocess.PIPE,
        bufsize=0,
    ) as process:
        messages = process.stdout or process.stderr
        assert messages
        try:
            for line in messages:
                last_lines.append(line.decode(errors="replace"))
                print(last_lines[-1], end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            # A terminal signals Snakemake too, and a second signal would cut its clean-up short.
            has_reacted = select.select([messages], [], [], 1)[0]
            if not has_reacted:
                process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode:
        raise RunFailedError(_cause(list(last_lines)))


def _cause(lines: list[str]) -> str:
    """The workflow ends with its own errors. If it has none, Snakemake's last lines must tell."""
    for at, line in enumerate(lines):
        if line.startswith("Error: "):
            return "".join(lines[at:]).removeprefix("Error: ").strip()
    return "The run stopped. Its last lines were:\n" + "".join(lines[-_LINES_QUOTED:]).strip()
