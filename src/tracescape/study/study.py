"""The whole study file."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_serializer, model_validator
from pydantic.json_schema import SkipJsonSchema

from tracescape.core.settings import Name, OneOrMore, Settings, date_urls, schemes_alone
from tracescape.core.steps import STEPS, Step, seasons_of
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.grids.roles import Role, assign_roles, with_roles
from tracescape.grids.settings import Flow, GridSettings, Imputation, Predictor, Regions
from tracescape.maps.settings import Change
from tracescape.next_stations.settings import NextStations
from tracescape.observations.merge_settings import Merging, Screening
from tracescape.observations.settings import Source
from tracescape.study.analysis import Importance, ImportanceMethod, Summaries
from tracescape.study.contradictions import contradictions
from tracescape.study.models import Models
from tracescape.trends.settings import LEAST_TREND_YEARS, Trend
from tracescape.validation.settings import Validation
from tracescape.vulnerability.settings import Drastic, Vulnerability


def _switched(given: Any) -> Any:
    return None if given is False else {} if given in (True, None) else given


class Study(Settings):
    """The top level of a study that makes maps."""

    name: Name
    """The name of the folder that holds its results. By default it is the study file's name,
    without the ending."""
    kind: Literal["map"] = "map"
    """What the study makes: `map`, `loads` with the keys of a [load study](#load-study), or
    `origin` with those of an [origin study](#origin-study)."""
    title: str | None = None
    """The heading of the report."""
    target: Target
    """The quantity that is mapped."""
    time: Time | None = None
    """The periods to map. Without this section, the study makes one map of all its samples."""
    grid: GridSettings = Field(default_factory=GridSettings)
    """The cells to map. By default they are chosen to suit the stations."""
    observations: OneOrMore[Source]
    """The files of measurements, as one source or a list of them. Where two sources have the same
    station and period, the earlier source is used."""
    merge: Annotated[Merging | None, BeforeValidator(_switched)] = None
    """Joins stations that appear under two names. It is on by default in a study with a `gnip`
    source, and `true` or `false` switches it."""
    screening: Annotated[Screening | None, BeforeValidator(_switched)] = None
    """Adds further tests for doubtful values, and can drop the values that are flagged. It is on by
    default in a study with a `gnip` source. Wildly unusual values are flagged in every study."""
    flow: Flow | None = None
    """The direction in which water leaves each cell. Upstream predictors and `basin` folds need
    it."""
    predictors: Annotated[dict[Name, Predictor], BeforeValidator(lambda given: given or {})] = (
        Field(default_factory=dict)
    )
    """The data that help to predict the target, each under a name that you choose. Without any, the
    map interpolates between the stations."""
    imputation: Imputation = Field(default_factory=Imputation)
    """How blank cells in the predictors are filled."""
    models: Models = Field(default_factory=lambda: {"auto": None}, validate_default=True)
    """The models to fit, each under its name. Trends, regions and importance come from the first.
    The default is `auto` alone."""
    validation: Annotated[Validation, BeforeValidator(schemes_alone)] = Field(
        default_factory=Validation
    )
    """How the models' errors are measured."""
    importance: Importance = Field(default_factory=Importance)
    """How the importance of each predictor is measured."""
    regions: Regions | None = None
    """Polygons to summarise the map by, or a column that groups the stations."""
    group_column: SkipJsonSchema[str | None] = None  # from `regions`, which keeps only polygons
    summaries: Summaries = Field(default_factory=Summaries)
    """Further summaries of the maps, such as seasonal means and the chance of reaching a limit."""
    vulnerability: Vulnerability = Field(default_factory=Vulnerability)
    """The classes and zones of a target with a `threshold`."""
    drastic: Drastic | None = None
    """Computes DRASTIC, an index of groundwater vulnerability, to compare with the models."""
    trend: Annotated[Trend | None, BeforeValidator(_switched)] = Field(default_factory=Trend)
    """How trends are tested. A study of three whole years or more gets a trend map, unless this is
    `false`."""
    scenarios: dict[Name, dict[str, Change]] = {}
    """Changes to the predictors, whose effect the first model maps. Each scenario has a name, and
    under it a change for each predictor that differs."""
    next_stations: Annotated[NextStations | None, BeforeValidator(_switched)] = None
    """Proposes the places where new stations would improve the map the most."""
    seed: int = 0
    """The number that fixes every random choice. The same seed gives the same results."""

    @field_serializer("merge", "screening", "trend", "next_stations")
    def _off_as_false(self, section: Settings | None) -> Any:
        """An empty section switches it on, so one that is off must not be written as empty."""
        return section or False

    @property
    def first_model(self) -> str:
        return next(iter(self.models))

    @property
    def step(self) -> Step:
        """A study without `time` has no dates, so any step serves."""
        return self.time.step if self.time else "year"

    @property
    def data_time(self) -> Time | None:
        """The periods that observations and predictors are prepared for."""
        holdout = self.validation.holdout
        if self.time and holdout and holdout.period and "holdout" in self.validation.schemes:
            starts, ends = zip(*holdout.period, strict=True)
            return self.time.covering((min(starts), max(ends)))
        return self.time

    @property
    def further_importance(self) -> dict[str, list[ImportanceMethod]]:
        """The models after the first whose importance is wanted, each with its methods."""
        wanted = self.models if self.importance.models == "all" else self.importance.models or []
        return {
            name: self.importance.methods_for(model)
            for name, model in self.models.items()
            if name in wanted and name != self.first_model
        }

    @property
    def river_mask(self) -> Flow | None:
        """The flow directions, where they decide which cells are mapped."""
        return self.flow if self.grid.min_upstream_area else None

    @property
    def layers(self) -> dict[str, Predictor]:
        """Each layer that is prepared, and the predictor that it comes from."""
        layers = {}
        for name, predictor in self.predictors.items():
            if not predictor.is_column:
                layers[name] = predictor
            if predictor.upstream:
                layers[f"{name}_upstream"] = predictor
        return layers

    @property
    def column_predictors(self) -> dict[str, Predictor]:
        return {name: own for name, own in self.predictors_with_roles.items() if own.is_column}

    @property
    def has_map(self) -> bool:
        return not self.column_predictors

    @property
    def carried_columns(self) -> dict[str, bool]:
        """The columns that are read for each sample, and whether each is said to hold classes."""
        carried = self.predictor_columns
        return carried | {self.group_column: True} if self.group_column else carried

    @property
    def predictor_columns(self) -> dict[str, bool]:
        return {
            str(own.at_stations): own.categorical or own.at_stations == self.group_column
            for own in self.column_predictors.values()
        }

    @property
    def has_given_folds(self) -> bool:
        tables = [table for s in self.observations for table in (s, s.stations) if table]
        return any(table.columns.fold for table in tables)

    @property
    def roles(self) -> dict[str, Role]:
        """The role of each predictor that has one."""
        return assign_roles(self.predictors)

    @property
    def predictors_with_roles(self) -> dict[str, Predictor]:
        """The predictors, with the default roles filled in."""
        return with_roles(self.predictors)

    @property
    def layer_files(self) -> dict[str, Predictor]:
        """The predictors that have files, without what only their use depends on."""
        use = {"group": None, "local": True, "at_stations": None, "ground": None, "source": None}
        of_dem = {"path", "url", "sha256", "url_span", "variable", "at", "crs", "nodata", "unit"}
        files = {}
        for name, own in self.predictors_with_roles.items():
            if not own.has_file:
                continue
            files[name] = own.model_copy(update=use)
            if own.derive == "wind_speed" and own.sources:
                east, north = (self.predictors[source] for source in own.sources)
                files[name] = files[name].with_components(east, north)
            elif own.sources:
                dem = {key: getattr(self.predictors[own.sources[0]], key) for key in of_dem}
                files[name] = files[name].model_copy(update=dem)
        return files

    @property
    def features(self) -> list[str]:
        """The layers that models see."""
        return [n for n, p in self.layers.items() if p.local or n not in self.predictors]

    @property
    def at_stations(self) -> dict[str, str]:
        return {
            name: p.at_stations
            for name, p in self.predictors.items()
            if p.at_stations and p.local and not p.is_column
        }

    @property
    def groups(self) -> dict[str, list[str]]:
        """The features of each group. One without a group is a group with its upstream twin."""
        groups: dict[str, list[str]] = {}
        if any(predictor.group for predictor in self.predictors.values()):
            known = self.layers | self.column_predictors
            for name in (*self.features, *self.column_predictors):
                group = known[name].group or name.removesuffix("_upstream")
                groups.setdefault(group, []).append(name)
        return groups

    @property
    def trend_spans(self) -> list[tuple[date, date]]:
        if not (self.time and self.trend):
            return []
        if self.trend.periods:
            return self.trend.periods
        if len(self.time.whole_years()) < LEAST_TREND_YEARS:
            return []
        return [self.time.span]

    @property
    def change_spans(self) -> tuple[tuple[date, date], tuple[date, date]] | None:
        if self.trend and self.trend.change:
            return self.trend.change
        years = self.time.whole_years() if self.time else range(0)
        if len(years) < 2:
            return None
        early, late = years[: len(years) // 2], years[len(years) // 2 :]
        return (date(early[0], 1, 1), date(early[-1], 12, 31)), (
            date(late[0], 1, 1),
            date(late[-1], 12, 31),
        )

    @property
    def weighting(self) -> str | None:
        """The predictor that weights means, whether of samples or of periods."""
        if stated := self.summaries.weights:
            return None if stated == "none" else stated
        if not self.target.is_delta:
            return None
        mapped = {name: own.role for name, own in self.roles.items() if name in self.layers}
        return next((name for name, role in mapped.items() if role == "precipitation"), None)

    @property
    def weights(self) -> str | None:
        """The predictor that weights the periods of a mean."""
        return self.weighting if self.time else None

    @property
    def period_weights(self) -> Predictor | None:
        """The file whose totals weight the periods. A derived predictor is used as it is."""
        if not self.weights or self.predictors[self.weights].derive:
            return None
        return self.layer_files[self.weights]

    @property
    def sample_weights(self) -> Predictor | None:
        """The file that weights the samples of a period of several months, or of a study without
        `time`, where they state no amounts."""
        if not self.weighting or (self.time and STEPS[self.time.step].months <= 1):
            return None
        predictor = self.predictors[self.weighting]
        return None if predictor.derive else predictor

    @property
    def weighted_by_date(self) -> bool:
        return self.sample_weights is not None

    @property
    def population_is_count(self) -> bool:
        """Whether `summaries.population` counts each cell's people, and so has a known unit."""
        name = self.summaries.population
        return name is not None and self.predictors[name].per == "cell"

    @property
    def seasons(self) -> dict[str, list[int]]:
        if not self.time or STEPS[self.time.step].per_year == 1:
            return {}
        stated = self.summaries.seasons
        wanted = seasons_of(self.time.step) if stated is None else stated
        return {name: months for name, months in wanted.items() if self.time.has_maps_of(months)}

    @property
    def ratio(self) -> tuple[str, str] | None:
        default = None if self.target.is_delta else self.target.outcome.default_ratio
        pair = self.summaries.ratio or default
        return pair if pair and set(pair) <= set(self.seasons) else None

    @property
    def station_columns(self) -> list[str]:
        return sorted({*self.at_stations.values(), *self.validation.by})

    @property
    def outside(self) -> list[Source] | None:
        """The sources of an outside table to score against."""
        return self.validation.holdout.observations if self.validation.holdout else None

    @property
    def ground(self) -> dict[str, Source]:
        return {name: p.ground for name, p in self.predictors.items() if p.ground and p.local}

    def is_per_period(self, model: str) -> bool:
        return self.models[model].per_period and self.time is not None

    @model_validator(mode="after")
    def _dated_urls(self) -> Self:
        date_urls(self, (self.data_time.start, self.data_time.end) if self.data_time else None)
        return self

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if any(source.layout.merge_and_screen for source in self.observations):
            self.merge = self.merge if "merge" in self.model_fields_set else Merging()
            self.screening = self.screening if "screening" in self.model_fields_set else Screening()
        if self.regions and self.regions.column:
            self.group_column = self.regions.column
            self.regions = self.regions if self.regions.name and self.regions.files() else None
        if "schemes" not in self.validation.model_fields_set:
            schemes = [s for s in self.validation.schemes if self.has_map or s != "spatial"]
            self.validation.schemes[:] = [*schemes, "given"] if self.has_given_folds else schemes
        if problems := list(contradictions(self)):
            raise ValueError("\n".join(problems))
        return self
