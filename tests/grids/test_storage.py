"""The ways in which archives mark blanks, pack values and lay out their axes."""

import gzip
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import rasterio.shutil
import shapely
import xarray as xr
from builders import features, geotiff, grid_of, layer_of, netcdf, text_file

from tracescape.core.errors import UserError
from tracescape.core.periods import MONTH
from tracescape.core.time import Time
from tracescape.io import unpacking
from tracescape.io.rasters import netcdf_file
from tracescape.io.rasters.netcdf_length import least_length

GRID = grid_of((0, 0, 2, 2))
AXES = {"lat": [1.5, 0.5], "lon": [0.5, 1.5]}
PACKING = {"scale_factor": 0.5, "add_offset": 100.0}


def stored(path, kind, numbers, form="NETCDF4", **attributes):
    """Four numbers, written as they are."""
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, centres in AXES.items():
            file.createDimension(name, 2)
            file.createVariable(name, "f8", name)[:] = centres
        fill = attributes.pop("_FillValue", None)
        variable = file.createVariable("v", kind, tuple(AXES), fill_value=fill)
        variable[:] = np.reshape(numbers, (2, 2))
        variable.setncatts(attributes)
    return path


def values_of(path, grid=GRID, **settings):
    return layer_of(path, grid, fill="none", **settings).values.ravel()


@pytest.mark.parametrize(
    ("kind", "numbers", "attributes", "settings"),
    [
        ("f4", [150, 160, 170, np.nan], {}, {}),
        ("f4", [150, 160, 170, -1], {"_FillValue": -1}, {}),
        ("f4", [150, 160, 170, -77.7], {"missing_value": -77.7}, {}),
        ("f4", [150, 160, 170, -1], {"missing_value": "-1"}, {}),
        ("i2", [150, 160, 170, -2], {"missing_value": [-1, -2]}, {}),
        ("i2", [150, 160, 170, -32767], {}, {}),
        ("f4", [150, 160, 170, 1e20], {}, {}),
        ("f8", [150, 160, 170, -1.7e308], {}, {}),
        ("f4", [150, 160, 170, -5], {"valid_min": 0.1}, {}),
        ("f4", [150, 160, 170, -5], {}, {"nodata": -5}),
        ("i2", [100, 120, 140, 900], {**PACKING, "valid_range": np.int16([0, 145])}, {}),
        ("i2", [100, 120, 140, 900], {**PACKING, "valid_range": np.float32([145, 400])}, {}),
        ("i2", [100, 120, 140, -32768], PACKING, {"nodata": -32768}),
        ("i1", [-106, -96, -86, -1], {"_Unsigned": "true", "_FillValue": -1}, {}),
    ],
)
def test_blanks_in_netcdf(tmp_path, kind, numbers, attributes, settings):
    path = stored(tmp_path / "a.nc", kind, numbers, **attributes)
    np.testing.assert_array_equal(values_of(path, **settings), [150, 160, 170, np.nan])


def test_blanks_and_packing_in_geotiff(tmp_path):
    path = geotiff(tmp_path / "a.tif", [[100, 120], [140, -1]])
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.5], [100]
    np.testing.assert_array_equal(values_of(path, nodata=-1), [150, 160, 170, np.nan])
    with rasterio.open(path, "r+") as file:
        file.write_mask(np.array([[True, True], [True, False]]))
    np.testing.assert_array_equal(values_of(path), [150, 160, 170, np.nan])


@pytest.mark.parametrize("mark", [-9999, -999, -99, 255, 9999, 65535, -(2**31)])
def test_an_undeclared_mark_is_never_a_value(tmp_path, mark):
    path = geotiff(tmp_path / "a.tif", [[[1, 2], [3, mark]], [[1, 1], [1, 1]]])
    for settings in ({"variable": ["1", "2"]}, {"variable": "1", "derive": "slope"}):
        with pytest.raises(UserError, match=f"`nodata: {mark}`"):
            layer_of(path, GRID, **settings)
    assert values_of(path, variable=["1", "2"], nodata=mark).tolist() == [2, 3, 4, 1]
    assert values_of(path, variable="1", nodata=np.nan).tolist() == [1, 2, 3, mark]


def test_a_depth_that_equals_a_mark_is_a_value_among_its_like(tmp_path):
    assert values_of(geotiff(tmp_path / "a.tif", [[5, -300], [-900, -999]]))[-1] == -999


def test_an_undeclared_mark_is_noticed_before_it_is_unpacked(tmp_path):
    with pytest.raises(UserError, match="`nodata: -32768`"):
        values_of(stored(tmp_path / "a.nc", "i2", [100, 120, 140, -32768], **PACKING))


def test_an_undeclared_mark_in_polygons(tmp_path):
    path = features(tmp_path / "a.gpkg", [shapely.box(0, 0, 2, 2)], depth=[-9999])
    with pytest.raises(UserError, match="`nodata: -9999`"):
        values_of(path, attribute="depth")


def test_a_mask_of_zeros_and_ones_must_say_which_to_leave_out(tmp_path):
    path = geotiff(tmp_path / "a.tif", [[1, 0], [0, 1]])
    with pytest.raises(UserError, match="`nodata: 0`"):
        grid_of((0, 0, 2, 2), mask=path)
    assert grid_of((0, 0, 2, 2), mask={"path": path, "nodata": 0}).cells.tolist() == [0, 3]


def test_cells_that_do_not_divide_360_keep_their_place(tmp_path):
    lon, lat = np.arange(230, 300, 0.7), np.arange(20, 50, 0.7)
    path = netcdf(tmp_path / "a.nc", lon + 0 * lat[:, None], lat=lat, lon=lon)
    grid = grid_of((-120, 30, -100, 40), 0.5)
    np.testing.assert_allclose(values_of(path, grid), grid.lon + 360, atol=1e-3)


def test_amounts_in_uneven_cells_keep_their_total(tmp_path):
    path = netcdf(tmp_path / "a.nc", np.full((4, 2), 10), lat=[1, 2, 4, 7], lon=[0.5, 1.5])
    grid = grid_of((0, 0.5, 2, 8.5))
    assert values_of(path, grid, per="cell") @ grid.area_km2 == pytest.approx(80, rel=1e-3)


@pytest.mark.parametrize(
    ("crs", "x", "y", "scale"),
    [
        ("EPSG:3035", np.arange(3.5e3, 5e3, 20), np.arange(2.2e3, 3.6e3, 20), 1000),
        (
            "+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 +datum=WGS84",
            np.arange(-15, 5, 0.22),
            np.arange(-10, 8, 0.22),
            1,
        ),
    ],
)
def test_axes_in_kilometres_and_around_a_rotated_pole(tmp_path, crs, x, y, scale):
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    lon, lat = to_degrees.transform(*np.meshgrid(x * scale, y * scale))
    unit = {"units": "km" if scale > 1 else "degrees"}
    mapping = (
        pyproj.CRS(crs).to_cf()
        if scale > 1
        else {
            "grid_mapping_name": "rotated_latitude_longitude",
            "grid_north_pole_latitude": 39.25,
            "grid_north_pole_longitude": -162.0,
        }
    )
    variables = {"v": (("y", "x"), lat + lon, {"grid_mapping": "crs"}), "crs": ((), 0, mapping)}
    xr.Dataset(variables, {"x": ("x", x, unit), "y": ("y", y, unit)}).to_netcdf(tmp_path / "a.nc")
    grid = grid_of((5, 46, 15, 52), 0.5)
    np.testing.assert_allclose(values_of(tmp_path / "a.nc", grid), grid.lat + grid.lon, atol=0.05)


def test_positions_in_metres_need_a_crs(tmp_path):
    metres = [4e6, 4.001e6]
    for path in (
        netcdf(tmp_path / "a.nc", np.ones((2, 2)), y=metres, x=metres),
        netcdf(tmp_path / "b.nc", np.ones((2, 2)), lat=metres, lon=metres),
        text_file(tmp_path / "a.csv", "lon,lat,value\n4000,4000,1\n5000,5000,1\n"),
    ):
        with pytest.raises(UserError, match="`crs`"):
            values_of(path)


def cube(values):
    return np.broadcast_to(np.array(values, float)[:, None, None], (len(values), 2, 2))


def series_of(path, end=2001, **settings):
    return layer_of(path, GRID, Time(start=2001, end=end), **settings).values[0].tolist()


def test_days_of_a_360_day_calendar(tmp_path):
    units = {"units": "days since 2001-01-01", "calendar": "360_day"}
    path = netcdf(tmp_path / "a.nc", cube(range(360)), time=("time", range(360), units), **AXES)
    assert series_of(path) == [14.5 + 30 * month for month in range(12)]


def test_bounds_put_a_stamp_at_the_months_end_in_that_month(tmp_path):
    edges = (pd.date_range("2001", periods=13, freq="MS") - pd.Timestamp("2001")).days
    time = ("time", edges[1:], {"units": "days since 2001-01-01", "bounds": "b"})
    variables = {
        "v": (("time", *AXES), cube(range(12))),
        "b": (("time", "n"), np.c_[edges[:-1], edges[1:]]),
    }
    xr.Dataset(variables, {"time": time, **AXES}).to_netcdf(tmp_path / "a.nc")
    assert series_of(tmp_path / "a.nc") == list(range(12))


def test_months_that_were_cut_from_a_series_keep_their_dates(tmp_path):
    months = xr.DataArray(
        cube(range(12)), {"time": pd.date_range("2001", "2001-12", freq="MS"), **AXES}
    )
    for month in range(12):
        months[month].to_netcdf(tmp_path / f"part{12 - month}.nc")
    assert series_of(tmp_path / "*.nc") == list(range(12))


def test_a_time_axis_that_cannot_be_read_gives_way_to_steps(tmp_path):
    time = ("time", np.arange(12) * 730.5 + 366, {"units": "hour since 0000-01-01 00:00:00"})
    path = netcdf(tmp_path / "a.nc", cube(range(12)), time=time, **AXES)
    with pytest.raises(UserError, match="`steps`"):
        series_of(path)
    assert series_of(path, steps="normal") == list(range(12))


def test_bands_that_are_named_after_months_are_put_in_order(tmp_path):
    months = sorted(
        (day.month_name(), day.month) for day in pd.date_range("2001", "2002", freq="ME")
    )
    names, numbers = zip(*months, strict=True)
    path = geotiff(tmp_path / "a.tif", cube(numbers), names=names)
    assert series_of(path) == series_of(path, steps="normal") == list(range(1, 13))


def with_bounds(path, values, time, bounds, kind="bounds"):
    """`time` and `bounds` are dates."""
    days = [
        (np.array(d, "datetime64[D]") - np.datetime64("1950")).astype(float) for d in (time, bounds)
    ]
    axis = ("time", days[0], {"units": "days since 1950-01-01", kind: "b"})
    variables = {"v": (("time", *AXES), cube(values)), "b": (("time", "n"), days[1])}
    xr.Dataset(variables, {"time": axis, **AXES}).to_netcdf(path)
    return path


@pytest.mark.parametrize("kind", ["bounds", "climatology"])
@pytest.mark.parametrize("stamp", ["middle", "start", "end"])
def test_the_bounds_of_a_climatology_do_not_shift_it(tmp_path, kind, stamp):
    starts, ends = (np.datetime64(first) + np.arange(12) for first in ("1981-01", "2010-02"))
    time = {"middle": ends - np.timedelta64(15, "D"), "start": starts, "end": ends}[stamp]
    bounds, months = np.c_[starts, ends], list(range(1, 13))
    path = with_bounds(tmp_path / "a.nc", months, time, bounds, kind)
    assert series_of(path) == series_of(path, steps="normal") == months
    for m in range(12):
        with_bounds(tmp_path / f"part{12 - m}.nc", [m + 1], time[[m]], bounds[[m]], kind)
    assert series_of(tmp_path / "part*.nc") == months


def test_the_days_of_a_model_calendar_count_alike_despite_their_bounds(tmp_path):
    days = np.arange(360)
    axis = {"units": "days since 2001-01-01", "calendar": "360_day", "bounds": "b"}
    variables = {"v": (("time", *AXES), cube(days)), "b": (("time", "n"), np.c_[days, days + 1])}
    xr.Dataset(variables, {"time": ("time", days, axis), **AXES}).to_netcdf(tmp_path / "a.nc")
    assert series_of(tmp_path / "a.nc") == [14.5 + 30 * month for month in range(12)]


def test_running_means_keep_their_stamps(tmp_path):
    months = np.datetime64("2001-01") + np.arange(12)
    path = with_bounds(
        tmp_path / "a.nc", range(12), months, np.c_[months - 5 * MONTH, months + MONTH]
    )
    assert series_of(path) == list(range(12))


def test_a_step_across_two_months_counts_in_both(tmp_path):
    edges = np.array(["2001-01-01", "2001-01-22", "2001-02-11", "2001-03-01"], "datetime64[D]")
    path = with_bounds(tmp_path / "a.nc", [21, 40, 54], edges[1:], np.c_[edges[:-1], edges[1:]])
    assert series_of(path, "2001-02", aggregate="sum") == pytest.approx([21 + 20, 20 + 54])


def test_the_variables_of_a_grib_file_are_kept_apart(tmp_path):
    source = geotiff(tmp_path / "a.tif", cube([281, 1, 282, 2, 283, 3]))
    messages = {}
    for band in range(6):
        messages[f"BAND_{band + 1}_IDS"] = f"CENTER=98 REF_TIME=2001-0{band // 2 + 1}-01T00:00:00Z"
        parameter = "1 8" if band % 2 else "0 0"
        template = f"{parameter} 2 0 0 0 0 1 0 1 0 0 255 0 0"
        messages[f"BAND_{band + 1}_PDS_PDTN"] = "0"
        messages[f"BAND_{band + 1}_PDS_TEMPLATE_ASSEMBLED_VALUES"] = template
    rasterio.shutil.copy(source, path := tmp_path / "a.grib", driver="GRIB", **messages)
    with pytest.raises(UserError, match=r"several variables.*TMP.*APCP"):
        series_of(path, "2001-03", steps={"start": "2001-01", "step": "month"})
    assert series_of(path, "2001-03", variable="APCP") == pytest.approx([1, 2, 3], abs=0.01)
    assert layer_of(path, GRID, variable="TMP").unit == "K"


@pytest.mark.parametrize("form", ["{}_2001_{:02}", "20010{1}_{0}", "{}_{}"])
def test_the_variables_of_named_bands_or_files_are_kept_apart(tmp_path, form):
    names = [form.format(variable, month) for month in (1, 2, 3) for variable in ("no2", "no3")]
    path = geotiff(tmp_path / "a.tiff", cube([1, 10, 2, 20, 3, 30]), names=names)
    for name in names:
        geotiff(tmp_path / f"{name}.tif", cube([1]))
    steps = {"start": "2001-01", "step": "month"}
    for both in (path, tmp_path / "*.tif"):
        with pytest.raises(UserError, match=r"several .*no2.*no3"):
            series_of(both, "2001-03", steps=steps)
    assert series_of(path, "2001-03", steps=steps, variable="no3") == [10, 20, 30]


@pytest.mark.parametrize(("unit", "metres"), [("km", 1000), ("US_survey_foot", 1200 / 3937)])
@pytest.mark.parametrize("offsets_in_metres", [False, True])
def test_a_false_easting_is_in_the_unit_of_the_axes(tmp_path, unit, metres, offsets_in_metres):
    crs = pyproj.CRS("+proj=lcc +lat_1=50 +lat_2=54 +lat_0=52 +lon_0=12 +x_0=4e5 +y_0=3e5")
    x = y = np.arange(0, 8e5, 2e4)
    lon, lat = pyproj.Proj(crs)(*np.meshgrid(x, y), inverse=True)
    mapping = crs.to_cf()
    if not offsets_in_metres:
        mapping |= {"false_easting": 4e5 / metres, "false_northing": 3e5 / metres}
    if unit == "km" or not offsets_in_metres:
        del mapping["crs_wkt"]
    axes = {name: (name, x / metres, {"units": unit}) for name in "xy"}
    variables = {"v": (("y", "x"), lat + lon, {"grid_mapping": "crs"}), "crs": ((), 0, mapping)}
    xr.Dataset(variables, axes).to_netcdf(tmp_path / "a.nc")
    grid = grid_of((10, 50, 14, 54), 0.25)
    np.testing.assert_allclose(values_of(tmp_path / "a.nc", grid), grid.lat + grid.lon, atol=0.03)


@pytest.mark.parametrize(
    ("lon", "edges", "expected"),
    [
        ([0, 1, 2, 3], [0, 1, 2, 3, 4], [1, 2, 3, 4]),  # named by their western edge
        ([0.5, 2.5], [0, 1, 4], [1, 2, 2, 2]),
        ([3.5, 1.5], [4, 3, 0], [2, 2, 2, 1]),
        ([1, 2, 3], [0, 1.5, 2.5, 4], [1, 1.5, 2.5, 3]),
    ],
)
def test_cells_lie_where_their_bounds_say(tmp_path, lon, edges, expected):
    variables = {
        "v": (("lat", "lon"), np.tile(np.arange(1.0, len(lon) + 1), (2, 1))),
        "b": (("lon", "n"), np.c_[edges[:-1], edges[1:]]),
    }
    axes = {"lat": AXES["lat"], "lon": ("lon", lon, {"bounds": "b"})}
    xr.Dataset(variables, axes).to_netcdf(tmp_path / "a.nc")
    values = values_of(tmp_path / "a.nc", grid_of((0, 0, 4, 1)), resample="average")
    np.testing.assert_allclose(values, expected, 1e-5)


@pytest.mark.parametrize(
    ("numbers", "span", "expected"),
    [
        ([50, 100, 2000, 9000], np.int64([0, 100]), [0.5, 1, 20, 90]),
        ([50, 1000, 2000, 9000], np.int16([0, 100]), [0.5, 10, 20, 90]),
        ([50, 255, 255, 255], np.int64([0, 100]), [0.5, np.nan, np.nan, np.nan]),
        ([50, 9000, 10500, 12000], np.int64([0, 10000]), [0.5, 90, np.nan, np.nan]),
        ([50, 1000, 2000, 10000], np.float32([0, 100]), [0.5, 10, 20, 100]),
    ],
)
def test_a_valid_range_is_read_as_it_was_meant(tmp_path, numbers, span, expected):
    path = stored(tmp_path / "a.nc", "i2", numbers, scale_factor=0.01, valid_range=span)
    np.testing.assert_allclose(values_of(path), expected, 1e-6)


def test_a_valid_range_that_would_blank_most_values_is_refused(tmp_path):
    path = stored(tmp_path / "a.nc", "f4", [40, 281, 282, 283], valid_range=[-50.0, 50.0])
    with pytest.raises(UserError, match="-50 to 50, which would blank 75%"):
        values_of(path)
    assert values_of(path, nodata=np.nan).tolist() == [40, 281, 282, 283]
    np.testing.assert_array_equal(values_of(path, nodata=281), [40, np.nan, np.nan, np.nan])


def test_damaged_and_oversized_archives_are_named(tmp_path, monkeypatch):
    lat = np.arange(50.0)
    xr.DataArray(np.ones((50, 50)), {"lat": lat, "lon": lat}).to_netcdf(
        tmp_path / "a.nc", format="NETCDF3_CLASSIC"
    )
    whole = (tmp_path / "a.nc").read_bytes()
    packed = gzip.compress(whole)
    damaged = [gzip.compress(whole[:9000]), packed[:-50], packed[:12] + bytes(9) + packed[21:]]
    for number, content in enumerate(damaged):
        (path := tmp_path / f"{number}.nc.gz").write_bytes(content)
        with pytest.raises(UserError, match=f"{path.name} cannot be read"):
            values_of(path)
    (path := tmp_path / "large.nc.gz").write_bytes(packed)
    monkeypatch.setattr(netcdf_file, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match=r"large\.nc\.gz unpacks to more than"):
        values_of(path)


@pytest.mark.parametrize("form", ["CLASSIC", "64BIT_OFFSET", "64BIT_DATA"])
@pytest.mark.parametrize(("kind", "steps"), [("f4", 1), ("f4", None), ("i2", None)])
def test_a_classic_file_that_lacks_its_last_four_bytes(tmp_path, form, kind, steps):
    with netCDF4.Dataset(path := tmp_path / "a.nc", "w", format=f"NETCDF3_{form}") as file:
        file.setncatts({"title": "Zürich", "latin": b"\xb5\xb5\xb5", "n": [1.0, 2.0]})
        for name, size in {"lat": 3, "lon": 3, "time": steps}.items():
            file.createDimension(name, size)
            file.createVariable(name, "f8", (name,))[:] = np.arange(size or 1) + 0.5
        file.createVariable("v", kind, ("time", "lat", "lon"))[:] = np.full((1, 3, 3), 7)
    assert values_of(path).tolist() == [7] * 4
    (cut := tmp_path / "cut.nc").write_bytes(path.read_bytes()[:-4])
    with pytest.raises(UserError, match=r"cut\.nc cannot be read"):
        values_of(cut)


def test_a_classic_file_with_a_text_of_no_length_is_whole(tmp_path):
    """Python writes an empty text as one byte, so this one is cut down by hand."""
    with netCDF4.Dataset(path := tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.note = "ABCD"
    path.write_bytes(path.read_bytes()[:60].replace(b"\0\0\0\4ABCD", bytes(4)) + bytes(99))
    with netCDF4.Dataset(path) as file:
        # The magic number and records, three lists' headings, and the name, type and length.
        assert (file.note, least_length(file)) == ("", 8 + 3 * 8 + 16 - 3)


def test_an_oversized_gzip_is_refused_from_its_first_part(tmp_path, monkeypatch):
    content = np.random.default_rng(0).integers(4, size=2**23, dtype=np.uint8).tobytes()
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(content, 1))
    monkeypatch.setattr(unpacking, "_SAMPLE_BYTES", 2**19)
    refusal = pytest.raises(UserError, match=r"a\.gz unpacks to more than")
    with unpacking.BoundedGzip(path, 2**22, "Split it.") as file, refusal:
        file.read(2**20)
    with unpacking.BoundedGzip(path, 2**23 + 2**20, "") as file:
        assert b"".join(iter(lambda: file.read(2**20), b"")) == content


def test_nothing_is_written_to_or_beside_an_input(tmp_path):
    tif = Path(geotiff(tmp_path / "a.tif", [[1, 2], [3, 4]]))
    for path in (tif, stored(tmp_path / "a.nc", "f4", [1, 2, 3, 4])):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert [values_of(path).tolist() for path in before] == [[1, 2, 3, 4]] * 4
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_sea_depths_are_clipped_before_they_reach_a_coastal_cell(tmp_path):
    path = geotiff(tmp_path / "a.tif", [[-4000, 100], [-2000, 300]], size=0.01)
    cell = grid_of((0, 0, 0.02, 0.02), 0.02)
    assert values_of(path, cell, clip=[0, None]).item() == pytest.approx(100)


def test_a_layer_off_the_grid_is_interpolated_and_a_wrong_unit_is_replaced(tmp_path):
    lon = np.arange(-2, 4) + 0.3
    array = xr.DataArray(
        lon + 0 * lon[:, None], {"lat": lon, "lon": lon}, attrs={"units": "m2 s-2"}
    )
    array.to_netcdf(tmp_path / "a.nc")
    layer = layer_of(tmp_path / "a.nc", GRID, unit="m")
    np.testing.assert_allclose(layer.values[:, 0], GRID.lon, atol=1e-5)
    assert layer.unit == "m"


def test_a_prj_that_matches_no_epsg_code(tmp_path):
    crs = pyproj.CRS("+proj=aea +lat_1=29.5 +lat_2=45.5 +lat_0=23 +lon_0=-120 +datum=NAD83")
    head = "ncols 2\nnrows 1\nxllcorner -1000\nyllcorner 1500000\ncellsize 1000\n"
    text_file(tmp_path / "a.prj", crs.to_wkt("WKT1_ESRI"))
    _, lat = pyproj.Proj(crs)(0, 1500500, inverse=True)
    grid = grid_of((-120.005, lat - 0.0025, -119.995, lat + 0.0025), 0.005)
    path = text_file(tmp_path / "a.asc", head + "3 7\n")
    assert values_of(path, grid, resample="nearest").tolist() == [3, 7]


def test_topojson_without_a_crs_and_with_a_polygon_that_crosses_itself(tmp_path):
    path = text_file(
        tmp_path / "a.json",
        '{"type": "Topology", "arcs": [[[0, 0], [4, 4], [4, 0], [0, 4], [0, 0]]], "objects": {"a": '
        '{"type": "GeometryCollection", "geometries": [{"type": "Polygon", "arcs": [[0]]}]}}}',
    )
    with pytest.raises(UserError, match="`crs`"):
        grid_of((0, 0, 4, 4), mask=str(path))
    grid = grid_of((0, 1.6, 4, 2.4), 0.8, mask={"path": str(path), "crs": "EPSG:4326"})
    assert {0, 1, 3, 4} <= set(grid.cells)
