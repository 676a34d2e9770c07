"""Dates as people and spreadsheets write them.

A date is the one that was written: UTC offsets are ignored, since converting them moves samples
into the month before.
"""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from tracescape.core.errors import UserError
from tracescape.core.steps import PARTS, STEPS, Step, named_period
from tracescape.io.tables.numbers import narrow_digits

DATE_PARTS = ("year", "quarter", "month", "day")  # the columns that a date may be split into
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# What follows the day: a time, or after an ISO date an offset alone.
_CLOCK = r"(?:(?:T|,? +)\d{1,2}:\d\d.*|T\d{2,6}Z?|Z|[-+]\d\d:\d\d)$"
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_EXCEL_EPOCH = date(1899, 12, 30)


def parse_dates(texts: pd.Series, order: str | None) -> pd.DataFrame:
    """Each text's `date` (NaT if it is none), its `precision`, and its `minute` of the day.

    The precision is the step that the text names. A season is dated in the year that it counts to.
    """
    texts = narrow_digits(texts)
    codes, days = pd.factorize(texts.str.replace(_CLOCK, "", regex=True))
    # ISO dates are most of a large archive, and need no loop.
    iso = days.where(days.str.fullmatch(r"[12]\d{3}-\d\d-\d\d"))
    dates = pd.to_datetime(iso, format="%Y-%m-%d", errors="coerce").to_numpy("datetime64[D]").copy()
    precisions, others = np.full(len(days), "day", object), np.isnat(dates)
    order = order or _order_of(list(days[others]))
    parsed = [_parse(text, order) for text in days[others]]
    dates[others] = np.array([day for day, _ in parsed], "datetime64[D]")
    precisions[others] = [precision for _, precision in parsed]
    return pd.DataFrame(
        {
            "date": dates[codes],
            "precision": pd.Categorical(precisions, list(STEPS))[codes],
            "minute": parse_minutes(texts),
        }
    )


def joined_date(year: str = "", quarter: str = "", month: str = "", day: str = "") -> str:
    """One text for a date that is split into columns. A month says more than a quarter."""
    # A column of whole numbers with gaps is often saved as 2011.0.
    year, month, day = (part.removesuffix(".0") for part in (year, month, day))
    if month or not quarter:
        return f"{year}-{month}-{day}".rstrip("-")
    return quarter if named_period(quarter) else f"{year}-{_part_of_year(quarter)}".lstrip("-")


def is_quarter(text: str) -> bool:
    return _part_of_year(text) in PARTS or named_period(text) is not None


def _part_of_year(text: str) -> str:
    """`1`, `q1`, `Qtr 1` and `1st quarter` are all `Q1`."""
    words = r"(?:Q|QTR|QUARTER)?"
    number = re.fullmatch(rf"{words}\W*0?(\d)(?:\.0|ST|ND|RD|TH)? ?{words}", text.upper())
    return f"Q{number[1]}" if number else text.upper()


def parse_minutes(texts: pd.Series) -> np.ndarray:
    """The minute of the day; 0 where no time is given."""
    if not texts.str.contains(":", regex=False).any():
        return np.zeros(len(texts), np.int16)
    clock = texts.str.extract(r"(?P<h>\d{1,2}):(?P<m>\d\d)(?::[\d.]+)? ?(?P<half>[AaPp][Mm])?")
    hour, minute = (clock[part].fillna("0").astype(int) for part in "hm")
    hour = hour.mask(clock.half.notna(), hour % 12 + 12 * (clock.half.str.lower() == "pm"))
    return (60 * hour + minute).to_numpy(np.int16)


def _order_of(texts: list[str]) -> str:
    """The order of day and month that the dates prove, such as `25/01/2020`."""
    matches = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = [m[0] for m in matches if int(m[1]) > 12 >= int(m[3])]
    month_first = [m[0] for m in matches if int(m[3]) > 12 >= int(m[1])]
    if day_first and month_first:
        problem = f'"{day_first[0]}" has the day first and "{month_first[0]}" the month'
    elif short := [m[0] for m in matches if m[2] == "-" and len(m[4]) == 2 and not month_first]:
        problem = f'"{short[0]}" could begin with the day, the month or the year'
    elif day_first or month_first:
        return "dmy" if day_first else "mdy"
    # Only countries that put the day first write dates with full stops.
    elif open_dates := [m[0] for m in matches if m[2] != "." and int(m[1]) != int(m[3])]:
        problem = f'day and month could be either way round in "{open_dates[0]}"'
    else:
        return "dmy"
    raise UserError(f"{problem}. Set `date_order` to dmy, mdy or ymd.")


def _parse(text: str, order: str) -> tuple[date | None, Step | None]:
    if named := named_period(text):
        step, first = named
        return max(first, date(STEPS[step].year_and_place(first)[0], 1, 1)), step
    if re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(int(float(text))), "day"
    parts = _year_month_day(text, order)
    if not parts or len(parts[0]) not in (2, 4):
        return None, None
    year, month, day = [*map(int, parts), 1, 1][:3]
    try:
        if len(parts[0]) == 2:
            year += 2000 if date(2000 + year, month, day) <= date.today() else 1900
        return date(year, month, day), ("year", "month", "day")[len(parts) - 1]
    except ValueError, OverflowError:
        return None, None


def _year_month_day(text: str, order: str) -> list[str]:
    """As many of year, month and day as the text gives."""
    if re.fullmatch(r"\d{4}(\d\d){0,2}", text):
        return [part for part in (text[:4], text[4:6], text[6:]) if part]
    numbers = re.findall(r"\d+", text)
    names = [w[:3].lower() for w in re.findall(r"[A-Za-z]+", text) if w[:3].lower() in _MONTHS]
    if len(names) == 1 and len(numbers) in (1, 2):
        if len(numbers) == 1 and order != "ymd" and re.match(r"\d\d?\D", text):
            return []  # Excel shows a day and month as 15-Jan, without the year
        year_first = len(numbers[0]) == 4 or (order == "ymd" and len(numbers[-1]) < 4)
        year, *day = numbers if year_first else numbers[::-1]
        return [year, str(_MONTHS.index(names[0]) + 1), *day]
    if re.search(r"[A-Za-z]", text) or len(numbers) not in (2, 3):
        return []
    if re.fullmatch(r"\d{4}[.,]\d+", text):
        return []  # a decimal year, or a month that has lost its zero
    if len(numbers[0]) == 4 or order == "ymd":
        return numbers
    if len(numbers) == 2:
        return numbers[::-1] if len(numbers[1]) == 4 and "." not in text[-4:] else []
    return [numbers[order.index(part)] for part in "ymd"]
