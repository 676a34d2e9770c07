"""The layouts in which public grids are published."""

import os
import tarfile
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
import rasterio.shutil
import xarray as xr
from builders import features, geotiff, grid_of, layer_of
from shapely import box

from tracescape.core.errors import UserError
from tracescape.core.time import Time
from tracescape.grids.predictors import resample_layer
from tracescape.grids.settings import Imputation
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.settings import LayerFile
from tracescape.maps.scenarios import changed_layers
from tracescape.maps.settings import Change
from tracescape.pipeline.inputs import missing_files
from tracescape.pipeline.linked_files import supplied_files
from tracescape.study.study import Study

GRID = grid_of((10, 40, 12, 42))
YEAR = Time(start="2005-01", end="2005-12", step="month")
MONTHS = pd.date_range("2005-01", periods=12, freq="MS")
AXES = {"latitude": [41.5, 40.5], "longitude": [10.5, 11.5]}


def opened(path, **settings):
    return open_raster(LayerFile(path=str(path), **settings))


def everything(raster):
    return raster.read(slice(None), *map(range, raster.frame.shape))


def era5(path, variables, attrs=None, **leading):
    """Each variable is given along the leading axes, and is the same in every cell."""
    cells = {
        name: (
            (*leading, *AXES),
            np.asarray(values, "f4")[..., None, None] * np.ones((2, 2)),
            attrs,
        )
        for name, values in variables.items()
    }
    xr.Dataset(cells, leading | AXES).to_netcdf(path)
    return path


def hdf_eos(path, corners, projection="HE5_GCTP_GEO", day=1):
    with netCDF4.Dataset(path, "w") as file:
        fields = file.createGroup("HDFEOS/GRIDS/ColumnAmountNO2/Data Fields")
        shape = fields.createDimension("phony_dim_0", 2), fields.createDimension("phony_dim_1", 4)
        for name in ("ColumnAmountNO2", "ColumnAmountNO2TropCloudScreened"):
            field = fields.createVariable(name, "i2", shape)
            field[:] = [[1, 2, 3, 4], [5, 6, 7, -5]]
            field.setncatts(
                {"ScaleFactor": 10.0, "Offset": 1.0, "MissingValue": -5, "Units": "molec/cm2"}
            )
        granule = {"GranuleYear": 2005, "GranuleMonth": 3, "GranuleDay": day}
        file.createGroup("HDFEOS/ADDITIONAL/FILE_ATTRIBUTES").setncatts(granule)
        text = file.createGroup("HDFEOS INFORMATION").createVariable("StructMetadata.0", str)
        text[...] = (
            f'GROUP=GRID_1\n\tGridName="ColumnAmountNO2"\n\tUpperLeftPointMtrs={corners[:2]}\n'
            f"\tLowerRightMtrs={corners[2:]}\n\tProjection={projection}\n\tProjParams=(6371007.181,0,0)\n"
        )
    return path


def test_omi_begins_in_the_south_and_has_its_own_names_for_scale_and_blanks(tmp_path):
    for day in (1, 2):
        name = f"OMI-Aura_L3-OMNO2d_2005m030{day}_v003-2019m1121t08295{day}.he5"
        hdf_eos(tmp_path / name, (-180e6, -90e6, 180e6, 90e6), day=day)
    raster = opened(tmp_path / "*.he5", variable="ColumnAmountNO2TropCloudScreened")
    np.testing.assert_equal(raster.read_whole(), [[51, 61, 71, np.nan], [11, 21, 31, 41]])
    assert (raster.frame.bounds, raster.unit) == ((-180, -90, 180, 90), "molec/cm2")
    assert list(raster.times) == list(pd.to_datetime(["2005-03-01", "2005-03-02"]))
    with pytest.raises(UserError, match=r"several variables.*ColumnAmountNO2TropCloudScreened"):
        opened(tmp_path / name)


def test_hdf_eos_corners_are_packed_degrees_or_metres(tmp_path):
    path = hdf_eos(tmp_path / "a.h5", (-10030000.0, 41e6, -8030000.0, 40e6))
    raster = opened(path, variable="ColumnAmountNO2")
    assert (raster.frame.bounds, raster.read_whole()[0, 0]) == ((-10.5, 40, -8.5, 41), 11)
    path = hdf_eos(tmp_path / "b.h5", (0, 2000, 4000, 0), "HE5_GCTP_SNSOID")
    frame = opened(path, variable="ColumnAmountNO2").frame
    assert (frame.bounds, frame.geographic) == ((0, 0, 4000, 2000), False)


def test_a_variable_in_a_group_finds_the_axes_above_it(tmp_path):
    xr.Dataset(coords=AXES | {"time": MONTHS[:2]}).to_netcdf(path := tmp_path / "no suffix")
    with netCDF4.Dataset(path, "a") as file:
        for value, group in enumerate(["Grid", "Other"]):
            file.createVariable(f"{group}/rain", "f4", ("time", *AXES))[:] = value
    raster = opened(path, variable="/Other/rain")
    assert (everything(raster) == 1).all()
    assert list(raster.times) == list(MONTHS[:2])
    with pytest.raises(UserError, match="Grid/rain"):
        opened(path, variable="rain")


def test_two_dimensional_coordinates_must_be_regular(tmp_path):
    lat, lon = np.meshgrid([40.5, 41.5, 42.5], [10.5, 11.5])
    for name, shear in (("regular.nc", 0), ("curved.nc", 0.3)):
        places = {"lat": (("i", "j"), lat + shear * lon), "lon": (("i", "j"), lon)}
        xr.Dataset({"v": (("i", "j"), lat * 100 + lon)}, places).to_netcdf(tmp_path / name)
    assert opened(tmp_path / "regular.nc").read_whole()[0].tolist() == [4260.5, 4261.5]
    with pytest.raises(UserError, match="curved"):
        opened(tmp_path / "curved.nc")


def test_final_and_preliminary_era5_are_one_series(tmp_path):
    values = [[1, np.nan], [2, 9], [np.nan, 3]]
    path = era5(tmp_path / "a.nc", {"t2m": values}, time=MONTHS[:3], expver=[1, 5])
    assert everything(opened(path))[:, 0, 0].tolist() == [1, 2, 3]


def test_monthly_era5_may_write_its_dates_as_numbers(tmp_path):
    attrs = {"GRIB_stepType": "avgad", "units": "m"}
    path = era5(tmp_path / "a.nc", {"tp": [1] * 12}, attrs, date=20050001 + 100 * MONTHS.month)
    assert layer_of(path, GRID, YEAR, aggregate="sum").values[0, :2].tolist() == [31, 28]


def test_the_time_at_which_a_modis_file_was_made_is_not_its_date(tmp_path):
    for year, made in ((2005, 2022105101010), (2006, 2022106101010)):
        geotiff(tmp_path / f"MOD44B.A{year}065.h10v04.061.{made}.tif", np.ones((2, 2)))
    assert list(opened(tmp_path / "*.tif").times) == list(
        pd.to_datetime(["2005-03-06", "2006-03-06"])
    )


def test_at_chooses_a_level_and_a_member(tmp_path):
    axes = {"number": [0, 1], "valid_time": MONTHS[:2], "pressure_level": [850.0, 500.0]}
    path = era5(tmp_path / "a.nc", {"t": np.arange(8).reshape(2, 2, 2)}, **axes)
    assert everything(opened(path, at={"level": 500, "number": 1}))[:, 0, 0].tolist() == [5, 7]
    with pytest.raises(UserError, match=r"at: {pressure_level: 850}"):
        opened(path, at={"number": 1})
    with pytest.raises(UserError, match=r"no pressure_level 700.*850"):
        opened(path, at={"level": 700})


def test_a_zip_of_era5_is_searched_for_the_variable_and_monthly_rain_is_a_daily_rate(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "era5.zip", "w") as archive:
        for name, kind, unit in (("t2m", "avgua", "K"), ("tp", "avgad", "m")):
            attrs = {"GRIB_stepType": kind, "units": unit}
            member = era5(tmp_path / f"{kind}.nc", {name: [2] * 12}, attrs, valid_time=MONTHS)
            archive.write(member, member.name)
    assert (layer_of(path, GRID, YEAR, variable="t2m").values == 2).all()
    rain = layer_of(path, GRID, YEAR, variable="tp", aggregate="sum")
    assert (rain.values[0, :2].tolist(), rain.unit) == ([62, 56], "m")
    with pytest.raises(UserError, match="several variables"):
        opened(path)


def test_an_hour_of_rain_that_ends_at_midnight_counts_for_the_day_before(tmp_path):
    hours = pd.date_range("2005-01-01 01:00", "2005-03-01", freq="h")
    attrs = {"GRIB_stepType": "accum", "units": "m"}
    path = era5(tmp_path / "a.nc", {"tp": hours == "2005-02-01"}, attrs, valid_time=hours)
    time = Time(start="2005-01", end="2005-02", step="month")
    assert layer_of(path, GRID, time, aggregate="sum").values[0] == pytest.approx([1, 0])


def running_totals(hours, amounts):
    """As ERA5-Land has them: since midnight, with the whole day's at the next midnight."""
    return pd.Series(amounts, hours).groupby((hours - pd.Timedelta("1h")).date).cumsum()


@pytest.mark.parametrize("every", [1, 6])
@pytest.mark.parametrize("variable", ["tp", "sshf"])
def test_totals_since_midnight_are_differenced_across_files(tmp_path, variable, every):
    hours = pd.date_range("2005-01-01 01:00", "2005-03-01", freq="h")
    showers = np.random.default_rng(0).exponential(size=len(hours)).round()
    amounts = showers if variable == "tp" else 0.5 - np.cos(2 * np.pi * hours.hour / 24)
    totals = running_totals(hours, amounts)[hours.hour % every == 0]
    for month, part in totals.groupby(totals.index.month):
        attrs = {"GRIB_stepType": "accum", "units": "m" if variable == "tp" else "J m**-2"}
        era5(tmp_path / f"{month}.nc", {variable: part}, attrs, valid_time=part.index)
    time = Time(start="2005-01", end="2005-02", step="month")
    layer = layer_of(tmp_path / "*.nc", GRID, time, aggregate="sum")
    by_month = np.add.reduceat(np.asarray(amounts), [0, 31 * 24])
    assert layer.values[0] == pytest.approx(by_month, rel=1e-4)


def test_hourly_sunshine_is_no_running_total_where_the_sun_sets_at_midnight_utc(tmp_path):
    hours = pd.date_range("2005-01-01 01:00", "2005-02-01", freq="h")
    sun = np.cos(2 * np.pi * (hours.hour.to_numpy() - 21) / 24).clip(min=0.5) - 0.5
    attrs = {"GRIB_stepType": "accum", "units": "J m**-2"}
    path = era5(tmp_path / "a.nc", {"ssrd": sun}, attrs, valid_time=hours)
    assert everything(opened(path))[:, 0, 0] == pytest.approx(sun)


def test_a_few_hours_of_each_day_need_their_unit(tmp_path):
    hours = pd.date_range("2005-01-01", "2005-01-31 18:00", freq="6h")
    attrs = {"GRIB_stepType": "accum", "units": "m"}
    path = era5(tmp_path / "a.nc", {"tp": [2, 1, 3, 1] * 31}, attrs, valid_time=hours)
    time = Time(start="2005-01", end="2005-01", step="month")
    with pytest.raises(UserError, match=r"only some hours.*`m/h`"):
        layer_of(path, GRID, time, aggregate="sum")
    assert layer_of(path, GRID, time, aggregate="sum", unit="m/h").values == pytest.approx(1302)


def test_monthly_radiation_with_a_grib_message_a_file_is_a_daily_rate(tmp_path):
    for month in MONTHS:
        start = int(month.timestamp()) - 6 * 3600
        with rasterio.open(geotiff(tmp_path / f"{month:%m}.tif", np.full((2, 2), 2.0)), "r+") as f:
            times = {"GRIB_REF_TIME": start, "GRIB_VALID_TIME": start + 43200}
            names = {"GRIB_ELEMENT": "SSRD", "GRIB_UNIT": "[W*s/m^2]"}
            f.update_tags(1, GRIB_FORECAST_SECONDS=43200, **times, **names)
    layer = layer_of(tmp_path / "*.tif", grid_of((0, 0, 2, 2)), YEAR, aggregate="sum")
    assert layer.values[0, :2].tolist() == [62, 56]


@pytest.mark.parametrize("layout", ["rain_%y%m", "rain_%m%y", "no2.%m.%y", "rain_%b%y"])
def test_steps_put_names_with_short_years_in_order(tmp_path, layout):
    for place, month in enumerate(pd.date_range("1999-11", periods=15, freq="MS")):
        geotiff(tmp_path / f"{month:{layout}}.tif", np.full((2, 2), place))
    raster = opened(tmp_path / "*.tif", steps={"start": "1999-11", "step": "month"})
    assert everything(raster)[np.argsort(raster.times), 0, 0].tolist() == list(range(15))
    with pytest.raises(UserError, match="Rename"):
        opened(tmp_path / "*.tif", steps={"start": "1999-10", "step": "month"})


def test_grib_has_levels_members_and_its_own_unit(tmp_path):
    source = geotiff(tmp_path / "a.tif", np.arange(280.0, 284)[:, None, None] * np.ones((2, 2)))
    messages = {"DISCIPLINE": 0, "PDS_PDTN": 1, "INPUT_UNIT": "K"}
    for band, (pascals, member) in enumerate([(85000, 3), (85000, 4), (50000, 3), (50000, 4)], 1):
        fields = f"0 0 4 0 0 0 0 1 0 100 0 {pascals} 255 0 0 3 {member} 2"
        messages[f"BAND_{band}_PDS_TEMPLATE_ASSEMBLED_VALUES"] = fields
    rasterio.shutil.copy(source, path := tmp_path / "a.grib", driver="GRIB", **messages)
    raster = opened(path, at={"level": 500, "member": 4})
    assert (raster.read_whole()[0, 0], raster.unit, raster.count) == (283, "K", 1)
    with pytest.raises(UserError, match=r"at: {level: 850}"):
        opened(path)


def test_tiles_are_joined_for_each_date(tmp_path):
    for day in (1, 17, 33):
        for h, v in ((0, 0), (1, 0), (1, 1)):
            name = f"MOD13A2.A2005{day:03}.h1{h}v0{v}.061.2020{day + h:03}101010.tif"
            if (day, v) != (17, 1):
                values = day + 100 * h + np.array([[0.0, 0.25], [0.5, 0.75]])
                geotiff(tmp_path / name, values, west=2 * h, north=4 - 2 * v)
    raster = opened(tmp_path / "MOD*.tif")
    assert raster.frame.bounds == (0, 0, 4, 4)
    assert list(raster.times) == list(pd.to_datetime(["2005-01-01", "2005-01-17", "2005-02-02"]))
    middle = raster.read(slice(1, 3), range(1, 3), range(1, 3))
    expected = [[[17.75, 117.5], [np.nan, np.nan]], [[33.75, 133.5], [np.nan, 133]]]
    np.testing.assert_equal(middle, expected)
    first = open_raster(LayerFile(path=str(tmp_path / "MOD*.tif")), first_layer=True)
    assert first.frame.bounds == (0, 0, 4, 4)


@pytest.mark.parametrize("other", [{"west": 4.5}, {"west": 4, "size": 2}, {"west": 1}])
def test_files_that_do_not_fit_side_by_side_are_no_tiles(tmp_path, other):
    geotiff(tmp_path / "a.tif", np.ones((4, 4)))
    geotiff(tmp_path / "b.tif", np.ones((4, 4)), **other)
    with pytest.raises(UserError, match="different grids"):
        opened(tmp_path / "*.tif")


def test_hdf4_is_refused_with_the_command_that_converts_it(tmp_path):
    (path := tmp_path / "a.hdf").write_bytes(b"\x0e\x03\x13\x01" + bytes(100))
    with pytest.raises(UserError, match=r"gdal_translate -sds a\.hdf a\.tif"):
        opened(path)


def test_willmott_and_matsuura_are_read_loose_or_in_their_archive(tmp_path):
    with tarfile.open(tmp_path / "precip.tar.gz", "w:gz") as archive:
        for year in (2005, 2006):
            lines = [
                f"{lon:8.3f}{lat:8.3f}" + "".join(f"{year - lat + m:8.1f}" for m in range(13))
                for lon, lat in ((-179.75, 71.0), (-179.75, 70.5), (-179.25, 71.0))
            ]
            (path := tmp_path / f"precip.{year}").write_text("\n".join(lines))
            archive.add(path, path.name)
    for name in ("precip.20*", "precip.tar.gz"):
        raster = opened(tmp_path / name)
        assert (raster.count, raster.unit, raster.times[13]) == (24, "mm", np.datetime64("2006-02"))
        np.testing.assert_equal(everything(raster)[13], [[1936, 1936], [1936.5, np.nan]])


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize("version", [2, 3])
def test_a_zarr_store_is_read_as_netcdf_is_and_stands_for_its_files(tmp_path, version):
    rain = xr.DataArray([[[1.5, np.nan], [2, 3]], [[4, 5], [6, 7]]], {"time": MONTHS[:2], **AXES})
    packing = {"rain": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}}
    dataset = xr.Dataset({"rain": rain.assign_attrs(units="mm"), "other": rain})
    dataset.to_zarr(path := tmp_path / "a.zarr", zarr_format=version, encoding=packing)
    raster = opened(path, variable="rain")
    np.testing.assert_equal(everything(raster), rain.to_numpy())
    assert (list(raster.times), raster.unit) == (list(MONTHS[:2]), "mm")
    settings = LayerFile(path=str(path))
    assert set(supplied_files(settings)) == {file for file in path.rglob("*") if file.is_file()}
    assert not missing_files(settings)


def test_a_zarr_store_from_gdal_keeps_its_crs(tmp_path):
    source = geotiff(tmp_path / "a.tif", [[1, 2], [3, 4]], size=1000, crs="EPSG:3035")
    rasterio.shutil.copy(source, tmp_path / "a.zarr", driver="Zarr")
    raster = opened(tmp_path / "a.zarr")
    assert raster.read_whole().tolist() == [[1, 2], [3, 4]]
    assert (raster.frame.bounds, raster.frame.geographic) == ((0, 0, 2000, 2000), False)


@pytest.mark.parametrize("name", ["a.geojson", "a.shp.zip"])
def test_polygons_need_no_suffix(tmp_path, name):
    features(tmp_path / name, [box(10, 40, 12, 42)], height=[7.0])
    path = (tmp_path / name).rename(tmp_path / "download")
    assert layer_of(path, GRID, attribute="height").values == pytest.approx(7)


def test_wind_speed_is_taken_before_any_mean(tmp_path):
    winds = {"u10": [3, -3] * 6, "v10": [-4, 4] * 6}
    path = str(era5(tmp_path / "a.nc", winds, {"units": "m s**-1"}, time=MONTHS))
    predictors = {
        "u": {"path": path, "variable": "u10"},
        "v": {"path": path, "variable": "v10"},
        "named": {"derive": "wind_speed", "from": ["u", "v"]},
        "own": {"derive": "wind_speed", "path": path, "variable": ["u10", "v10"]},
    }
    target, observations = {"name": "x", "unit": "mg/L"}, [{"path": path, "unit": "mg/L"}]
    study = Study(name="a", target=target, observations=observations, predictors=predictors)
    for name in ("named", "own"):
        settings = study.layer_files[name]
        as_a_job_has_it = type(settings).model_validate_json(settings.model_dump_json())
        layer = resample_layer(name, as_a_job_has_it, GRID, None)
        assert layer.values == pytest.approx(5)
        assert layer.unit == "m s**-1"
    base = [
        resample_layer(name, settings, GRID, None) for name, settings in study.layer_files.items()
    ]
    stronger = {"v": Change(scale=2)}
    changed = changed_layers(stronger, study.predictors, base, GRID, None, None, Imputation())
    assert list(changed.by_name) == ["v", "named"]
    assert changed.by_name["named"].values == pytest.approx(np.hypot(3, 8))


@pytest.mark.skipif("TRACESCAPE_DATA" not in os.environ, reason="TRACESCAPE_DATA is not set")
@pytest.mark.filterwarnings("ignore:variable .* has non-conforming")
def test_real_reanalyses():
    folder = Path(os.environ["TRACESCAPE_DATA"], "formats")
    raster = opened(folder / "era5-2mt-2019-03-uk.grib", variable="t2m")
    values = everything(raster)
    assert (values.shape, raster.unit) == ((744, 33, 49), "K")
    assert values.mean(dtype=float) == pytest.approx(280.774, abs=1e-3)
    assert list(raster.times) == list(pd.date_range("2019-03", periods=744, freq="h"))
    raster = opened(folder / "eraint_uvz.nc", variable="u", at={"level": 500, "month": 7})
    with xr.open_dataset(folder / "eraint_uvz.nc") as file:
        np.testing.assert_allclose(raster.read_whole(), file.u.sel(level=500, month=7), atol=1e-4)
