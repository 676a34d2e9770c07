"""Has Snakemake start its local Python scripts through `fork_server`."""

import atexit
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from tracescape.pipeline.housekeeping import share_compiled_code

_PROGRAM = Path(__file__).with_name("fork_server.py")
_OUR_ENTRY = 'if __name__ == "__main__":\n    run_rule(main)'
# A process with threads cannot be copied safely. Jobs start threads of their own, by `threads`.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"  # importing pyarrow starts one


class ForkServer:
    """Starts with the first job at the latest, and ends with this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen | None = None
        self._has_served = False

    def run(self, name: str, script: str, environment: dict[str, str]) -> int:
        """The script's exit code. Scripts of one `name` import the same modules."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, self._lock:
                if self._process is None or self._process.poll() is not None:
                    self.start()
                self._has_served = True
                socket.send_fds(self._requests, [b"."], [theirs.fileno()])
            job = {
                "name": name,
                "script": script,
                "environment": environment,
                "folder": str(Path.cwd()),
            }
            ours.sendall(json.dumps(job).encode() + b"\n")
            return int(ours.recv(16) or 1)

    def start(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            # -P keeps this folder off the path, where its modules would hide others.
            self._process = subprocess.Popen(
                [sys.executable, "-P", _PROGRAM, str(theirs.fileno())],
                env=os.environ | _ONE_THREAD,
                pass_fds=[theirs.fileno()],
            )
        atexit.register(self._stop, self._process, self._requests)

    def _stop(self, process: subprocess.Popen, requests: socket.socket) -> None:
        requests.close()
        if not self._has_served:  # or it would first finish an import
            process.kill()
        process.wait()


_SERVER = ForkServer()
_CAN_FORK = sys.platform == "linux"


def get_ready_for_jobs() -> None:
    if _CAN_FORK:
        share_compiled_code()  # the server imports numba, which reads its folder only then
        _SERVER.start()


def fork_local_jobs() -> None:
    """Jobs in a conda env, a container or an environment module start as ever, and so do all jobs
    on macOS, whose system libraries do not bear being copied."""
    if not _CAN_FORK:
        return
    from snakemake.script import PythonScript

    start_anew = PythonScript.execute_script

    def execute_script(job: Any, fname: str, edit: bool = False) -> None:
        is_apart = job.conda_env or job.container_img or job.env_modules or job.shadow_dir
        # The script of a rule that a user added may do its work on import, and so do it twice.
        if is_apart or _OUR_ENTRY not in job.source:
            start_anew(job, fname, edit)
            return
        environment = {"OMP_NUM_THREADS": str(job.threads)}
        if folder := job.resources.get("tmpdir"):
            environment["TMPDIR"] = folder
        if code := _SERVER.run(job.path.get_filename(), fname, environment):
            raise subprocess.CalledProcessError(code, f"{sys.executable} {fname}")

    PythonScript.execute_script = execute_script
