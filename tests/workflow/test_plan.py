import hashlib
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import yaml
from builders import geotiff
from running import command, run, tiny_study, write_study

from tracescape.bundle import BUNDLE
from tracescape.core.errors import UserError
from tracescape.io.download import download
from tracescape.pipeline.fingerprints import imported_by

RULES = "".join(path.read_text() for path in sorted(BUNDLE.glob("workflow/rules/*.smk")))
SCRIPTS = re.findall(r'conda:\s+"../../envs/(\w+).yaml".*?scripts/(\w+).py"', RULES, re.S)
EXTRAS = {"sklearnex"}
PACKAGE_NAMES = {
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "pydantic_core": "pydantic",
    "python_calamine": "python-calamine",
}


def test_each_script_has_a_rule_that_fingerprints_it():
    assert {script for _, script in SCRIPTS} == {path.stem for path in BUNDLE.glob("scripts/*.py")}
    for named, run_script in re.findall(
        r'fingerprint=fingerprint\(\s*"(\w+)".*?scripts/(\w+).py"', RULES, re.S
    ):
        assert named == run_script


def dependencies_of(env):
    return yaml.safe_load((BUNDLE / f"envs/{env}.yaml").read_text())["dependencies"]


@pytest.mark.parametrize("env", sorted({env for env, _ in SCRIPTS}))
def test_an_env_has_the_versions_that_are_tested(env):
    python, _, libraries = dependencies_of(env)
    assert python == f"python={(BUNDLE / '.python-version').read_text().strip()}"
    tested = (BUNDLE / "constraints.txt").read_text().lower().replace("_", "-").split()
    assert {entry.split(";")[0] for entry in libraries["pip"]} <= set(tested)


@pytest.mark.parametrize(("env", "script"), SCRIPTS)
def test_an_env_lists_what_its_scripts_import(env, script):
    listed = dependencies_of(env)[-1]["pip"]
    libraries = imported_by(BUNDLE / f"scripts/{script}.py")[1] - sys.stdlib_module_names - EXTRAS
    assert {PACKAGE_NAMES.get(name, name.lower()) for name in libraries} <= {
        re.split("[<>=]", entry)[0] for entry in listed
    }


def test_a_fingerprint_covers_the_code_that_a_rule_uses_and_no_other():
    files = {file.name for file in imported_by(BUNDLE / "scripts/resample_predictor.py")[0]}
    assert {"impute.py", "store.py", "netcdf_file.py"} <= files
    assert not {"walk.py", "kernel.py", "page.py"} & files


def test_parsing_imports_no_numerical_library():
    code = "import sys, tracescape.cli, tracescape.pipeline.lifecycle; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_check_imports_only_what_reads_the_files(tmp_path):
    study = write_study(tmp_path, **tiny_study(tmp_path))
    code = "import sys, tracescape.cli; tracescape.cli.main(sys.argv[1:]); print(*sys.modules)"
    imported = set(command(sys.executable, "-c", code, "check", study).stdout.split())
    assert "rasterio" in imported
    assert not imported & {"scipy", "numba", "sklearn", "xgboost", "matplotlib", "snakemake"}


def test_a_url_is_fetched_once_and_checked(tmp_path):
    geotiff(tmp_path / "rain.tif", np.ones((2, 2)))
    (tmp_path / "a.csv").write_text("")
    sha256 = hashlib.sha256((tmp_path / "rain.tif").read_bytes()).hexdigest()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/rain.tif"
        with pytest.raises(UserError, match=f"has the checksum {sha256}"):
            download(url, tmp_path / ("0" * 64), tmp_path / "copy", retries=0)
        study = write_study(
            tmp_path,
            target={"name": "y", "unit": "1"},
            grid={"resolution": 1, "bounds": [0, 0, 2, 2]},
            observations={"path": "a.csv", "unit": "1"},
            predictors={"rain": {"url": url, "sha256": sha256}},
        )
        assert "resample_predictor/rain" in run(study, tmp_path / "out", "--target", "predictors")
        (fetched,) = tmp_path.glob(f"out/downloads/{sha256}/*")
        fetched.write_bytes(b"damaged")
        run(study, tmp_path / "out", "--target", "predictors")
        assert fetched.read_bytes() == (tmp_path / "rain.tif").read_bytes()
        server.shutdown()
    fetched.write_bytes(fetched.read_bytes())
    assert run(study, tmp_path / "out", "--target", "predictors") == set()
