"""What a run prints, and how it stops."""

import io
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
from running import TRACESCAPE, tiny_study, tracescape, write_study

from tracescape.core.errors import RunFailedError
from tracescape.pipeline.terminal import displays
from tracescape.pipeline.terminal.events import encoded
from tracescape.pipeline.terminal.progress import Job, Progress
from tracescape.pipeline.terminal.relay import Relay
from tracescape.pipeline.terminal.supervising import supervise

FIT = {
    "rule": "fit_model",
    "wildcards": {"study": "s", "model": "rf"},
    "log": "s/work/logs/fit.log",
}


def relayed(*lines):
    relay = Relay(displays.Log(Progress()), Path("out"), verbose=False)
    for line in lines:
        relay.take(line)
    return relay


def test_the_bar_never_runs_backwards_when_the_checkpoint_adds_jobs():
    progress, shares = Progress(), [0]
    progress.plan({"match_predictors": 1, "total": 6})
    for done in range(1, 201):
        progress.start(done, Job("match_predictors" if done == 5 else "other", {}, ""))
        progress.end(done, failed=False)
        progress.count(done, 6 if done <= 5 else 200)
        shares.append(progress.share)
    assert all(before < after for before, after in pairwise(shares))
    assert shares[5] < 0.2  # where Snakemake says 83%
    assert shares[100] == pytest.approx(0.5, abs=0.06)
    assert shares[200] == pytest.approx(1)


def test_a_log_gets_a_line_a_stage_and_ever_fewer_signs_of_life(capsys, monkeypatch):
    now = [0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    relay = relayed(*(encoded("started", job=number, **FIT) for number in range(50)))
    for now[0] in range(30, 3600, 30):
        relay.take("s: fit: running for 0:30, fold 2 of 5\n")
    first, *later = capsys.readouterr().err.splitlines()
    assert first == "  0:00   0%  s: fitting the models"
    assert later[0] == "  1:00   0%  s: fitting the models (rf, fold 2 of 5)"
    assert len(later) == 6


def test_a_job_that_dies_without_a_word_is_named_unless_its_retry_works():
    died = [encoded("started", job=1, **FIT), encoded("ended", job=1, failed=True)]
    assert "(s: fit). It may have run out of memory" in relayed(*died).cause()
    retried = [*died, died[0], encoded("ended", job=1, failed=False)]
    assert relayed(*retried, encoded("error", text="MissingRule")).cause() == "MissingRule"


def test_other_output_is_kept_and_the_error_comes_after_it(tmp_path, capsys):
    said = "a warning" + encoded("error", text="RuleException") + "Error: one\ntwo\n"
    code = f"import sys; sys.stderr.write({said!r}); print('a note'); sys.exit(1)"
    with pytest.raises(RunFailedError, match=r"^one\ntwo$"):
        supervise([sys.executable, "-c", code], dict(os.environ), tmp_path, False, sys.stderr)
    assert capsys.readouterr().err == "a warning\na note\n\nError: one\ntwo\n"


def test_a_small_study_prints_few_lines_and_ends_as_its_report_begins(plain):
    lines = (plain.printed.stderr + plain.printed.stdout).splitlines()
    assert len(lines) < 30
    assert lines[-1] == f"Report: {plain.results / 'report.html'}"
    assert "720 rows used" in lines[-2]
    assert "Cautions:" in lines
    error = re.search(r"\d\.\d+ mg/L", plain.printed.stdout)[0]
    assert error in (plain.results / "report.html").read_text().split("<body")[1]


def test_looks_at_the_workflow_give_clean_output(plain):
    run = ["run", plain.study, "--results", plain.results.parent, "--"]
    graph, summary = tracescape(*run, "--dag"), tracescape(*run, "--summary")
    assert graph.stderr == summary.stderr == ""
    assert graph.stdout.startswith("digraph")
    assert graph.stdout.strip().endswith("}")
    assert len({line.count("\t") for line in summary.stdout.strip().splitlines()}) == 1


def test_a_terminal_gets_one_bar_and_verbose_gets_snakemakes_own_output(tmp_path):
    study = write_study(tmp_path, **tiny_study(tmp_path))
    run = ["run", study, "--results", tmp_path / "out", "--target", "observations", "--cores", "1"]
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    shown = io.BytesIO()
    with subprocess.Popen([TRACESCAPE, *run], stderr=terminal, env=environment) as process:
        os.close(terminal)
        with io.FileIO(screen) as stream, suppress(OSError):  # which is how a pty ends on Linux
            shown.writelines(stream)
    text = shown.getvalue().decode()
    shares = [int(share) for share in re.findall(r"(\d+)% \d:\d\d", text)]
    assert process.returncode == 0
    assert shares == sorted(shares)
    assert len(set(shares)) > 2
    assert "small: reading the observations" in text
    assert text.count("\n") <= 2
    assert "Building DAG of jobs" in tracescape(*run, "--verbose").stderr


def test_sigterm_stops_snakemake_and_its_jobs(tmp_path):
    study = write_study(tmp_path, **tiny_study(tmp_path))
    words = [TRACESCAPE, "run", study, "--results", tmp_path / "out", "--cores", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as launcher:
        next(line for line in launcher.stderr if "small: " in line)
        started = psutil.Process(launcher.pid).children(recursive=True)
        launcher.terminate()
        last_words = launcher.stderr.read()
    assert launcher.returncode == 128 + signal.SIGTERM
    assert last_words.endswith("the same command goes on from what is done.\n")
    assert "Traceback" not in last_words
    assert started
    left = psutil.wait_procs(started, timeout=2)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
    assert not (tmp_path / "out/small/models").exists()
