"""Large arrays on disk hold the same values, and take no memory."""

import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tracescape.core.layer import Layer
from tracescape.io import paging, store


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(paging, "_MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(paging, "_VALUES_AT_ONCE", 10_000)


def mapped_megabytes(folder):
    """What this process has in memory of the folder's files."""
    total, counts = 0, False
    for line in Path("/proc/self/smaps").read_text().splitlines():
        key, value, *_ = [*line.split(), ""]
        if not key.endswith(":"):
            counts = str(folder) in line
        elif key == "Rss:" and counts:
            total += int(value)
    return total / 1000


def test_parts_join_as_in_numpy_and_leave_no_file(tmp_path):
    values = np.random.default_rng(0).random((3000, 7))
    with paging.paged(tmp_path):
        joined = paging.joined(np.array_split(values, 3, axis=1), 7, axis=-1)
        roots = paging.by_rows(np.sqrt, values)
    np.testing.assert_array_equal(joined, values)
    np.testing.assert_array_equal(roots, np.sqrt(values))
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_pages_are_given_back_and_keep_their_values(tmp_path):
    store.save(Layer("stored", np.ones((1000, 1000), np.float32)), tmp_path / "layer")
    stored = store.load(Layer, tmp_path / "layer").values
    assert stored.sum() == 1e6
    assert mapped_megabytes(tmp_path) > 3
    with paging.paged(tmp_path):
        doubled = paging.by_rows(lambda rows: 2 * rows, stored)
        deadline = time.monotonic() + 10
        while mapped_megabytes(tmp_path) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert mapped_megabytes(tmp_path) == 0
    assert doubled.sum() == 2e6
