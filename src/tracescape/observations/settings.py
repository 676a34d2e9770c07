"""Where observations come from."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tracescape.core.settings import OneOrMore
from tracescape.core.time import Span
from tracescape.io.formats import FORMAT_NAMES, Format, format_named
from tracescape.io.tables.settings import TableFile, Text

if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[FORMAT_NAMES]
Water = Literal["river", "lake", "reservoir", "groundwater", "wetland"]


def other_role(column: str) -> str:
    """The role of a column that the study names itself, such as one in `where`."""
    return f"column {column}"


def _aggregate(given: Any) -> str | float:
    if given in ("mean", "median", "max"):
        return str(given)
    if (match := re.fullmatch(r"p?(\d+\.?\d*)%?", str(given))) and 1 <= float(match[1]) <= 100:
        return float(match[1])
    raise ValueError("use mean, median, max, or a percentile from 1 to 100 such as p90")


class Source(TableFile):
    """One source of observations: a file, or several files with the same layout.
    [Observations](observations.md) explains how they are read."""

    located: ClassVar[bool] = True
    # A gauge may read the same twice in a day, and a code for a missing value is only a gap.
    is_gauge: ClassVar[bool] = False
    network: str | None = None
    """The name of its monitoring network, which figures and `train_on` use. By default it is the
    format's name in capitals, or for a plain table the file's name."""
    format: FormatName = "table"
    """The layout of the files."""
    parameter: OneOrMore[str] | None = None
    """The measured substance to keep, in files that hold several. If it goes by several names, list
    them with the preferred one first."""
    water: OneOrMore[Water] | None = None
    """Keeps only stations on these types of water body."""
    medium: Literal["water", "air"] | None = None
    """What was sampled, which settles what `ppm` and `ppb` mean. By default it is water, if the
    format, the key `water` or a unit per litre says so."""
    where: dict[str, OneOrMore[Text]] = {}
    """Keeps only the rows that have certain values in certain columns, as in `{Lab: [A, B]}`. The
    columns may belong to the samples or to the stations."""
    period: Span | None = None
    """Keeps only the samples from `[start, end]`. This is how a study without `time` chooses its
    years."""
    months: OneOrMore[Annotated[int, Field(ge=1, le=12)]] | None = None
    """Keeps only the samples from these months, numbered 1 to 12, such as those of a wet season."""
    depth: tuple[float | None, float | None] | None = None
    """Keeps only the stations whose depth in metres lies within `[least, most]`. Write `null` for
    an end that has no limit."""
    exclude_quality: list[str] = ["Suspect", "Poor", "Contamination", "Rejected", "QPS", "QFL"]
    """Rows with one of these grades in their `quality` column are rejected."""
    unit: str | None = None
    """The unit of the values in the file. If the file has a column of units, this completes the
    rows that lack a unit, or a basis such as `as N`."""
    aggregate: Annotated[str | float, BeforeValidator(_aggregate)] = "mean"
    """How a station's samples in one period become one value: `mean`, `median`, `max`, or a
    percentile such as `p90`."""
    min_samples: int = Field(1, ge=1)
    """A station gets no value for a period in which it has fewer samples than this."""
    min_coverage: float | None = Field(None, ge=0, le=1)
    """A station gets no value for a period unless at least this share of the period's months have a
    sample. In a study by month, days are counted. By default there is no limit, except that a year
    of `gnip` data needs 0.75."""
    stations: TableFile | None = None
    """A table with each station's position, for samples that have none."""

    @model_validator(mode="after")
    def _parameter_is_named(self) -> Self:
        if self.layout.columns_of and not self.parameter:
            if not self.columns.value:
                raise ValueError(f"name the `parameter`, such as {self.layout.example_parameter}")
            self.parameter = [self.columns.value]
        return self

    @property
    def layout(self) -> Format:
        """What its `format` knows about its files."""
        return format_named(self.format)

    @property
    def first_parameter(self) -> str:
        return self.parameter[0] if self.parameter else ""

    @property
    def label(self) -> str:
        if self.network:
            return self.network
        if self.layout.is_generic:
            return Path(self.path or self.url or "").stem
        return self.format.upper()

    @model_validator(mode="after")
    def _stations_share_the_crs(self) -> Self:
        if self.stations and not self.stations.crs:
            self.stations.crs = self.crs
        return self

    def station_files(self) -> list[Path]:
        """The `stations` table, or else the one that the format delivers beside its samples."""
        if self.stations:
            return self.stations.files()
        own = self.files()
        pattern = self.layout.station_file
        if pattern is None or self.url:
            return []
        folders = sorted({file.parent for file in own if file.parent.is_dir()})
        beside = [file for folder in folders for file in sorted(folder.iterdir())]
        return own + [f for f in beside if re.fullmatch(pattern, f.name, re.I) and f not in own]
