import json
import subprocess
import sys

import pytest
from builders import geotiff, netcdf, text_file

from tracescape.cli.check import problems_in

STUDY = """
target: {name: nitrate, unit: mg/L as N}
time: {start: 2020, end: 2020}
grid: {resolution: 1, bounds: [0, 0, 2, 2]}
observations:
  - {path: a.csv, unit: mg/L as N, parameter: NO3}
  - path: b.csv
    unit: mg/L as N
    columns: {value: nitrate}
    stations: {path: sites.csv, columns: {lat: Breite}}
predictors:
  rain: {path: a.nc, variable: v}
  height: {path: a.tif, resample: average}
"""


@pytest.fixture
def study(tmp_path):
    text_file(tmp_path / "a.csv", "date,lat,lon,parameter,value\n2020-01-01,1,1,NO3,1\n")
    text_file(tmp_path / "b.csv", "station,date,nitrate\na,2020-01-01,1\n")
    text_file(tmp_path / "sites.csv", "station,Breite,lon\na,1,1\n")
    netcdf(tmp_path / "a.nc", [[1, 2], [3, 4]], lat=[0.5, 1.5], lon=[0.5, 1.5])
    geotiff(tmp_path / "a.tif", [[1, 2], [3, 4]])
    return text_file(tmp_path / "study.yaml", STUDY)


def test_faults_in_settings_and_in_files_are_listed_together(study):
    slips = {
        "resample:": "resampel:",
        "variable: v": "variable: V",
        "value: nitrate": "value: nitrat",
        "lat: Breite": "lat: Brete",
        "parameter: NO3": "parameter: NO2",
        "bounds": "crs: EPSG:0, bounds",
    }
    text = STUDY
    for right, wrong in slips.items():
        text = text.replace(right, wrong)
    problems = problems_in(text_file(study, text))
    for key, advice in [
        ("predictors.height.resampel", 'Did you mean "resample"'),
        ("predictors.rain", 'Did you mean "v"'),
        ("observations[1]", 'Did you mean "nitrate"'),
        ("observations[1]", 'Did you mean "Breite"'),
        ("observations[0]", "There are: NO3"),
        ("grid", "no known CRS"),
    ]:
        assert sum(line.startswith(key) and advice in line for line in problems) == 1


@pytest.mark.parametrize("key", ["target", "time", "grid", "observations", "predictors"])
def test_a_misspelt_section_does_not_stop_the_others_from_being_checked(study, key):
    for name in ("a.csv", "a.tif"):
        (study.parent / name).unlink()
    problems = "\n".join(problems_in(text_file(study, STUDY.replace(f"{key}:", f"{key}x:"))))
    assert f'Did you mean "{key}"' in problems
    assert "There is no file" in problems


def test_rivers_are_checked_beside_faulty_settings(study):
    text = """
    kind: loads
    target: {name: nitrate, unit: mg/L as N}
    sead: 1
    rivers: {a: {samples: {path: b.csv, format: ncwqr, parameter: NO23}}}
    """
    problems = "\n".join(problems_in(text_file(study, text)))
    assert 'Did you mean "seed"' in problems
    assert "rivers.a.samples: b.csv has no column" in problems


def test_no_break_spaces_are_spaces(study):
    assert (
        problems_in(text_file(study, STUDY.replace("  ", "\xa0\xa0").replace(": ", ":\xa0"))) == []
    )


def test_a_sound_study_is_checked_without_the_heavy_libraries(study):
    code = (
        "import pathlib, sys; from tracescape.cli.check import problems_in;"
        "print(problems_in(pathlib.Path(sys.argv[1])),"
        "{'geopandas', 'numba', 'scipy', 'sklearn', 'xarray'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, study], text=True)
    assert printed.strip() == "[] set()"


HEIGHT = "height: {path: a.tif, resample: average}"


@pytest.mark.parametrize(
    ("right", "wrong", "key", "advice"),
    [
        ("[0, 0, 2, 2]", "[40, 0, 42, 2]", "predictors.height", "no value on the study grid"),
        ("2, 2]", "2, 2], mask: {path: far.json}", "grid.mask", "leaves no cell"),
        ("2, 2]", "2, 2], mask: {path: a.tif, where: {a: b}}", "grid.mask", "is a raster"),
        ("target:", "regions: {path: far.json, name: n}\ntarget:", "regions", "No region"),
        ("target:", "regions: {path: near.json, name: n, show: [Wales]}\ntarget:", "regions", '"Wale"'),
        ("resample: average", "classes: [forest]", "predictors.height", 'no class "forest"'),
        ("resample: average", "ratings: {path: b.csv}", "predictors.height.ratings", "rating"),
        ("resample: average", "at_stations: Breit", "predictors.height.at_stations", '"Breite"'),
        ("target:", "validation: {by: [kind]}\ntarget:", "validation.by[0]", 'a column "kind"'),
        (HEIGHT, "height: {at_stations: clay}", "observations[0]", 'no column "clay"'),
        ("target:", "scenarios: {dry: {rain: {path: no.nc}}}\ntarget:", "scenarios.dry.rain", "no file"),
        (HEIGHT, "damp: {derive: saturation_vapour_pressure, source: rain}", "predictors.damp", "degC or K"),
        ("grid: {resolution: 1,", "flow: {dem: {path: a.tif}}\ngrid: {resolution: 0.5,", "flow", "coarser"),
        ("parameter: NO3", "parameter: NO3, columns: {x: lon, y: lat}", "observations[0]", "`crs`"),
    ],
)  # fmt: skip
def test_what_a_run_would_refuse_is_found_from_headers(
    study, monkeypatch, right, wrong, key, advice
):
    monkeypatch.setattr("tracescape.cli.table_checks._SMALL_BYTES", 0)
    for name, west in (("near", 0), ("far", 50)):
        ring = [[west, 0], [west + 2, 0], [west + 2, 2], [west, 0]]
        shape = {"type": "Polygon", "coordinates": [ring]}
        feature = {"type": "Feature", "properties": {"n": "Wale"}, "geometry": shape}
        text_file(study.parent / f"{name}.json", json.dumps(feature))
    assert problems_in(study) == []
    problems = problems_in(text_file(study, STUDY.replace(right, wrong)))
    assert [line for line in problems if line.startswith(f"{key}:") and advice in line], problems


def test_a_period_without_samples_is_found_only_where_the_run_would_stop(study):
    later = STUDY.replace("2020", "2021")
    alone = later[: later.index("  - path: b.csv")]
    assert "They date from 2020-01-01" in problems_in(text_file(study, alone))[0]
    text_file(study.parent / "b.csv", "station,date,nitrate\na,2021-01-01,1\n")
    assert problems_in(text_file(study, later)) == []
