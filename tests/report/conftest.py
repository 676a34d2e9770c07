"""The tutorial's study, run once on made-up files."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from builders import geotiff
from running import tracescape

from tracescape.bundle import BUNDLE


def blocks(language):
    text = (BUNDLE / "docs/tutorial.md").read_text().split("## Your own files")[1]
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def make_files(folder):
    """12 columns from 10° east by 8 rows from 49° north. Nitrate grows to the north."""
    random = np.random.default_rng(0)
    elevation = np.linspace(900, 200, 8)[:, None] + random.normal(0, 5, (8, 12))
    elevation[:2, :2] = -9999
    geotiff(folder / "elevation.tif", elevation, 10, 49, 0.125, nodata=-9999)
    geotiff(folder / "land_cover.tif", random.choice([10, 40], (32, 48)), 10, 49, 0.03125)
    months = pd.date_range("2019", periods=36, freq="MS")
    axes = {"time": months, "lat": np.arange(47.75, 49.5, 0.5), "lon": np.arange(9.75, 12, 0.5)}
    rain = xr.DataArray(random.gamma(5, 10, (36, 4, 5)), axes, name="precip")
    rain.to_netcdf(folder / "rain.nc")
    rows = [blocks("csv")[0]]
    for site in range(20):
        lat, lon = 48.06 + site % 4 * 0.25, 10.31 + site // 4 * 0.25
        name = "</script><img src=x.png>" if site == 10 else f"S{site}"
        for month in months[site % 2 :: 2]:
            value = np.exp(3 * (lat - 48) + np.cos(month.month / 2) + random.normal(0, 0.1))
            rows.append(f"{name},{month:%Y-%m}-15,{lat},{lon},{value:.3f}\n")
    (folder / "samples.csv").write_text("".join(rows))


@pytest.fixture(scope="session")
def tutorial(tmp_path_factory):
    """The study's results folder."""
    folder = tmp_path_factory.mktemp("tutorial")
    make_files(folder)
    (folder / "study.yaml").write_text(blocks("yaml")[0])
    for line in "".join(blocks("sh")).splitlines():
        program, *arguments = shlex.split(line)
        assert program == "tracescape"
        tracescape(*arguments, cwd=folder)
    return folder / "results/nitrate"
