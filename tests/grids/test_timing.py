import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from builders import geotiff, grid_of, layer_of, netcdf

from tracescape.core.errors import UserError
from tracescape.core.periods import periods
from tracescape.core.time import Time
from tracescape.grids.derived import derive_layer
from tracescape.grids.predictors import monthly_amounts
from tracescape.grids.settings import Predictor
from tracescape.io.rasters.names import dates_in_names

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


MONTHS = pd.date_range("2003-01", "2004-12", freq="MS")
DAYS = pd.date_range("2003-01-01", "2004-12-31")
DEKADS = DAYS[DAYS.day.isin([1, 11, 21])]
PENTADS = DAYS[DAYS.day.isin([1, 6, 11, 16, 21, 26])]
BY_MONTH, BY_YEAR = (Time(start=2003, end=2004, step=step) for step in ("month", "year"))


@pytest.mark.parametrize(
    ("dates", "name"),
    [
        (MONTHS, "CHELSA_pr_{0:%m_%Y}_V.2.1"),
        (MONTHS, "v2.1_{0.month}_{0.year}"),
        (MONTHS, "rain_v2_{0:%m_%Y}_1km"),
        (MONTHS, "rain{0:%m%Y}"),
        (MONTHS[11:13], "rain_{0:%m_%Y}_1km"),
        (MONTHS, "pm25.{0:%Y%m-%Y%m}"),
        (MONTHS[::12], "cover_{0.year}_300m_2021060{number}"),
        (MONTHS[:12], "pm10_{0:%m_%Y}"),
        (MONTHS, "snow{0:%m_%Y}"),
        (MONTHS[::12], "no2_{0.year}"),
        (MONTHS, "rain_{0:%b%Y}"),
        (MONTHS, "rain_{0:%Y_%B}"),
        (MONTHS, "wc2.1_2.5m_prec_{0:%Y-%m}"),
        (MONTHS, "rain_{0:%Y_%m}_30s"),
        (MONTHS, "rain_{0:%d.%m.%Y}"),
        (MONTHS, "cru_1901-2020_{0:y%Ym%m}"),
        (DAYS, "CHELSA_pr_{0:%d_%m_%Y}_V.2.1"),
        (DAYS, "rain_{0:%m-%d-%Y}"),
        (DAYS, "rain_{0:%d%b%Y}"),
        (DAYS, "rain_{0:%Y%m%d}_v2"),
        (DAYS[::8], "MOD16.A{0:%Y%j}.061"),
        (DAYS[5::7], "sst_{0:%G_W%V}"),
        (MONTHS[::3], "rain_Q{0.quarter}_{0.year}"),
        (MONTHS[::12], "gpw_v4_rev11_{0.year}_15_min"),
        (DEKADS, "chirps-v2.0.{0:%Y.%m}.{dekad}"),
        (DEKADS, "rfe{0:%Y_%m}-dk{dekad}.v3"),
        (DEKADS, "ndvi{0:%Y%m}{dekad}"),
        (DEKADS, "ndvi_{0.year}_{number:02}"),
        (PENTADS, "chirps-v2.0.{0:%Y.%m}.{pentad}"),
        (pd.date_range("2003", periods=9, freq="6h"), "t_{0:%Y%m%d%H}"),
    ],
)
def test_dates_in_names(dates, name):
    names = [
        name.format(day, dekad=day.day // 10 + 1, pentad=day.day // 5 + 1, number=i % 36 + 1)
        for i, day in enumerate(dates)
    ]
    np.testing.assert_array_equal(dates_in_names(names), dates.to_numpy())


def files(folder, names, values):
    for name, value in zip(names, values, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        geotiff(folder / f"{name}.tif", np.full((2, 2), value))
    return folder / "**" / "*.tif"


@pytest.mark.parametrize("name", ["pr_%m_%Y_V.2.1", "%b/%Y"])
def test_steps_never_overrule_the_dates_in_names(tmp_path, name):
    path = files(tmp_path, MONTHS.strftime(name), range(24))
    steps = {"start": "2003-01", "step": "month"}
    assert by_period(path, BY_MONTH) == by_period(path, BY_MONTH, steps=steps) == list(range(24))
    (tmp_path / f"{MONTHS[5]:{name}}.tif").unlink()
    with pytest.raises(UserError, match="at 2003-06, but its name says 2003-07-01"):
        by_period(path, Time(start=2003, end=2003), steps=steps)


@pytest.mark.parametrize(
    "names", [MONTHS.strftime("pr_%m_%y"), ["pr_jan", "pr_feb", "pr_mrz", "pr_apr", "pr_mai"]]
)
def test_steps_do_not_date_names_that_are_plainly_out_of_order(tmp_path, names):
    path = files(tmp_path, names, range(len(names)))
    with pytest.raises(UserError, match="do not sort in order of time"):
        by_period(path, None, steps={"start": "2013-01", "step": "month"})


def test_steps_give_a_year_to_months_that_are_spelt_out(tmp_path):
    path = files(tmp_path, MONTHS[10:14].strftime("pr_%b"), range(4))
    winter = Time(start="2003-11", end="2004-02")
    assert by_period(path, winter, steps={"start": "2003-11", "step": "month"}) == [0, 1, 2, 3]


def test_steps_do_not_close_a_gap_in_a_time_axis(tmp_path):
    path = series(tmp_path / "a.nc", range(23), time=MONTHS.delete(4))
    with pytest.raises(UserError, match="lacks 2003-05"):
        by_period(path, None, steps={"start": "2003-01", "step": "month"})


def test_bands_that_were_stacked_in_alphabetical_order(tmp_path):
    months = sorted(range(1, 13), key=str)
    bands = np.array(months)[:, None, None] * np.ones((2, 2))
    path = geotiff(tmp_path / "a.tif", bands, names=[f"prec_{month}" for month in months])
    assert by_period(path, steps="normal") == [*range(1, 13)] * 2


def test_five_yearly_files_count_alike(tmp_path):
    path = files(tmp_path, ["pop_2000", "pop_2005", "pop_2010"], [10, 20, 60])
    assert by_period(path, None) == pytest.approx([30], abs=0.05)


def test_steps_settle_whether_the_day_or_the_month_is_first(tmp_path):
    path = files(tmp_path, MONTHS[:12].strftime("%d_%m_%Y"), range(12))
    year = Time(start=2003, end=2003)
    with pytest.raises(UserError, match="the day or the month first"):
        by_period(path, year)
    assert by_period(path, year, steps={"start": "2003-01", "step": "month"}) == list(range(12))


def test_the_years_in_a_normals_names_are_no_date(tmp_path):
    path = files(tmp_path, [f"pr_{month:02}_1981-2010_V.2.1" for month in range(1, 13)], range(12))
    assert by_period(path) == list(range(12)) * 2


def test_dekads_add_up_and_count_by_their_days(tmp_path):
    names = [f"chirps.{day:%Y.%m}.{day.day // 10 + 1}" for day in DEKADS[:6]]
    path, time = files(tmp_path, names, [0, 0, 31, 7, 0, 28]), Time(start="2003-01", end="2003-02")
    assert by_period(path, time, aggregate="sum") == pytest.approx([31, 35])
    assert by_period(path, time) == pytest.approx([11, 2.5 + 8])


def test_eight_day_totals_are_shared_among_months(tmp_path):
    starts = DAYS[:365:8]
    path = files(tmp_path, starts.strftime("A%Y%j"), [8] * 45 + [5])  # one a day
    totals = by_period(path, Time(start=2003, end=2003), aggregate="sum")
    assert totals == pytest.approx(MONTHS[:12].days_in_month)


def test_months_count_by_their_days(tmp_path):
    path = series(tmp_path / "a.nc", 100 * (MONTHS.month == 2), time=MONTHS)
    assert by_period(path, BY_YEAR) == pytest.approx([2800 / 365, 2900 / 366])
    assert by_period(path, None) == pytest.approx([5700 / 731])
    layer = layer_of(path, GRID, BY_MONTH)
    assert np.average(layer.values[0], weights=layer.step_days()) == pytest.approx(5700 / 731)
    normal = series(tmp_path / "b.nc", 100 * (MONTHS.month == 2)[:12], month=np.arange(1, 13))
    assert by_period(normal, None) == pytest.approx([2825 / 365.25])


@pytest.mark.parametrize(
    ("stamps", "unit", "time", "totals", "total_unit"),
    [
        (MONTHS, "mm/day", BY_YEAR, [730, 732], "mm"),
        (MONTHS, "mm d-1", BY_MONTH, 2 * MONTHS.days_in_month, "mm"),
        (MONTHS, "mm/day", None, [730.5], "mm"),
        (MONTHS, "mm", BY_YEAR, [24, 24], "mm"),
        (MONTHS, "mm/month", BY_YEAR, [24, 24], "mm"),
        (MONTHS, "mm/month", BY_MONTH, [2] * 24, "mm"),
        (MONTHS, "mm/yr", BY_YEAR, [2, 2], "mm"),
        (MONTHS[::12], "mm/day", BY_YEAR, [730, 732], "mm"),
        (MONTHS[::12], "mm/yr", BY_YEAR, [2, 2], "mm"),
        (MONTHS[::12], "mm", None, [2], "mm"),
        (DEKADS, "mm/day", BY_YEAR, [730, 732], "mm"),
        (DEKADS, "mm", None, [72], "mm"),
        (DAYS, "mm/s", BY_YEAR, [730 * 86400, 732 * 86400], "mm"),
        (DAYS.delete(40), "mm/h", BY_MONTH, 48 * MONTHS.days_in_month, "mm"),
        (DAYS + pd.Timedelta("12h"), "mm", BY_MONTH, 2 * MONTHS.days_in_month, "mm"),
        (
            MONTHS,
            "mm/day",
            Time(start="2003-01-01", end="2003-01-02", step="day"),
            [2, 2],
            "mm/day",
        ),
    ],
)
def test_a_sum_integrates_a_rate_and_adds_up_amounts(
    tmp_path, stamps, unit, time, totals, total_unit
):
    path = series(tmp_path / "a.nc", np.full(len(stamps), 2), time=stamps)
    assert by_period(path, time, unit=unit, aggregate="sum") == pytest.approx(totals)
    assert layer_of(path, GRID, time, unit=unit, aggregate="sum").unit == total_unit


def test_a_normal_of_rates_as_totals_and_as_weights(tmp_path):
    path = series(tmp_path / "a.nc", np.full(12, 2), month=np.arange(1, 13))
    assert by_period(path, BY_YEAR, unit="mm/day", aggregate="sum") == pytest.approx([730.5] * 2)
    amounts = monthly_amounts(Predictor(path=path, unit="mm/day"), GRID, BY_YEAR)
    assert amounts(np.array([0]), periods(BY_MONTH)[2:4]).tolist() == [62, 60]
