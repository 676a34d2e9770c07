"""Where a table is, and how it is written."""

import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from tracescape.core.settings import FileSettings, OneOrMore, Settings

Text = Annotated[str, BeforeValidator(str)]  # YAML reads `yes` and `2005-01-01` as other types


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f'"{name}" is no known encoding, as cp1252 or utf-16 are') from None


class Columns(Settings):
    """Says which column of your table holds each item, as in `{station: Site, value: NO3}`. These
    names override those that the format expects, and `""` says that there is no such column."""

    station: str | None = None
    """The station's name or id. Without this column, each position is a station."""
    time: str | None = None
    """The sample's date."""
    year: str | None = None
    """The year, in place of `time`."""
    quarter: str | None = None
    """The quarter, written as `1` or `Q1` beside a `year`, or as `2005-Q1`. It may hold seasons
    instead, such as `DJF`."""
    month: str | None = None
    """The month, with `year`."""
    day: str | None = None
    """The day, with `year` and `month`."""
    value: str | None = None
    """The measurement. `<0.5` and `ND` mean below detection."""
    lat: str | None = None
    """The latitude, in degrees."""
    lon: str | None = None
    """The longitude, in degrees."""
    x: str | None = None
    """The easting, in the source's `crs`."""
    y: str | None = None
    """The northing, in the source's `crs`."""
    parameter: str | None = None
    """What was measured, in a table with several parameters."""
    unit: str | None = None
    """Each row's unit."""
    basis: str | None = None
    """What the mass is expressed as, such as `as N`, where the unit does not say."""
    qualifier: str | None = None
    """A flag beside the value. `<`, `U` or a phrase such as `Not Detected` means below
    detection."""
    detected: str | None = None
    """Holds 1, true or yes if the value was detected. It holds 0, false or no if the value is a
    detection limit."""
    detection_limit: str | None = None
    """The detection limit, for rows that are below it."""
    limit_unit: str | None = None
    """The unit of `detection_limit`, where it is not the value's."""
    quality: str | None = None
    """The row's grade of quality, which is compared with `exclude_quality`."""
    water: str | None = None
    """The type of water body."""
    weight: str | None = None
    """A sample's weight in its period's mean, such as flow or rainfall."""
    elevation: str | None = None
    """The station's elevation, in metres."""
    depth: str | None = None
    """The station's depth, in metres."""
    drainage_area: str | None = None
    """The area upstream of the station, in km²."""
    fold: str | None = None
    """Each row's fold, for the `given` scheme. A row with none is always trained on."""


class TableFile(FileSettings):
    """A table. It may be delimited text or a workbook, zipped or not, or a GeoPackage or shapefile
    of points."""

    columns: Columns = Field(default_factory=Columns)
    """The names of the columns."""
    crs: str | None = None
    """The coordinate reference system of the columns `x` and `y`, or of a file that states none."""
    sheet: OneOrMore[str] | None = None
    """The sheets to read from a workbook, or the files to read from a zip. By default it is the one
    that has the needed columns."""
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """The encoding of text that is not UTF-8, such as `cp1252`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. It is needed only if numbers such as `1,234` could be read in two ways."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year. It is needed only if dates such as `01/02/2020` could be
    read in two ways."""
    missing: list[Text] | None = None
    """Codes that mean no value, such as `[-9999]`. `[]` says that there are none."""
