"""What ERA5's files leave to its documentation."""

import re
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.periods import DAY, Dates
from tracescape.io.rasters.raster import Raster

# The dimension that keeps final data (1) apart from the preliminary data of the last months (5).
VERSIONS = "expver"
# The names of variables in NetCDF files, where GRIB has others.
GRIB_NAMES = {"t2m": "2T", "d2m": "2D", "u10": "10U", "v10": "10V", "si10": "10SI"}
UNSTATED = "unstated"  # the step type of a file that is as ECMWF wrote it, but does not give one
_MONTHLY_MEAN = "avgad"
_ACCUMULATED = {
    *("tp", "cp", "lsp", "sf", "smlt", "e", "pev", "ro", "sro", "ssro"),
    *("ssrd", "strd", "ssr", "str", "fdir", "tisr", "uvb", "slhf", "sshf"),
}
_AMOUNT = re.compile(r"m|m of water.*|J ?m\S*-2|J/m\^?2|W m\S*-2 s")
_HOUR = np.timedelta64(3600, "s")
_LAND_CELL = 0.1  # degrees
_DAYS_TO_JUDGE = 4


def with_accumulations(raster: Raster, is_unit_stated: bool) -> Raster:
    """A whole series of precipitation, radiation or the like, as each step's own amount or rate.

    ECMWF gives all of these one unit: a month's mean amount a day, an hour's amount, and
    ERA5-Land's total since midnight. The last two are stamped with their end.
    """
    times = raster.times
    is_accumulated = raster.variable.lower() in _ACCUMULATED and _AMOUNT.fullmatch(raster.unit)
    if not raster.step_type or not is_accumulated:
        return raster
    if raster.step_type == _MONTHLY_MEAN:
        return _per_day(raster)
    if times is None or raster.count == 1:
        return raster
    # Bounds, or stamps within the hour, are the work of a program that has added up the steps.
    if raster.spans is not None or (times != times.astype("M8[h]")).any():
        return raster
    ordered = np.unique(times)
    if len(ordered) < len(times):
        return raster
    months = (ordered + DAY).astype("datetime64[M]")
    gap = np.diff(ordered).min()
    is_on_first_days = (abs(ordered - months) <= DAY).all()
    if is_on_first_days and gap > 27 * DAY and raster.step_type == UNSTATED:
        middles = (times + DAY).astype("datetime64[M]").astype(times.dtype) + 14 * DAY
        return _per_day(replace(raster, times=middles))
    if gap > DAY:
        return raster

    is_by_hour_of_day = is_on_first_days and months[0] != months[-1]
    is_evenly_from_midnight = not (DAY % gap or (_time_of_day(times) % gap).any())
    if is_evenly_from_midnight and not is_by_hour_of_day:
        centred = replace(raster, times=times - gap // 2)
        if gap == DAY and np.isclose(raster.frame.dx, _LAND_CELL, rtol=0.01):
            return centred
        if gap == DAY and raster.step_type != UNSTATED:
            return raster  # daily statistics, which are stamped with their start
        if gap == _HOUR or (gap < DAY and _adds_up_daily(raster, times, gap)):
            return _differenced(centred, times, gap)
    if is_unit_stated:
        return raster
    raise UserError(
        f'{raster.label} has "{raster.variable}" for only some hours, and does not say how long '
        "each amount took to gather. Download every hour, or the monthly means. Or set `unit`: "
        f"`{_amount(raster)}/h` if each value is one hour's, as in ERA5, and `{_amount(raster)}` "
        "if it is the total since the step before."
    )


def _amount(raster: Raster) -> str:
    return raster.unit.removesuffix(" of water equivalent")


def _per_day(raster: Raster) -> Raster:
    return replace(raster, unit=f"{_amount(raster)} day-1")


def _time_of_day(times: Dates) -> NDArray:
    return times - times.astype("datetime64[D]")


def _steps_before(ends: Dates, gap: np.timedelta64) -> list[int | None]:
    step_at = {end: step for step, end in enumerate(ends)}
    return [step_at.get(end - gap) for end in ends]


def _adds_up_daily(raster: Raster, ends: Dates, gap: np.timedelta64) -> bool:
    """Whether the values are totals since midnight, which shrink mostly in a day's first step.

    Only the values tell, since ERA5 and ERA5-Land describe theirs alike.
    """
    before, place_in_day = _steps_before(ends, gap), _time_of_day(ends) // gap

    @lru_cache(maxsize=2)
    def size(step: int) -> NDArray:
        return np.abs(raster.read(slice(step, step + 1), *map(range, raster.frame.shape)))

    days = ends.astype("datetime64[D]")
    shrinking, days_seen = np.zeros(DAY // gap), 0
    # Days from all over the series come first. A dry day tells nothing, and does not count.
    for day in np.random.default_rng(0).permutation(np.unique(days)):
        so_far = shrinking.sum()
        for step in np.flatnonzero(days == day):
            if (earlier := before[step]) is not None:
                shrinking[place_in_day[step]] += np.nansum((size(earlier) - size(step)).clip(min=0))
        days_seen += bool(shrinking.sum() > so_far)
        if days_seen == _DAYS_TO_JUDGE:
            break
    return bool(shrinking[1] > 5 * np.delete(shrinking, 1).max())


def _differenced(raster: Raster, ends: Dates, gap: np.timedelta64) -> Raster:
    """Totals since midnight become each step's amount, which is blank without the step before."""
    before, begins_a_day = _steps_before(ends, gap), _time_of_day(ends) == gap
    adds_up = cache(lambda: _adds_up_daily(raster, ends, gap))

    def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
        totals = raster.reader(steps, rows, columns)
        if not adds_up():
            return totals
        wanted, amounts = range(raster.count)[steps], totals.copy()
        for place, step in enumerate(wanted):
            if begins_a_day[step]:
                continue
            if (earlier := before[step]) is None:
                amounts[place] = np.nan
            elif earlier in wanted:
                amounts[place] -= totals[wanted.index(earlier)]
            else:
                amounts[place] -= raster.reader(slice(earlier, earlier + 1), rows, columns)[0]
        return amounts

    return replace(raster, reader=reader)
