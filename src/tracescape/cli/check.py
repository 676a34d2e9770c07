"""`tracescape check`: every problem that the settings, the headers and small tables can show."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tracescape.cli import raster_checks as rasters
from tracescape.cli import table_checks as tables
from tracescape.core.errors import UserError
from tracescape.core.time import Time
from tracescape.grids.settings import GridSettings, Predictor, RatingFile
from tracescape.io.rasters.settings import GeoFile
from tracescape.observations.settings import Source
from tracescape.origin.settings import Isoscape
from tracescape.pipeline.inputs import missing_files, named_files
from tracescape.study.kinds import AnyStudy
from tracescape.study.loading import InvalidStudyError, load_study
from tracescape.study.loads import LoadStudy
from tracescape.study.models import EstimatorSettings, ForestSettings
from tracescape.study.origin import OriginStudy, chosen_map
from tracescape.study.study import Study

if TYPE_CHECKING:
    from tracescape.core.grid import Frame

# Each check imports its own reader, so a study waits only for the libraries that its files need.

# A key of the study file, the section whose files must exist, and what to try on them.
Check = tuple[str, object, Callable[[], object]]


def problems_in(path: Path) -> list[str]:
    """Faulty settings do not hide the problems in the files of the other sections."""
    try:
        return problems_of(load_study(path))
    except InvalidStudyError as error:
        settings = [line.removeprefix(f"{path.name}: ") for line in str(error).splitlines()]
        return settings + problems_of(error.sound_part())


def problems_of(study: AnyStudy) -> list[str]:
    problems = []
    if isinstance(study, OriginStudy):
        checks = _origin_checks(study)
    else:
        checks = _river_checks(study) if isinstance(study, LoadStudy) else _checks(study)
    for key, section, check in checks:
        found = missing_files(section)
        if all(file.is_absolute() and file.is_file() for file in named_files(section)):
            try:
                check()
            except UserError as error:
                found += str(error).splitlines()
        problems += [f"{key}: {problem}" for problem in found]
    return list(dict.fromkeys(problems))


def _checks(study: Study) -> Iterator[Check]:
    time, unit = study.data_time, study.target.unit if study.target else None
    frame = rasters.frame_of(study.grid)
    if grid := study.grid:
        yield "grid", grid.like, partial(rasters.check_grid, grid)
        if grid.mask and grid.mask.files():
            yield "grid.mask", grid.mask, partial(rasters.check_mask, grid.mask, frame)
    is_alone = len(study.observations) == 1
    for number, source in enumerate(study.observations):
        if source:
            yield from _source_checks(
                f"observations[{number}]", source, unit, time, study.carried_columns, is_alone
            )
    yield from _station_column_checks(study)
    if holdout := study.validation.holdout:
        for number, source in enumerate(study.outside or []):
            key = f"validation.holdout.observations[{number}]"
            yield from _source_checks(key, source, unit, holdout.outside_time(time))
    if flow := study.flow:
        yield "flow", flow, partial(rasters.check_flow, flow, frame)
    for name, predictor in study.layer_files.items():
        yield from _predictor_checks(f"predictors.{name}", predictor, time, frame)
    yield from _use_checks(study, frame)
    for name, source in study.ground.items():
        yield from _source_checks(f"predictors.{name}.ground", source, None, None)
    for name, product in study.validation.products.items():
        yield from _predictor_checks(f"validation.products.{name}", product, time, frame)
    for name, model in study.models.items():
        if isinstance(model, EstimatorSettings):
            yield f"models.{name}", None, partial(_check_estimator, model)
        elif isinstance(model, ForestSettings) and model.grower == "intelex":
            yield f"models.{name}", None, _check_intelex
    if (regions := study.regions) and regions.files():
        yield "regions", regions, partial(rasters.check_regions, regions, frame)
    if candidates := study.next_stations and study.next_stations.candidates:
        from tracescape.next_stations.candidates import read_candidates

        yield "next_stations.candidates", candidates, partial(read_candidates, candidates)


def _river_checks(study: LoadStudy) -> Iterator[Check]:
    from tracescape.loads.reading import ANY_DAY

    unit = study.target.unit if study.target else None
    for name, river in study.rivers.items():
        for source in river.samples:
            yield from _source_checks(f"rivers.{name}.samples", source, unit, ANY_DAY)
        for source in river.flow_sources:
            yield from _source_checks(f"rivers.{name}.discharge", source, "m3/s", ANY_DAY)


def _origin_checks(study: OriginStudy) -> Iterator[Check]:
    from tracescape.origin.isoscapes import open_map
    from tracescape.origin.samples import read_known, read_unknown

    for tracer, isoscape in study.isoscapes.items():
        if isoscape.study:
            yield f"isoscapes.{tracer}", None, partial(_check_isoscape_study, isoscape)
        for key, file in (("mean", isoscape.mean), ("sd", isoscape.sd)):
            if isinstance(file, GeoFile):
                yield f"isoscapes.{tracer}.{key}", file, partial(open_map, file)
    if tracers := list(study.isoscapes):
        if study.known:
            yield "known", study.known, partial(read_known, study.known, tracers)
        if study.unknown:
            yield "unknown", study.unknown, partial(read_unknown, study.unknown, tracers)
    if study.prior:
        yield "prior", study.prior, partial(open_map, study.prior)
    first = study.isoscapes[tracers[0]].mean if tracers else None
    frame = rasters.frame_of(GridSettings(like=first))
    if study.mask and study.mask.files():
        yield "mask", study.mask, partial(rasters.check_mask, study.mask, frame)
    if study.regions and study.regions.files():
        yield "regions", study.regions, partial(rasters.check_regions, study.regions, frame)


def _check_isoscape_study(isoscape: Isoscape) -> None:
    path = Path(str(isoscape.study))
    study = load_study(path)
    chosen_map(isoscape, study)
    if problems := problems_of(study):
        raise UserError("\n".join(f"{path.name}: {problem}" for problem in problems))


def _source_checks(
    key: str,
    source: Source,
    unit: str | None,
    time: Time | None,
    carried: dict[str, bool] | None = None,
    is_alone: bool = False,
) -> Iterator[Check]:
    from tracescape.core.units import conversion_factor
    from tracescape.observations.columns import wanted_samples, wanted_stations
    from tracescape.observations.finding import find_samples, find_stations
    from tracescape.observations.media import medium_of

    # Each table is also tried by itself, so that a fault in one does not hide the other's.
    if source.stations:
        yield key, source.stations, lambda: find_stations(source, wanted_stations(source, ()))
        wanted = wanted_samples(source, time is not None, ())
        alone = source.model_copy(update={"stations": None})
        yield key, alone, lambda: list(find_samples(source, wanted))
    yield key, source, partial(tables.check_source, source, unit, time, carried, is_alone)
    if unit and source.unit and source.layout.is_generic and not source.columns.unit:
        yield f"{key}.unit", None, partial(conversion_factor, source.unit, unit, medium_of(source))


def _predictor_checks(
    key: str, predictor: Predictor, time: Time | None, frame: Frame | None
) -> Iterator[Check]:
    own = predictor.model_copy(update={"piezometers": None, "ratings": None})
    yield key, own, partial(rasters.check_predictor, own, time, frame)
    if predictor.piezometers:
        yield from _source_checks(f"{key}.piezometers", predictor.piezometers, "m", None)
    if isinstance(predictor.ratings, RatingFile):
        yield f"{key}.ratings", predictor.ratings, partial(rasters.check_ratings, predictor.ratings)


def _use_checks(study: Study, frame: Frame | None) -> Iterator[Check]:
    """Of what other sections need from the predictors."""
    files, time = study.layer_files, study.data_time
    for scenario, changes in study.scenarios.items():
        for name, change in changes.items():
            if name in files and change.files():
                changed = change.applied_to(files[name])
                yield from _predictor_checks(f"scenarios.{scenario}.{name}", changed, time, frame)
    for name, predictor in study.predictors.items():
        if predictor.derive == "saturation_vapour_pressure" and predictor.sources[0] in files:
            source = predictor.sources[0]
            check = partial(rasters.check_temperature, source, files[source])
            yield f"predictors.{name}", files[source], check
    if drastic := study.drastic:
        for factor, name in drastic.factors.items():
            if name in files:
                check = partial(rasters.check_factor, factor, name, files[name], drastic)
                yield "drastic", files[name], check


def _station_column_checks(study: Study) -> Iterator[Check]:
    named = {f"predictors.{name}.at_stations": own for name, own in study.at_stations.items()}
    named |= {f"validation.by[{i}]": column for i, column in enumerate(study.validation.by)}
    if all(sources := study.observations):
        for key, column in named.items():
            yield key, sources, partial(tables.check_station_column, sources, column)


def _check_intelex() -> None:
    if not find_spec("sklearnex"):
        raise UserError("`grower: intelex` needs the package scikit-learn-intelex. Install it.")


def _check_estimator(model: EstimatorSettings) -> None:
    from tracescape.models.named_estimator import build_estimator

    build_estimator(model.estimator, model.params)
