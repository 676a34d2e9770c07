"""Checks of the grid, and of the rasters and polygons that are laid over it."""

from contextlib import suppress
from typing import TYPE_CHECKING

from tracescape.core.errors import UserError
from tracescape.core.time import Time
from tracescape.grids.settings import Flow, GridSettings, Mask, Predictor, RatingFile, Regions
from tracescape.pipeline.inputs import named_files
from tracescape.vulnerability.settings import Drastic, Factor

if TYPE_CHECKING:
    from tracescape.core.grid import Frame
    from tracescape.grids.predictors import LayerPlan
    from tracescape.io.rasters.raster import Raster

_SMALL_PIXELS = 4_000_000  # a flow grid up to this size is read whole
_SMALL_CELLS = 500_000  # and a study's grid up to this size is laid out


def check_grid(grid: GridSettings) -> None:
    from tracescape.grids.area import study_frame
    from tracescape.io.rasters.crs import parse_crs

    if grid.is_complete:
        study_frame(grid)
    elif grid.crs:
        parse_crs(grid.crs)


def frame_of(grid: GridSettings | None) -> Frame | None:
    """None if it waits for the stations or a download, or if `check_grid` refuses it."""
    from tracescape.grids.area import study_frame

    if grid and grid.is_complete and all(file.is_file() for file in named_files(grid.like)):
        with suppress(UserError):
            return study_frame(grid)
    return None


def check_mask(mask: Mask, frame: Frame | None) -> None:
    from tracescape.grids.area import cells_of
    from tracescape.io.rasters.opening import open_raster

    is_small = frame is not None and _size(frame) <= _SMALL_CELLS
    if not mask.holds_polygons():
        raster = open_raster(mask, first_layer=True)
        _require_overlap(raster, frame)
        is_small &= _size(raster.frame) <= _SMALL_PIXELS
    elif not is_small:
        from tracescape.io.rasters.polygons import read_polygons

        read_polygons(mask.files(), None, mask.crs, mask.polygon_layer, None, mask.where)
    if frame and is_small:
        cells_of(frame, mask.model_copy(update={"within_km": None}))


def check_regions(regions: Regions, frame: Frame | None) -> None:
    from tracescape.grids.outlining import require_regions
    from tracescape.io.rasters.polygons import read_polygons

    polygons = read_polygons(
        regions.files(), frame, regions.crs, regions.layer, regions.name, regions.where
    )
    require_regions(regions, [str(name) for name in polygons.index.fillna("unnamed")])


def check_flow(flow: Flow, frame: Frame | None) -> None:
    import numpy as np

    from tracescape.grids.rivers.directions import read_directions
    from tracescape.grids.rivers.upscale import require_fine_enough
    from tracescape.io.rasters.crs import make_grid
    from tracescape.io.rasters.opening import open_raster

    raster = open_raster(flow.dem or flow, first_layer=True)
    _require_overlap(raster, frame)
    if frame:
        middle = np.ravel_multi_index([[size // 2] for size in frame.shape], frame.shape)
        require_fine_enough(raster.frame, make_grid(frame, middle))
    if not flow.dem and _size(raster.frame) <= _SMALL_PIXELS:
        read_directions(flow)


def check_predictor(predictor: Predictor, time: Time | None, frame: Frame | None) -> None:
    from tracescape.grids.predictors import plan_layer
    from tracescape.grids.terrain.slope import metres_per_unit

    if predictor.holds_polygons() and not frame:
        from tracescape.io.rasters.polygons import read_polygons

        files, layer = predictor.files(), predictor.polygon_layer
        read_polygons(files, None, predictor.crs, layer, predictor.attribute)
        return
    raster = plan_layer(predictor, frame, time).raster
    if not (predictor.per or isinstance(predictor.fill, float)):  # which give blanks a value
        _require_overlap(raster, frame)
    is_elevation = predictor.role == "elevation" and not predictor.role_is_default
    if is_elevation or predictor.derive == "water_depth":
        metres_per_unit(raster, predictor.unit)


def check_ratings(table: RatingFile) -> None:
    import numpy as np

    from tracescape.grids.ratings import to_ratings

    to_ratings(np.empty(0, np.float32), (), table, "")


def check_temperature(name: str, predictor: Predictor) -> None:
    from tracescape.grids.derived import require_temperature_unit

    if plan := _plan(predictor):
        require_temperature_unit(name, plan.unit)


def check_factor(factor: Factor, name: str, predictor: Predictor, drastic: Drastic) -> None:
    """Rates one made-up cell. Whether every class has a rating, only the real cells can tell."""
    import numpy as np

    from tracescape.core.layer import Layer
    from tracescape.vulnerability.drastic import ratings_of

    if not predictor.derive and (plan := _plan(predictor)) and not plan.categorical:
        ratings_of(factor, Layer(name, np.ones((1, 1), np.float32), unit=plan.unit), drastic)


def _plan(predictor: Predictor) -> LayerPlan | None:
    """None for polygons, and for a raster that `check_predictor` refuses."""
    from tracescape.grids.predictors import plan_layer

    with suppress(UserError):
        return None if predictor.holds_polygons() else plan_layer(predictor, None, None)
    return None


def _require_overlap(raster: Raster, frame: Frame | None) -> None:
    import numpy as np

    from tracescape.grids.predictors import off_the_grid
    from tracescape.io.rasters.crs import bounds_in

    if frame is None:
        return
    own = raster.frame
    west, south, east, north = bounds = bounds_in(frame, own.crs)
    left, bottom, right, top = own.bounds
    turns = (-360, 0, 360) if own.geographic else (0,)
    is_beside = all(west + turn > right or east + turn < left for turn in turns)
    # A projection that is far from its own area gives no bounds to trust.
    is_certain = np.isfinite(bounds).all() and (own.geographic or _is_regional(frame))
    if is_certain and (is_beside or south > top or north < bottom):
        raise off_the_grid(raster)


def _is_regional(frame: Frame) -> bool:
    from tracescape.io.rasters.crs import WGS84, bounds_in

    west, _, east, _ = bounds_in(frame, WGS84)
    return east - west < 90


def _size(frame: Frame) -> int:
    return frame.shape[0] * frame.shape[1]
