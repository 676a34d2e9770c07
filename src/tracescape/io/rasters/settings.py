"""Where a raster is, and how to read it."""

import re
import zipfile
from pathlib import Path
from typing import ClassVar, Literal

from tracescape.core.settings import FileSettings, OneOrMore, Settings
from tracescape.core.steps import Step
from tracescape.core.time import FirstDay
from tracescape.io.tables.settings import TableFile

_POLYGON_SUFFIXES = (".shp", ".gpkg", ".json", ".geojson", ".topojson", ".fgb", ".kml")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")
_RASTER_NAME = re.compile(r"[^.].*\.(nc4?|he5|h5|hdf5?|gri?b[12]?|tiff?|asc|bil|img|\d{4})", re.I)


def is_raster_name(name: str) -> bool:
    """For the members of an archive."""
    return bool(_RASTER_NAME.fullmatch(name))


def _holds_polygons(file: Path) -> bool:
    if not file.suffix and file.is_file():  # a download whose address has none
        with file.open("rb") as stream:
            start = stream.read(2)
        if start != b"PK":
            return start.startswith(b"{")
    elif file.suffix.lower() != ".zip":
        return file.suffix.lower() in _POLYGON_SUFFIXES
    if not zipfile.is_zipfile(file):
        return True  # their reader says what is wrong
    with zipfile.ZipFile(file) as archive:
        members = [Path(name) for name in archive.namelist()]
    has_shapes = any(member.suffix.lower() in (".shp", ".gpkg") for member in members)
    return has_shapes or not any(is_raster_name(member.name) for member in members)


class GeoFile(FileSettings):
    """A raster, or a file of polygons."""

    refuses_undeclared_blanks: ClassVar[bool] = True

    variable: OneOrMore[str] | None = None
    """What to read from a file that holds several things: a variable, a band's name or number, or a
    layer. The values of a list of variables are added together."""
    at: dict[str, float | str] = {}
    """Chooses one place along each further axis of the variable, such as the pressure level in
    `{level: 500}`."""
    layer: str | None = None
    """The layer of polygons to read, in a file with several."""
    crs: str | None = None
    """The coordinate reference system, such as `EPSG:4326`, for a file that states none."""
    nodata: float | None = None
    """The value that marks blank cells, if the file does not say so itself. Write `.nan` to say
    that no value does."""

    def holds_polygons(self) -> bool:
        return any(_holds_polygons(file) for file in self.files())

    @property
    def polygon_layer(self) -> str | None:
        return self.layer or (self.variable[0] if self.variable else None)


class Steps(Settings):
    """The dates of bands or files that state none."""

    start: FirstDay
    """The date of the first band or file."""
    step: Step
    """The time from one to the next."""


class LayerFile(GeoFile, TableFile):
    """The file of a predictor. It may be a raster, a series of rasters, a table of cells, or
    polygons."""

    attribute: str | None = None
    """The attribute that holds the values, if the file has polygons."""
    steps: Literal["normal"] | Steps | None = None
    """The dates of bands or files that state none. Write `normal` for twelve long-term monthly
    means from January to December, or give a `start` and a `step`. By default the dates are read
    from the time axis, the band names or the file names. It is an error if the files' names give
    other dates than this key does."""
    screen: dict[str, tuple[float | None, float | None]] = {}
    """Keeps a value only where other variables of the same files lie within a range, as in
    `{cloud_fraction: [null, 0.5]}`."""

    @property
    def holds_classes(self) -> bool:
        return False
