"""`provenance.json`: what a study's results were made from."""

import json
import platform
import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tracescape import __version__
from tracescape.plan.fingerprints import package_digest
from tracescape.plan.housekeeping import FORMAT_VERSION, write_json
from tracescape.plan.inputs import file_sections
from tracescape.plan.run import Run

_PUBLISHED, _PENDING = Path("provenance.json"), Path("work", "provenance.json")


def prepare(run: Run, name: str, targets: Iterable[str]) -> None:
    """Before any job, since inputs may be edited while it runs. The last run's record goes: it is
    about to stop being true."""
    study, folder = run.studies[name], run.results / name
    record = {
        "format": FORMAT_VERSION,
        "targets": sorted(targets),
        "seed": study.seed,
        "study": to_jsonable_python(study, inf_nan_mode="strings"),
        "synthetic": name in run.demos,
        "inputs": run.checksums(name)
        | {str(s.url): str(s.sha256).lower() for s in file_sections(study) if s.url},
        "code": package_digest(),
        "versions": _versions(),
    }
    (folder / _PUBLISHED).unlink(missing_ok=True)
    write_json(folder / _PENDING, record)


def is_pending(folder: Path) -> bool:
    return (folder / _PENDING).exists()


def publish(folder: Path, conda_envs: Mapping[str, Path]) -> None:
    """Once the jobs are done. `conda_envs` are the folders of the envs that they ran in."""
    if (pending := folder / _PENDING).exists():
        record: dict[str, Any] = json.loads(pending.read_text(encoding="utf-8"))
        if conda_envs:
            record["conda"] = {
                name: sorted(package.stem for package in env.glob("conda-meta/*.json"))
                for name, env in sorted(conda_envs.items())
            }
        write_json(folder / _PUBLISHED, record)
        pending.unlink()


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
