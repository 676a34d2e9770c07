"""Wind speed from its two components."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.grids.settings import Predictor
from tracescape.io.rasters.joining import require_one_grid
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import Raster


def open_wind_speed(settings: Predictor) -> Raster:
    """In each of the file's cells and steps, since opposite winds would cancel in a mean."""
    if settings.northward:
        east, north = open_raster(settings), open_raster(settings.northward)
    else:
        parts = [settings.model_copy(update={"variable": [v]}) for v in settings.variable or ()]
        east, north = map(open_raster, parts)
    require_one_grid([east, north])
    is_in_step = np.array_equal(np.asarray(east.times), np.asarray(north.times))
    if not is_in_step or east.unit != north.unit:
        raise UserError(
            f"The wind's components in {east.label} and {north.label} differ in their dates or "
            "their unit."
        )
    east_scale, north_scale = settings.component_scales

    def reader(*window: slice) -> NDArray:
        return np.hypot(east_scale * east.reader(*window), north_scale * north.reader(*window))

    return replace(east, reader=reader)
