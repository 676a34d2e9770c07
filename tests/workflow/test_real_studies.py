"""The studies of real data, which lie in `studies/` beside the folder TRACESCAPE_DATA."""

import os
from pathlib import Path

import pytest
from running import run

FOLDER = os.environ.get("TRACESCAPE_DATA")
STUDIES = sorted(Path(FOLDER).resolve().parent.glob("studies/*.yaml")) if FOLDER else []


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES, ids=[study.stem for study in STUDIES])
def test_a_real_study_runs_to_its_report_and_then_rests(tmp_path, study):
    run(study, tmp_path, cores=os.cpu_count())
    assert list(tmp_path.glob("*/report.html"))
    assert run(study, tmp_path) == set()
