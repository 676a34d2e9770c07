"""Digests of code, which decide what runs again. Snakemake would miss an edit to an imported
module, and a new version of a library."""

import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from tracescape.bundle import BUNDLE, PACKAGE
from tracescape.pipeline.digests import text_digest

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.M)
_COMPILES = re.compile(r"^(from|import) (numba|tracescape\.core\.kernels)", re.M)
# These modules run code that is imported by its name, so they depend on a whole folder.
_FOLDER_USED_BY = {
    PACKAGE / "observations/columns.py": PACKAGE / "io/formats",
    PACKAGE / "loads/estimation.py": PACKAGE / "loads/methods",
    PACKAGE / "pipeline/models.py": PACKAGE / "models",
}
_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "sklearnex": ["scikit-learn-intelex"],
    "yaml": ["pyyaml"],
    "xgboost": ["xgboost-cpu", "xgboost"],
}


@cache
def code_digest(script: Path) -> str:
    """Of a script, the modules and templates that it uses, and the versions of the libraries that
    they use."""
    files, libraries = imported_by(script)
    files |= {template for file in files for template in file.parent.glob(f"{file.stem}.*.j2")}
    versions = [*platform.python_version_tuple()[:2], *map(library_version, sorted(libraries))]
    return text_digest([*sorted(map(_text, files)), *versions])


def package_digest() -> str:
    """Of all the code, which tells two checkouts of one version apart."""
    patterns = ("scripts/*.py", "workflow/**/*.smk")
    files = [*_modules(), *(file for pattern in patterns for file in BUNDLE.glob(pattern))]
    return text_digest(sorted(map(_text, files)))


def kernels_digest() -> str:
    """Of the modules that numba compiles."""
    texts = map(_text, _modules())
    return text_digest(sorted(text for text in texts if _COMPILES.search(text)))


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
    if folder := _FOLDER_USED_BY.get(file):
        own += folder.rglob("*.py")
    return own, others
