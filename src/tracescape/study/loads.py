"""A study of river loads."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tracescape.core.settings import Name, Settings, date_urls, schemes_alone
from tracescape.core.time import Time
from tracescape.loads.methods.settings import LoadModels
from tracescape.loads.settings import LoadTrend, LoadValidation, River


class LoadTarget(Settings):
    """The substance whose load is estimated."""

    name: str
    """Its name in figures."""
    unit: str
    """The unit of concentrations, such as `mg/L as N`. Loads are in kg on the same basis."""


class LoadStudy(Settings):
    """The top level of a study that estimates river loads from samples and discharge."""

    name: Name
    """The name of the folder that holds its results. By default it is the study file's name,
    without the ending."""
    kind: Literal["loads"]
    """Write `loads`."""
    title: str | None = None
    """The heading of the report."""
    target: LoadTarget
    """The substance whose load is estimated."""
    time: Time | None = None
    """The `start` and the `end` of the days to use. By default each river's whole record is
    used."""
    rivers: dict[Name, River] = Field(min_length=1)
    """The rivers, each under a name that you choose."""
    models: LoadModels = Field(default_factory=lambda: {"auto": None}, validate_default=True)
    """The methods of estimating loads, each under its name. The report leads with the first. The
    default is `auto` alone."""
    validation: Annotated[LoadValidation, BeforeValidator(schemes_alone)] = Field(
        default_factory=LoadValidation
    )
    """How the methods' errors are measured."""
    trend: LoadTrend = Field(default_factory=LoadTrend)
    """The years between which changes are reported."""
    year_start: int = Field(10, ge=1, le=12)
    """The month in which a water year begins. Loads are added up by water year, and each is named
    after the calendar year in which it ends."""
    max_gap_days: int = Field(7, ge=0)
    """A gap in the discharge is interpolated if it lasts no more than this many days."""
    seed: int = 0
    """The number that fixes every random choice. The same seed gives the same results."""

    @model_validator(mode="after")
    def _dated_urls(self) -> Self:
        date_urls(self, (self.time.start, self.time.end) if self.time else None)
        return self

    @property
    def first_model(self) -> str:
        return next(iter(self.models))
