"""HDF-EOS5 grids, such as OMI's level 3. They have corners in place of coordinates."""

import re
from pathlib import PurePosixPath

import netCDF4
import numpy as np

from tracescape.core.errors import UserError
from tracescape.core.periods import Dates
from tracescape.io.rasters.crs import WGS84
from tracescape.io.rasters.raster import Axis, axis_from_edge, no_crs

_WORLD_FROM_SOUTH = (-180.0, -90.0, 180.0, 90.0)


def is_field(variable: netCDF4.Variable) -> bool:
    return variable.ndim >= 2 and PurePosixPath(variable.group().path).match("/HDFEOS/GRIDS/*/*")


def place_of(
    file: netCDF4.Dataset, field: netCDF4.Variable, crs: str | None, label: str
) -> tuple[dict[str, int], Axis, Axis, str]:
    """Which dimensions are X and Y, their axes, and the CRS."""
    grid = field.group().parent
    text = _description(file, grid.name)
    stated = dict(re.findall(r"(\w+)=(.*)", text))
    if "UpperLeftPointMtrs" in stated:
        left, first, right, last = _corners(stated)
        crs = crs or _crs(stated, label)
    elif span := _numbers(str(getattr(grid, "GridSpan", ""))):
        left, right, first, last = span
    elif grid.name == "ColumnAmountNO2" or grid.name.startswith("OMI"):
        left, first, right, last = _WORLD_FROM_SOUTH  # as every level 3 grid of OMI is
    else:
        raise UserError(f"{label} does not say where its grid lies. Download the whole file again.")
    listed = re.search(rf'"{re.escape(field.name)}".*?\bDimList=(\S+)', text, re.S)
    names = re.findall(r'"(\w+)"', listed[1]) if listed else []
    places = {"Y": field.ndim - 2, "X": field.ndim - 1}
    if {"XDim", "YDim"} <= set(names):
        places = {axis: names.index(f"{axis}Dim") for axis in "XY"}
    width, height = field.shape[places["X"]], field.shape[places["Y"]]
    x = axis_from_edge(left, (right - left) / width, width)
    y = axis_from_edge(first, (last - first) / height, height)
    return places, x, y, crs or WGS84


def granule_date(file: netCDF4.Dataset) -> Dates | None:
    """The day of an Aura file. Its name also holds the day on which it was processed."""
    try:
        stated = file["HDFEOS/ADDITIONAL/FILE_ATTRIBUTES"]
        year, month, day = (int(getattr(stated, f"Granule{p}")) for p in ("Year", "Month", "Day"))
    except LookupError, AttributeError:
        return None
    return np.array([f"{year}-{month:02}-{day:02}"], "datetime64[s]")


def _description(file: netCDF4.Dataset, grid_name: str) -> str:
    """One grid's part of the structural metadata."""
    information = file.groups.get("HDFEOS INFORMATION")
    if information is None or "StructMetadata.0" not in information.variables:
        return ""
    text = information["StructMetadata.0"][...]
    if not isinstance(text, str):
        text = np.ma.filled(text, b"").tobytes().decode()
    parts = re.split(r"(?=GridName=)", text)
    return next((part for part in parts if part.startswith(f'GridName="{grid_name}"')), parts[0])


def _corners(stated: dict[str, str]) -> list[float]:
    """The outer corners of the first cell and of the last. OMI's "upper left" is in the south."""
    corners = _numbers(stated["UpperLeftPointMtrs"]) + _numbers(stated["LowerRightMtrs"])
    if "GCTP_GEO" in stated.get("Projection", "GCTP_GEO"):
        corners = [_degrees(corner) for corner in corners]
    left, upper, right, lower = corners
    origin = stated.get("GridOrigin", "UL").strip()[-2:]
    if origin in ("LL", "LR"):
        upper, lower = sorted([upper, lower])
    if origin in ("UR", "LR"):
        left, right = right, left
    return [left, upper, right, lower]


def _degrees(packed: float) -> float:
    """From the form DDDMMMSSS.SS."""
    degrees, rest = divmod(abs(packed), 1e6)
    minutes, seconds = divmod(rest, 1e3)
    return float(np.copysign(degrees + minutes / 60 + seconds / 3600, packed))


def _crs(stated: dict[str, str], label: str) -> str:
    projection = stated.get("Projection", "GCTP_GEO")
    if "GCTP_GEO" in projection:
        return WGS84
    if "GCTP_SNSOID" in projection:
        radius, *others = _numbers(stated.get("ProjParams", "0"))
        if radius and not any(others[:7]):
            return f"+proj=sinu +R={radius} +units=m"
    raise no_crs(label)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text)]
