"""What happens to a study's results folder before and after the jobs."""

import fcntl
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import IO

import platformdirs

from tracescape.drafts import FULL_DISK, drafting, is_full_disk, require_room
from tracescape.errors import UserError, printable
from tracescape.plan.fingerprints import kernels_digest
from tracescape.plan.results import results_of
from tracescape.study.loads import LoadStudy
from tracescape.study.study import Study

# Goes up when a result's name, columns or variables change in a way that breaks its readers.
FORMAT_VERSION = 1


def will_run_jobs(arguments: Sequence[str]) -> bool:
    """Snakemake has not yet said so while it parses. A mere look must not disturb a running
    study."""
    looks = r"-[pq]*n[pq]*|--(dry-?run|lint|list.*|dag|(rule|file)graph|.*summary|report)"
    looks += r"|-h|--(help|version|conda-create-envs-only)"
    return not any(re.fullmatch(looks, argument.partition("=")[0]) for argument in arguments)


def claim(results: Path, names: Iterable[str]) -> None:
    """Keep other runs out of these studies. The lock dies with the process, as Snakemake's does
    not."""
    for name in names:
        _lock(results / name / "work" / "lock")
        _listed(results / name)  # refuses a newer format
        for error in _errors(results, name):
            error.unlink()
    shutil.rmtree(results / ".snakemake" / "locks", ignore_errors=True)


def share_compiled_code() -> None:
    """Jobs compile each kernel once, and never write into the installed package. The folder follows
    the code, since numba misses an edit to a kernel that another module's kernel calls."""
    folder = platformdirs.user_cache_path("tracescape") / "numba" / kernels_digest()[:16]
    os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))


def birthmark() -> str:
    """A file as old as Snakemake's records, for the jobs that read raw files to depend on.

    Results that were copied without those records are older than it, and so are made again.
    Snakemake would otherwise take them for current, whatever has changed.
    """
    path = Path(".snakemake", "tracescape")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.touch()
    return str(path)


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
    try:
        require_room(results)
    except OSError as error:
        if is_full_disk(error):  # then jobs could leave no message
            return [FULL_DISK.format(folder=results)]
    messages = (
        printable(f"{name}: {text}")
        for name in names
        for file in _errors(results, name)
        if (text := file.read_text(encoding="utf-8"))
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
    return [*map(printable, lines), f"Results: {folder}"]


def write_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafting({"file": path}) as drafts:
        drafts["file"].write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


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
    except OSError:
        print(f"Warning: {path} cannot be locked, so start one run at a time.", file=sys.stderr)
    return file


def _errors(results: Path, name: str) -> list[Path]:
    return sorted(
        [
            *(results / name / "work" / "logs").rglob("*.error"),
            *(results / "downloads").rglob("*.error"),
        ]
    )


def _listed(folder: Path) -> set[str]:
    if not (path := folder / "manifest.json").exists():
        return set()
    manifest = json.loads(path.read_text(encoding="utf-8"))
    if manifest["format"] > FORMAT_VERSION:
        raise UserError(
            f"{folder} holds results in format {manifest['format']}, and this Tracescape writes "
            f"format {FORMAT_VERSION}. Upgrade it, or choose another results folder."
        )
    return set(manifest["files"])


def _write_manifest(folder: Path, files: set[str]) -> None:
    write_json(folder / "manifest.json", {"format": FORMAT_VERSION, "files": sorted(files)})
