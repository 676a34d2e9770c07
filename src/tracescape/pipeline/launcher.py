"""Starting Snakemake on the bundled Snakefile."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from tracescape.bundle import BUNDLE
from tracescape.pipeline.housekeeping import require_writable
from tracescape.pipeline.terminal.supervising import supervise


def launch(
    study: Path | None,
    results: Path,
    *,
    target: str = "report",
    cores: int | str = "all",
    profile: str | None = None,
    recipes: Sequence[str] = (),
    snakemake_arguments: Sequence[str] = (),
    verbose: bool = False,
    all_to_stderr: bool = False,
) -> None:
    """Run a study, or without one the demo of some `recipes`.

    `verbose` gives Snakemake's own output. `all_to_stderr` leaves a program's own output clean.
    """
    results = results.expanduser().resolve()
    require_writable(results)
    config: dict[str, object] = {
        "studies": [str(study.expanduser().resolve())] if study else [],
        "results": str(results),
    }
    if recipes:
        config["recipes"] = list(recipes)
    verbose = verbose or "--verbose" in snakemake_arguments
    command = [sys.executable, "-P", "-m", "tracescape.pipeline.terminal.logged"]
    if not verbose:
        command += ["--logger", "tracescape"]
    if cores != "all":  # which depends on where the jobs run
        command += ["--cores", str(cores)]
    command += ["--snakefile", str(BUNDLE / "Snakefile"), "--directory", str(results)]
    command += ["--workflow-profile", str(BUNDLE / "profiles" / "default"), target]
    if profile:
        shipped = BUNDLE / "profiles" / profile
        command += ["--profile", str(shipped) if shipped.is_dir() else profile]
    command += _with_config(snakemake_arguments, config)
    # A notebook names a backend of its own, which a job's conda env does not have.
    environment = os.environ | _cache_setting(results) | {"MPLBACKEND": "agg"}
    output = sys.stderr if all_to_stderr else sys.stdout
    if output.isatty():  # which the workflow cannot see through its pipe
        environment["COLUMNS"] = str(shutil.get_terminal_size().columns)
    supervise(command, environment, results, verbose, output)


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
