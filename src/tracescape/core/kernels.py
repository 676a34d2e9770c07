"""Compiling with numba.

A first run waits for the compiler, which also compiles each numpy function that a kernel calls. So
kernels keep to loops over arrays. `np.diff` or `a[:] = b` alone takes it a second or two.
"""

import fcntl
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable


def kernel[Result](**options: Any) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """A function that Python calls. It is compiled on first use and kept on disk. Of several
    processes that need it at once, one compiles it and the others wait for that."""

    def decorate(function: Any) -> Any:
        compiled: Any = numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **options)(
            function
        )
        load_or_compile = compiled.compile
        lock = Path(compiled.stats.cache_path, f"{function.__module__}.{function.__name__}.lock")

        def compile_alone(signature: Any) -> Any:
            with global_compiler_lock, ExitStack() as held:
                with suppress(OSError):  # without locks, each process compiles for itself
                    fcntl.flock(held.enter_context(lock.open("w")), fcntl.LOCK_EX)
                return load_or_compile(signature)

        compiled.compile = compile_alone
        return compiled

    return decorate


def part_of_kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """A function that only kernels call. It compiles faster, since it needs no way in from
    Python."""
    return register_jitable(no_cpython_wrapper=True, **options)


def start_compiler() -> None:
    """Load what numba loads before its first kernel, even one that it finds on disk."""
    cpu_target.target_context.refresh()
