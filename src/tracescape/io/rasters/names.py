"""What the names of files and bands say about their dates."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import Dates
from tracescape.core.steps import PARTS, named_period

_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
]
_MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3])
} | {"sept": 9}
_MONTH_WORD = rf"(?<![a-z])(?:{'|'.join(_MONTH_NUMBERS)})(?![a-z])"
_ANY_YEAR = r"(?:1[89]|2[01])\d\d"
_YEAR_OR_DAY = rf"(?<!\d){_ANY_YEAR}(?:[0-3]\d\d)?(?!\d)"
_YEAR = rf"(?P<year>{_ANY_YEAR})"
_MONTH = rf"(?P<month>\d\d?|{_MONTH_WORD})"
_DAY = r"(?P<day>\d\d?)"
_GAP = r"[-_. ]"
_BEFORE_YEAR = rf"{_GAP}?(?:y|yr|year)?"
_BEFORE_MONTH = rf"(?:{_GAP}?(?:m|mon|month){_GAP}?|{_GAP}|(?=\d\d|[a-z]))"
_BEFORE_DAY = rf"(?:{_GAP}?(?:d|day){_GAP}?|{_GAP}(?!{_ANY_YEAR}\d\d)|(?=\d\d))"
_BEFORE_PART = rf"{_GAP}?(?:d|dk|dek|dekad|p|pentad)?{_GAP}?"
_CLOCK = r"(?:[-_. t]?(?P<hour>\d\d)(?:[-_.:]?(?P<minute>\d\d)(?:[-_.:]?\d\d)?)?)"
_NO_RESOLUTION = r"(?!(?:k?m|s|min|deg|arc[a-z]*)(?![a-z\d]))"  # as in 300m

# Finest first. The layouts of one entry are rivals, which only the dates themselves can tell apart.
_LAYOUTS = [
    [rf"{_YEAR}{_BEFORE_MONTH}{_MONTH}{_BEFORE_PART}(?P<part>0?[1-6])"],
    [rf"{_YEAR}{_BEFORE_MONTH}{_MONTH}{_BEFORE_DAY}{_DAY}"],
    [rf"{_YEAR}{_BEFORE_MONTH}{_MONTH}{_BEFORE_DAY}{_DAY}{_CLOCK}"],
    [rf"{_YEAR}{_GAP}?(?:d|doy|day)?{_GAP}?(?P<day_of_year>\d\d\d){_CLOCK}?"],
    [
        rf"{_DAY}{_BEFORE_MONTH}{_MONTH}{_BEFORE_YEAR}{_YEAR}",
        rf"{_MONTH}{_BEFORE_DAY}{_DAY}{_BEFORE_YEAR}{_YEAR}",
    ],
    [rf"{_YEAR}{_GAP}?(?P<kind>[a-z]*){_GAP}?(?P<number>\d\d?)"],
    [rf"(?<![a-z])(?P<kind>[a-z]*){_GAP}?(?P<number>\d\d?){_BEFORE_YEAR}{_YEAR}"],
    [rf"{_YEAR}{_BEFORE_MONTH}{_MONTH}(?:{_BEFORE_DAY}\d\d)?"],
    [rf"{_MONTH}{_BEFORE_YEAR}{_YEAR}{_BEFORE_PART}(?P<part>0?[1-6])"],
    [rf"{_MONTH}{_BEFORE_YEAR}{_YEAR}"],
    [_YEAR],
]


def dates_in_names(names: Sequence[str]) -> Dates | None:
    """The date that tells names such as `rain_2005-03` apart, if each has just one."""
    readings = readings_of(names)
    return readings[0] if len(readings) == 1 else None


def readings_of(names: Sequence[str]) -> list[Dates]:
    """Each way to date the names. There are two if day and month could be either way round."""
    if (starts := _named_periods(names)) is not None:
        return [starts]
    names = _without_shared_span(names)
    for rivals in _LAYOUTS:
        found = [dates for layout in rivals if (dates := _read(layout, names)) is not None]
        if len(found) == 2 and (found[0] == found[1]).all():
            return found[:1]
        if found:
            return [dates for dates in found if _evenly_spaced(dates)] or found
    return []


def readings_with_short_years(names: Sequence[str], first_year: int) -> list[Dates]:
    """Each way to date names such as `rain_9903`, given the year in which they begin."""
    pairs = [_pairs_of_digits(name) for name in names]
    readings = []
    for starts in zip(*pairs, strict=False):
        in_full = []
        for name, start in zip(names, starts, strict=True):
            year = first_year + (int(name[start : start + 2]) - first_year) % 100
            in_full.append(f"{name[:start]}{year}{name[start + 2 :]}")
        readings += readings_of(in_full)
    return readings


def _pairs_of_digits(name: str) -> list[int]:
    """Where the first two and the last two digits of each number begin, from the name's end."""
    numbers = reversed(list(re.finditer(r"\d{2,}", name)))
    return [start for number in numbers for start in (number.start(), number.end() - 2)]


def _named_periods(names: Sequence[str]) -> Dates | None:
    """The first days of periods with a name of their own, such as `2005_DJF`."""
    part = "|".join(PARTS)
    year_first = rf"(?<!\d)(?<!\d{{4}}-)\d{{4}}[-_. ]?(?:{part})(?![a-z\d])"
    year_last = rf"(?<![a-z])(?:{part})[-_. ]?\d{{4}}(?!-?\d)"
    matches = [re.search(f"{year_first}|{year_last}", name, re.I) for name in names]
    starts = [named[1] for match in matches if match and (named := named_period(match[0]))]
    # Files of one season a year are a yearly series.
    if len(set(starts)) < len(names) or len({start.month for start in starts}) < 2:
        return None
    return np.array(starts, "datetime64[s]")


def months_in_names(names: Sequence[str]) -> NDArray | None:
    """The month, from 0, of twelve names that hold the months' names or the numbers 1 to 12."""
    spelt = month_words(names)
    for months in [*([] if spelt is None else [spelt + 1]), *_number_columns(names)[::-1]]:
        if sorted(months) == list(range(1, 13)):
            return np.array(months) - 1
    return None


def month_words(names: Sequence[str]) -> NDArray | None:
    """The month, from 0, that each name spells out."""
    months = _months_spelt(names)
    return np.array(months) if names and len(months) == len(names) else None


def out_of_order(names: Sequence[str]) -> bool:
    """Whether names that give no full dates still show that they do not sort in order of time."""
    years = [_years(name) for name in names]
    if any(list(column) != sorted(column) for column in zip(*years, strict=False)):
        return True
    varying = [set(column) for column in _number_columns(names) if len(set(column)) > 1]
    is_month = [numbers == set(range(1, 13)) for numbers in varying]
    month_before_year = is_month == [True, False] and len(names) == 12 * len(varying[1])
    return month_before_year or _has_00_before_99(names) or len(set(_months_spelt(names))) > 1


def _has_00_before_99(names: Sequence[str]) -> bool:
    """As years of two digits sort. A count that passes from 00 to 99 has every number between."""
    pairs = [[name[start : start + 2] for start in _pairs_of_digits(name)] for name in names]
    return any(
        {"00", "99"} <= set(column) and column.index("00") < column.index("99")
        for column in zip(*pairs, strict=False)
        if len(set(column)) < 100
    )


def _years(name: str) -> list[str]:
    return re.findall(rf"(?<!\d){_ANY_YEAR}(?!\d)", name)


def _months_spelt(names: Sequence[str]) -> list[int]:
    words = [re.findall(_MONTH_WORD, name.lower()) for name in names]
    return [_MONTH_NUMBERS[found[-1]] - 1 for found in words if found]


def _number_columns(names: Sequence[str]) -> list[tuple[int, ...]]:
    """The numbers at each place in the names, which are lined up from their ends."""
    numbers = [[int(number) for number in re.findall(r"\d+", name)][::-1] for name in names]
    return list(zip(*numbers, strict=False))[::-1]


def variables_in_names(names: Sequence[str]) -> list[str] | None:
    """Each name's variable, where the names are several series, such as `tmin_01` and `tmax_01`."""
    if readings_of(names):
        return None
    # A digit may belong to the variable, as in no2, or to the step, as in tmin1.
    for step in (r"(?<![a-z\d])\d+|\d{4,}", r"\d+"):
        rests = [re.sub(f"{step}|{_MONTH_WORD}", "", name, flags=re.I) for name in names]
        variables = [rest.strip("-_. ") for rest in rests]
        counts = Counter(variables)
        if len(counts) == 1:
            break
        if 1 < len(counts) < len(names) and len(set(counts.values())) == 1:
            return variables
    return None


def _without_shared_span(names: Sequence[str]) -> list[str]:
    """The `1981-2010` that all the files of a normal carry is the date of none."""
    names = [name.lower() for name in names]
    for span in re.findall(rf"(?<!\d){_ANY_YEAR}[-_]{_ANY_YEAR}(?!\d)", names[0]):
        if all(span in name for name in names):
            names = [name.replace(span, "~") for name in names]
    return names


def _read(layout: str, names: Sequence[str]) -> Dates | None:
    """By the first place in the names at which a layout gives each a real date of its own."""
    pattern = re.compile(rf"(?<!\d)(?={layout}(?!\d){_NO_RESOLUTION})")
    for matches in zip(*(pattern.finditer(name) for name in names), strict=False):
        # A date that follows a changing year or day of the year is that of the file's making.
        earlier = {tuple(re.findall(_YEAR_OR_DAY, m.string[: m.start()])) for m in matches}
        if len(earlier) > 1 or _begins_in_a_label(matches):
            continue
        with suppress(ValueError):
            dates = _dates([match.groupdict() for match in matches])
            if len(set(dates)) == len(names):
                return np.array(dates, "datetime64[s]")
    return None


def _begins_in_a_label(matches: Sequence[re.Match[str]]) -> bool:
    """Whether the first number is that of `no2` or `v2.1`. Days and months vary more."""
    ending = re.compile(r"(?:(?<=[a-z])|(?<=\d\.))\d\d?[-_. ]")
    numbers = [ending.match(match.string, match.start()) for match in matches]
    return all(numbers) and len({number[0] for number in numbers if number}) < 4


def _dates(fields: list[dict[str, str]]) -> list[datetime]:
    if "number" in fields[0]:
        last = max(int(field["number"]) for field in fields)
        return [_numbered(int(f["year"]), f["kind"], int(f["number"]), last) for f in fields]
    if "part" in fields[0]:
        parts = {int(field["part"]) for field in fields}
        in_one_month = len({(field["year"], field["month"]) for field in fields}) == 1
        may_be_days = in_one_month and fields[0]["part"].startswith("0")
        if may_be_days or parts not in ({1, 2, 3}, {1, 2, 3, 4, 5, 6}):
            raise ValueError("neither dekads nor pentads")
        days = 30 // len(parts)
        fields = [{**f, "day": str(1 + days * (int(f["part"]) - 1))} for f in fields]
    return [_date(field) for field in fields]


def _date(field: dict[str, str]) -> datetime:
    year, month = int(field["year"]), field.get("month", "1")
    day_of_year = int(field.get("day_of_year", 1))
    if not 1 <= day_of_year <= 365 + calendar.isleap(year):
        raise ValueError("no day of the year")
    hour, minute = int(field.get("hour") or 0), int(field.get("minute") or 0)
    month_number = _MONTH_NUMBERS.get(month) or int(month)
    date = datetime(year, month_number, int(field.get("day", 1)), hour, minute)
    return date + timedelta(day_of_year - 1)


def _numbered(year: int, kind: str, number: int, last: int) -> datetime:
    """The first day of a quarter, week, dekad or pentad that is counted through the year."""
    if kind in ("q", "quarter"):
        return datetime(year, 3 * number - 2, 1)
    if kind in ("w", "wk", "week"):
        return datetime.fromisocalendar(year, number, 1)
    if kind in ("dk", "dek", "dekad") or last == 36:
        month, dekad = divmod(number - 1, 3)
        return datetime(year, month + 1, 1 + 10 * dekad)
    if kind == "pentad" and last == 72:
        month, pentad = divmod(number - 1, 6)
        return datetime(year, month + 1, 1 + 5 * pentad)
    if last == 73:
        return (datetime(2001, 1, 1) + timedelta(5 * (number - 1))).replace(year=year)
    raise ValueError("no part of a year")


def _evenly_spaced(dates: Dates) -> bool:
    gaps = np.diff(np.sort(dates)).astype(float)
    return bool(len(gaps) == 0 or gaps.max() < 1.5 * gaps.min())
