"""Starting local jobs as copies of one process, which imports each library only once.

A job of a small study works for less time than a new Python takes to import its libraries. Each job
is still a process of its own, and runs the same script. This module runs as that one process, and
`forked_jobs` talks to it.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NoReturn

# Modules that the library imports on first use, by the module whose jobs mostly do use them.
_IMPORTED_LATER = {
    "tracescape.models.base": ("sklearn.cluster", "sklearn.tree"),
    "tracescape.core.sphere": ("scipy.spatial",),
}
# Imported while no job waits: above all while Snakemake plans, which leaves other cores idle.
_LIKELY = (
    "pandas",
    "pyarrow.parquet",
    "pyproj",
    "rasterio",
    "numba",
    "scipy.spatial",
    "xarray",
    "scipy.stats",
    "sklearn.tree",
    "matplotlib.figure",
    "matplotlib.backends.backend_pdf",
)


def serve(requests: socket.socket) -> None:
    """Each request brings a connection, on which a job is described and its exit code returned."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the jobs
    prepared: set[str] = set()
    while connection := _next_connection(requests):
        with connection:
            with connection.makefile(encoding="utf-8") as stream:
                job = json.loads(stream.readline())
            os.chdir(job["folder"])
            if job["name"] not in prepared:
                prepared.add(job["name"])
                _prepare(job["script"])
            if os.fork() == 0:
                requests.close()
                _supervise(job["script"], job["environment"], connection)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _next_connection(requests: socket.socket) -> socket.socket | None:
    for name in _LIKELY:
        if select.select([requests], [], [], 0)[0]:
            break
        with _importing():
            import_module(name)
    descriptors = socket.recv_fds(requests, 1, 1)[1]
    return socket.socket(fileno=descriptors[0]) if descriptors else None


@contextmanager
def _importing() -> Iterator[None]:
    gc.disable()
    with suppress(Exception):  # a job meets the same error, and reports it
        yield
    gc.freeze()  # or each job's first collection would copy every page
    gc.enable()


def _prepare(script: str) -> None:
    """Import what the script imports. Under another name than `__main__`, it does no more."""
    with _importing():
        runpy.run_path(script)
        for module, later in _IMPORTED_LATER.items():
            if module in sys.modules:
                for name in later:
                    import_module(name)
        if kernels := sys.modules.get("tracescape.core.kernels"):
            kernels.start_compiler()


def _supervise(script: str, environment: dict[str, str], connection: socket.socket) -> NoReturn:
    """A process between the server and the job, so that the server waits for none."""
    try:
        job = os.fork()
        if job == 0:
            connection.close()
            os._exit(_run(script, environment))
        code = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
        connection.sendall(str(code).encode())
    finally:
        os._exit(0)


def _run(script: str, environment: dict[str, str]) -> int:
    """What `python script` does, without the time that Python takes to unload its modules."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.update(environment)
    code = 0
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else 1
    except KeyboardInterrupt:
        code = 130
    except Exception:
        traceback.print_exc()
        code = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return code


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # unloading the libraries would take a second
