import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from builders import geotiff, grid_of, layer_of, netcdf

from tracescape.errors import UserError
from tracescape.grids.derived import derive_layer
from tracescape.periods import periods
from tracescape.study.time import Time

GRID = grid_of((0, 0, 2, 2))
TWO_YEARS = Time(start=2001, end=2002)


def series(path, values, **axis):
    cube = np.broadcast_to(np.array(values)[:, None, None], (len(values), 2, 2))
    return netcdf(path, cube, **axis, lat=[0.5, 1.5], lon=[0.5, 1.5])


def by_period(path, time=TWO_YEARS, **settings):
    return layer_of(path, GRID, time, **settings).at(np.array([0]), periods(time)).tolist()


@pytest.mark.parametrize(
    "time",
    [
        pd.date_range("2000-01", periods=48, freq="MS"),
        pd.date_range("2000-01", periods=48, freq="ME"),
        ("time", np.arange(48) + 0.5, {"units": "months since 2000-01-01"}),
        (
            "time",
            np.arange(48) * 30 + 29,
            {"units": "days since 2000-01-01", "calendar": "360_day"},
        ),
        (
            "time",
            np.arange(48) * 365 / 12 + 15,
            {"units": "days since 2000-1-1", "calendar": "noleap"},
        ),
    ],
)
def test_monthly_axes(tmp_path, time):
    assert by_period(series(tmp_path / "a.nc", np.arange(48), time=time)) == list(range(12, 36))


def test_months_that_may_be_stamped_with_their_end_need_steps(tmp_path):
    time = pd.date_range("2001-02", periods=24, freq="MS")
    path = series(tmp_path / "a.nc", np.arange(24), time=time)
    with pytest.raises(UserError, match=r"`steps: \{start: 2001-01, step: month\}` if so"):
        by_period(path, Time(start=2002, end=2002))
    assert by_period(path, steps={"start": "2001-01", "step": "month"}) == list(range(24))


def test_a_file_a_year_a_file_a_month_and_a_band_a_month(tmp_path):
    for year in (2001, 2002):
        series(
            tmp_path / f"y{year}.nc",
            np.arange(12) + 12 * (year - 2001),
            time=pd.date_range(str(year), periods=12, freq="MS"),
        )
        for month in range(12):
            geotiff(
                tmp_path / f"v2.1_{year}-{month + 1:02}.tif",
                np.full((2, 2), month + 12 * (year - 2001)),
            )
    bands = geotiff(tmp_path / "bands.tiff", np.arange(24)[:, None, None] * np.ones((2, 2)))
    assert by_period(tmp_path / "y*.nc") == by_period(tmp_path / "*.tif") == list(range(24))
    assert by_period(bands, steps={"start": "2001-01", "step": "month"}) == list(range(24))


def test_normals_stay_compact(tmp_path):
    path = series(tmp_path / "a.nc", np.arange(12), month=np.arange(1, 13))
    assert layer_of(path, GRID, TWO_YEARS).values.shape == (4, 12)
    assert by_period(path, Time(start="2001-11", end="2002-02")) == [10, 11, 0, 1]
    assert by_period(path, Time(start=2001, end=2001, step="year"), aggregate="sum") == [66]
    for month in range(1, 13):
        geotiff(tmp_path / f"wc2.1_10m_{month}.tif", np.full((2, 2), month))
    assert by_period(tmp_path / "*.tif") == [*range(1, 13)] * 2


def test_days_become_monthly_means_or_sums(tmp_path):
    days = pd.date_range("2001-01-01", "2001-02-28")
    path, time = (
        series(tmp_path / "a.nc", days.day, time=days),
        Time(start="2001-01", end="2001-02"),
    )
    assert by_period(path, time) == [16, 14.5]
    assert by_period(path, time, aggregate="sum") == [496, 406]


def test_five_yearly_layers_are_interpolated_and_held_with_a_note(tmp_path):
    path = series(tmp_path / "a.nc", [10, 20], time=pd.to_datetime(["2000-07-01", "2005-07-01"]))
    time = Time(start=1999, end=2006, step="year")
    assert by_period(path, time) == pytest.approx([10, 10, 12, 14, 16, 18, 20, 20])
    assert by_period(path, time, categorical=True) == [10, 10, 10, 10, 20, 20, 20, 20]
    assert "It ends in 2005, and is held at that value after." in layer_of(path, GRID, time).notes
    assert by_period(path) == pytest.approx([12] * 12 + [14] * 12)


def test_a_monthly_layer_must_cover_the_period(tmp_path):
    path = series(
        tmp_path / "a.nc", np.arange(20), time=pd.date_range("2001", periods=20, freq="MS")
    )
    with pytest.raises(UserError, match=r"a\.nc .* lacks 4 of the study's months, from 2002-09"):
        by_period(path)


def test_months_without_a_leading_zero_keep_their_order_and_their_year(tmp_path):
    for month in range(1, 13):
        geotiff(tmp_path / f"rain_2001_{month}.tif", np.full((2, 2), month))
    year = Time(start=2001, end=2001)
    assert (
        by_period(tmp_path / "*.tif", year)
        == by_period(tmp_path / "*.tif", year, steps="normal")
        == [*range(1, 13)]
    )
    assert by_period(tmp_path / "*.tif", None, aggregate="sum") == [78]
    with pytest.raises(UserError, match="lacks 12"):
        by_period(tmp_path / "*.tif")


def test_daily_values_are_screened_and_the_missing_share_is_kept(tmp_path):
    days = pd.date_range("2001-01-01", "2001-02-28")
    cloud = np.zeros((59, 2, 2))
    cloud[:10], cloud[31:, 0, 0] = 0.9, 0.9
    dims = ("time", "lat", "lon")
    variables = {"no2": (dims, np.where(cloud > 0.5, 99, 2.0)), "cloud": (dims, cloud)}
    xr.Dataset(variables, {"time": days, "lat": [1.5, 0.5], "lon": [0.5, 1.5]}).to_netcdf(
        tmp_path / "a.nc"
    )
    time = Time(start="2001-01", end="2001-02")
    layer = layer_of(
        tmp_path / "a.nc", GRID, time, variable="no2", screen={"cloud": [None, 0.5]}, fill="none"
    )
    np.testing.assert_array_equal(layer.values, [[2, np.nan], [2, 2], [2, 2], [2, 2]])
    assert layer.missing_share == pytest.approx(np.array([38, 10, 10, 10]) / 59)


def test_cru_files_and_saturation_pressure(tmp_path):
    dims, time = ("time", "lat", "lon"), ("time", [36905, 36935], {"units": "days since 1900-1-1"})
    variables = {
        "tmp": (dims, np.full((2, 2, 2), 20.0), {"units": "degrees Celsius"}),
        "stn": (dims, np.ones((2, 2, 2), int)),
    }
    xr.Dataset(variables, {"time": time, "lat": [0.5, 1.5], "lon": [0.5, 1.5]}).to_netcdf(
        tmp_path / "a.nc"
    )
    (tmp_path / "cru_ts4.05.1901.2020.tmp.dat.nc.gz").write_bytes(
        gzip.compress((tmp_path / "a.nc").read_bytes())
    )
    celsius = layer_of(tmp_path / "*.gz", GRID, Time(start="2001-01", end="2001-02"))
    for layer in (celsius, replace(celsius, values=celsius.values + 273.15, unit="K")):
        pressure = derive_layer("e", "saturation_vapour_pressure", GRID, None, None, layer)
        assert pressure.values == pytest.approx(
            23.38, abs=0.01
        )  # the tabled value at 20 °C is 23.39 hPa
    with pytest.raises(UserError, match="`unit`"):
        derive_layer(
            "e", "saturation_vapour_pressure", GRID, None, None, replace(celsius, unit="K")
        )
