"""Tracescape away from its checkout: installed with pip, and inside another workflow."""

import sys
import tomllib

import pytest
import yaml
from running import command, published

from tracescape.bundle import BUNDLE

pytestmark = pytest.mark.slow
HOST = """
from tracescape.bundle import BUNDLE

module nitrate:
    snakefile:
        BUNDLE / "workflow/main.smk"
    config:
        {"study": config["study"]}

use rule * from nitrate as nitrate_*

onstart:
    nitrate.start_run()

onsuccess:
    nitrate.finish_run()

rule mine:
    default_target: True
    input:
        rules.nitrate_report.input,
    output:
        "mine.csv",
    shell:
        "cp small/regions.csv {output}"
"""


def files_of(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Starts with nothing but pip, so that a dependency that is not declared is missed."""
    folder = tmp_path_factory.mktemp("venv")
    command(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git", "oldest libraries"])
def test_an_installed_copy_runs_in_an_empty_folder(tmp_path, monkeypatch, venv, source):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    pip, tracescape = venv / "bin/pip", venv / "bin/tracescape"
    command(pip, "uninstall", "--yes", "tracescape")
    if source == "wheel":
        command(pip, "wheel", "--no-deps", "--wheel-dir", venv / "dist", BUNDLE)
        command(
            pip, "install", "--constraint", BUNDLE / "constraints.txt", *venv.glob("dist/*.whl")
        )
    elif source == "git":
        command(pip, "install", f"git+{BUNDLE.as_uri()}")
    else:
        ranges = tomllib.loads((BUNDLE / "pyproject.toml").read_text())["project"]["dependencies"]
        command(pip, "install", BUNDLE, *(allowed.replace(">=", "==") for allowed in ranges))
    (package,) = venv.glob("lib/*/site-packages/tracescape")
    before = files_of(package)
    assert (package / "bundle/profiles/slurm/config.yaml") in before

    # Groundwater reads the bundle's reference tables, and its report the map's library.
    command(tracescape, "demo", "--recipe", "groundwater", cwd=tmp_path)
    assert (tmp_path / "results/groundwater/report.html").exists()
    # The real example's data come with the package, and a copy of it takes over the demo's folder.
    early = ("--target", "observations")
    command(tracescape, "demo", "--recipe", "us-sulfate", *early, cwd=tmp_path)
    command(tracescape, "init", "sulfate", "--recipe", "us-sulfate", cwd=tmp_path)
    said = command(tracescape, "run", "sulfate/study.yaml", *early, cwd=tmp_path).stdout
    assert "22,571 rows used" in said
    command(tracescape, "init", "mine", "--recipe", "river-loads", cwd=tmp_path)
    study = tmp_path / "mine/study.yaml"
    study.write_text(yaml.safe_dump(yaml.safe_load(study.read_text()) | {"models": ["loadest"]}))
    command(tracescape, "run", "mine/study.yaml", "--results", "out", cwd=tmp_path)
    assert list(tmp_path.glob("out/*/report.html"))
    assert files_of(package) == before


def test_another_workflow_uses_it_as_a_module(tmp_path, plain):
    (tmp_path / "Snakefile").write_text(HOST)
    snakemake = [
        sys.executable,
        "-m",
        "snakemake",
        "--cores",
        1,
        "--config",
        f"study={plain.study}",
    ]
    command(*snakemake, cwd=tmp_path)
    assert (tmp_path / "mine.csv").read_bytes() == (plain.results / "regions.csv").read_bytes()
    found, expected = published(tmp_path / "small"), published(plain.results)
    assert b'"mine"' in found.pop("provenance.json")
    del expected["provenance.json"]
    assert found == expected
    assert "Nothing to be done" in command(*snakemake, cwd=tmp_path).stderr
