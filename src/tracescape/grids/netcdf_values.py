"""A NetCDF variable's values. The library's own masking passes over attributes of the wrong type,
which many archives have."""

from contextlib import suppress

import netCDF4
import numpy as np
from numpy.typing import NDArray

from tracescape.grids.blanks import is_any, refuse_packed_mark, unpacked


def read_values(
    variable: netCDF4.Variable, index: tuple, label: str, nodata: float | None
) -> NDArray[np.float32]:
    variable.set_auto_maskandscale(False)
    stored = np.asarray(variable[index])
    (scale,), (offset,) = (
        _numbers(variable, "scale_factor") or [1],
        _numbers(variable, "add_offset") or [0],
    )
    is_packed = (scale, offset) != (1, 0)
    marks = _numbers(variable, "_FillValue") + _numbers(variable, "missing_value")
    blank = is_any(stored, marks)
    if stored.itemsize > 1 and "_FillValue" not in variable.ncattrs():
        blank |= stored == netCDF4.default_fillvals[stored.dtype.str[1:]]  # never written
    span = _numbers(variable, "valid_range") or [
        *(_numbers(variable, "valid_min") or [-np.inf]),
        *(_numbers(variable, "valid_max") or [np.inf]),
    ]
    if str(getattr(variable, "_Unsigned", "")).lower() == "true" and stored.dtype.kind == "i":
        stored = stored.view(stored.dtype.str.replace("i", "u"))
        span = [edge + 256**stored.itemsize * (edge < 0) for edge in span]
    if is_packed and not marks and not blank.any() and np.isinf(span).all():
        refuse_packed_mark(stored, label, nodata)
    values = unpacked(stored, blank, scale, offset, nodata)
    if np.isfinite(span).any():
        # CF wants the range in stored numbers. NCEP's files give it unpacked, as floats.
        is_unpacked = is_packed and any(isinstance(e, float) and np.isfinite(e) for e in span)
        compared = values if is_unpacked and stored.dtype.kind != "f" else stored
        values[(compared < span[0]) | (compared > span[-1])] = np.nan
    return values


def _numbers(variable: netCDF4.Variable, name: str) -> list[float]:
    numbers = []
    for stated in np.atleast_1d(getattr(variable, name, [])).tolist():
        with suppress(ValueError):
            numbers.append(stated if isinstance(stated, int) else float(stated))
    return numbers
