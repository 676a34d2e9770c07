"""The dates of a raster's steps, and the time that each stands for."""

import calendar
import re

import cftime
import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import DAY, MONTH, YEAR, Dates


def decode_times(values: NDArray, units: str, calendar_name: str) -> Dates:
    """Dates to the second. Other calendars keep their year and month."""
    if match := re.match(r"\s*(month|year)s? since (\d+)(?:-(\d+))?", units, re.I):
        origin = 12 * (int(match[2]) - 1970) + int(match[3] or 1) - 1
        months = np.floor(values * (12 if match[1].lower() == "year" else 1) + 1e-3).astype(int)
        return (origin + months).astype("datetime64[M]").astype("datetime64[s]")
    stamps = cftime.num2date(values, units, calendar_name.lower())
    months = np.array([12 * (t.year - 1970) + t.month - 1 for t in stamps], "datetime64[M]")
    last_days = [calendar.monthrange(t.year, t.month)[1] for t in stamps]
    # The 30th of February becomes the 28th, two seconds later so that the two stay apart.
    seconds = [
        (min(t.day, last) - 1) * 86400 + t.hour * 3600 + t.minute * 60 + max(t.day - last, 0)
        for t, last in zip(stamps, last_days, strict=True)
    ]
    return months.astype("datetime64[s]") + np.array(seconds, "timedelta64[s]")


def runs_february_to_january(times: Dates) -> bool:
    """Whether these are whole years of months, each stamped with the first moment of the next."""
    months = np.sort(times).astype("datetime64[M]")
    in_a_row = (months == months[0] + np.arange(len(months)) * MONTH).all()
    on_the_first = (months == np.sort(times)).all()
    return bool(in_a_row and on_the_first and months[0].astype(int) % 12 == 1 > len(months) % 12)


def spans_from_starts(starts: Dates) -> Dates | None:
    """`[step, (start, end)]` of composites of several days, each up to the next one's start."""
    ordered = np.sort(starts)
    usual = np.median(np.diff(ordered))
    if not DAY < usual < 27 * DAY:
        return None
    ends = np.minimum(ordered + usual, np.append(ordered[1:], ordered[-1] + usual))
    new_year = (ordered[-1].astype("datetime64[Y]") + YEAR).astype(ordered.dtype)
    if ordered[0] == ordered[0].astype("datetime64[Y]") and usual != 7 * DAY:
        ends[-1] = min(ends[-1], new_year)  # unlike weeks, these start afresh each year
    return np.column_stack([starts, ends[np.searchsorted(ordered, starts)]])


def step_spans(stamps: Dates, stated: Dates | None) -> Dates:
    """`[step, (start, end)]` for ascending stamps. `stated` are the file's own bounds, if any."""
    gap = np.median(np.diff(stamps))
    days = gap / DAY
    if (spans := _parts_of_months(stamps, days)) is not None:
        return spans
    if stated is not None and (lengths := np.diff(stated)).min() > 0 * DAY:
        if days > 1 and np.median(stated[1:, 0] - stated[:-1, 1]) == DAY:
            return stated + np.array([0, 1]) * DAY  # the bounds name the last day, not its end
        if days > 1 or lengths.max() > 1.5 * lengths.min():
            return stated
    if days >= 359:
        starts = stamps.astype("datetime64[Y]")
        return np.column_stack([starts, starts + YEAR]).astype("datetime64[s]")
    if days >= 27:
        count = round(days / 30.44)
        starts = stamps.astype("datetime64[M]")
        if (stamps.astype("datetime64[D]") + DAY == starts + MONTH).all():
            starts = starts - (count - 1) * MONTH  # stamped with the last day
        elif (stamps != starts).any():
            starts = starts - count // 2 * MONTH  # stamped in the middle
        return np.column_stack([starts, starts + count * MONTH]).astype("datetime64[s]")
    if days > 1:
        return np.column_stack([stamps - gap // 2, stamps - gap // 2 + gap])
    # Hours and days count wholly for the day of their stamp.
    starts = np.minimum(stamps, stamps.astype("datetime64[D]") + DAY - gap)
    return np.column_stack([starts, starts + gap])


def _parts_of_months(stamps: Dates, gap_days: float) -> Dates | None:
    """The spans of months, half months, dekads or pentads. A month's last part takes its rest."""
    count = round(30.44 / gap_days)
    if count not in (1, 2, 3, 6) or gap_days > 32:
        return None
    length = 30 // count
    months = stamps.astype("datetime64[M]")
    day = (stamps - months) / DAY
    part = np.minimum(day // length, count - 1).astype(int)
    starts = (months + part * length * DAY).astype("datetime64[s]")
    is_last = part == count - 1
    into_part = (day - part * length)[~is_last]
    drifts = len(into_part) > 0 and np.ptp(into_part) > 1
    if drifts or len(np.unique(starts)) < len(starts):
        return None
    return np.column_stack([starts, np.where(is_last, months + MONTH, starts + length * DAY)])


def normal_dates(months: NDArray) -> Dates:
    """Stand-in dates that put a normal's months, from 0, in order."""
    return months.astype("datetime64[M]").astype("datetime64[s]")
