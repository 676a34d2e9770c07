"""NetCDF grids, whatever their axes are called and however they are ordered."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

import netCDF4
import numpy as np
import pyproj
from numpy.typing import NDArray

from tracescape.errors import UserError, listing, suggest
from tracescape.grids.calendar import decode_times, normal_dates
from tracescape.grids.geometry import WGS84, parse_crs
from tracescape.grids.netcdf_length import least_length
from tracescape.grids.netcdf_values import read_values
from tracescape.grids.raster import (
    Raster,
    keep_open,
    no_crs,
    on_axes,
    regular_axis,
    require_degrees,
)
from tracescape.periods import Dates
from tracescape.unpacking import BoundedGzip

MAX_UNPACKED_BYTES = 20 * 2**30
_DEGREES = {
    "X": ("degrees_east", "degree_east", "degrees_e", "degree_e", "degreese", "longitude", "lon"),
    "Y": ("degrees_north", "degree_north", "degrees_n", "degree_n", "degreesn", "latitude", "lat"),
}
_CRU_EXTRAS = {"stn", "mae", "maea"}  # station counts and errors, beside each CRU TS variable
_MAP_AXES = {
    "X": ("x", "projection_x_coordinate", "easting", "rlon"),
    "Y": ("y", "projection_y_coordinate", "northing", "rlat"),
}


def open_netcdf(
    path: Path, name: str | None, crs: str | None, nodata: float | None, any_variable: bool
) -> Raster:
    file = _opened(path)
    variable = _pick(file, name, path.name, any_variable)
    name, dimensions = variable.name, variable.dimensions
    x, y = (_coordinate(file, dimensions, axis) for axis in "XY")
    others = [d for d in dimensions if d not in x.dimensions + y.dimensions]
    long = [d for d in others if len(file.dimensions[d]) > 1]
    if len(long) > 1:
        raise UserError(
            f'{path.name}: "{name}" varies along {" and ".join(long)}. Select one level.'
        )
    dated = [d for d in others if " since " in _attribute(file.variables.get(d), "units")]
    along = next(iter(long + dated), None)
    crs = crs or _crs_of(file, variable, x, path.name)
    y_axis, in_degrees = regular_axis(_positions(y, crs), path.name), parse_crs(crs).is_geographic
    if in_degrees:
        require_degrees(y_axis, path.name)
    x_axis = regular_axis(_positions(x, crs), path.name, in_degrees)
    order = [along, y.dimensions[0], x.dimensions[0]]

    def reader(*slices: slice) -> NDArray:
        by_dimension = dict(zip(order, slices, strict=True))
        index = tuple(by_dimension.get(d, 0) for d in dimensions)
        values = read_values(_opened(path)[name], index, path.name, nodata)
        kept = [d for d in dimensions if d in order]
        values = values.transpose([kept.index(d) for d in order if d])
        return values if along else values[None]

    count = len(file.dimensions[along]) if along else 1
    times, is_normal = _times(file, along or _scalar_time(file, variable))
    unit = _attribute(variable, "units")
    return Raster(path.name, *on_axes(x_axis, y_axis, crs), reader, count, times, is_normal, unit)


@keep_open
def _opened(path: Path) -> netCDF4.Dataset:
    if path.suffix != ".gz":
        return _whole(path)
    # Unpacked to disk, since CRU TS files would fill the memory. It goes when it is closed.
    with (
        BoundedGzip(path, MAX_UNPACKED_BYTES, "Unpack it, and name the .nc file.") as packed,
        NamedTemporaryFile(suffix=".nc") as unpacked,
    ):
        shutil.copyfileobj(packed, unpacked, 2**20)
        unpacked.flush()
        return _whole(Path(unpacked.name))


def _whole(path: Path) -> netCDF4.Dataset:
    file = netCDF4.Dataset(path)
    if file.data_model.startswith("NETCDF3") and path.stat().st_size < least_length(file):
        raise OSError("it is smaller than its variables")
    return file


def _attribute(variable: netCDF4.Variable | None, name: str) -> str:
    return str(getattr(variable, name, "")).strip()


def _clues(variable: netCDF4.Variable) -> set[str]:
    stated = (
        _attribute(variable, name) for name in ("units", "standard_name", "long_name", "axis")
    )
    return {text.lower() for text in (variable.name, *stated)}


def _coordinate(file: netCDF4.Dataset, dimensions: tuple, axis: str) -> netCDF4.Variable:
    """The variable that gives positions along one of the dimensions, or None."""
    lines = [v for v in file.variables.values() if v.ndim == 1 and v.dimensions[0] in dimensions]
    return next((v for v in lines if _clues(v) & {*_DEGREES[axis], *_MAP_AXES[axis]}), None)


def _pick(
    file: netCDF4.Dataset, name: str | None, label: str, any_variable: bool
) -> netCDF4.Variable:
    grids = {
        key: variable
        for key, variable in file.variables.items()
        if variable.ndim >= 2
        and all(_coordinate(file, variable.dimensions, axis) is not None for axis in "XY")
        and key.lower() not in _DEGREES["X"] + _DEGREES["Y"]
    }
    if not grids:
        raise UserError(
            f"{label} has no variable on one-dimensional x and y axes. Regrid it first."
        )
    if name and name not in grids:
        raise UserError(f'{label} has no variable "{name}". {suggest(name, grids)}')
    if not name and grids.keys() - _CRU_EXTRAS:
        grids = {key: variable for key, variable in grids.items() if key not in _CRU_EXTRAS}
    if not name and len(grids) > 1 and not any_variable:
        raise UserError(f"{label} has several variables. Set `variable`. {listing(grids)}")
    return grids[name or next(iter(grids))]


def _crs_of(
    file: netCDF4.Dataset, variable: netCDF4.Variable, x: netCDF4.Variable, label: str
) -> str:
    mapping = file.variables.get(_attribute(variable, "grid_mapping"))
    if mapping is not None:
        try:
            return pyproj.CRS.from_cf({k: mapping.getncattr(k) for k in mapping.ncattrs()}).to_wkt()
        except (pyproj.exceptions.CRSError, KeyError):
            pass
    if _clues(x) & set(_DEGREES["X"]):
        return WGS84
    raise no_crs(label)


def _positions(coordinate: netCDF4.Variable, crs: str) -> NDArray:
    in_km = _attribute(coordinate, "units").lower() in ("km", "kilometer", "kilometers")
    scale = 1000 / parse_crs(crs).axis_info[0].unit_conversion_factor if in_km else 1
    return np.ma.filled(coordinate[:].astype(float), np.nan) * scale


def _scalar_time(file: netCDF4.Dataset, variable: netCDF4.Variable) -> str:
    """One step that was cut from a series keeps its date, though not its axis."""
    names = _attribute(variable, "coordinates").split()
    dates = [n for n in names if " since " in _attribute(file.variables.get(n), "units")]
    scalars = [name for name in dates if not file[name].ndim]
    return scalars[0] if len(scalars) == 1 else ""


def _times(file: netCDF4.Dataset, dimension: str) -> tuple[Dates | None, bool]:
    """The date of each step, and whether they are the months of a normal."""
    axis = file.variables.get(dimension)
    if axis is None or np.dtype(axis.dtype).kind not in "iuf":
        return None, False
    values, units = (
        np.ma.filled(axis[...].astype(float), np.nan).reshape(-1),
        _attribute(axis, "units"),
    )
    if " since " in units:
        # Some models stamp a month with its end, which is the first of the next. Bounds tell.
        if (bounds := file.variables.get(_attribute(axis, "bounds"))) is not None:
            values = np.asarray(bounds[:], float).reshape(-1, 2).mean(axis=1)
        try:
            times = decode_times(values, units, _attribute(axis, "calendar") or "standard")
        except (ValueError, OverflowError):
            return None, False  # such as the year 0 of some normals; `steps` can date them
        months = times.astype("datetime64[M]").astype(int) % 12
        is_climatology = _attribute(axis, "climatology") or times[0] < np.datetime64("0002")
        if is_climatology and sorted(months) == list(range(12)):
            return normal_dates(months), True
        return times, False
    if not dimension.lower().startswith(("month", "time", "year")):
        return None, False
    if sorted(values) == list(range(1, 13)):
        return normal_dates(values.astype(int) - 1), True
    if ((values >= 1700) & (values <= 2300)).all():
        return decode_times(values, "years since 0", ""), False
    return None, False
