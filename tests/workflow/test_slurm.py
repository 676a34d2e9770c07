"""The SLURM profile, on a real cluster of one node."""

import os
import re
import shutil
from pathlib import Path

import pytest
from running import TRACESCAPE, command, published

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        os.geteuid() != 0 or not shutil.which("apt-get"), reason="needs root on Debian or Ubuntu"
    ),
]
WITH_SLURM = Path(__file__).parents[1] / "with_slurm.sh"
# Cancels the first fit as a time limit would, and lists every job at the end.
SESSION = """
first_fit() { squeue --noheader --format '%i %k' | awk '/rule_fit_model/ {print $1; exit}'; }
(until id=$(first_fit) && [ -n "$id" ]; do sleep 0.5; done; scancel --signal KILL --full "$id" ||
scancel "$id") & "$@" >&2 && squeue --noheader --states all --sort i --format '%k %T %m %l %C'
"""


def test_a_cluster_gives_the_same_results_and_a_retry_gets_more(tmp_path, plain):
    run = [TRACESCAPE, "run", plain.study, "--results", tmp_path, "--profile", "slurm", "--"]
    run += ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", 2]
    run += ["--seconds-between-status-checks", 2, "--local-cores", 1]
    listed = command(WITH_SLURM, "bash", "-c", SESSION, "session", *run).stdout
    assert published(tmp_path / "small") == published(plain.results)

    first, second = re.findall(r"rule_fit_model\S* (\w+) (\d+)M (\d+):", listed)
    assert (first[0] != "COMPLETED", second[0]) == (True, "COMPLETED")
    assert [int(asked) for asked in second[1:]] == [2 * int(asked) for asked in first[1:]]
    assert "rule_predict_block" in listed
    assert re.search(r"(?m)^rule_write_report.* 4$", listed)  # cores, whatever this machine has
    assert not re.search("derive_predictor|describe_model|summarise_regions", listed)
