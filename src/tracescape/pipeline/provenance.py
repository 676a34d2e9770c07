"""`provenance.json`: what a study's results were made from."""

import platform
import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tracescape import __version__
from tracescape.core.settings import file_sections
from tracescape.core.urls import expected_checksum
from tracescape.io.drafts import write_json
from tracescape.pipeline.fingerprints import package_digest
from tracescape.pipeline.manifest import FORMAT_VERSION, read_record
from tracescape.pipeline.run import Run
from tracescape.pipeline.watching import PLANNED_PROVENANCE, require_unchanged

PROVENANCE = "provenance.json"


def plan(run: Run, name: str) -> None:
    """Before any job, record what the run sets out from. The last run's record goes if it
    differs, since it is about to stop being true."""
    study, folder = run.studies[name], run.results / name
    record = {
        "format": FORMAT_VERSION,
        "seed": study.seed,
        "study": to_jsonable_python(study, inf_nan_mode="strings"),
        "synthetic": name in run.synthetic,
        "inputs": run.checksums(name) | _downloads(run, name),
        "code": package_digest(),
        "versions": _versions(),
    }
    write_json(folder / PLANNED_PROVENANCE, record)
    published = read_record(folder / PROVENANCE) or {}
    if any(published.get(key) != value for key, value in record.items()):
        withdraw(folder)


def _downloads(run: Run, name: str) -> dict[str, str | None]:
    return {
        url: expected_checksum(run.results / file.parent)
        for part in file_sections(run.studies[name])
        for file, url in part.downloads().items()
    }


def withdraw(folder: Path) -> None:
    (folder / PROVENANCE).unlink(missing_ok=True)


def covers(folder: Path, targets: set[str]) -> bool:
    """Whether the published record says that these targets are up to date."""
    published = read_record(folder / PROVENANCE) or {"targets": []}
    return "report" in published["targets"] or targets <= set(published["targets"])


def publish(run: Run, name: str, targets: Iterable[str], conda_envs: Mapping[str, Path]) -> None:
    """Once the jobs are done. `conda_envs` are the folders of the envs that they ran in."""
    folder = run.results / name
    record: dict[str, Any] = read_record(folder / PLANNED_PROVENANCE) or {}
    planned = [Path(file) for file in record["inputs"] if Path(file).is_absolute()]
    require_unchanged({*planned, *run.supplied(name)}, record["inputs"], run.results)
    record["inputs"] |= _downloads(run, name)  # a first download's checksum is only now known
    record["targets"] = sorted(targets)
    if conda_envs:
        record["conda"] = {env: _packages(path) for env, path in sorted(conda_envs.items())}
    write_json(folder / PROVENANCE, record)
    (folder / PLANNED_PROVENANCE).unlink()


def _packages(env: Path) -> list[str]:
    """What conda installed, and then what pip did."""
    from_pip = {found.stem for found in env.glob("lib/python*/site-packages/*.dist-info")}
    return sorted(found.stem for found in env.glob("conda-meta/*.json")) + sorted(from_pip)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "tracescape": __version__}
    try:
        required = metadata.requires("tracescape") or []
    except metadata.PackageNotFoundError:  # a checkout that plain Snakemake runs
        required = ["snakemake"]
    for name in (re.split(r"[^\w.-]", r)[0] for r in required if not re.search("extra == .dev", r)):
        for installed in metadata.distributions(name=name):
            versions.setdefault(name, installed.version)
    return versions
