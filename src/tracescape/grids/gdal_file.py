"""GeoTIFFs, ASCII grids and whatever else GDAL opens."""

from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.windows import Window

from tracescape.errors import UserError, suggest
from tracescape.grids.calendar import dates_in_names
from tracescape.grids.geometry import parse_crs
from tracescape.grids.raster import Axis, Raster, keep_open, no_crs, on_axes


def open_gdal(path: Path, band: str | None, crs: str | None) -> Raster:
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
        if abs(y.start) > 100:
            raise UserError(f"{path.name} has coordinates that are not degrees. Check its `crs`.")
        x = Axis(x.start, x.step, x.index[: round(360 / x.step)])
    names = band_names(path)
    bands = list(file.indexes) if band is None else [_band_number(band, names, path)]

    def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
        file, wanted = _opened(path), bands[steps]
        stored = file.read(wanted, window=Window.from_slices(rows, columns), masked=True)
        values = stored.astype(np.float32).filled(np.nan)
        for layer, number in zip(values, wanted, strict=True):
            if (packing := (file.scales[number - 1], file.offsets[number - 1])) != (1, 0):
                layer[:] = layer * packing[0] + packing[1]
        return values

    times = dates_in_names([names[number - 1] for number in bands]) if bands[1:] else None
    unit = file.units[bands[0] - 1] or ""
    return Raster(path.name, *on_axes(x, y, crs), reader, len(bands), times, unit=unit)


def band_names(path: Path) -> list[str]:
    descriptions = _opened(path).descriptions
    return [name or str(number) for number, name in enumerate(descriptions, 1)]


@keep_open
def _opened(path: Path) -> rasterio.DatasetReader:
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
