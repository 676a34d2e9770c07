"""How models are validated."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tracescape.core.settings import Name, OneOrMore, Settings
from tracescape.core.steps import STEPS, Step
from tracescape.core.time import Span, Time
from tracescape.grids.settings import Predictor
from tracescape.observations.settings import Source

Scheme = Literal["random", "station", "spatial", "basin", "cluster", "time", "holdout", "given"]


class StationChoice(Settings):
    """A rule for choosing the stations to hold out: those that you name, and then more at
    random."""

    always: list[str] = []
    """Stations that are always held out."""
    share: float = Field(0.1, ge=0, lt=1)
    """Stations are drawn until this share of all stations is held out."""
    min_distance_km: float = Field(60, ge=0)
    """How far a drawn station must be from those already chosen."""
    max_missing: float = Field(0.25, gt=0, le=1)
    """A station can be drawn only if it lacks less than this share of the periods."""


def _names_alone(given: Any) -> Any:
    if isinstance(given, str | list):
        return {"always": [given] if isinstance(given, str) else given, "share": 0}
    return given


def _one_span_alone(given: Any) -> Any:
    is_several = isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple)
    return given if is_several or given is None else [given]


class Holdout(Settings):
    """What the `holdout` scheme keeps out of training, and scores."""

    stations: Annotated[StationChoice | None, BeforeValidator(_names_alone)] = None
    """The stations to hold out, as a list of names or as a rule by which to draw them."""
    period: Annotated[list[Span] | None, BeforeValidator(_one_span_alone)] = None
    """The span to hold out, as `[start, end]`, or a list of such spans. They may lie before or
    after `time`, if the predictors cover them."""
    observations: OneOrMore[Source] | None = None
    """An outside table to score against, such as published values. Only its rows within `time` and
    `period` are used."""
    step: Step | None = None
    """The length of time that each outside value stands for, if that is longer than the study's
    step. By default it is `year` or `quarter` for a table that names such a column and no `month`,
    and otherwise the study's step."""

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if bool(self.stations) == bool(self.period or self.observations):
            raise ValueError("give either `stations`, or `period` or `observations`")
        columns = [source.columns for source in self.observations or []]
        if columns and all((own.year or own.quarter) and not own.month for own in columns):
            self.step = self.step or ("quarter" if all(own.quarter for own in columns) else "year")
        return self

    def outside_time(self, time: Time | None) -> Time | None:
        """The periods of the outside values. Longer ones than the study's must be whole."""
        if time and self.step and STEPS[time.step].nests_in(STEPS[self.step]):
            return time.in_whole(self.step) or time
        return time


class Validation(Settings):
    """How the models' errors are measured. The observations are divided into folds, and each fold
    is predicted by a model that was fitted without it. All models share the same folds."""

    schemes: list[Scheme] = ["station", "spatial", "random"]
    """The [ways to divide the observations](models.md#folds). `station` holds out whole stations.
    `spatial` holds out groups that lie as far from the other stations as the map's cells do.
    `basin` holds out river basins, `cluster` regions, `time` runs of years, and `random` single
    values. `holdout` uses the section of that name, and `given` uses `columns.fold`. An empty list
    skips validation. If you state no schemes, a study without a map leaves out `spatial`, and a
    study with `columns.fold` adds `given`. Intervals and chances are checked under each scheme
    that you state, except `random`. If you state none, they are not checked under `spatial` either,
    because the check triples the time that a scheme takes."""
    folds: int = Field(5, ge=2)
    """The number of folds."""
    repeats: int = Field(1, ge=1)
    """How many times the folds of `station`, `cluster` and `random` are drawn. Their scores are
    averaged."""
    holdout: Holdout | None = None
    """Stations, periods or an outside table of your choice to score against. This section adds the
    `holdout` scheme."""
    by: list[str] = []
    """Columns of the stations, such as the type of site. Each value in such a column gets its own
    scores."""
    products: dict[Name, Predictor] = {}
    """Other people's maps of the target, each under a name, to score beside the models."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if "holdout" in self.schemes and not self.holdout:
            raise ValueError("the `holdout` scheme needs a `holdout` section")
        implied: list[Scheme] = ["holdout"] if self.holdout and self.schemes else []
        # In place, so that the study can still tell whether they were stated.
        self.schemes[:] = dict.fromkeys(self.schemes + implied)
        for product in self.products.values():
            product.fill = "none"
        return self

    def by_honesty(self) -> list[Scheme]:
        """The scheme that says most about a place without a station comes first."""
        return sorted(
            self.schemes,
            key=[
                "station",
                "spatial",
                "basin",
                "cluster",
                "given",
                "holdout",
                "time",
                "random",
            ].index,
        )

    def checks_intervals(self, scheme: Scheme) -> bool:
        """Intervals are made for places without a station, and `random` folds have none."""
        if scheme == self.by_honesty()[0]:
            return True
        is_asked_for = "schemes" in self.model_fields_set or scheme in ("holdout", "given")
        return is_asked_for and scheme != "random"

    def draws(self) -> list[tuple[Scheme, int]]:
        """Each scheme and repeat, counted from 1."""
        once = ("spatial", "basin", "time", "holdout", "given")
        return [(s, r + 1) for s in self.schemes for r in range(1 if s in once else self.repeats)]
