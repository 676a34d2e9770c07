"""The dates of a NetCDF time axis."""

from datetime import date
from typing import NamedTuple

import netCDF4
import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import DAY, Dates, month_of
from tracescape.io.rasters.calendar import decode_times, normal_dates
from tracescape.io.rasters.netcdf_values import attribute, bounds_of


class TimeAxis(NamedTuple):
    times: Dates | None = None
    is_normal: bool = False  # the steps are months of a normal
    spans: Dates | None = None


def read_time_axis(axis: netCDF4.Variable | None) -> TimeAxis:
    if axis is None or np.dtype(axis.dtype).kind not in "iuf":
        return TimeAxis()
    values = np.ma.filled(axis[...].astype(float), np.nan).reshape(-1)
    if " since " in attribute(axis, "units"):
        try:
            return _decoded(axis, values)
        except ValueError, OverflowError:
            return TimeAxis()  # such as the year 0 of some normals; `steps` can date them
    if axis.name.lower() in ("date", "time") and (days := _written_as_digits(values)) is not None:
        return TimeAxis(days)
    if not axis.name.lower().startswith(("month", "time", "year")):
        return TimeAxis()
    if sorted(values) == list(range(1, 13)):
        return TimeAxis(normal_dates(values.astype(int) - 1), True)
    if ((values >= 1700) & (values <= 2300)).all():
        return TimeAxis(decode_times(values, "years since 0", ""))
    return TimeAxis()


def _written_as_digits(values: NDArray) -> Dates | None:
    """Days such as 20050301, which the Climate Data Store has given its monthly means."""
    if not ((values > 1700_00_00) & (values < 2300_00_00) & (values % 1 == 0)).all():
        return None
    try:
        return np.array([date.fromisoformat(f"{day:.0f}") for day in values], "datetime64[s]")
    except ValueError:
        return None


def _decoded(axis: netCDF4.Variable, values: NDArray) -> TimeAxis:
    calendar = attribute(axis, "calendar").lower() or "standard"

    def decode(numbers: NDArray) -> Dates:
        dates = decode_times(numbers.ravel(), attribute(axis, "units"), calendar)
        return dates.reshape(numbers.shape)

    is_climatology = bool(attribute(axis, "climatology"))
    bounds = bounds_of(axis, "climatology" if is_climatology else "bounds")
    if bounds is None:
        times, spans = decode(values), None
    elif _gathers_years(spans := decode(bounds)):
        # The middle of January 1981 to January 2010 is in July, so only the stamp tells the month.
        times, is_climatology = decode(values), True
        if (times == spans[:, 1]).all() and (times == times.astype("datetime64[M]")).all():
            times = times - DAY
        spans = None
    elif _overlap(bounds):
        times, spans = decode(values), None  # running means
    else:
        # Some models stamp a month with its end, which is the first of the next. Bounds tell.
        times = decode(bounds.mean(axis=1))
    months = month_of(times) - 1
    is_climatology |= bool(times[0] < np.datetime64("0002"))
    # A normal may come as a file a month.
    if is_climatology and len(months) in (1, 12) and len(set(months)) == len(months):
        is_lone_year = len(months) == 1 and spans is not None and np.ptp(spans) > 32 * DAY
        if not is_lone_year:
            return TimeAxis(normal_dates(months), True)
    # The days of a model's calendar are alike, though their bounds as real dates are not.
    is_real = calendar in ("standard", "gregorian", "proleptic_gregorian")
    return TimeAxis(times, False, spans if is_real else None)


def _gathers_years(spans: Dates) -> bool:
    """Whether each step is one part of the year, taken from several years."""
    days = (spans[:, 1] - spans[:, 0]) / DAY
    if days.min() < 380:
        return False
    is_a_month_more = np.abs(days % 365.25 - 30) < 5
    return bool(is_a_month_more.all() or (len(spans) == 12 and np.ptp(spans[:, 0]) < 366 * DAY))


def _overlap(bounds: NDArray) -> bool:
    ordered = bounds[np.argsort(bounds[:, 0])]
    shared = ordered[:-1, 1] - ordered[1:, 0]
    return bool((shared >= np.diff(ordered[:-1]).ravel() / 3).any())
