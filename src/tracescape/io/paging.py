"""Arrays that lie on disk, so that a job's memory does not grow with cells × periods.

Outside `paged`, as when the library is called from Python, new arrays are ordinary ones.
"""

import math
import mmap
import resource
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from itertools import chain
from pathlib import Path
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tracescape.core.parallel import chunks

_MOST_BYTES_IN_MEMORY = 2**27  # of one array, and of all mapped ones together
_VALUES_AT_ONCE = 2**22
_SECONDS_BETWEEN_RELEASES = 0.05

_folder: Path | None = None
_mapped: WeakSet[mmap.mmap] = WeakSet()
_lock = threading.Lock()


@contextmanager
def paged(folder: Path) -> Iterator[None]:
    """Keep large arrays in unnamed files in a folder, and keep giving back the pages that were
    used of them. A cluster counts those pages as the job's memory, and they return when needed."""
    global _folder
    _allow_open_files()
    done = threading.Event()
    releaser = threading.Thread(target=_release_until, args=[done], daemon=True)
    _folder = folder
    releaser.start()
    try:
        yield
    finally:
        _folder = None
        done.set()
        releaser.join()


def watch(item: object) -> None:
    """Have `paged` give back the pages of a dataclass's memory-mapped arrays too."""
    if isinstance(item, np.memmap) and isinstance(item.base, mmap.mmap):
        with _lock:
            _mapped.add(item.base)
    elif isinstance(item, dict):
        for part in item.values():
            watch(part)
    elif is_dataclass(item) and not hasattr(item, "fit"):  # a model needs all its pages, always
        watch(vars(item))


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if _folder is None or size <= _MOST_BYTES_IN_MEMORY:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile(dir=_folder) as file:
        # Written out, since a full disk would otherwise kill the job without a message.
        for part in chunks(size, _VALUES_AT_ONCE):
            file.write(bytes(part.stop - part.start))
        file.flush()
        pages = mmap.mmap(file.fileno(), size)
    with _lock:
        _mapped.add(pages)
    return np.frombuffer(pages, dtype).reshape(shape)


def row_chunks(array: NDArray) -> list[slice]:
    return chunks(len(array), _VALUES_AT_ONCE // max(math.prod(array.shape[1:]), 1))


def joined(parts: Iterable[NDArray], length: int, axis: int = 0) -> NDArray:
    """As `np.concatenate`, but holding one part at a time. `length` is the total along the axis."""
    remaining = iter(parts)
    first = next(remaining)
    shape = list(first.shape)
    shape[axis] = length
    whole, start = empty(tuple(shape), first.dtype), 0
    for part in chain([first], remaining):
        stop = start + part.shape[axis]
        np.moveaxis(whole, axis, 0)[start:stop] = np.moveaxis(part, axis, 0)
        start = stop
    return whole


def by_rows(function: Callable[[NDArray], NDArray], array: NDArray) -> NDArray:
    """`function(array)`, for a function that treats each row by itself."""
    return joined((function(array[rows]) for rows in row_chunks(array)), len(array))


def _release_until(done: threading.Event) -> None:
    spent = 0.0
    while not done.wait(max(_SECONDS_BETWEEN_RELEASES, 20 * spent)):
        started = time.thread_time()
        _release()
        spent = time.thread_time() - started


def _release() -> None:
    with _lock:
        mapped = list(_mapped)
    if sum(map(len, mapped)) > _MOST_BYTES_IN_MEMORY:
        for pages in mapped:
            pages.madvise(mmap.MADV_DONTNEED)


def _allow_open_files() -> None:
    """Each mapped array holds a file open, and a map may have thousands of blocks."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2**16 if most == resource.RLIM_INFINITY else most
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
