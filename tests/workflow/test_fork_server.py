"""Jobs that start as copies of one process."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from running import tiny_study, tracescape, write_study
from snakemake.script import PythonScript

from tracescape.bundle import BUNDLE
from tracescape.pipeline.forked_jobs import ForkServer, fork_local_jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")
JOB = """
import os, pathlib, sys
sys.path.append(str(pathlib.Path(__file__).parent))
import library

if __name__ == "__main__":
    assert not library.changed
    library.changed = True
    exec(os.environ["WORK"])
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    (tmp_path / "library.py").write_text(
        "changed = False\nwith open(__file__ + '.imports', 'a') as file: file.write('x')"
    )
    server = ForkServer()
    return lambda work: server.run("job", str(tmp_path / "job.py"), {"WORK": work})


def test_jobs_share_one_import_and_nothing_else(run, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, [f"sys.exit({code})" for code in range(6)])) == [*range(6)]
    assert (tmp_path / "library.py.imports").read_text() == "x"


def test_a_job_that_fails_or_is_killed_says_so_and_harms_no_other(run):
    assert run("1 / 0") == 1
    assert run("os.kill(os.getpid(), 9)") == -signal.SIGKILL
    assert run("import signal; signal.raise_signal(signal.SIGINT)") == 130
    assert run("pass") == 0


def test_the_process_that_is_copied_has_one_thread(tmp_path):
    """With more, Python warns of deadlocks in the user's terminal."""
    (tmp_path / "job.py").write_text(
        "import os, sys, pandas, pyarrow\n"
        "if __name__ == '__main__':\n    sys.exit(os.other_threads)\n"
        "os.other_threads = len(os.listdir('/proc/self/task')) - 1\n"
    )
    assert ForkServer().run("job", str(tmp_path / "job.py"), {}) == 0


def test_only_our_own_scripts_are_imported_ahead(monkeypatch):
    started = []
    monkeypatch.setattr(PythonScript, "execute_script", lambda *_: started.append("anew"))
    monkeypatch.setattr(ForkServer, "run", lambda *_: started.append("forked"))
    fork_local_jobs()
    ours = [script.read_text() for script in (BUNDLE / "scripts").glob("*.py")]
    apart = dict.fromkeys(["conda_env", "container_img", "env_modules", "shadow_dir"])
    for source in [*ours, "print('a user wrote this')"]:
        PythonScript.execute_script(Mock(source=source, **apart), "job.py")
    assert started == ["forked"] * len(ours) + ["anew"]


def test_processes_that_need_a_kernel_at_once_compile_it_once(tmp_path):
    (tmp_path / "job.py").write_text(
        "from tracescape.core.kernels import kernel\n"
        "@kernel()\ndef twice(x):\n    return 2 * x\n"
        "print(flush=True); input()\n"
        "print(twice(4), len(twice.stats.cache_misses))\n"
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    options["env"] = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    jobs = [subprocess.Popen([sys.executable, tmp_path / "job.py"], **options) for _ in range(2)]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        job.stdin.write(b"\n")
    assert sorted(job.communicate()[0].strip() for job in jobs) == [b"8 0", b"8 1"]


def test_a_first_run_keeps_its_kernels_in_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    study = write_study(tmp_path, **tiny_study(tmp_path))
    tracescape("run", study, "--results", tmp_path / "out", "--target", "validation")
    assert list(tmp_path.glob("cache/tracescape/numba/*/*/walk.*.nbc"))
