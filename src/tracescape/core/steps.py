"""The time steps. Each is one entry of `STEPS`, and all else follows from that entry."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal


@dataclass(frozen=True)
class TimeStep:
    months: int  # in a period; 0 for a day
    short: str  # the format of a period's label
    long: str = ""  # and of its name in a sentence, where that differs
    parts: tuple[str, ...] = ()  # the names of a year's periods
    lead: int = 0  # the months by which a year's first period begins before January

    @property
    def per_year(self) -> int:
        """How many places a year has. Days take their month's."""
        return 12 // max(self.months, 1)

    def year_and_place(self, day: date) -> tuple[int, int]:
        """The year that a day's period counts to, and its place in that year, from 0."""
        year, month = divmod(12 * day.year + day.month - 1 + self.lead, 12)
        return year, month // max(self.months, 1)

    def first_day(self, year: int, place: int) -> date:
        year, month = divmod(12 * year + place * self.months - self.lead, 12)
        return date(year, month + 1, 1)

    def period(self, day: date) -> tuple[date, date]:
        """The first and the last day of the period that holds a day."""
        if not self.months:
            return day, day
        year, place = self.year_and_place(day)
        return self.first_day(year, place), self.first_day(year, place + 1) - timedelta(1)

    def months_at(self, place: int) -> list[int]:
        """The calendar months of a place in the year, in order of time."""
        length = max(self.months, 1)
        return [(place * length - self.lead + i) % 12 + 1 for i in range(length)]

    def label(self, day: date, long: bool = False) -> str:
        year, place = self.year_and_place(day)
        pattern = self.long if long and self.long else self.short
        return pattern.format(day=day, year=year, part=self.parts[place] if self.parts else "")

    def nests_in(self, other: TimeStep) -> bool:
        """Whether each period counts to just one of the other step's."""
        if not self.months or other.per_year == 1:
            return True
        is_aligned = (self.lead - other.lead) % self.months == 0
        return other.months >= self.months and other.months % self.months == 0 and is_aligned


STEPS = {
    "day": TimeStep(0, "{day:%Y-%m-%d}"),
    "month": TimeStep(1, "{day:%Y-%m}", "{day:%B %Y}"),
    "quarter": TimeStep(3, "{year}-{part}", "{part} {year}", ("Q1", "Q2", "Q3", "Q4")),
    "season": TimeStep(3, "{year}-{part}", "{part} {year}", ("DJF", "MAM", "JJA", "SON"), lead=1),
    "year": TimeStep(12, "{year}"),
}

if TYPE_CHECKING:
    Step = str
else:
    Step = Literal[tuple(STEPS)]

PARTS = {part: (name, i) for name, step in STEPS.items() for i, part in enumerate(step.parts)}
_PART = "|".join(PARTS)


def named_period(text: str) -> tuple[Step, date] | None:
    """The step and the first day of a period such as `2005-Q1`, `2005Q1` or `DJF 2005`."""
    for pattern in (
        rf"(?P<year>\d{{4}})[\W_]*(?P<part>{_PART})",
        rf"(?P<part>{_PART})[\W_]*(?P<year>\d{{4}})",
    ):
        if (match := re.fullmatch(pattern, text.strip().upper())) and int(match["year"]) > 1:
            name, place = PARTS[match["part"]]
            return name, STEPS[name].first_day(int(match["year"]), place)
    return None


def steps_within(step: Step) -> list[Step]:
    """The precisions of a date that settle its period."""
    return [name for name, finer in STEPS.items() if finer.nests_in(STEPS[step])]


def seasons_of(step: Step) -> dict[str, list[int]]:
    """The months of the parts that a year is summarised by: the step's own, or else the seasons."""
    divided = STEPS[step] if STEPS[step].parts else STEPS["season"]
    return {part.lower(): divided.months_at(place) for place, part in enumerate(divided.parts)}
