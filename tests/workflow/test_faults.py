"""Runs on a disk that fills up, and beside each other."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from running import TRACESCAPE, command, published, tiny_study, write_study

pytestmark = pytest.mark.slow


@pytest.fixture
def disk(tmp_path):
    """A file system of 16 MB, which only commands that begin with `enter` see at `path`."""
    mount = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && cat'
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs mount namespaces")
        yield SimpleNamespace(
            path=tmp_path,
            enter=["nsenter", "-t", holder.pid, "--user", "--mount", "--preserve-credentials"],
            from_outside=Path(f"/proc/{holder.pid}/root{tmp_path}"),
        )


def leave_free(disk, kilobytes):
    ballast = disk.from_outside / "ballast"
    ballast.unlink(missing_ok=True)
    room = os.statvfs(disk.from_outside)
    ballast.write_bytes(bytes(room.f_bavail * room.f_frsize - kilobytes * 1024))


def test_the_same_command_finishes_after_a_full_disk(disk, plain):
    run = [*disk.enter, TRACESCAPE, "run", plain.study, "--results", disk.path, "--cores", 1]
    whole = published(plain.results)
    # The first two stop Snakemake itself, and the others a job, each further on.
    for kilobytes in (0, 24, 420, 420, 420):
        leave_free(disk, kilobytes)
        assert "is full. Make room" in command(*run, succeeds=False).stderr[-300:]
        found = published(disk.from_outside / "small")
        found.pop("manifest.json", None)  # which lists only what is done
        assert found.items() <= whole.items()
        assert "provenance.json" not in found
    assert "observations.csv" in found or "predictors/rain.nc" in found
    leave_free(disk, 8000)
    command(*run)
    assert published(disk.from_outside / "small") == whole


def test_two_studies_run_side_by_side_in_one_folder(tmp_path, plain):
    other = write_study(tmp_path, **tiny_study(tmp_path), name="other")
    options = ["--results", tmp_path, "--cores", "1", "--target", "observations"]
    runs = [subprocess.Popen([TRACESCAPE, "run", s, *options]) for s in (plain.study, other)]
    assert [run.wait() for run in runs] == [0, 0]
    for name in ("small", "other"):
        found = (tmp_path / name / "observations.csv").read_bytes()
        assert found == (plain.results / "observations.csv").read_bytes()
