"""The dates of a raster's steps, from a CF time axis or from names."""

import calendar
import re
from collections.abc import Sequence

import cftime
import numpy as np
from numpy.typing import NDArray

from tracescape.periods import Dates

# Three digits after the year are a day of the year, which is not taken for a month and a day.
_DATE = re.compile(
    r"(?<!\d)((?:1[89]|2[01])\d\d)(?![-_.]?\d{3}(?!\d))"
    r"(?:(?:[-_.m](?=\d)|(?=\d\d))(\d\d?)(?:(?:[-_.]|(?=\d\d))(\d\d?))?)?(?!\d)"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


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
    in_a_row = (months == months[0] + np.arange(len(months))).all()
    on_the_first = (months == np.sort(times)).all()
    return bool(in_a_row and on_the_first and months[0].astype(int) % 12 == 1 > len(months) % 12)


def dates_in_names(names: Sequence[str]) -> Dates | None:
    """The date that tells names such as `rain_2005-03.tif` apart, if each has one."""
    for matches in zip(*(_DATE.findall(name) for name in names), strict=False):
        texts = [f"{year}-{month or 1:0>2}-{day or 1:0>2}" for year, month, day in matches]
        if len(set(texts)) == len(names):
            try:
                return np.array(texts, "datetime64[s]")
            except ValueError:
                return None
    return None


def months_in_names(names: Sequence[str]) -> NDArray | None:
    """The month, from 0, of twelve names that end in 1 to 12 or hold the months' names."""
    months = []
    for name in names:
        words = re.findall(r"[a-z]+|\d+", name.lower())
        named = [_MONTHS.index(word[:3]) for word in words if word[:3] in _MONTHS]
        months.append((named or [int(word) - 1 for word in words if word.isdigit()] or [-1])[-1])
    return np.array(months) if sorted(months) == list(range(12)) else None


def normal_dates(months: NDArray) -> Dates:
    """Stand-in dates that put a normal's months, from 0, in order."""
    return months.astype("datetime64[M]").astype("datetime64[s]")
