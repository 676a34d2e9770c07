"""No file of the user's is lost, no result is stale, and no provenance is false."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from builders import geotiff
from running import TRACESCAPE, command, published, run, tiny_study, tracescape, write_study

from tracescape import cli
from tracescape.bundle import BUNDLE
from tracescape.core.errors import UserError
from tracescape.core.settings import FileSettings
from tracescape.io.drafts import write_json
from tracescape.pipeline import provenance
from tracescape.pipeline.digests import file_digest
from tracescape.pipeline.job import run_rule
from tracescape.pipeline.linked_files import supplied_files
from tracescape.pipeline.ownership import require_ours
from tracescape.pipeline.receipts import Receipts
from tracescape.pipeline.results_folder import ResultsFolder
from tracescape.pipeline.run import Run

RELEASE_OF_FORMAT_1 = "59f4fc5"
MODULE = """
from tracescape.bundle import BUNDLE

module nitrate:
    snakefile:
        BUNDLE / "workflow/main.smk"
    config:
        {"study": "small/study.yaml"}

use rule * from nitrate as nitrate_*
"""


def study_in(folder, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    return write_study(folder, **tiny_study(folder) | changes)


def folder_of(study, results):
    return ResultsFolder(Run({"study": str(study)}, results), "small")


def write(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def write_result(folder, name):
    Receipts(folder.path).add(folder.path / name, file_digest(write(folder.path / name, "ours")))


@pytest.mark.parametrize(
    "name",
    [
        *("observations.csv", "maps/rf.mean.tif", "report.html", "figures/captions.txt"),
        *("manifest.json", "provenance.json", "work/notes.txt", "validation"),
    ],
)
def test_a_users_file_where_a_result_goes_is_named(tmp_path, name):
    mine = write(tmp_path / "out/small" / name, '{"name": "my dataset"}')
    with pytest.raises(UserError, match=f"  {mine}\n"):
        require_ours(folder_of(study_in(tmp_path), tmp_path / "out"))


def test_a_result_that_is_defined_but_was_never_written_is_not_ours(tmp_path):
    folder = folder_of(study_in(tmp_path), tmp_path / "out")
    folder.take()
    write_result(folder, "observations.csv")
    require_ours(folder)
    write(folder.path / "regions.csv")
    with pytest.raises(UserError, match=r"regions\.csv"):
        require_ours(folder)


def test_a_glob_that_would_read_the_results_is_refused(tmp_path):
    study = study_in(tmp_path / "small", observations=[{"path": "*.csv", "unit": "mg/L"}])
    with pytest.raises(UserError, match=r"small/\*\.csv"):
        require_ours(folder_of(study, tmp_path))
    require_ours(folder_of(study, tmp_path / "small/results"))


@pytest.mark.parametrize("way", ["command", "snakemake", "module"])
def test_no_way_to_run_overwrites_an_input(tmp_path, way):
    study = study_in(tmp_path / "small", observations={"path": "observations.csv", "unit": "mg/L"})
    (tmp_path / "small/samples {1}.csv").rename(tmp_path / "small/observations.csv")
    (tmp_path / "Snakefile").write_text(MODULE)
    before = published(tmp_path / "small")
    snakemake = [sys.executable, "-m", "snakemake", "--cores", 1]
    words = {
        "command": [TRACESCAPE, "run", study, "--results", "."],
        "snakemake": [*snakemake, "-s", BUNDLE / "Snakefile", "-C", f"study={study}", "results=."],
        "module": [*snakemake, "nitrate_report"],
    }
    said = command(*words[way], cwd=tmp_path, succeeds=False).stderr
    assert "small/observations.csv" in said
    assert "Traceback" not in said
    assert published(tmp_path / "small") == before


def test_a_folder_belongs_to_one_study_wherever_that_is_moved(tmp_path):
    north, south = study_in(tmp_path / "a/north"), study_in(tmp_path / "a/south")
    folder_of(north, tmp_path / "a/out").take()
    with pytest.raises(UserError, match=f"another study, {north}"):
        require_ours(folder_of(south, tmp_path / "a/out"))

    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    require_ours(folder_of(tmp_path / "copy/north/study.yaml", tmp_path / "copy/out"))

    moved = north.parent.rename(tmp_path / "moved") / "study.yaml"
    require_ours(folder_of(moved, tmp_path / "a/out"))
    folder_of(moved, tmp_path / "a/out").take()
    with pytest.raises(UserError, match=f"another study, {moved}"):
        require_ours(folder_of(south, tmp_path / "a/out"))


def test_a_study_that_shares_only_predictors_is_not_the_moved_one(tmp_path):
    north, south = study_in(tmp_path / "north"), study_in(tmp_path / "south")
    write(tmp_path / "south/samples {1}.csv", "other samples")
    folder = folder_of(north, tmp_path / "out")
    write_result(folder, "observations.csv")
    folder.take()
    provenance.plan(folder.run, "small")
    moved = north.parent.rename(tmp_path / "moved") / "study.yaml"
    require_ours(folder_of(moved, tmp_path / "out"))
    with pytest.raises(UserError, match=r"If this is that study, moved, delete .*manifest"):
        require_ours(folder_of(south, tmp_path / "out"))
    (folder.path / "manifest.json").unlink()
    require_ours(folder_of(south, tmp_path / "out"))


def test_results_stay_ours_when_work_is_deleted(tmp_path):
    folder = folder_of(study_in(tmp_path), tmp_path / "out")
    write_result(folder, "observations.csv")
    folder.take()
    shutil.rmtree(folder.path / "work")
    require_ours(folder)
    folder.take()
    write(folder.path / "observations.csv", "edited")
    assert folder.damaged() == ["observations.csv"]


def test_a_leftover_is_deleted_unless_the_user_has_taken_it_up(tmp_path):
    kept = {"path": "out/small/predictors/read.nc"}
    write(tmp_path / kept["path"])
    folder = folder_of(study_in(tmp_path, predictors={"again": kept}), tmp_path / "out")
    for name in ("read", "edited", "left"):
        write_result(folder, f"predictors/{name}.nc")
    write(folder.path / "predictors/edited.nc")
    folder.remove_leftovers()
    assert {file.stem for file in folder.path.glob("predictors/*")} == {"read", "edited"}


def test_results_of_a_newer_format_are_left_alone(tmp_path):
    write_json(tmp_path / "small/manifest.json", {"format": 2, "files": []})
    with pytest.raises(UserError, match="Upgrade it"):
        require_ours(folder_of(study_in(tmp_path), tmp_path))


def vrt(file, source):
    return write(
        file,
        '<VRTDataset rasterXSize="2" rasterYSize="2"><VRTRasterBand dataType="Float32" band="1">'
        f'<SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename></SimpleSource>'
        "</VRTRasterBand></VRTDataset>",
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("tile.tif", {"tile.tif", "tile.tfw"}),
        ("inner.vrt", {"inner.vrt", "tile.tif", "tile.tfw"}),
        ('NETCDF:"cube.nc":rain', {"cube.nc"}),
        ("/vsizip/{folder}/tiles.zip/tile.tif", {"tiles.zip"}),
        ("vrt://{folder}/tile.tif?bands=1", {"tile.tif", "tile.tfw"}),
    ],
)
def test_what_gdal_opens_through_a_file_is_an_input(tmp_path, source, expected):
    geotiff(tmp_path / "tile.tif", np.ones((2, 2)))
    write(tmp_path / "tile.tfw", "1\n0\n0\n-1\n0.5\n1.5\n")
    write(tmp_path / "cube.nc")
    vrt(tmp_path / "inner.vrt", "tile.tif")
    with zipfile.ZipFile(tmp_path / "tiles.zip", "w") as archive:
        archive.write(tmp_path / "tile.tif", "tile.tif")
    mosaic = vrt(tmp_path / "all.vrt", source.format(folder=tmp_path))
    found = supplied_files(FileSettings(path=str(mosaic)))
    assert {file.name for file in found} == {"all.vrt", *expected}


@pytest.mark.parametrize("change", ["none", "before", "during and undone", "joins the glob"])
def test_a_job_fails_if_its_input_is_not_the_planned_one(tmp_path, monkeypatch, change):
    monkeypatch.chdir(tmp_path)
    raw = write(tmp_path / "in/a.csv", "planned")
    planned = {"synthetic": False, "inputs": {str(raw): file_digest(raw)}}
    write_json(tmp_path / "s/work/provenance.json", planned)
    log = write(Path("s/work/logs/read.log"))
    if change == "before":
        raw.write_text("edited")
    if change == "joins the glob":
        write(tmp_path / "in/b.csv")

    def main(source: FileSettings, table: Path):
        if change == "during and undone":
            os.utime(write(raw, "planned"), (0, 0))
        table.write_text("read")

    rule = SimpleNamespace(
        input={"raw": [str(raw)]},
        params={"source": {"path": str(tmp_path / "in/*.csv")}},
        output={"table": "s/table.csv"},
        log=[log],
        wildcards={},
        threads=1,
    )
    if change == "none":
        run_rule(main, rule)
        assert Receipts(Path("s")).read() == {"table.csv": file_digest(Path("s/table.csv"))}
    else:
        with pytest.raises(SystemExit):
            run_rule(main, rule)
        assert "changed while the run was under way" in log.with_suffix(".error").read_text()
        assert not Path("s/table.csv").exists()


def heed_ctrl_c():
    """A shell makes its background jobs, and so perhaps these tests, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_only_a_finished_run_writes_provenance(tmp_path, monkeypatch):
    study, results = study_in(tmp_path), tmp_path / "out"
    monkeypatch.setenv("HOME", str(write(tmp_path / "a home that cannot be written")))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    words = [TRACESCAPE, "run", study, "--results", results, "--target", "observations"]
    with subprocess.Popen(
        words, start_new_session=True, preexec_fn=heed_ctrl_c, stderr=subprocess.PIPE, text=True
    ) as first:
        next(line for line in first.stderr if "small: " in line)
        os.killpg(first.pid, signal.SIGINT)
        last_words = first.stderr.read()
    assert first.returncode == 130
    assert last_words.strip().endswith("the same command goes on from what is done.")
    assert "Traceback" not in last_words
    for look in ("-nF", "--unlock"):
        assert "Results:" not in command(*words, "--", look).stdout
        assert not (results / "small/provenance.json").exists()
    command(*words)
    assert json.loads((results / "small/provenance.json").read_text())["targets"] == [
        "observations"
    ]

    write(results / "small/observations.csv", "edited")
    command(*words, "--", "--delete-all-output")
    assert published(results / "small").keys() == {"manifest.json"}
    (kept,) = results.glob("small/work/set-aside/*/observations.csv")
    assert kept.read_text() == "edited"

    assert "Results:" not in command(*words, "--", "small/no-such.csv", succeeds=False).stdout


def test_a_file_in_place_of_a_folder_gets_one_sentence(tmp_path, capsys):
    file = str(write(tmp_path / "file"))
    assert cli.main(["init", file, "--recipe", "isoscape"]) == 1
    assert cli.main(["init", f"{file}/below", "--recipe", "isoscape"]) == 1
    assert cli.main(["run", "study.yaml", "--results", file]) == 1
    write(tmp_path / "out/.snakemake")
    assert cli.main(["run", "study.yaml", "--results", str(tmp_path / "out")]) == 1
    assert [line[:6] for line in capsys.readouterr().err.split("\n") if line] == ["Error:"] * 4


def test_predict_replaces_only_its_own_output(tmp_path, capsys):
    study, points = study_in(tmp_path), write(tmp_path / "points.csv", "lat,lon\n1,1\n")
    mine = write(tmp_path / "points.predicted.csv")
    assert cli.main(["predict", str(study), str(points)]) == 1
    assert "no output of `predict`" in capsys.readouterr().err
    assert mine.read_text() == "mine"


def test_a_folder_of_format_1_is_brought_up_to_date_and_then_repaired(tmp_path, monkeypatch):
    archive = ["git", "-C", BUNDLE, "archive", "-o", tmp_path / "old.tar", RELEASE_OF_FORMAT_1]
    if subprocess.run(archive, check=False).returncode:
        pytest.skip("needs the project's git history")
    shutil.unpack_archive(tmp_path / "old.tar", tmp_path / "old")
    study, results = study_in(tmp_path, trend=False, validation=[]), tmp_path / "out"
    with monkeypatch.context() as old:
        old.setenv("PYTHONPATH", str(tmp_path / "old/src"))
        run(study, results)
    folder = results / "small"
    old_results = published(folder)
    mine = [write(folder / name) for name in ("notes.txt", "figures/poster.png", "maps/mine.tif")]
    write(folder / "hotspots.csv", "with my remarks")

    assert "write_report" in run(study, results)
    assert [file.read_text() for file in mine] == ["mine"] * 3
    kept = published(folder / "work/set-aside/version-0.1")
    assert kept.pop("hotspots.csv") == b"with my remarks"
    assert old_results.keys() - kept.keys() == {
        *("hotspots.csv", "manifest.json", "provenance.json", "figures/.snakemake_timestamp")
    }
    assert kept.items() <= old_results.items()
    whole = published(folder)
    assert whole["hotspots.csv"].startswith(old_results["hotspots.csv"][:4])

    os.truncate(folder / "maps/rf.nc", 2000)
    os.truncate(folder / "work/models/rf.joblib", 100)
    next(folder.glob("figures/01-*.pdf")).unlink()
    write(folder / "observations.csv", "edited by hand")
    said = tracescape("run", study, "--results", results, "--cores", 1).stdout
    assert published(folder) == whole
    assert (folder / "work/models/rf.joblib").stat().st_size > 100
    (edited,) = folder.glob("work/set-aside/????????/observations.csv")
    assert edited.read_text() == "edited by hand"
    assert str(edited.parent) in said
