"""What happens to a study's results folder before and after the jobs."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import IO

import platformdirs

from tracescape.errors import UserError
from tracescape.plan.results import results_of
from tracescape.study.loads import LoadStudy
from tracescape.study.study import Study

FORMAT_VERSION = 1


def will_run_jobs(arguments: Sequence[str]) -> bool:
    """Snakemake has not yet said so while it parses. A mere look must not disturb a running
    study."""
    looks = r"-[pq]*n[pq]*|--(dry-?run|lint|list.*|dag|(rule|file)graph|.*summary|report)"
    return not any(re.fullmatch(looks, argument.partition("=")[0]) for argument in arguments)


def claim(results: Path, names: Iterable[str]) -> None:
    """Keep other runs out of these studies. The lock dies with the process, as Snakemake's does
    not."""
    for name in names:
        _lock(results / name / "work" / "lock")
        for error in _errors(results, name):
            error.unlink()
    shutil.rmtree(results / ".snakemake" / "locks", ignore_errors=True)


def share_compiled_code() -> None:
    """Jobs compile each kernel once, and never write into the installed package."""
    os.environ.setdefault(
        "NUMBA_CACHE_DIR", str(platformdirs.user_cache_path("tracescape") / "numba")
    )


def note_results(folder: Path, study: Study | LoadStudy) -> None:
    """Before any job: list what may be written, so that a later run knows it even after a
    failure."""
    _write_manifest(folder, _listed(folder) | set(results_of(study, "report")))


def remove_leftovers(folder: Path, study: Study | LoadStudy) -> None:
    """Delete what earlier runs wrote and the study no longer defines, and nothing else."""
    defined = set(results_of(study, "report"))
    for name in _listed(folder) - defined:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, defined)


def failures(results: Path, names: Iterable[str]) -> list[str]:
    """The messages of the jobs that failed in the last run."""
    messages = (
        f"{name}: {e.read_text(encoding='utf-8')}" for name in names for e in _errors(results, name)
    )
    return list(dict.fromkeys(messages))


def closing_lines(folder: Path) -> list[str]:
    lines = []
    if (tally := folder / "work" / "tally.json").exists():
        counts = json.loads(tally.read_text(encoding="utf-8"))
        rejected = sum(counts["rejected"].values())
        lines.append(
            f"{folder.name}: {counts['used']:,} rows used, {rejected:,} listed in rejected.csv"
        )
        lines += [f"  {count:>9,}  {reason}" for reason, count in counts["rejected"].items()]
    return [*lines, f"Results: {folder}"]


@cache
def _lock(path: Path) -> IO[str]:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(
            f"Another run is working in {path.parents[1]}. Wait for it, or stop it."
        ) from None
    return file


def _errors(results: Path, name: str) -> list[Path]:
    return sorted(
        [
            *(results / name / "work" / "logs").rglob("*.error"),
            *(results / "downloads").rglob("*.error"),
        ]
    )


def _listed(folder: Path) -> set[str]:
    path = folder / "manifest.json"
    return set(json.loads(path.read_text(encoding="utf-8"))["files"]) if path.exists() else set()


def _write_manifest(folder: Path, files: set[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / ".draft-manifest.json"
    draft.write_text(
        json.dumps({"format": FORMAT_VERSION, "files": sorted(files)}, indent=1), encoding="utf-8"
    )
    draft.replace(folder / "manifest.json")
