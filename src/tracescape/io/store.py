"""Intermediates that pass between jobs. They are caches, never read from elsewhere."""

from collections.abc import Iterable
from pathlib import Path

import joblib
import numpy as np
from numpy.typing import NDArray

from tracescape.io import paging


def save(item: object, path: Path) -> None:
    joblib.dump(item, path)


def load[T](kind: type[T], path: Path) -> T:
    """Arrays come back read-only and memory-mapped, so a job pays for the part that it reads."""
    item = joblib.load(path, mmap_mode="r")
    if not isinstance(item, kind):
        raise TypeError(f"{path} holds a {type(item).__name__}, not a {kind.__name__}")
    paging.watch(item)
    return item


def load_all[T](kind: type[T], paths: Iterable[Path]) -> list[T]:
    return [load(kind, path) for path in paths]


def read_only(array: NDArray) -> NDArray:
    """Fresh and memory-mapped arrays then share one compiled kernel."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view
