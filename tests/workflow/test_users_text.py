"""What users name and write reaches the shell, the terminal and spreadsheets as text."""

from running import tiny_study, tracescape, write_study

AWKWARD = 'it\'s $(touch ran) `touch ran`; "é" & {x}'


def test_awkward_folders_and_values_stay_text_and_the_last_lines_count_them(tmp_path):
    (folder := tmp_path / AWKWARD).mkdir()
    study = write_study(folder, **tiny_study(folder))
    (folder / "samples $(touch ran).csv").write_text(
        "station,date,lat,lon,value\n"
        "=1+1,2001-05-05,3,3,7\n"
        "a,2001-05-05,3,3,\x1b[2Jgone\n"
        "a,1980-05-05,3,3,1\n"
        "a,1981-05-05,3,3,1\n"
    )
    options = ["--results", folder / "out", "--target", "observations"]
    printed = tracescape("run", study, *options, cwd=tmp_path).stdout
    assert not list(tmp_path.rglob("ran"))
    assert "\x1b" not in printed
    assert [" ".join(line.split()) for line in printed.splitlines()[-4:-1]] == [
        "small: 721 rows used, 3 listed in rejected.csv",
        "2 outside the study period",
        '1 "\ufffd[2Jgone" is not a number',
    ]
    assert "\n'=1+1,2001-05-01," in (folder / "out/small/observations.csv").read_text()
