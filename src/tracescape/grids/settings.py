"""The study grid, the flow network and the predictors."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator
from pydantic.json_schema import SkipJsonSchema

from tracescape.bundle import BUNDLE
from tracescape.core.settings import FileSettings, OneOrMore, Settings
from tracescape.io.rasters.settings import GeoFile, LayerFile
from tracescape.io.tables.settings import TableFile, Text
from tracescape.observations.settings import Source

FlowEncoding = Literal["esri", "ldd", "ddm30", "grass", "taudem", "saga", "whitebox"]
Resample = Literal["bilinear", "average", "nearest", "mode"]
Statistic = Literal["mean", "sum"]
Derivation = Literal[
    "lat",
    "lon",
    "month",
    "year",
    "cumulative_month",
    "upstream_area",
    "saturation_vapour_pressure",
    "slope",
    "water_depth",
    "wind_speed",
]
TERRAIN_DERIVATIONS = ("slope", "water_depth")
FILE_DERIVATIONS = (*TERRAIN_DERIVATIONS, "wind_speed")  # computed on the file's own cells
TIME_DERIVATIONS = ("month", "year", "cumulative_month")


def bare_path(given: Any) -> Any:
    return {"path": given} if isinstance(given, str) else given


GeoFileOrPath = Annotated[GeoFile, BeforeValidator(bare_path)]


class Mask(GeoFile):
    """Which cells are mapped. They can be limited to polygons, to the cells of a raster that are
    not blank, and to the surroundings of the stations."""

    where: dict[str, OneOrMore[Text]] = {}
    """Keeps only the polygons that have certain values in certain attributes, as in `{name: [Spain,
    Portugal]}`."""
    within_km: PositiveFloat | None = None
    """Maps only the cells within this distance of a station. It needs no `path`."""

    def needs_file(self) -> bool:
        return self.within_km is None or bool(self.where)


class GridSettings(Settings):
    """The cells to map. Whatever you leave out is [chosen to suit the
    stations](table.md#the-grid)."""

    crs: str | None = None
    """The grid's coordinate reference system (CRS), such as `EPSG:3035`. If you give `resolution`
    or `bounds`, the default is latitude and longitude (EPSG:4326)."""
    resolution: PositiveFloat | None = None
    """The length of a cell's side, in the unit of the CRS: usually degrees or metres."""
    bounds: tuple[float, float, float, float] | None = None
    """The edges of the map, as `[west, south, east, north]`. For a map across the date line, east
    is less than west."""
    like: GeoFileOrPath | None = None
    """A raster whose CRS, cells and bounds the map takes."""
    mask: Annotated[Mask, BeforeValidator(bare_path)] | None = None
    """Limits the map to some polygons, or to the cells of a raster that are not blank. A grid
    without `mask`, `bounds` or `like` is limited to the cells near stations."""
    min_upstream_area: PositiveFloat | None = None
    """Maps only the cells that drain at least this many km², such as those of large rivers. It
    needs `flow`."""

    @property
    def is_complete(self) -> bool:
        return bool(self.like or (self.resolution and self.bounds))

    @property
    def needs_stations(self) -> bool:
        return not self.is_complete or bool(self.mask and self.mask.within_km)

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if self.like and (self.resolution or self.bounds):
            raise ValueError("give either `like`, or `resolution` and `bounds`")
        if self.bounds and self.bounds[1] >= self.bounds[3]:
            raise ValueError("`bounds` are west, south, east, north; here south is not below north")
        return self


class Flow(GeoFile):
    """Flow directions, which say into which of its eight neighbours each cell drains (D8). They
    come from a file of directions, or are derived from elevations."""

    refuses_undeclared_blanks: ClassVar[bool] = False  # each encoding has its own codes for them

    encoding: FlowEncoding | None = None
    """How the file in `path` [numbers the eight directions](predictors.md#upstream-accumulation).
    It is required with a `path`."""
    sinks: list[int] = []
    """Codes that mark the end of a river, besides those of the encoding."""
    dem: GeoFileOrPath | None = None
    """A raster of elevations from which to derive the directions, in place of `path`."""

    def needs_file(self) -> bool:
        return self.dem is None

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if self.dem and (self.path or self.url):
            raise ValueError("give either `path` or `dem`")
        if not self.dem and not self.encoding:
            raise ValueError(f"state the `encoding`: {', '.join(get_args(FlowEncoding))}")
        return self


class Regions(FileSettings):
    """Polygons, such as basins, to summarise the first model's maps by, or groups of stations."""

    name: str | None = None
    """The attribute of the polygons that holds each region's name. Polygons with the same name form
    one region. Without a file, this key means the same as `column`."""
    column: str | None = None
    """A column of the observations that groups the stations, such as the name of an aquifer. Each
    group gets the means and trends of its observations. This needs no `path`."""
    show: OneOrMore[Text] | None = None
    """The names of the regions that the report shows, in order. By default it shows the largest.
    The result files always have them all."""
    where: dict[str, OneOrMore[Text]] = {}
    """Keeps only the polygons that have certain values in certain attributes, as in `{name: [Spain,
    Portugal]}`."""
    layer: str | None = None
    """The layer to read, in a file with several."""
    crs: str | None = None
    """The coordinate reference system, such as `EPSG:4326`, for a file that states none."""

    def needs_file(self) -> bool:
        return not (self.name or self.column) or bool(self.where or self.layer or self.show)

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not (self.path or self.url):
            self.column = self.column or self.name
        elif not self.name:
            raise ValueError("give the `name`: the attribute that names a region")
        return self


class Imputation(Settings):
    """How a blank cell of a predictor is filled: with the mean of the nearest cells that have a
    value."""

    neighbours: int = Field(5, ge=1)
    """How many cells are averaged. A blank among classes takes the class of the one nearest
    cell."""
    space: Literal["geographic", "predictors"] = "geographic"
    """What "nearest" means. `geographic` is the distance on the ground. `predictors` takes the
    cells whose other predictors are most alike, as scikit-learn's `KNNImputer` does."""


class RatingFile(TableFile):
    """A table that turns classes or numbers into ratings. It has a column `rating`, and either a
    column `class` or a column `from`, which holds the number from which each rating applies."""

    @classmethod
    def built_in(cls, name: str) -> Self:
        return cls(path=str(BUNDLE / "resources" / "drastic" / f"{name}.csv"))


def _ratings(given: Any) -> Any:
    is_built_in = given in ("aquifer", "soil", "vadose_zone", "permeability")
    return RatingFile.built_in(given) if is_built_in else bare_path(given)


RatingFileOrName = Annotated[RatingFile, BeforeValidator(_ratings)]


class Predictor(LayerFile):
    """One predictor. It is read from a file, derived from other data, or taken from a column of the
    observations. [Predictors](predictors.md) explains each step."""

    derive: Derivation | None = None
    """A quantity that Tracescape computes, so that you need no file of it."""
    source: str | tuple[str, str] | None = Field(None, alias="from")
    """What `derive` starts from. For `saturation_vapour_pressure`, name the predictor that is the
    temperature. For `slope` and `water_depth`, name the predictor that is the elevation, or its
    file; that file may also be their own `path`. For `wind_speed`, name the two predictors that are
    its components, or give a `path` with both in `variable`."""
    northward: SkipJsonSchema[LayerFile | None] = None  # set by the study, from a wind's `from`
    component_scales: SkipJsonSchema[tuple[float, float]] = (1, 1)  # set by a scenario
    piezometers: Source | None = None
    """Water levels measured in wells, which `derive: water_depth` interpolates. Use its `months`
    and `depth` to choose a season and an aquifer."""
    measures: Literal["depth", "head"] = "depth"
    """Whether the piezometers give the `depth` of the water below the ground, or its `head`, which
    is its height."""
    ratings: Annotated[RatingFile | dict[Text, float] | None, BeforeValidator(_ratings)] = None
    """Turns each class into a number. Give a mapping, a CSV file with the columns `class` and
    `rating`, or the name of a built-in table: `aquifer`, `soil`, `vadose_zone` or
    `permeability`."""
    unit: str | None = None
    """The unit of the values, if the file states none or a wrong one."""
    role: Literal["elevation", "precipitation", "none"] | None = None
    """What the predictor stands for. An `elevation` is converted to metres, and counts in the
    distance between stations. `precipitation` weights the means of a target in permil. `none` makes
    it an ordinary predictor. By default the role [follows from its name or its
    use](predictors.md#roles)."""
    role_is_default: SkipJsonSchema[bool] = False  # set by the study, and not by its author
    group: str | None = None
    """A name that related predictors share. The importance of each group is measured too."""
    resample: Resample | None = None
    """How the file's cells become the map's cells. By default, classes take the commonest class
    (`mode`) of a finer file, and the `nearest` cell of any other. Numbers take the `average` of a
    finer file or of amounts per cell, and are otherwise interpolated (`bilinear`)."""
    aggregate: Statistic = "mean"
    """How time steps that are shorter than the study's are joined, such as days into a month. A
    `mean` weighs each step by its length. A `sum` adds up amounts, and turns a rate such as mm/day
    into an amount such as mm."""
    categorical: bool = False
    """`true` says that the values are codes for classes, such as soil types."""
    classes: OneOrMore[int | float | str] | None = None
    """Replaces the codes by the share of each cell that lies in these classes."""
    per: Literal["cell"] | None = None
    """Write `cell` if the values are amounts in each of the file's cells, such as numbers of
    people. They then become amounts per km²."""
    clip: tuple[float | None, float | None] | None = None
    """Values outside `[least, most]` are set to the nearer limit, before resampling. Write `null`
    for an end that has no limit."""
    fill: float | Literal["knn", "none"] | None = None
    """What blank cells become. Give a number, `knn` for the mean of the nearest cells that have a
    value, or `none` to leave them blank. The default is `knn`, or 0 with `per: cell`. If most cells
    are blank, `knn` is not assumed, and you must choose."""
    upstream: Statistic | None = None
    """Adds a second predictor, `<name>_upstream`, from the land that drains to each cell. It is the
    `mean` there, weighted by area, or the `sum` of each value times its km². It needs `flow`."""
    local: bool = True
    """With `false`, the models get only the upstream value, and not the cell's own."""
    at_stations: str | None = None
    """A column of the stations, such as `elevation`. Where it has a value, the models learn from
    that in place of the cell's value. Without a `path`, the column alone is the predictor. It may
    then change with time, and the study has no map."""
    ground: Source | None = None
    """Measurements of this predictor at stations, against which its grid is checked."""

    @model_validator(mode="before")
    @classmethod
    def _file_in_from(cls, given: Any) -> Any:
        """A predictor's name has no dot, and a file's has."""
        is_file = isinstance(given, dict) and "." in str(given.get("from"))
        if is_file and not isinstance(given["from"], list) and not given.get("path"):
            dem = bare_path(given["from"])
            return {**given, "from": None, **dem}
        return given

    @property
    def sources(self) -> tuple[str, ...]:
        """The predictors that it is derived from."""
        return (self.source,) if isinstance(self.source, str) else self.source or ()

    @property
    def is_column(self) -> bool:
        """Whether it is known only where the table of observations has it."""
        return bool(self.at_stations) and not (self.path or self.url or self.derive)

    @property
    def has_file(self) -> bool:
        """Whether it is made from a raster or polygons, and not from other layers."""
        return self.derive in (None, *FILE_DERIVATIONS) and not self.is_column

    @property
    def holds_classes(self) -> bool:
        return bool(self.categorical or self.classes or self.ratings)

    @property
    def is_measured(self) -> bool:
        """Whether its values are those of a file, and neither classes nor derived."""
        return not (self.derive or self.holds_classes)

    def as_file(self) -> LayerFile:
        return LayerFile.model_construct(**{k: getattr(self, k) for k in LayerFile.model_fields})

    def with_components(self, east: Predictor, north: Predictor) -> Predictor:
        """A wind speed that names its components' files itself."""
        return self.model_copy(update={**dict(east.as_file()), "northward": north.as_file()})

    def needs_file(self) -> bool:
        return self.derive is None and not self.is_column

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        has_file, from_terrain = bool(self.path or self.url), self.derive in TERRAIN_DERIVATIONS
        of_files = ("upstream", "ratings", "classes", "per", "clip", "fill", "ground", "variable")
        if self.is_column and (keys := [key for key in of_files if getattr(self, key) is not None]):
            raise ValueError(f"`{keys[0]}` needs a predictor with a `path`")
        if from_terrain and has_file == bool(self.source):
            raise ValueError(f"`derive: {self.derive}` needs one DEM, in `from` or in `path`")
        if self.derive == "wind_speed":
            in_file = len(self.variable or ()) if has_file else 0
            if not self.northward and sorted([in_file, len(self.sources)]) != [0, 2]:
                raise ValueError(
                    "`derive: wind_speed` needs two components: predictors, as in `from: [u, v]`, "
                    "or a `path` with `variable: [u10, v10]`"
                )
        elif self.sources[1:]:
            raise ValueError("`from` names one predictor, except with `derive: wind_speed`")
        from_file = self.derive in FILE_DERIVATIONS
        if not from_file and self.derive and has_file:
            raise ValueError("give either `path` or `derive`")
        if not from_file and (self.derive == "saturation_vapour_pressure") != bool(self.source):
            raise ValueError(
                "`from` goes with `derive: saturation_vapour_pressure`, which needs it"
            )
        if (self.derive == "water_depth") != bool(self.piezometers):
            raise ValueError("`piezometers` goes with `derive: water_depth`, which needs it")
        if self.derive not in (None, "slope", "wind_speed") and (self.upstream or self.ratings):
            raise ValueError("`upstream` and `ratings` need a predictor with a `path`")
        if self.role not in (None, "none") and not self.is_measured:
            raise ValueError(f"`role: {self.role}` needs a file of values, not classes or `derive`")
        if self.role == "elevation" and self.per:
            raise ValueError("an elevation is no amount `per` cell")
        if self.ratings and self.classes:
            raise ValueError("give either `ratings` or `classes`")
        if not (self.local or self.upstream):
            raise ValueError("`local: false` needs `upstream`")
        if self.categorical and self.classes is None:
            if self.resample in ("bilinear", "average"):
                raise ValueError(
                    "classes cannot be interpolated: use `resample: mode` or `nearest`"
                )
            if self.upstream or self.per:
                raise ValueError("classes cannot be added up: use `classes` to take their share")
        return self
