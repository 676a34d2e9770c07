"""Periods as numpy dates. A period is named by its first day."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from tracescape.core.steps import STEPS, Step
from tracescape.core.time import Time

Dates = NDArray[np.datetime64]
DAY = np.timedelta64(1, "D")
MONTH = np.timedelta64(1, "M")
YEAR = np.timedelta64(1, "Y")


def period_number(dates: Dates, step: Step) -> NDArray[np.int64]:
    """Each date's period, counted from the first of 1970."""
    if months := STEPS[step].months:
        return _months_counted(dates, step).view(np.int64) // months
    return dates.astype("datetime64[D]").view(np.int64)


def period_start(dates: Dates, step: Step, later: int | NDArray = 0) -> Dates:
    """The first day of each date's period, or of the one that is `later` periods on."""
    if not (months := STEPS[step].months):
        return dates.astype("datetime64[D]") + later * DAY
    elapsed = _months_counted(dates, step).view(np.int64) % months
    first_month = dates.astype("datetime64[M]") + (later * months - elapsed) * MONTH
    return first_month.astype("datetime64[D]")


def period_end(dates: Dates, step: Step) -> Dates:
    """The first day after each period."""
    return period_start(dates, step, later=1)


def periods(time: Time | None) -> Dates:
    """A static study has one period, without a date."""
    if time is None:
        return np.array(["NaT"], dtype="datetime64[D]")
    return period_start(np.array([time.start], "datetime64[D]"), time.step, np.arange(len(time)))


def step_of(axis: Dates) -> Step:
    """The step of an axis without gaps, such as `periods` gives. Any other counts as days."""
    for step in STEPS:
        if len(axis) and (period_start(axis[:1], step, np.arange(len(axis))) == axis).all():
            return step
    return "day"


def period_year(dates: Dates, step: Step) -> NDArray[np.int64]:
    """The year that each date's period counts to. A winter's is that of its January."""
    return year_of(_months_counted(dates, step))


def place_in_year(dates: Dates, step: Step) -> NDArray[np.int64]:
    """Which of its year's periods each date is in, from 0. Days take their month's place."""
    return (month_of(_months_counted(dates, step)) - 1) // max(STEPS[step].months, 1)


def counted_day(starts: Dates, step: Step) -> Dates:
    """The day that places a period in a year or a span: its first, but for a winter 1 January."""
    return _months_counted(starts, step).astype("datetime64[D]") if STEPS[step].lead else starts


def year_starts(time: Time) -> Dates:
    """The first day of the first period of each year that the axis touches."""
    return period_start(np.array([date(year, 1, 1) for year in time.years], "M8[D]"), time.step)


def _months_counted(dates: Dates, step: Step) -> Dates:
    """Months, shifted so that the first period of a year begins with January."""
    return dates.astype("datetime64[M]") + STEPS[step].lead * MONTH


def year_of(dates: Dates) -> NDArray[np.int64]:
    return dates.astype("datetime64[Y]").astype(np.int64) + 1970


def month_of(dates: Dates) -> NDArray[np.int64]:
    """1 to 12."""
    return dates.astype("datetime64[M]").astype(np.int64) % 12 + 1


def within(dates: Dates, span: tuple[date, date]) -> NDArray[np.bool_]:
    return (dates >= np.datetime64(span[0])) & (dates <= np.datetime64(span[1]))
