"""The study's time axis, and spans of dates."""

import calendar
import re
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from tracescape.core.settings import Settings
from tracescape.core.steps import STEPS, Step, named_period


def _parts(given: Any) -> list[int]:
    if not re.fullmatch(r"\d{4}(-\d{1,2}){0,2}", str(given)):
        raise ValueError(f'"{given}" is not a date like 2005, 2005-Q2, 2005-06 or 2005-06-30')
    return [int(part) for part in str(given).split("-")]


def _first_day(given: Any) -> date:
    if named := named_period(str(given)):
        return named[1]
    year, month, day = [*_parts(given), 1, 1][:3]
    return date(year, month, day)


def _last_day(given: Any) -> date:
    if named := named_period(str(given)):
        step, first = named
        return STEPS[step].period(first)[1]
    year, *rest = _parts(given)
    month = rest[0] if rest else 12
    return date(year, month, rest[1] if len(rest) > 1 else calendar.monthrange(year, month)[1])


def _in_order(span: tuple[date, date]) -> tuple[date, date]:
    if span[0] > span[1]:
        raise ValueError(f"the start ({span[0]}) is after the end ({span[1]})")
    return span


FirstDay = Annotated[date, BeforeValidator(_first_day)]
LastDay = Annotated[date, BeforeValidator(_last_day)]
Span = Annotated[tuple[FirstDay, LastDay], AfterValidator(_in_order)]


def span_label(span: tuple[date, date]) -> str:
    """`2000-2009` for whole years, else `200003-200910`."""
    start, end = span
    pattern = "%Y" if (start.month, end.month) == (1, 12) else "%Y%m"
    return "-".join(dict.fromkeys(f"{day:{pattern}}" for day in span))


class Time(Settings):
    """The periods to map."""

    start: FirstDay
    """The first period, such as `2000`, `2000-01` or `2000-Q1`."""
    end: LastDay
    """The last period, which is included."""
    step: Step = "month"
    """The length of a period. The seasons are December to February (DJF), MAM, JJA and SON, and a
    winter counts to the year of its January."""

    @model_validator(mode="after")
    def _whole_periods(self) -> Self:
        _in_order((self.start, self.end))
        step = STEPS[self.step]
        if (self.end.month, self.end.day) == (12, 31) and step.lead:
            # The end of a year does not open the next year's winter.
            self.end = max(self.start, step.first_day(self.end.year, step.per_year - 1))
        self.start, self.end = step.period(self.start)[0], step.period(self.end)[1]
        return self

    def __len__(self) -> int:
        if months := STEPS[self.step].months:
            return self._month_count // months
        return (self.end - self.start).days + 1

    @property
    def _month_count(self) -> int:
        return 12 * (self.end.year - self.start.year) + self.end.month - self.start.month + 1

    @property
    def years(self) -> range:
        """The years that the periods count to."""
        step = STEPS[self.step]
        return range(step.year_and_place(self.start)[0], step.year_and_place(self.end)[0] + 1)

    @property
    def span(self) -> tuple[date, date]:
        """The axis in calendar terms: the seasons of whole years run from January to December."""
        first, last = self.years[0], self.years[-1]
        ends_a_year = STEPS[self.step].year_and_place(self.end + timedelta(1))[0] > last
        return max(self.start, date(first, 1, 1)), date(last, 12, 31) if ends_a_year else self.end

    def whole_years(self) -> range:
        whole = self.in_whole("year")
        return whole.years if whole else range(0)

    def in_whole(self, step: Step) -> Time | None:
        """The periods of a longer step that this axis covers wholly, if there are any."""
        (start, end), day = self.span, timedelta(1)
        start = STEPS[step].period(start - day)[1] + day
        end = STEPS[step].period(end + day)[0] - day
        return Time(start=start, end=end, step=step) if start <= end else None

    def has_maps_of(self, months: list[int]) -> bool:
        """Whether these calendar months all occur, and make up whole periods."""
        step, wanted = STEPS[self.step], set(months)
        occurring = {(self.start.month + i - 1) % 12 + 1 for i in range(min(self._month_count, 12))}
        places = (set(step.months_at(place)) for place in range(step.per_year))
        return wanted <= occurring and all(own <= wanted for own in places if own & wanted)

    def covering(self, span: tuple[date, date]) -> Time:
        """This axis, stretched to hold a span."""
        return Time(start=min(self.start, span[0]), end=max(self.end, span[1]), step=self.step)
