"""Where a river's records are, and how its loads are validated."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from tracescape.core.settings import OneOrMore, Settings
from tracescape.core.time import Span
from tracescape.observations.settings import Source

LoadScheme = Literal["thinning", "time", "random"]
_ROLES_OF_A_CONCENTRATION = (
    *("parameter", "unit", "basis", "weight"),
    *("qualifier", "detected", "detection_limit", "limit_unit"),
)


class RiverSource(Source):
    """The samples, or the discharge, of one river. It needs no positions."""

    located: ClassVar[bool] = False
    flow_unit: str | None = None
    """The unit of the flow in the samples' own `weight` column. That flow is used if the river has
    no `discharge`."""

    def own_flow(self) -> Self:
        """The samples' flow column, as a source of discharge."""
        code = self.layout.flow_parameter
        columns = dict.fromkeys(_ROLES_OF_A_CONCENTRATION, "") | {
            "value": self.columns.weight or (None if code else "flow")
        }
        changes = {
            "columns": self.columns.model_copy(update=columns),
            "unit": self.flow_unit,
            "parameter": [code] if code else None,
        }
        return self.model_copy(update=changes)


class _Discharge(RiverSource):
    is_gauge: ClassVar[bool] = True


class River(Settings):
    """One river."""

    samples: OneOrMore[RiverSource]
    """The files of concentrations, as one source or a list of them. Where two sources have the same
    day, the earlier source is used."""
    discharge: OneOrMore[RiverSource] | None = None
    """The files of the river's flow, with daily or more frequent values. By default the flow comes
    from a column of the samples."""
    area_km2: PositiveFloat | None = None
    """The area that drains to the sampling site. With it, the results include yields, which are
    loads per area."""
    gauge_area_km2: PositiveFloat | None = None
    """The area that drains to the flow gauge, if the gauge lies elsewhere on the river. The flow is
    then scaled by the ratio of the two areas."""

    @model_validator(mode="after")
    def _has_flow(self) -> Self:
        if self.gauge_area_km2 and not self.area_km2:
            raise ValueError("`gauge_area_km2` needs the sampling site's `area_km2`")
        have_flow = all(source.layout.flow_parameter or source.flow_unit for source in self.samples)
        if not (self.discharge or have_flow):
            raise ValueError(
                "give a `discharge`, or the `flow_unit` of the samples' own flow column"
            )
        return self

    @property
    def flow_sources(self) -> list[RiverSource]:
        sources = self.discharge or [source.own_flow() for source in self.samples]
        return [_Discharge.model_construct(s.model_fields_set, **dict(s)) for s in sources]


class LoadTrend(Settings):
    """The changes in flow-normalised load and concentration, from which the effect of wet and dry
    years is removed."""

    periods: list[Span] = []
    """The pairs of water years to compare, each as `[first, last]`. By default the record's first
    and last whole years are compared."""

    @model_validator(mode="after")
    def _two_years(self) -> Self:
        for start, end in self.periods:
            if (end - start).days < 366:
                raise ValueError(f"a change needs two water years, but {start} to {end} is shorter")
        return self


class LoadValidation(Settings):
    """How the errors of the estimated loads are measured."""

    schemes: list[LoadScheme] = ["thinning"]
    """`thinning` keeps one sample a month of a densely sampled record, and compares the result with
    the full record. A sparse record gets `time` in its place. `time` holds out one year at a time,
    and `random` holds out single days. An empty list skips validation."""
    folds: OneOrMore[Annotated[int, Field(ge=2)]] = [10]
    """The number of `random` folds, or several numbers to compare."""
    repeats: int = Field(1, ge=1)
    """How many times the `random` folds are drawn."""
    thinnings: int = Field(5, ge=1)
    """How many times a record is thinned, each time to other samples."""
