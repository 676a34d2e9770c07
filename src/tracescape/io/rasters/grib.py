"""GRIB messages, which GDAL gives as bands with tags."""

from collections import Counter
from dataclasses import replace

import numpy as np
import rasterio
from numpy.typing import NDArray

from tracescape.io.rasters import era5
from tracescape.io.rasters.levels import axis_named, choice_needed, places_at
from tracescape.io.rasters.raster import NoSuchVariable, Raster, several_variables
from tracescape.io.rasters.settings import GeoFile

# GDAL would otherwise call every temperature Celsius, though it converts only those of GRIB 2.
OWN_UNITS = {"GRIB_NORMALIZE_UNITS": "NO"}
_UNITS = {"C": "degC", "W*s/m^2": "J/m2", "-": ""}  # where GDAL has a spelling of its own
_ENSEMBLE_TEMPLATES = ("1", "11")
_MEMBER_FIELD = 16  # of those templates


def is_grib(file: rasterio.DatasetReader) -> bool:
    """GRIB's tags also survive a conversion to GeoTIFF."""
    times = {"GRIB_REF_TIME", "GRIB_FORECAST_SECONDS", "GRIB_VALID_TIME"}
    return all(times <= file.tags(number).keys() for number in file.indexes)


def pick_messages(
    file: rasterio.DatasetReader,
    wanted: str | None,
    settings: GeoFile,
    label: str,
    any_variable: bool,
) -> list[int]:
    """The band numbers of one element, at one level and of one member."""
    if wanted and wanted.isdigit() and int(wanted) in file.indexes:
        return [int(wanted)]
    bands = _of_element(file, wanted, label, any_variable)
    at = settings.at
    chosen = {axis_named(key, ("level", "number"), label): value for key, value in at.items()}
    for axis, values_of in (("level", _levels), ("number", _members)):
        values = values_of(file, bands)
        if axis in chosen:
            bands = [bands[place] for place in places_at(chosen[axis], values, axis, label)]
        elif axis == "number" and getattr(settings, "steps", None) and values[-1] == len(bands) - 1:
            break  # one date for all is a template's, and `steps` replaces it
        elif len(set(values)) > 1 and not any_variable:
            raise choice_needed(label, file.tags(bands[0])["GRIB_ELEMENT"], axis, values)
    return bands


def described(raster: Raster, file: rasterio.DatasetReader, bands: list[int]) -> Raster:
    """With the messages' name, unit and times."""

    def seconds(name: str) -> NDArray:
        return np.array([int(file.tags(number)[name].split()[0]) for number in bands])

    # A total or a mean is valid at the end of its interval, so it is dated by the middle.
    start = seconds("GRIB_REF_TIME") + seconds("GRIB_FORECAST_SECONDS")
    times = ((start + seconds("GRIB_VALID_TIME")) // 2).astype("datetime64[s]")
    tags = file.tags(bands[0])
    unit = tags.get("GRIB_UNIT", "").strip("[]")
    unit = raster.unit or _UNITS.get(unit, unit)
    element = tags.get("GRIB_ELEMENT", "")
    return replace(raster, times=times, unit=unit, variable=element, step_type=era5.UNSTATED)


def _of_element(
    file: rasterio.DatasetReader, wanted: str | None, label: str, any_variable: bool
) -> list[int]:
    tags = [file.tags(number) for number in file.indexes]
    kinds = [(tag.get("GRIB_ELEMENT", ""), tag.get("GRIB_SHORT_NAME", "")) for tag in tags]
    elements = list(dict.fromkeys(element for element, _ in kinds))
    if wanted is None and elements[1:] and not any_variable:
        raise several_variables(label, elements)
    name = era5.GRIB_NAMES.get(wanted or "", wanted or elements[0]).upper()
    bands = [
        number
        for number, (element, level) in enumerate(kinds, 1)
        if name in (element.upper(), f"{element} {level}".upper())
    ]
    if not bands:
        raise NoSuchVariable(label, str(wanted), elements)
    return bands


def _levels(file: rasterio.DatasetReader, bands: list[int]) -> list[float | str]:
    """Pressures in hPa, as GRIB 1 has them. Levels of several kinds keep GDAL's names."""
    names = [file.tags(number).get("GRIB_SHORT_NAME", "") for number in bands]
    if len({name.rpartition("-")[2] for name in names}) > 1:
        return list(names)
    descriptions = file.descriptions
    levels: list[float | str] = []
    for number, name in zip(bands, names, strict=True):
        height = name.rpartition("-")[0]
        is_in_pascals = "[Pa]" in (descriptions[number - 1] or "") and height.isdigit()
        levels.append(int(height) / 100 if is_in_pascals else height)
    return levels


def _members(file: rasterio.DatasetReader, bands: list[int]) -> list[float | str]:
    """GDAL tells only GRIB 2's members. Other messages of one time are counted from 0."""
    seen: Counter[tuple[str, str]] = Counter()
    members: list[float | str] = []
    for tags in map(file.tags, bands):
        moment = tags["GRIB_REF_TIME"], tags["GRIB_VALID_TIME"]
        if tags.get("GRIB_PDS_PDTN") in _ENSEMBLE_TEMPLATES:
            members.append(int(tags["GRIB_PDS_TEMPLATE_ASSEMBLED_VALUES"].split()[_MEMBER_FIELD]))
        else:
            members.append(seen[moment])
        seen[moment] += 1
    return members
