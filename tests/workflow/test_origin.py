"""A study of origin follows the study that makes its isoscape."""

import pandas as pd
import pytest
import rasterio
import yaml
from running import run, tiny_study, write_study

ORIGIN_JOBS = {"calibrate_origin", "assign_origin"}


@pytest.mark.slow
def test_an_assignment_runs_again_when_its_isoscape_changes(tmp_path):
    sections, results = tiny_study(tmp_path), tmp_path / "out"
    write_study(tmp_path, **sections, summaries={"weights": "rain"})
    (tmp_path / "bottles.csv").write_text("sample,N\na,1.5\n")
    origin = tmp_path / "origin.yaml"

    def jobs(season):
        isoscapes = {"N": {"study": "study.yaml", "season": season}}
        settings = {"kind": "origin", "isoscapes": isoscapes, "unknown": "bottles.csv"}
        origin.write_text(yaml.safe_dump(settings))
        return run(origin, results, "--target", "maps")

    assert jobs("jja") > ORIGIN_JOBS
    with (
        rasterio.open(results / "small/work/isoscapes/rf/6-7-8.mean.tif") as isoscape,
        rasterio.open(results / "small/maps/rf.jja.tif") as summer,
    ):
        assert (isoscape.read() == summer.read()).all()
    assert jobs("jja") == set()
    assert jobs([5, 6]) == {*ORIGIN_JOBS, "average_isoscape/rf/5-6"}
    samples = pd.read_csv(tmp_path / "samples {1}.csv")
    samples.assign(value=samples.value / 100).to_csv(tmp_path / "samples {1}.csv", index=False)
    assert jobs([5, 6]) > ORIGIN_JOBS
    assert not pd.read_csv(results / "origin/origin/assignments.csv").fits[0]
