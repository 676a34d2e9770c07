"""The isoscapes and the samples of an assignment."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, ValidationInfo, model_validator

from tracescape.core.errors import suggest
from tracescape.core.settings import Name, OneOrMore, Settings
from tracescape.grids.settings import GeoFileOrPath, Mask, Regions, bare_path
from tracescape.io.tables.settings import TableFile

PLACE_COLUMNS = ("station", "lat", "lon", "x", "y")
REGION_LEVELS = (0.5, 0.9)
Correlations = dict[str, dict[str, Annotated[float, Field(gt=-1, lt=1)]]]


class GivenLine(Settings):
    """A calibration from elsewhere: sample = intercept + slope × isoscape."""

    slope: float
    """The line's slope."""
    intercept: float
    """The line's intercept."""
    sd: NonNegativeFloat
    """The standard deviation of samples about the line. The isoscape's error is added to it."""


class Isoscape(Settings):
    """The map of one tracer: another `study`, or a `mean` and an `sd`."""

    study: str | None = None
    """A study file of maps. It is run too, and the assignment follows its changes."""
    model: str | None = None
    """The model of that `study` whose maps to use. By default it is the first."""
    season: OneOrMore[Annotated[int, Field(ge=1, le=12)]] | Name | None = None
    """The part of the year to average, as one of that `study`'s seasons or as months such as
    `[5, 6, 7]`. By default it is the whole year."""
    mean: GeoFileOrPath | None = None
    """A raster of the tracer's expected value."""
    sd: NonNegativeFloat | GeoFileOrPath | None = None
    """The standard deviation of the error of `mean`: a raster, or one number for all cells."""
    calibration: Literal["sites", "ordinary", "none"] | GivenLine | None = None
    """How samples follow the isoscape. `sites` fits a line to the `known` samples, allowing for
    their sites and the isoscape's error. `ordinary` fits it by least squares, as assignR does.
    `none` takes samples to equal the isoscape, as water does. The default is `sites` if there are
    `known` samples, and `none` otherwise."""

    @model_validator(mode="after")
    def _one_definition(self, info: ValidationInfo) -> Self:
        rasters = [part for part in (self.mean, self.sd) if part is not None]
        if len(rasters) != (0 if self.study else 2):
            raise ValueError("give either a `study`, or a `mean` and an `sd`")
        if not self.study and (self.season or self.model):
            raise ValueError("`season` and `model` choose among the maps of a `study`")
        if self.study and info.context:
            given = Path(self.study.replace("\\", "/")).expanduser()
            self.study = str((info.context["folder"] / given).resolve())
        return self


class SampleTable(TableFile):
    """A table with a row for each sample, and a column for each tracer."""

    columns: dict[str, str] = {}  # type: ignore[assignment]
    """The names of the columns for `sample`, `station`, `lat`, `lon`, `x`, `y` and each tracer,
    where they differ from these."""


class Origin(Settings):
    """What an assignment needs."""

    isoscapes: dict[Name, Isoscape] = Field(min_length=1)
    """The map of each tracer, under the name of its column. The results have the cells of the
    first."""
    known: Annotated[SampleTable, BeforeValidator(bare_path)] | None = None
    """Samples of known origin, with their positions. They calibrate and validate."""
    unknown: Annotated[SampleTable, BeforeValidator(bare_path)] | None = None
    """The samples to assign. Without them, the study only calibrates and validates."""
    prior: GeoFileOrPath | None = None
    """A raster of how likely an origin is beforehand, for each unit of area, such as a species'
    density. A blank counts as zero. By default all places are equally likely."""
    mask: Annotated[Mask, BeforeValidator(bare_path)] | None = None
    """The area that samples can come from, as polygons or as the valid cells of a raster."""
    regions: Regions | None = None
    """Polygons to give each sample's odds of."""
    correlations: Correlations = {}
    """The correlation between the errors of two tracers, as in `{d2H: {d18O: 0.8}}`. By default it
    is measured on the `known` samples, or else estimated from the isoscapes' detail."""
    seed: int = 0
    """The seed that divides the sites into folds."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        tracers = list(self.isoscapes)
        if not (self.known or self.unknown):
            raise ValueError("give `unknown` samples to assign, `known` ones to validate, or both")
        if taken := [name for name in tracers if name in ("sample", "row", *PLACE_COLUMNS)]:
            raise ValueError(f'isoscapes: a tracer cannot be named "{taken[0]}"')
        for name, isoscape in self.isoscapes.items():
            isoscape.calibration = isoscape.calibration or ("sites" if self.known else "none")
            if isoscape.calibration in ("sites", "ordinary") and not self.known:
                raise ValueError(f"isoscapes.{name}: this `calibration` needs `known` samples")
        for key, table in (("known", self.known), ("unknown", self.unknown)):
            roles = ["sample", *PLACE_COLUMNS, *tracers]
            for role in table.columns if table else ():
                if role not in roles:
                    raise ValueError(f'{key}.columns: unknown key "{role}". {suggest(role, roles)}')
        for one, others in self.correlations.items():
            if one in others:
                raise ValueError(f'correlations: "{one}" is paired with itself')
            for name in (one, *others):
                if name not in tracers:
                    raise ValueError(f'correlations: no tracer "{name}". {suggest(name, tracers)}')
        if self.mask and self.mask.within_km:
            raise ValueError("mask: `within_km` is for studies of maps")
        if self.regions and not self.regions.files():
            raise ValueError("regions: give the `path` of a file of polygons")
        return self
