"""`tracescape check`: every problem that the inputs' headers can show."""

from collections.abc import Callable, Iterator
from functools import partial

from tracescape.errors import UserError
from tracescape.grids.area import study_frame
from tracescape.grids.opening import open_raster
from tracescape.grids.polygons import read_polygons
from tracescape.grids.timing import plan_timing
from tracescape.loads.reading import flow_of
from tracescape.models.estimator import build_estimator
from tracescape.observations.columns import wanted_samples, wanted_stations
from tracescape.observations.filters import require_filtered_columns
from tracescape.observations.finding import find_samples, find_stations
from tracescape.observations.units import conversion_factor
from tracescape.plan.inputs import missing_files, named_files
from tracescape.study.grids import GeoFile, Predictor
from tracescape.study.loads import LoadStudy
from tracescape.study.models import EstimatorSettings
from tracescape.study.observations import Source
from tracescape.study.study import Study


def problems_of(study: Study | LoadStudy) -> list[str]:
    problems = []
    for key, section, check in (
        _river_checks(study) if isinstance(study, LoadStudy) else _checks(study)
    ):
        found = missing_files(section)
        if all(file.is_absolute() and file.is_file() for file in named_files(section)):
            try:
                check()
            except UserError as error:
                found.append(str(error))
        problems += [f"{key}: {problem}" for problem in found]
    return problems


def _checks(study: Study) -> Iterator[tuple[str, object, Callable[[], object]]]:
    yield "grid", study.grid.like, partial(study_frame, study.grid)
    if mask := study.grid.mask:
        yield "grid.mask", mask, partial(_check_layer, mask)
    for number, source in enumerate(study.observations):
        yield (
            f"observations[{number}]",
            source,
            partial(_check_source, source, study.time is not None),
        )
        if source.unit and source.format == "table" and not source.columns.unit:
            yield (
                f"observations[{number}].unit",
                None,
                partial(conversion_factor, source.unit, study.target.unit),
            )
    if flow := study.flow:
        yield "flow", flow, partial(_check_layer, flow.dem or flow)
    for name, predictor in study.layer_files.items():
        yield f"predictors.{name}", predictor, partial(_check_predictor, predictor, study)
    for name, product in study.validation.products.items():
        yield f"validation.products.{name}", product, partial(_check_predictor, product, study)
    for number, source in enumerate(study.outside or []):
        yield (
            f"validation.holdout.observations[{number}]",
            source,
            partial(_check_source, source, study.time is not None),
        )
    for name, model in study.models.items():
        if isinstance(model, EstimatorSettings):
            yield f"models.{name}", None, partial(build_estimator, model)
    if regions := study.regions:
        yield (
            "regions",
            regions,
            partial(read_polygons, regions.files(), None, regions.crs, regions.layer, regions.name),
        )


def _river_checks(study: LoadStudy) -> Iterator[tuple[str, object, Callable[[], object]]]:
    for name, river in study.rivers.items():
        gauges = river.discharge or [flow_of(source) for source in river.samples]
        for key, sources in (("samples", river.samples), ("discharge", gauges)):
            for source in sources:
                yield f"rivers.{name}.{key}", source, partial(_check_source, source, True)


def _check_source(source: Source, dated: bool) -> None:
    listed = {
        role
        for found in find_stations(source, wanted_stations(source, ()))
        for role in found.header.positions
    }
    for found in find_samples(source, wanted_samples(source, dated, ())):
        require_filtered_columns({*found.header.positions, *listed}, source, found.part.label)


def _check_layer(layer: GeoFile) -> None:
    if layer.holds_polygons():
        read_polygons(layer.files(), None, layer.crs, layer.variable[0] if layer.variable else None)
    else:
        open_raster(layer, first_layer=True)


def _check_predictor(predictor: Predictor, study: Study) -> None:
    if predictor.holds_polygons():
        layer = predictor.variable[0] if predictor.variable else None
        read_polygons(predictor.files(), None, predictor.crs, layer, predictor.attribute)
    else:
        plan_timing(open_raster(predictor), study.data_time)
    if predictor.piezometers:
        _check_source(predictor.piezometers, False)
