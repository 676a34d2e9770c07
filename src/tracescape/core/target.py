"""The quantity that is mapped."""

import re
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import model_validator

from tracescape.core.settings import Settings

TransformName = Literal["none", "log", "boxcox"]

NO_CLASS = "no class"  # how the reasons begin for which a censored sample is undecided


@dataclass(frozen=True)
class Values:
    """The outcome of a regression: the maps hold the quantity itself."""

    name: str
    unit: str
    transform: TransformName = "none"
    summary_maps = ("mean", "applicable", "lower", "upper", "sd")
    default_ratio = ("djf", "jja")

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})"

    def of(self, measured: Any) -> Any:
        """What a model should have predicted for these measurements."""
        return measured

    def undecided(self, limit: Any, is_below: Any, is_above: Any) -> dict[str, Any]:
        """By reason, the censored samples that say nothing of the outcome."""
        return {}


@dataclass(frozen=True)
class Exceedance:
    """The outcome of a classification: the maps hold the probability of reaching a threshold."""

    quantity: str
    quantity_unit: str
    threshold: float
    unit = "1"
    summary_maps = ("mean", "applicable")
    default_ratio = None

    @property
    def label(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        limit = f"{self.threshold:g} {self.quantity_unit}".removesuffix(" 1")
        return f"probability of {self.quantity} ≥ {limit}"

    def of(self, measured: Any) -> Any:
        """A value at the threshold reaches it, even after rounding in a conversion of its unit."""
        return measured >= self.threshold - 1e-9 * abs(self.threshold)

    def undecided(self, limit: Any, is_below: Any, is_above: Any) -> dict[str, Any]:
        """By reason, the censored samples that could lie on either side of the threshold."""
        is_higher, is_lower = limit > self.threshold * (1 + 1e-9), limit < self.threshold
        return {
            f"{NO_CLASS}: its detection limit is above the threshold": is_below & is_higher,
            f"{NO_CLASS}: it is above a limit that is below the threshold": is_above & is_lower,
        }


Outcome = Values | Exceedance


class Target(Settings):
    """The quantity that is mapped."""

    name: str
    """Its name in figures and files."""
    unit: str
    """The unit of all results, such as `mg/L as N`. Observations are converted to it."""
    transform: TransformName = "none"
    """The scale on which the models are fitted. Use `log` or `boxcox` for skewed values. The map's
    `prediction` is then a median, and the map also holds a `mean`. `none` fits the values as they
    are. A transform has no effect with a `threshold`."""
    threshold: float | None = None
    """With this, the study maps the probability of a value at or above the threshold, and not the
    value itself. It is in the target's unit."""
    signed: bool | None = None
    """Whether true values can be negative, as those of a net flux or an anomaly can. By default
    this [follows from the unit and the values](models.md#amounts-and-signed-targets)."""

    @model_validator(mode="after")
    def _classes_need_no_transform(self) -> Self:
        if self.threshold is not None:
            self.transform = "none"
        if self.signed and self.transform != "none":
            raise ValueError(f"A `signed` target cannot have `transform: {self.transform}`.")
        return self

    @property
    def outcome(self) -> Outcome:
        if self.threshold is None:
            return Values(self.name, self.unit, self.transform)
        return Exceedance(self.name, self.unit, self.threshold)

    @property
    def is_delta(self) -> bool:
        """Whether it is an isotope ratio, as a difference from a standard."""
        return bool(re.match(r"(?i)‰|per ?mil", self.unit))
