"""A predictor's file, brought onto a grid and the study's time axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Frame, Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import Dates
from tracescape.core.sphere import to_xyz
from tracescape.core.time import Time
from tracescape.core.units import integrated_over_time
from tracescape.grids.elevation import as_elevation, unit_of_dem
from tracescape.grids.resample import is_finer, resample
from tracescape.grids.settings import Imputation, Predictor, Resample
from tracescape.grids.terrain.slope import slope_of
from tracescape.grids.timing import Timing, plan_timing, to_every_year
from tracescape.grids.wind import open_wind_speed
from tracescape.io import paging
from tracescape.io.rasters.classes import LongCodes, class_name, codes_in, membership
from tracescape.io.rasters.crs import cell_areas
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import Raster


@dataclass(frozen=True)
class PredictorSpace:
    """Each predictor's mean over time, standardised, with its blanks."""

    names: list[str]
    values: NDArray[np.float64]  # cell × predictor

    def without(self, name: str) -> NDArray[np.float64]:
        return self.values[:, [other != name for other in self.names]]


def predictor_space(
    predictors: dict[str, Predictor], grid: Grid, time: Time | None
) -> PredictorSpace:
    """Of position and the numeric files. Position leaves no cell without a likeness."""
    columns = {"(lat)": grid.lat, "(lon)": grid.lon}
    for name, settings in predictors.items():
        if settings.derive:
            continue
        layer = resample_layer(name, settings, grid, time)
        if not layer.categorical:
            parts = (layer.values[cells] for cells in paging.row_chunks(layer.values))
            days = layer.step_days()
            columns[name] = np.ma.concatenate(
                [np.ma.average(np.ma.masked_invalid(part), axis=1, weights=days) for part in parts]
            )
    means = np.ma.column_stack(list(columns.values()))
    standardised = (means - means.mean(axis=0)) / means.std(axis=0)
    return PredictorSpace(list(columns), np.ma.filled(standardised, np.nan))


def prepare_layer(
    name: str,
    settings: Predictor,
    grid: Grid,
    time: Time | None,
    imputation: Imputation,
    space: PredictorSpace | None = None,
) -> Layer:
    """Resampled, imputed, and with a step for every year where it is yearly.

    Ratings are classes until then, so none is ever blended.
    """
    layer = fill_blanks(
        resample_layer(name, settings, grid, time), settings, grid, imputation, space
    )
    if layer.cadence == "yearly" and time:
        values, times = to_every_year(layer.values, layer.times, time, layer.categorical)
        layer = replace(layer, values=values, times=times)
    if settings.ratings:
        return replace(layer, unit="rating", categorical=False, class_names=())
    if settings.role == "elevation":
        return as_elevation(layer, is_stated=not settings.role_is_default)
    if settings.role == "precipitation":
        return replace(layer, role="precipitation")
    return layer


def period_totals(settings: Predictor, grid: Grid, time: Time) -> Layer:
    """A predictor's amount in each period, whether its file holds amounts or a rate."""
    totals = settings.model_copy(update={"aggregate": "sum"})
    return prepare_layer("weights", totals, grid, time, Imputation())


def monthly_amounts(
    settings: Predictor, grid: Grid, time: Time
) -> Callable[[NDArray, Dates], NDArray]:
    """A predictor's totals by cell and date, month by month whatever the study's step."""
    months = Time(start=time.start, end=time.end, step="month")
    return period_totals(settings, grid, months).at


def open_predictor(settings: Predictor, grid: Frame | None) -> Raster:
    """Only polygons need the grid."""
    # Imported here, since geopandas would double a small job's time.
    if settings.holds_polygons():
        from tracescape.io.rasters.polygon_file import open_polygons

        assert grid is not None
        return open_polygons(settings, grid)
    if settings.derive == "wind_speed":
        return open_wind_speed(settings)
    raster = open_raster(settings)
    return slope_of(raster, settings.unit) if settings.derive == "slope" else raster


@dataclass(frozen=True)
class LayerPlan:
    """What a file's header and the settings decide, before any value is read."""

    raster: Raster
    categorical: bool
    timing: Timing
    unit: str


def plan_layer(settings: Predictor, grid: Frame | None, time: Time | None) -> LayerPlan:
    raster = _shares_or_ratings(open_predictor(settings, grid), settings)
    raster = raster.with_amounts_shared() if settings.per else raster
    categorical = settings.classes is None and bool(
        settings.categorical or settings.ratings or raster.class_names
    )
    total = settings.aggregate == "sum" and not categorical
    unit = _unit(settings, raster)
    rate = integrated_over_time(unit) if total and unit else None
    timing = plan_timing(raster, time, total, rate[1] if rate else None)
    if rate and timing.to_total is not None:
        unit = rate[0]
    unit = f"{unit or 'amount'}/km2" if settings.per else unit
    return LayerPlan(raster, categorical, timing, unit)


def off_the_grid(raster: Raster) -> UserError:
    bounds = ", ".join(f"{edge:g}" for edge in raster.frame.bounds)
    return UserError(
        f"{raster.label} has no value on the study grid. Its bounds are {bounds}; check its `crs`."
    )


def resample_layer(name: str, settings: Predictor, grid: Grid, time: Time | None) -> Layer:
    plan = plan_layer(settings, grid, time)
    raster, categorical, timing = plan.raster, plan.categorical, plan.timing
    long_codes = LongCodes()
    if categorical and not raster.class_names:
        raster = long_codes.shortened(raster)
    # Classes are not averaged over time either: a group stands for its middle step.
    groups = [g[[len(g) // 2]] for g in timing.groups] if categorical else timing.groups
    method = settings.resample or _default_method(raster, grid, settings, categorical)
    values = resample(
        raster,
        grid,
        method,
        groups,
        lambda values, frame: _clipped_densities(values, frame, settings),
        blank_as=_value_of_blanks(settings),
        weights=None if categorical else timing.weights,
    )
    if all(np.isnan(values[cells]).all() for cells in paging.row_chunks(values)):
        raise off_the_grid(raster)
    if timing.to_total is not None:
        values *= timing.to_total
    layer = Layer(
        name,
        values,
        timing.cadence,
        timing.times,
        plan.unit,
        categorical,
        raster.class_names if categorical else (),
        missing_share=_missing_share(raster, grid, groups, values),
        notes=timing.notes,
    )
    return long_codes.named(layer)


def _value_of_blanks(settings: Predictor) -> float | None:
    """What a blank counts as when cells are mixed. None: it takes no part."""
    if isinstance(settings.fill, float):
        return settings.fill
    return 0 if settings.per else None


def _unit(settings: Predictor, raster: Raster) -> str:
    if settings.classes:
        return "share"
    if settings.derive == "slope":
        return raster.unit
    if settings.role == "elevation":
        return settings.unit or unit_of_dem(raster)
    return settings.unit or raster.unit


def _missing_share(
    raster: Raster, grid: Grid, groups: list[NDArray], values: NDArray
) -> NDArray | None:
    """By cell, the share of the file's steps that are blank or screened out, if any are."""
    steps = np.concatenate(groups)
    if len(steps) == 1:
        return None
    if len(steps) == len(groups):
        share = paging.by_rows(lambda own: np.isnan(own).mean(axis=1, dtype=np.float32), values)
    else:
        blank = resample(
            raster, grid, "average", [steps], lambda v, frame: np.isnan(v).astype(np.float32)
        )
        share = np.nan_to_num(blank[:, 0], nan=1)
    return share if share.any() else None


def _default_method(raster: Raster, grid: Grid, settings: Predictor, categorical: bool) -> Resample:
    finer = is_finer(raster.frame, grid)
    if categorical:
        return "mode" if finer else "nearest"
    return "average" if finer or settings.per or settings.classes else "bilinear"


def _shares_or_ratings(raster: Raster, settings: Predictor) -> Raster:
    if settings.classes:
        return membership(raster, settings.classes)
    if ratings := settings.ratings:
        from tracescape.grids.ratings import to_ratings  # pandas, which few layers need

        return raster.converted(
            lambda codes: to_ratings(codes, raster.class_names, ratings, raster.label)
        )
    return raster


def _clipped_densities(values: NDArray, frame: Frame, settings: Predictor) -> NDArray:
    """What must happen on the file's own cells, before they are mixed."""
    if settings.clip:
        values = np.clip(values, settings.clip[0], settings.clip[1])
    if settings.per:
        values = values / cell_areas(frame).clip(min=1e-12).astype(np.float32)
    return values


def fill_blanks(
    layer: Layer,
    settings: Predictor,
    grid: Grid,
    imputation: Imputation,
    space: PredictorSpace | None = None,
) -> Layer:
    if settings.fill == "none":
        return layer
    values, parts = layer.values, paging.row_chunks(layer.values)
    has_blank = paging.by_rows(lambda own: np.isnan(own).any(axis=1), values)
    if not has_blank.any():
        return layer
    blank_by_step = np.sum([np.isnan(values[part]).sum(axis=0) for part in parts], 0) / len(values)

    def fill_with(value: NDArray | float) -> None:
        for part in parts:
            np.copyto(values[part], value, where=np.isnan(values[part]))

    if isinstance(settings.fill, float) and layer.class_names:
        filler = class_name(settings.fill)
        fill_with(codes_in(layer, [filler]))
        layer = replace(layer, class_names=tuple(dict.fromkeys([*layer.class_names, filler])))
    elif isinstance(settings.fill, float):
        fill_with(settings.fill)
    elif (settings.fill is None and blank_by_step.mean() > 0.5) or blank_by_step.max() == 1:
        extent = (
            "wholly blank at some step"
            if blank_by_step.max() == 1
            else f"blank in {blank_by_step.mean():.0%} of the area"
        )
        raise UserError(
            f"{settings.files()[0].name} is {extent}. If blanks mean zero, set `fill: 0`. If they "
            "are sea or foreign land, set `grid.mask`. `fill: knn` imputes them all the same, and "
            "`fill: none` leaves them open."
        )
    elif settings.per and settings.fill is None:
        fill_with(0)  # neighbours' amounts would add to the total
    else:
        _impute(layer, grid, imputation, space)
    return replace(layer, imputed_cells=int(has_blank.sum()))


def _impute(layer: Layer, grid: Grid, imputation: Imputation, space: PredictorSpace | None) -> None:
    # scipy and numba are imported here, since they would double the time of a job without blanks.
    if space and not layer.categorical:
        from tracescape.grids.impute_alike import impute_alike

        impute_alike(layer.values, space.without(layer.name), imputation.neighbours)
    else:
        from tracescape.grids.impute import cells_near_blanks, impute_nearby

        neighbours = 1 if layer.categorical else imputation.neighbours
        near = cells_near_blanks(grid, np.isnan(layer.values.sum(axis=1)), neighbours)
        values = layer.values[near]
        impute_nearby(values, to_xyz(grid.lat[near], grid.lon[near]), neighbours)
        layer.values[near] = values
