"""What is derived from models and their maps."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tracescape.core.settings import Name, OneOrMore, Settings
from tracescape.core.steps import STEPS, seasons_of
from tracescape.study.models import CommonSettings, EnsembleSettings, ForestSettings

ImportanceMethod = Literal["station", "oob", "impurity"]


class Importance(Settings):
    """How the [importance of each predictor](models.md#drivers) is measured."""

    methods: OneOrMore[ImportanceMethod] = ["station"]
    """`station` measures how much the error at held-out stations grows when a predictor is
    shuffled. `oob` does the same with the rows that each tree of a forest did not draw, which also
    rewards a predictor that only tells the stations apart. `impurity` reports how much a forest's
    own splits gained from each predictor."""
    models: Literal["all"] | OneOrMore[str] | None = None
    """Further models to set beside the first, by name, or `all`. Each uses those of the `methods`
    that suit it, or `station` if none does."""
    curves: int = Field(4, ge=0)
    """How many of the most important predictors get a response curve, which shows how the first
    model's predictions change along that predictor."""

    def methods_for(self, model: CommonSettings) -> list[ImportanceMethod]:
        return [method for method in self.methods if _suits(method, model)] or ["station"]


def _suits(method: ImportanceMethod, model: CommonSettings) -> bool:
    if method == "impurity":
        return isinstance(model, ForestSettings | EnsembleSettings)
    if method == "oob":
        if not isinstance(model, ForestSettings) or model.grower == "intelex":
            return False
        return model.type == "rf" and not (model.per_period or model.select)
    return True


_SUMMARY_NAMES = (
    "mean",
    "change",
    "change_percent",
    "ratio",
    "classes",
    "applicable",
    "lower",
    "upper",
    "sd",
)


class Summaries(Settings):
    """Further summaries of the maps."""

    limits: list[float] = []
    """Values of interest, such as legal limits, in the target's unit. The study maps the chance of
    reaching each, and every region gets the share of its area that does."""
    population: str | None = None
    """The name of a predictor that says where people live. Each region then gets the share of its
    people who live where a limit or the `threshold` is reached. If the predictor has `per: cell`,
    the region gets their number too."""
    draws: int = Field(0, ge=0)
    """How many [equally likely maps](trust.md#equally-likely-maps) of the first model to write."""
    weights: str | None = None
    """The name of a predictor that weights each period in a mean over time, or `none`. It also
    weights the samples within a period of several months, and those of a study without `time`. By
    default, a target in permil is weighted by the predictor with the role `precipitation`, and any
    other target is not weighted."""
    seasons: dict[Name, OneOrMore[Annotated[int, Field(ge=1, le=12)]]] | None = None
    """The seasons that get a mean map, each with its months, as in `{growing_season: [4, 5, 6, 7,
    8, 9]}`. By default they are `djf`, `mam`, `jja` and `son`, or `q1` to `q4` in a study by
    quarter."""
    ratio: tuple[str, str] | None = None
    """Two seasons, whose mean maps are divided: the first by the second. The default is `[djf,
    jja]` where the study has those seasons, unless the target is in permil or has a `threshold`."""

    @model_validator(mode="after")
    def _known_seasons(self) -> Self:
        usual = {name for step in STEPS for name in seasons_of(step)}
        seasons = usual if self.seasons is None else self.seasons
        if taken := [name for name in seasons if name in _SUMMARY_NAMES]:
            raise ValueError(f'a season cannot be named "{taken[0]}"')
        if unknown := [name for name in self.ratio or () if name not in seasons]:
            raise ValueError(f'`ratio`: there is no season "{unknown[0]}"')
        return self
