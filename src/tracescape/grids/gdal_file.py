"""GeoTIFFs, ASCII grids and whatever else GDAL opens."""

import re
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.windows import Window

from tracescape.errors import UserError, suggest
from tracescape.grids.blanks import refuse_packed_mark, unpacked
from tracescape.grids.calendar import dates_in_names, months_in_names, normal_dates
from tracescape.grids.geometry import parse_crs
from tracescape.grids.raster import Axis, Raster, keep_open, no_crs, on_axes, require_degrees

_CACHE_BYTES = 256 * 2**20


def open_gdal(path: Path, band: str | None, crs: str | None, nodata: float | None) -> Raster:
    """One named band, or else all bands as steps in time."""
    file = _opened(path)
    at = file.transform
    if at.b or at.d or at.is_identity:
        raise UserError(f"{path.name} is rotated or has no position. Warp it to north-up first.")
    crs = crs or (file.crs and file.crs.to_wkt())
    if not crs:
        raise no_crs(path.name)
    x, y = _axis(at.c, at.a, file.width), _axis(at.f, at.e, file.height)
    if parse_crs(crs).is_geographic:
        require_degrees(y, path.name)
        x = Axis(x.start, x.step, x.index[: round(360 / x.step)])
    names = band_names(path)
    bands = list(file.indexes) if band is None else [_band_number(band, names, path)]

    def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
        file, wanted = _opened(path), bands[steps]
        # By default GDAL keeps blocks until they fill a twentieth of the machine's memory.
        with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES):
            stored = file.read(wanted, window=Window.from_slices(rows, columns), masked=True)
        layers = []
        for layer, number in zip(stored, wanted, strict=True):
            packing = file.scales[number - 1], file.offsets[number - 1]
            if packing != (1, 0) and file.nodata is None:
                refuse_packed_mark(layer.data, path.name, nodata)
            layers.append(unpacked(layer.data, np.ma.getmask(layer), *packing, nodata))
        return np.stack(layers) if layers[1:] else layers[0][None]

    own = [names[number - 1] for number in bands]
    times = dates_in_names(own) if bands[1:] else None
    months = None if times is not None else months_in_names([re.sub(r"\d", "", n) for n in own])
    times = times if months is None else normal_dates(months)
    unit = file.units[bands[0] - 1] or ""
    return Raster(
        path.name, *on_axes(x, y, crs), reader, len(bands), times, months is not None, unit
    )


def band_names(path: Path) -> list[str]:
    descriptions = _opened(path).descriptions
    return [name or str(number) for number, name in enumerate(descriptions, 1)]


@keep_open
def _opened(path: Path) -> rasterio.DatasetReader:
    # GDAL would otherwise leave a file of its own beside a gzipped input.
    with rasterio.Env(CPL_VSIL_GZIP_WRITE_PROPERTIES="NO"):
        return rasterio.open(f"/vsigzip/{path}" if path.suffix == ".gz" else path)


def _axis(edge: float, step: float, size: int) -> Axis:
    index = np.arange(size)
    return Axis(edge, step, index) if step > 0 else Axis(edge + step * size, -step, index[::-1])


def _band_number(band: str, names: list[str], path: Path) -> int:
    if band in names:
        return names.index(band) + 1
    if band.isdigit() and 1 <= int(band) <= len(names):
        return int(band)
    raise UserError(f'{path.name} has no band "{band}". {suggest(band, names)}')
