import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
import xarray as xr

from tracescape.demo import air_nitrate, isoscape


@pytest.fixture(scope="module")
def isotopes(tmp_path_factory):
    isoscape.generate(folder := tmp_path_factory.mktemp("isotopes"))
    return folder


@pytest.fixture(scope="module")
def air(tmp_path_factory):
    air_nitrate.generate(folder := tmp_path_factory.mktemp("air"))
    return folder


@pytest.fixture(scope="module")
def samples(isotopes):
    gnip = pd.read_csv(isotopes / "gnip.csv", parse_dates=["Date"])
    return pd.concat(
        [gnip, pd.read_excel(isotopes / "national.xlsx", engine="calamine")], ignore_index=True
    )


def truth_at(path, variable, rows, times):
    place = {"lat": rows["Latitude"], "lon": rows["Longitude"], "time": times}
    points = {axis: xr.DataArray(np.asarray(values)) for axis, values in place.items()}
    return xr.load_dataset(path)[variable].sel(points, method="nearest").values


@pytest.mark.parametrize(
    ("module", "fixture", "count"), [(isoscape, "isotopes", 14), (air_nitrate, "air", 197)]
)
def test_a_seed_gives_the_same_bytes(module, fixture, count, request, tmp_path):
    module.generate(tmp_path)
    first, second = (
        {path.name: path.read_bytes() for path in folder.rglob("*.*")}
        for folder in (request.getfixturevalue(fixture), tmp_path)
    )
    assert len(first) == count
    assert first == second
    with zipfile.ZipFile(next(tmp_path.glob("*.xlsx"))) as workbook:
        assert {member.date_time[0] for member in workbook.infolist()} == {1980}
        assert workbook.read("docProps/core.xml").count(b"2000-01-01T") == 2


def test_three_sites_appear_twice_and_two_months_are_sparse(samples):
    series = samples.pivot(index="Date", columns="Site", values="O18")
    gaps = series.corr(lambda a, b: abs(a - b).max()).to_numpy()
    assert (gaps < 0.02).sum() == 2 * 3
    assert series.count(axis=1).iloc[:2].tolist() == [8, 8]
    assert series.count(axis=1).iloc[2:].min() > 35


def test_samples_follow_the_truth_but_for_the_planted_faults(isotopes, samples):
    months = samples["Date"].to_numpy().astype("M8[M]").astype("M8[ns]")
    error = samples["O18"] - truth_at(isotopes / "truth.nc", "d18O", samples, months)
    assert (samples["H2"] - 8 * samples["O18"] < -10).sum() == 5
    assert (error < -8).sum() == 1
    assert error.abs().median() < 0.6


def test_a_few_sites_are_far_from_their_cells_elevation(isotopes, samples):
    sites = samples.drop_duplicates("Site")
    with rasterio.open(isotopes / "elevation.tif") as raster:
        ground = raster.read(1, masked=True).reshape(60, 4, 80, 4).mean(axis=(1, 3))
    cells = np.array([50 - sites["Latitude"], sites["Longitude"] + 40]) * 4
    assert 3 <= (abs(sites["Altitude"] - ground[*cells.astype(int)]) > 300).sum() <= 7


def test_climate_is_laid_out_as_cru_ts(isotopes):
    raw = xr.load_dataset(isotopes / "cru_tmp.nc", decode_cf=False)
    assert (np.diff(raw.lat) == 0.5).all()
    assert raw.time.units == "days since 1900-1-1"
    assert raw.tmp[0, 0, 0] == np.float32(9.96921e36)
    assert raw.stn.dtype.kind == "i"
    classes = pd.read_csv(isotopes / "koeppen.txt", sep=r"\s+")
    assert len(classes) == (raw.tmp[0] < 100).sum()
    assert classes["Cls"].nunique() >= 4


def test_nitrate_peaks_in_winter_and_in_2014(air):
    mean = xr.load_dataset(air / "truth.nc").nitrate.mean(["lat", "lon"])
    assert np.sign(mean.groupby("time.year").mean().diff("year")).values.tolist() == [1, 1, 1, -1]
    seasons = mean.groupby("time.season").mean()
    assert seasons.sel(season="DJF") > 1.4 * seasons.sel(season="JJA")
    sheets = pd.read_excel(air / "nndmn.xlsx", sheet_name=None, engine="calamine")
    rows = sheets["Concentrations"].merge(sheets["Sites"]).dropna()
    assert set(rows["Year"]) == {2012, 2013, 2014, 2015}
    times = pd.to_datetime(rows[["Year", "Month"]].assign(Day=1))
    assert (
        np.corrcoef(rows["pNO3"], truth_at(air / "truth.nc", "nitrate", rows, times))[0, 1] > 0.85
    )
    by_type = rows.groupby("Site type")["pNO3"].mean()
    assert by_type["urban"] > by_type["rural"] > by_type["background"]


def test_omis_screened_field_leaves_out_the_biased_pixels(air):
    group = "HDFEOS/GRIDS/ColumnAmountNO2/Data Fields"
    paths = sorted(air.glob("omi/OMI-Aura_L3-OMNO2d_2013m0[12]*.he5"))
    days = xr.concat(
        [xr.load_dataset(path, engine="netcdf4", group=group) for path in paths], "day"
    )
    clean = days.ColumnAmountNO2TropCloudScreened
    assert days.ColumnAmountNO2Trop.where(clean.isnull()).mean() > 3 * clean.mean()
    assert 0.1 < clean.isnull().mean() < 0.4


def test_regions_cover_the_land(air):
    land = xr.load_dataset(air / "truth.nc").nitrate[0].to_series().dropna().reset_index()
    regions = gpd.read_file(air / "regions.geojson")
    assert len(regions) == 5
    assert shapely.contains_xy(regions.union_all(), land["lon"], land["lat"]).all()
