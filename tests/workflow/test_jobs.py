"""What surrounds each job: drafts, messages, progress and requests."""

import errno
import hashlib
import io
import queue
from pathlib import Path
from types import SimpleNamespace

import pytest

from tracescape.core.parallel import chunks
from tracescape.core.progress import Counted, reporting
from tracescape.pipeline import digests
from tracescape.pipeline.job import run_rule
from tracescape.pipeline.linked_files import with_sidecars
from tracescape.pipeline.resources import memory, runtime


@pytest.fixture
def rule(tmp_path):
    output, log = {"table": str(tmp_path / "table.csv")}, [tmp_path / "job.log"]
    return SimpleNamespace(output=output, log=log, wildcards={}, params={}, input={}, threads=1)


def test_a_job_that_fills_the_disk_leaves_no_output_and_says_why(tmp_path, rule):
    def main(table: Path):
        table.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(SystemExit):
        run_rule(main, rule)
    assert not list(tmp_path.glob("*table.csv"))
    assert "is full. Make room" in (tmp_path / "job.error").read_text()


def test_a_job_starts_clear_of_an_earlier_attempt(tmp_path, rule):
    def main(table: Path):
        with table.open("a") as file:
            file.write("whole")

    (tmp_path / ".draft-table.csv").write_text("half")
    (tmp_path / "job.error").write_text("killed")
    run_rule(main, rule)
    assert (tmp_path / "table.csv").read_text() == "whole"
    assert not (tmp_path / "job.error").exists()


def test_a_long_job_says_how_far_it_is():
    written = queue.Queue()
    stream = SimpleNamespace(write=written.put, flush=lambda: None)
    with reporting("fit", stream, every=0.01):
        for fold in Counted([1, 2], "fold"):
            for part in chunks(30, 10):
                while not written.get(timeout=60).endswith(
                    f"fold {fold} of 2, part {part.stop // 10} of 3"
                ):
                    pass
    with reporting("short", quiet := io.StringIO()):
        pass
    assert not quiet.getvalue()


class Inputs(dict):
    """Megabytes by file, as Snakemake offers them."""

    size_files_mb = property(lambda self: list(self.values()))
    size_mb = property(lambda self: sum(self.values()))


@pytest.mark.parametrize("ask", [memory(1000), memory(1000, 10), runtime(True), runtime(False)])
def test_requests_follow_the_inputs_and_double_on_retry(ask):
    small, large = Inputs({"a.csv": 1}), Inputs({"a.csv": 1000})
    assert ask({}, small, 1) < ask({}, large, 1)
    assert ask({}, large, 3) == 4 * ask({}, large, 1)


def test_a_request_does_not_grow_with_the_periods_nor_a_blocks_with_the_cells():
    def asked(grid_mb, layer_mb, **wildcards):
        files = {"s/work/grid.joblib": grid_mb, "s/work/layers/base/rain.joblib": layer_mb}
        return memory(1000, 100)(wildcards, Inputs(files | {"s/work/samples.joblib": 5}), 1)

    assert asked(100, 5000) == asked(100, 170_000) < asked(200, 5000)
    assert asked(100, 5000, cells="0-9") == asked(4000, 170_000, cells="0-9") < 4000


@pytest.mark.parametrize("sidecar", ["a.prj", "a.DBF", "a.shp.aux.xml"])
def test_a_sidecar_is_an_input(tmp_path, sidecar):
    for name in ("a.shp", sidecar, "b.prj"):
        (tmp_path / name).write_text("1")
    assert with_sidecars([tmp_path / "a.shp"]) == [tmp_path / "a.shp", tmp_path / sidecar]


def test_a_remembered_digest_follows_the_content(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_NS", -1)
    for text in (b"1", b"22"):
        (tmp_path / "a").write_bytes(text)
        assert digests.DigestCache(tmp_path).of(tmp_path / "a") == hashlib.sha256(text).hexdigest()
