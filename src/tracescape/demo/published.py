"""Writers of the layouts in which the papers' gridded data sets are published."""

import zipfile
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import netCDF4
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from tracescape.core.periods import MONTH, Dates, year_of
from tracescape.demo.files import NOTICE
from tracescape.demo.landscape import BOUNDS, centres

Fields = Mapping[str, tuple[NDArray, str]]  # values and unit, by name
OMI_BLANK = np.float32(-1.2676506e30)
_ERA5_ACCUMULATED = ("tp", "ssrd")


def write_willmott_matsuura(stem: Path, months: Dates, values: NDArray) -> None:
    """A file a year, such as `precip.2005`. Each line is a land cell and its twelve months."""
    lat, lon = np.meshgrid(*centres(values.shape), indexing="ij")
    land = ~np.isnan(values[0])
    stem.parent.mkdir(exist_ok=True)
    for year in np.unique(year_of(months)):
        table = np.vstack([lon[land], lat[land], values[year_of(months) == year][:, land]]).T
        np.savetxt(f"{stem}.{year}", table, "%8.3f" * 2 + "%8.1f" * 12)


def write_grun(path: Path, months: Dates, runoff: NDArray) -> None:
    """`runoff` is in mm a month, and GRUN's is in mm a day."""
    days = ((months + MONTH).astype("datetime64[D]") - months).astype(int)
    lat, lon = centres(runoff.shape)
    axes = {
        "time": months.astype("datetime64[ns]"),
        "Y": ("Y", lat, {"units": "degrees_north"}),
        "X": ("X", lon, {"units": "degrees_east"}),
    }
    _write_dataset(path, axes, {"Runoff": (runoff / days[:, None, None], "mm/day")})


def write_wastewater(path: Path, produced: NDArray, treated: NDArray) -> None:
    """As Jones et al. (2021) give it: million m³ a year in each cell, on an axis of one month."""
    lat, lon = centres(produced.shape)
    axes = {
        "month": [1],
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    unit = "million m3/yr"
    _write_dataset(path, axes, {"WWp": (produced[None], unit), "WWt": (treated[None], unit)})


def write_era5(path: Path, months: Dates, fields: Fields) -> None:
    """Monthly means in a zip, in which the accumulated variables have a file of their own."""
    lat, lon = centres(next(iter(fields.values()))[0].shape)
    axes = {
        "valid_time": months.astype("datetime64[ns]"),
        "latitude": ("latitude", lat, {"units": "degrees_north"}),
        "longitude": ("longitude", lon, {"units": "degrees_east"}),
    }
    with TemporaryDirectory() as folder, zipfile.ZipFile(path, "w") as archive:
        for step_type, is_accumulated in (("avgua", False), ("avgad", True)):
            member = Path(folder, f"data_stream-moda_stepType-{step_type}.nc")
            own = {k: v for k, v in fields.items() if (k in _ERA5_ACCUMULATED) == is_accumulated}
            _write_dataset(member, axes, own, GRIB_stepType=step_type)
            archive.writestr(zipfile.ZipInfo(member.name), member.read_bytes())


def _write_dataset(path: Path, axes: dict, fields: Fields, **attributes: str) -> None:
    variables = {
        name: (tuple(axes), values.astype(np.float32), {"units": unit, **attributes})
        for name, (values, unit) in fields.items()
    }
    xr.Dataset(variables, axes, {"comment": NOTICE}).to_netcdf(path, engine="netcdf4")


def write_omi(folder: Path, day: date, fields: Mapping[str, NDArray]) -> None:
    """One day of OMNO2d. Its grid has no coordinates, and its first row is the southernmost."""
    name = f"OMI-Aura_L3-OMNO2d_{day:%Ym%m%d}_v003-2019m1121t082956.he5"
    rows, columns = next(iter(fields.values())).shape
    west, south, east, north = BOUNDS
    folder.mkdir(exist_ok=True)
    with netCDF4.Dataset(folder / name, "w") as file:
        granule = {"GranuleYear": day.year, "GranuleMonth": day.month, "GranuleDay": day.day}
        file.createGroup("HDFEOS/ADDITIONAL/FILE_ATTRIBUTES").setncatts(
            granule | {"comment": NOTICE}
        )
        grid = file.createGroup("HDFEOS/GRIDS/ColumnAmountNO2")
        grid.setncatts(
            {
                "Projection": "Geographic",
                "GridOrigin": "Center",
                "GridSpan": f"({west:g},{east:g},{south:g},{north:g})",
                "GridSpacing": f"({(east - west) / columns:g},{(north - south) / rows:g})",
                "NumberOfLongitudesInGrid": np.int32(columns),
                "NumberOfLatitudesInGrid": np.int32(rows),
            }
        )
        group = grid.createGroup("Data Fields")
        axes = group.createDimension("YDim", rows), group.createDimension("XDim", columns)
        for field, values in fields.items():
            variable = group.createVariable(field, "f4", axes, fill_value=OMI_BLANK)
            variable.setncatts(
                {"Units": "molec/cm2", "MissingValue": OMI_BLANK, "ScaleFactor": 1.0, "Offset": 0.0}
            )
            variable[:] = np.ma.masked_invalid(values[::-1])
