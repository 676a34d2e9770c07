"""How models are validated, and what is derived from their maps."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tracescape.study.base import FileSettings, OneOrMore, Settings
from tracescape.study.time import Span

Scheme = Literal["random", "station", "time", "holdout"]
TrendMethod = Literal["original", "seasonal", "hamed_rao", "hirsch_slack"]
ImportanceMethod = Literal["station", "oob"]


class Holdout(Settings):
    """What the `holdout` scheme keeps out of training, and scores."""

    period: Span
    """`[start, end]`. It may lie outside `time`, where the predictors cover it."""


class Validation(Settings):
    """How errors are estimated. All models share the folds."""

    schemes: list[Scheme] = ["station", "random"]
    """`station` holds out whole stations, `random` single rows, and `time` runs of years. An empty
    list skips validation."""
    folds: int = Field(5, ge=2)
    """The number of folds."""
    repeats: int = Field(1, ge=1)
    """How often the `random` and `station` folds are drawn."""
    holdout: Holdout | None = None
    """Adds the `holdout` scheme."""

    @model_validator(mode="after")
    def _holdout_is_defined(self) -> Self:
        if "holdout" in self.schemes and not self.holdout:
            raise ValueError("the `holdout` scheme needs a `holdout` section")
        implied: list[Scheme] = ["holdout"] if self.holdout and self.schemes else []
        self.schemes = list(dict.fromkeys(self.schemes + implied))
        return self

    def draws(self) -> list[tuple[Scheme, int]]:
        """Each scheme and repeat, counted from 1."""
        repeats = {
            scheme: 1 if scheme in ("time", "holdout") else self.repeats for scheme in self.schemes
        }
        return [
            (scheme, repeat + 1) for scheme, count in repeats.items() for repeat in range(count)
        ]


class Importance(Settings):
    """What drives the first model."""

    methods: OneOrMore[ImportanceMethod] = ["station"]
    """`station` permutes predictors at held-out stations. `oob` does so out of bag, tree by tree,
    which rewards any predictor that tells the stations apart."""
    curves: int = Field(4, ge=0)
    """How many of the most important predictors get a response curve."""


class Regions(FileSettings):
    """Polygons, such as basins, to summarise the first model's maps by."""

    name: str
    """The attribute that names a region. Polygons with one name are one region."""
    layer: str | None = None
    """The layer, in a file with several."""
    crs: str | None = None
    """The CRS, for a file that states none."""


class Trend(Settings):
    """Trend maps of the first model."""

    method: TrendMethod = "hirsch_slack"
    """The Mann-Kendall variant. Only the default allows for months that resemble the one before."""
    step: Literal["year"] | None = None
    """`year` tests annual means in place of the maps' own periods."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The false discovery rate over the map, and the level of the slope's interval."""
    periods: list[Span] = []
    """Spans to test, each `[start, end]`. Absent: the whole of `time`."""
    change: tuple[Span, Span] | None = None
    """Two spans whose means are compared. Absent: the two halves of `time`."""
