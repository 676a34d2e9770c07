"""A finished study of loads, read as the report needs it."""

import calendar
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tracescape.observations.tally import Tally
from tracescape.report.load_changes import change_sentences
from tracescape.report.parts import listed, read_result
from tracescape.study.loads import LoadStudy

MOST_NAMED = 3  # rivers in one sentence


@dataclass
class LoadFindings:
    study: LoadStudy
    folder: Path

    def table(self, name: str, *dates: str) -> pd.DataFrame:
        table = read_result(self.folder / f"{name}.csv")
        return table.assign(**{column: pd.to_datetime(table[column]) for column in dates})

    @cached_property
    def tally(self) -> Tally:
        return Tally.read(self.folder / "work/tally.json")

    @cached_property
    def annual(self) -> pd.DataFrame:
        return self.table("loads/annual")

    @cached_property
    def years(self) -> pd.DataFrame:
        """The first model's."""
        return self.annual[self.annual.model == self.study.first_model]

    @cached_property
    def details(self) -> dict[str, dict]:
        files = {model: self.folder / f"models/{model}.json" for model in self.study.models}
        return {model: json.loads(file.read_text()) for model, file in files.items()}

    @cached_property
    def changes(self) -> pd.DataFrame:
        return self.table("loads/changes")

    @cached_property
    def normalising_model(self) -> str | None:
        """The first that gives changes."""
        return next((name for name in self.study.models if name in set(self.changes.model)), None)

    @cached_property
    def normalised(self) -> pd.DataFrame:
        return self.annual[self.annual.model == self.normalising_model]

    @cached_property
    def change_sentences(self) -> list[str]:
        rows = self.changes[self.changes.model == self.normalising_model]
        return change_sentences(rows, self.normalised, self.study.target.unit)

    def mass_unit(self, loads_kg: pd.Series) -> tuple[str, float]:
        """The unit that suits these loads, on the target's basis, and its size in kg."""
        basis = "".join(re.findall(r" as .+", self.study.target.unit))
        return (f"t{basis}", 1000) if loads_kg.abs().median() >= 10_000 else (f"kg{basis}", 1)

    @property
    def water_year_in_words(self) -> str:
        if (first := self.study.year_start) == 1:
            return "Water years are calendar years here."
        return (
            f"A water year runs from {calendar.month_name[first]} to "
            f"{calendar.month_name[first - 1]}, and is named after the year that it ends in."
        )


def rivers_in_words(rivers: Iterable[str]) -> str:
    names = list(dict.fromkeys(rivers))
    return listed(names) if len(names) <= MOST_NAMED else f"{len(names)} rivers"
