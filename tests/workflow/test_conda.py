"""`--sdm conda`: the envs are built, each is enough by itself, and results match the venv's."""

import json
import re
import shutil
import sys
import sysconfig

import pytest
from running import command, published, tracescape

from tracescape.bundle import BUNDLE, PACKAGE
from tracescape.pipeline.fingerprints import imported_by

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on the PATH"),
]
RULES = "".join(path.read_text() for path in sorted(BUNDLE.glob("workflow/rules/*.smk")))
SCRIPTS = re.findall(r'conda:\s+"../../envs/(\w+).yaml".*?scripts/(\w+).py"', RULES, re.S)
ENVS = sorted(path.stem for path in BUNDLE.glob("envs/*.yaml"))
# Snakemake lends a job the host's packages, which would hide one that an env lacks. This takes
# them back once Snakemake's own preamble is through.
UNLEND = """
import sys

class Unlend:
    def find_spec(name, path=None, target=None):
        if name == "tracescape":
            sys.path[:] = [folder for folder in sys.path if folder != {host!r}]

sys.meta_path.insert(0, Unlend)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conda")
    (folder / "Snakefile").write_text(
        "".join(
            f"rule {env}:\n  conda: {str(BUNDLE / 'envs' / f'{env}.yaml')!r}\n  shell: 'true'\n"
            for env in ENVS
        )
    )
    build = [*ENVS, "--cores", 1, "--conda-create-envs-only", *in_conda(folder)]
    command(sys.executable, "-m", "snakemake", *build, cwd=folder)
    return folder


def in_conda(prefix):
    return ["--sdm", "conda", "--conda-prefix", prefix]


def folder_of(env, prefix):
    wanted = (BUNDLE / f"envs/{env}.yaml").read_text()
    return next(f.with_suffix("") for f in prefix.glob("*.yaml") if f.read_text() == wanted)


def assert_alike(found, expected):
    """Byte for byte, but for the record of the packages and the demo's own workbooks."""
    ours, theirs = published(found), published(expected)
    assert "report.html" in ours
    assert ours.keys() == theirs.keys()
    different = {name for name in ours if ours[name] != theirs[name]}
    assert {name for name in different if not name.endswith(".xlsx")} == {"provenance.json"}


@pytest.mark.parametrize("env", ENVS)
def test_an_env_alone_has_what_its_scripts_import(prefix, env):
    scripts = [BUNDLE / f"scripts/{script}.py" for own, script in SCRIPTS if own == env]
    # Some libraries are imported only inside a function.
    libraries = sorted(set().union(*(imported_by(script)[1] for script in scripts)) - {"sklearnex"})
    code = (
        f"import runpy, sys, {', '.join(libraries)}; sys.path.append({str(PACKAGE.parent)!r}); "
        "[runpy.run_path(script) for script in sys.argv[1:]]"
    )
    command(folder_of(env, prefix) / "bin/python", "-I", "-c", code, *scripts)


def test_a_study_matches_the_venvs_run(prefix, tmp_path, plain):
    tracescape("run", plain.study, "--results", tmp_path, "--cores", 1, "--", *in_conda(prefix))
    assert_alike(tmp_path / "small", plain.results)
    packages = json.loads((tmp_path / "small/provenance.json").read_text())["conda"]
    assert any(package.startswith("scikit_learn-") for package in packages["models"])


def test_the_demo_matches_the_venvs_run_without_its_packages(prefix, tmp_path):
    for env in ENVS:
        packages = next(folder_of(env, prefix).glob("lib/python3.*/site-packages"))
        (packages / "sitecustomize.py").write_text(
            UNLEND.format(host=sysconfig.get_path("purelib"))
        )
    tracescape("demo", "--results", tmp_path / "conda", "--cores", 1, "--", *in_conda(prefix))
    tracescape("demo", "--results", tmp_path / "venv", "--cores", 1)
    for report in tmp_path.glob("venv/*/report.html"):
        assert_alike(tmp_path / "conda" / report.parent.name, report.parent)
