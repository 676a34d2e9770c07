"""NetCDF and HDF5 grids, whatever their axes are called and however they are ordered."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

import netCDF4
import numpy as np
import pyproj
from numpy.typing import NDArray

from tracescape.io.rasters import era5, hdf_eos
from tracescape.io.rasters.crs import WGS84, parse_crs
from tracescape.io.rasters.levels import LEVEL, MEMBER, At, axis_named, choice_needed, places_at
from tracescape.io.rasters.netcdf_grids import (
    DEGREE_CLUES,
    Line,
    clues,
    in_sight,
    lines_of,
    pick_grid,
)
from tracescape.io.rasters.netcdf_length import least_length
from tracescape.io.rasters.netcdf_time import read_time_axis
from tracescape.io.rasters.netcdf_values import attribute, blank_marks, bounds_of, value_reader
from tracescape.io.rasters.raster import (
    Axis,
    Raster,
    keep_open,
    no_crs,
    on_axes,
    regular_axis,
    require_degrees,
)
from tracescape.io.rasters.settings import GeoFile
from tracescape.io.unpacking import BoundedGzip

MAX_UNPACKED_BYTES = 20 * 2**30
_METRES = {
    spelling: metres
    for metres, spellings in {
        1.0: "m meter meters metre metres",
        1000.0: "km kilometer kilometers kilometre kilometres",
        0.3048: "ft foot feet international_foot international_feet",
        1200 / 3937: "us_survey_foot us_survey_feet us-ft ftus foot_us",
    }.items()
    for spelling in spellings.split()
}
_LARGEST_OFFSET = 7e7  # metres; the last Gauss-Krüger zone has a false easting of 60,500 km


def open_netcdf(path: Path, name: str | None, settings: GeoFile, any_variable: bool) -> Raster:
    file, label = _opened(path), path.name
    key = pick_grid(file, name, label, any_variable)
    variable = file[key]
    if hdf_eos.is_field(variable):
        places, x, y, crs = hdf_eos.place_of(file, variable, settings.crs, label)
    else:
        places, x, y, crs = _place_of(variable, settings.crs, label)
    others = {
        d: place for place, d in enumerate(variable.dimensions) if place not in places.values()
    }
    fixed = _chosen(variable, others, settings.at, label)
    versions = others.pop(era5.VERSIONS, None)
    free = [dimension for dimension, place in others.items() if place not in fixed]
    along = _axis_of_steps(variable, free, label, any_variable)
    order = [others.get(along), places["Y"], places["X"]]
    kept, rank = sorted(place for place in order if place is not None), variable.ndim
    choices = [fixed]
    if versions is not None and versions not in fixed:
        choices = [fixed | {versions: version} for version in range(variable.shape[versions])]
    read_values = value_reader(label, settings.nodata)

    def reader(*slices: slice) -> NDArray:
        by_place = dict(zip(order, slices, strict=True))
        indexes = [tuple(by_place.get(p, at.get(p, 0)) for p in range(rank)) for at in choices]
        values, *preliminary = (read_values(_opened(path)[key], index) for index in indexes)
        for later in preliminary:
            values = np.where(np.isnan(values), later, values)
        values = values.transpose([kept.index(place) for place in order if place is not None])
        return values if along else values[None]

    count = variable.shape[others[along]] if along else 1
    time = read_time_axis(in_sight(variable).get(along or _scalar_time(variable)))
    is_from_grib = "grib_to_netcdf" in attribute(file, "history").partition("\n")[0]
    return Raster(
        label,
        *on_axes(x, y, crs),
        reader,
        count,
        hdf_eos.granule_date(file) if time.times is None and count == 1 else time.times,
        time.is_normal,
        attribute(variable, "units") or attribute(variable, "Units").replace("NoUnits", ""),
        spans=time.spans,
        blank_marks=blank_marks(variable),
        variable=variable.name,
        step_type=attribute(variable, "GRIB_stepType") or (era5.UNSTATED if is_from_grib else ""),
    )


def _place_of(
    variable: netCDF4.Variable, crs: str | None, label: str
) -> tuple[dict[str, int], Axis, Axis, str]:
    """Which dimensions are X and Y, their axes, and the CRS."""
    x, y = lines_of(variable, label)
    crs = crs or _crs_of(variable, x.coordinate, label)
    in_degrees = parse_crs(crs).is_geographic
    y_axis = _axis(y, _scale(y.coordinate, crs, variable), label, False)
    if in_degrees:
        require_degrees(y_axis, label)
    x_axis = _axis(x, _scale(x.coordinate, crs, variable), label, in_degrees)
    places = {
        "X": variable.dimensions.index(x.dimension),
        "Y": variable.dimensions.index(y.dimension),
    }
    return places, x_axis, y_axis, crs


def _chosen(
    variable: netCDF4.Variable, others: dict[str, int], at: At, label: str
) -> dict[int, int]:
    """The index that `at` gives along some dimensions, by their place."""
    fixed = {}
    for key, wanted in at.items():
        dimension = axis_named(key, others, label)
        values = _values_along(variable, dimension)
        fixed[others[dimension]] = places_at(wanted, values, dimension, label)[0]
    return fixed


def _values_along(variable: netCDF4.Variable, dimension: str) -> list:
    """A dimension without a coordinate is counted from 0."""
    coordinate = in_sight(variable).get(dimension)
    if coordinate is None or coordinate.ndim != 1:
        return list(range(variable.shape[variable.dimensions.index(dimension)]))
    return np.asarray(coordinate[:]).tolist()


def _axis_of_steps(
    variable: netCDF4.Variable, free: list[str], label: str, any_variable: bool
) -> str:
    """The one further dimension that may be long, if there is any."""
    coordinates = in_sight(variable)
    sizes = dict(zip(variable.dimensions, variable.shape, strict=True))
    long = [d for d in free if sizes[d] > 1]
    dated = [d for d in free if " since " in attribute(coordinates.get(d), "units")]
    long.sort(key=lambda d: d not in dated and not d.lower().startswith(("time", "month", "year")))
    surplus = [d for d in long if d.lower() in LEVEL + MEMBER and dated] or long[1:]
    if surplus and not any_variable:
        raise choice_needed(label, variable.name, surplus[0], _values_along(variable, surplus[0]))
    return next(iter(long + dated), "")


@keep_open
def _opened(path: Path) -> netCDF4.Dataset:
    if path.is_dir():
        from tracescape.io.rasters.zarr_store import Store  # xarray is slow to import

        return Store(path)
    if path.suffix != ".gz":
        return _open_untruncated(path)
    # Unpacked to disk, since CRU TS files would fill the memory. It goes when it is closed.
    with (
        BoundedGzip(path, MAX_UNPACKED_BYTES, "Unpack it, and name the .nc file.") as packed,
        NamedTemporaryFile(suffix=".nc") as unpacked,
    ):
        shutil.copyfileobj(packed, unpacked, 2**20)
        unpacked.flush()
        return _open_untruncated(Path(unpacked.name))


def _open_untruncated(path: Path) -> netCDF4.Dataset:
    file = netCDF4.Dataset(path)
    if file.data_model.startswith("NETCDF3") and path.stat().st_size < least_length(file):
        raise OSError("it is smaller than its variables")
    return file


def _crs_of(variable: netCDF4.Variable, x: netCDF4.Variable, label: str) -> str:
    mapping = in_sight(variable).get(attribute(variable, "grid_mapping"))
    if mapping is not None:
        stated = {name: mapping.getncattr(name) for name in mapping.ncattrs()}
        try:
            return pyproj.CRS.from_cf(stated | _offsets_in_metres(stated, x)).to_wkt()
        except pyproj.exceptions.CRSError, KeyError, ValueError:
            pass
    if clues(x) & set(DEGREE_CLUES["X"]):
        return WGS84
    raise no_crs(label)


def _metres_in_unit(coordinate: netCDF4.Variable) -> float | None:
    return _METRES.get(attribute(coordinate, "units").lower().replace(" ", "_"))


def _offsets_in_metres(mapping: dict, x: netCDF4.Variable) -> dict[str, float]:
    """CF gives the false easting and northing in the unit of the axes, and pyproj wants metres."""
    metres = _metres_in_unit(x) or 1
    names = mapping.keys() & {"false_easting", "false_northing"}
    offsets = {name: float(mapping[name]) * metres for name in names}
    # Some files keep them in metres all the same, which shows in their size.
    return {} if any(abs(offset) > _LARGEST_OFFSET for offset in offsets.values()) else offsets


def _scale(coordinate: netCDF4.Variable, crs: str, variable: netCDF4.Variable) -> float:
    """What turns a coordinate into the unit of the CRS."""
    metres, system = _metres_in_unit(coordinate), parse_crs(crs)
    if metres is None or system.is_geographic:
        return 1
    scale = metres / system.axis_info[0].unit_conversion_factor
    mapping = variable.group().variables.get(attribute(variable, "grid_mapping"))
    # GDAL writes axes in the unit of the CRS, whatever it calls them. "Feet" may be either kind.
    is_by_gdal = metres == 1 and attribute(mapping, "GeoTransform")
    return 1 if is_by_gdal or abs(scale - 1) < 1e-5 else scale


def _axis(line: Line, scale: float, label: str, is_longitude: bool) -> Axis:
    """Cells lie where their bounds say, since a coordinate need not be its cell's centre."""
    centres = line.centres
    bounds = bounds_of(line.coordinate) if line.coordinate.ndim == 1 else None
    if bounds is not None and is_longitude:
        bounds = np.sort(bounds - 360 * np.round((bounds - centres[:, None]) / 360))
    if bounds is None or _bounds_are_uninformative(bounds, centres):
        return regular_axis(centres * scale, label, is_longitude)
    widths = np.diff(bounds).ravel() * scale
    return regular_axis(bounds.mean(axis=1) * scale, label, is_longitude, widths)


def _bounds_are_uninformative(bounds: NDArray, centres: NDArray) -> bool:
    """Whether bounds are those of even, centred cells, or do not belong to these coordinates."""
    lower, upper = bounds.T
    width = np.median(upper - lower)
    slack = width / 20
    if (upper <= lower).any() or ((centres < lower - slack) | (centres > upper + slack)).any():
        return True
    at_pole = np.abs(bounds) == 90  # which cuts a cell short
    is_centred = np.abs(bounds - centres[:, None] - [-width / 2, width / 2]) < slack
    at_pole &= np.abs(bounds - centres[:, None]) < width
    return bool((is_centred | at_pole).all() and is_centred.mean() >= 0.75)


def _scalar_time(variable: netCDF4.Variable) -> str:
    """One step that was cut from a series keeps its date, though not its axis."""
    names, others = attribute(variable, "coordinates").split(), in_sight(variable)
    dates = [n for n in names if " since " in attribute(others.get(n), "units")]
    scalars = [name for name in dates if not others[name].ndim]
    return scalars[0] if len(scalars) == 1 else ""
