"""Digests of raw files and of code, which decide what runs again.

Dates cannot: Snakemake would miss a replacement with an older date, and an edit to an imported
module.
"""

import hashlib
import json
import platform
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from tracescape.bundle import BUNDLE, PACKAGE

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.M)
_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "sklearnex": ["scikit-learn-intelex"],
    "yaml": ["pyyaml"],
    "xgboost": ["xgboost-cpu", "xgboost"],
}
_SETTLED_NS = 2 * 10**9  # a file this fresh could change again without changing its dates


class Digests:
    """SHA-256 of files, remembered by size and dates so that large ones are read once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, files: Iterable[Path]) -> str:
        return _joined(f"{file.name} {self.of_file(file)}" for file in files)

    def of_file(self, file: Path) -> str:
        stat = file.stat()
        state = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        note = self._folder / _joined([str(file)])
        if (
            note.exists()
            and (text := note.read_text()).startswith(json.dumps(state))
            and text.endswith("\n")
        ):
            return text.split()[-1]
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if time.time_ns() - stat.st_ctime_ns > _SETTLED_NS:
            with suppress(OSError):  # the note only saves time
                self._folder.mkdir(parents=True, exist_ok=True)
                note.write_text(f"{json.dumps(state)} {digest}\n")
        return digest


@cache
def code_digest(script: Path) -> str:
    """Of a script, the modules and templates that it uses, and the versions of the libraries that
    they use."""
    files, libraries = imported_by(script)
    files |= {template for file in files for template in file.parent.glob(f"{file.stem}.*.j2")}
    versions = [*platform.python_version_tuple()[:2], *map(library_version, sorted(libraries))]
    return _joined([*sorted(map(_text, files)), *versions])


def package_digest() -> str:
    """Of all the code, which tells two checkouts of one version apart."""
    patterns = ("scripts/*.py", "workflow/**/*.smk")
    files = [*_modules(), *(file for pattern in patterns for file in BUNDLE.glob(pattern))]
    return _joined(sorted(map(_text, files)))


def kernels_digest() -> str:
    """Of the modules that numba compiles."""
    return _joined(sorted(text for text in map(_text, _modules()) if "njit" in text))


def imported_by(script: Path) -> tuple[set[Path], set[str]]:
    """The package's files that a script needs, and the top-level names of all other imports."""
    files, libraries, waiting = set(), set(), [script]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            own, others = _imports(file)
            waiting += own
            libraries |= others
    return files, libraries


@cache
def library_version(module: str) -> str:
    for name in _DISTRIBUTIONS.get(module, [module]):
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(name)
    return ""  # the standard library, or one that only a conda env has


def _modules() -> list[Path]:
    return [file for file in PACKAGE.rglob("*.py") if not file.is_relative_to(PACKAGE / "bundle")]


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@cache
def _imports(file: Path) -> tuple[list[Path], set[str]]:
    own, others = [], set()
    for source, names, plain in _IMPORT.findall(_text(file)):
        top, *rest = (source or plain).split(".")
        if top != "tracescape":
            others.add(top)
            continue
        base = PACKAGE.joinpath(*rest)
        candidates = [
            base.with_suffix(".py") if rest or "__version__" not in names else base / "__init__.py",
            *(base / f"{name}.py" for name in re.findall(r"\w+", names)),
        ]
        own += [path for path in candidates if path.is_file()]
    return own, others


def _joined(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
