"""The whole study file."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tracescape.study.analysis import Importance, Regions, Trend, Validation
from tracescape.study.base import Name, OneOrMore, Settings
from tracescape.study.grids import TIME_DERIVATIONS, Flow, GridSettings, Imputation, Predictor
from tracescape.study.models import Models
from tracescape.study.observations import Source
from tracescape.study.target import Target
from tracescape.study.time import Time

LEAST_TREND_YEARS = 3


def _switched(given: Any) -> Any:
    return None if given is False else {} if given in (True, None) else given


def _schemes_alone(given: Any) -> Any:
    return {"schemes": given} if isinstance(given, list) else given


class Study(Settings):
    """One study: raw files in, maps and a report out."""

    name: Name
    """The folder of its results. Absent: the study file's name."""
    kind: Literal["map"] = "map"
    """What the study makes."""
    title: str | None = None
    """The report's heading."""
    target: Target
    """The quantity that is mapped."""
    time: Time | None = None
    """The periods to map. Absent: one static map."""
    grid: GridSettings
    """The cells to map."""
    observations: OneOrMore[Source]
    """The sources, in order of precedence."""
    flow: Flow | None = None
    """Flow directions, for anything upstream."""
    predictors: dict[Name, Predictor] = Field(min_length=1)
    """The predictors, by name."""
    imputation: Imputation = Field(default_factory=Imputation)
    """How blanks in predictors are filled."""
    models: Models = Field(default_factory=lambda: {"auto": None}, validate_default=True)
    """The models, by name. The first is used for trends, regions and importance."""
    validation: Annotated[Validation, BeforeValidator(_schemes_alone)] = Field(
        default_factory=Validation
    )
    """How errors are estimated."""
    importance: Importance = Field(default_factory=Importance)
    """What drives the first model."""
    regions: Regions | None = None
    """Polygons to summarise by."""
    trend: Annotated[Trend | None, BeforeValidator(_switched)] = Field(default_factory=Trend)
    """Trend maps, which need three years. `false` skips them."""
    seed: int = 0
    """Fixes every random choice."""

    @property
    def first_model(self) -> str:
        return next(iter(self.models))

    @property
    def data_time(self) -> Time | None:
        """The periods that observations and predictors are prepared for."""
        holdout = self.validation.holdout
        if self.time and holdout and "holdout" in self.validation.schemes:
            return self.time.covering(holdout.period)
        return self.time

    @property
    def river_mask(self) -> Flow | None:
        """The flow directions, where they decide which cells are mapped."""
        return self.flow if self.grid.min_upstream_area else None

    @property
    def layers(self) -> dict[str, Predictor]:
        """Each layer that is prepared, and the predictor that it comes from."""
        layers = {}
        for name, predictor in self.predictors.items():
            layers[name] = predictor
            if predictor.upstream:
                layers[f"{name}_upstream"] = predictor
        return layers

    @property
    def features(self) -> list[str]:
        """The layers that models see."""
        return [n for n, p in self.layers.items() if p.local or n not in self.predictors]

    @property
    def at_stations(self) -> dict[str, str]:
        return {
            name: p.at_stations for name, p in self.predictors.items() if p.at_stations and p.local
        }

    @property
    def groups(self) -> dict[str, list[str]]:
        """The features of each group. One without a group is a group with its upstream twin."""
        groups: dict[str, list[str]] = {}
        if any(predictor.group for predictor in self.predictors.values()):
            for name in self.features:
                groups.setdefault(
                    self.layers[name].group or name.removesuffix("_upstream"), []
                ).append(name)
        return groups

    @property
    def trend_spans(self) -> list[tuple[date, date]]:
        if not (self.time and self.trend):
            return []
        whole = self.time.whole_years()
        return self.trend.periods or [(self.time.start, self.time.end)] * (
            len(whole) >= LEAST_TREND_YEARS
        )

    @property
    def change_spans(self) -> tuple[tuple[date, date], tuple[date, date]] | None:
        if self.trend and self.trend.change:
            return self.trend.change
        years = self.time.whole_years() if self.time else range(0)
        if len(years) < 2:
            return None
        early, late = years[: len(years) // 2], years[len(years) // 2 :]
        return (date(early[0], 1, 1), date(early[-1], 12, 31)), (
            date(late[0], 1, 1),
            date(late[-1], 12, 31),
        )

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if problems := [*self._predictor_problems(), *self._time_problems()]:
            raise ValueError("\n".join(problems))
        return self

    def _predictor_problems(self) -> list[str]:
        problems = []
        if self.grid.min_upstream_area and not self.flow:
            problems.append("grid.min_upstream_area: it needs a `flow` section")
        for name, predictor in self.predictors.items():
            if (predictor.upstream or predictor.derive == "upstream_area") and not self.flow:
                problems.append(f"predictors.{name}: it needs a `flow` section")
            if predictor.derive in TIME_DERIVATIONS and not self.time:
                problems.append(f"predictors.{name}: it needs a `time` section")
            if predictor.upstream and f"{name}_upstream" in self.predictors:
                problems.append(f"predictors.{name}_upstream: `upstream` in {name} takes this name")
        for name, model in self.models.items():
            if max(model.mtry or [0]) > len(self.features):
                problems.append(
                    f"models.{name}.mtry: there are only {len(self.features)} predictors"
                )
        return problems

    def _time_problems(self) -> list[str]:
        spans = (
            {"periods": self.trend.periods, "change": self.trend.change or ()} if self.trend else {}
        )
        if not self.time:
            needs = {f"trend.{key}": bool(listed) for key, listed in spans.items()}
            needs["validation.holdout.period"] = bool(self.validation.holdout)
            needs["validation.schemes: time"] = "time" in self.validation.schemes
            return [f"{key}: it needs a `time` section" for key, needed in needs.items() if needed]
        problems = [
            f"trend.{key}: {start} to {end} is not within `time`"
            for key, listed in spans.items()
            for start, end in listed
            if start.year < self.time.start.year
            or end.year > self.time.end.year
            or start > self.time.end
            or end < self.time.start
        ]
        return problems + [
            f"trend.periods: {start.year} to {end.year} is too short to test. Compare its years "
            "with `trend.change`"
            for start, end in spans.get("periods", ())
            if end.year - start.year + 1 < LEAST_TREND_YEARS
        ]
