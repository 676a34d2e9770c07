"""What a run needs around its jobs: a lock, caches, and the messages that jobs leave."""

import fcntl
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import IO

import platformdirs

from tracescape.core.errors import UserError, printable
from tracescape.io.drafts import FULL_DISK, is_full_disk, require_room
from tracescape.pipeline.fingerprints import kernels_digest


@cache
def lock(folder: Path) -> IO[str]:
    """Keep other runs out of a study. The lock dies with the process, as Snakemake's does not."""
    path = folder / "work" / "lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"Another run is working in {folder}. Wait for it, or stop it.") from None
    except OSError:
        print(f"Warning: {path} cannot be locked, so start one run at a time.", file=sys.stderr)
    return file


def require_writable(results: Path) -> None:
    """Make the results folder. Snakemake's records in it may be a colleague's, and read-only."""
    for folder in (results, results / ".snakemake"):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            require_room(folder)
        except OSError as error:
            if is_full_disk(error):
                raise UserError(FULL_DISK.format(folder=results)) from None
            cause = "it is a file" if folder.is_file() else str(error.strerror).lower()
            raise UserError(
                f"The results cannot be written to {folder} ({cause}), so give another folder."
            ) from None


def share_compiled_code() -> None:
    """Jobs compile each kernel once, and never write into the installed package. The folder follows
    the code, since numba misses an edit to a kernel that another module's kernel calls."""
    folder = platformdirs.user_cache_path("tracescape") / "numba" / kernels_digest()[:16]
    os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))


def records_stamp() -> str:
    """A file as old as Snakemake's records, for the jobs that read raw files to depend on.

    Results that were copied without those records are older than it, and so are made again.
    Snakemake would otherwise take them for current, whatever has changed.
    """
    path = Path(".snakemake", "tracescape")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.touch()
    return str(path)


def error_files(folder: Path) -> list[Path]:
    logs = (folder / "work" / "logs", folder.parent / "downloads" / "logs")
    return sorted(file for place in logs for file in place.rglob("*.error"))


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
        for file in error_files(results / name)
        if (text := file.read_text(encoding="utf-8"))
    )
    return list(dict.fromkeys(messages))
