"""Predictors that are computed, not read."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.periods import period_start, periods, year_of
from tracescape.study.grids import Derivation
from tracescape.study.time import Time


def derive_layer(
    name: str,
    what: Derivation,
    grid: Grid,
    time: Time | None,
    start: date | None,
    upstream_area: NDArray | None,
) -> Layer:
    """`start` is the study's, from which months are counted. `time` may begin before it."""
    by_cell = {
        "lat": (grid.lat, "degrees_north"),
        "lon": (grid.lon, "degrees_east"),
        "upstream_area": (upstream_area, "km2"),
    }
    if what in by_cell:
        values, unit = by_cell[what]
        return Layer(name, np.asarray(values, np.float32)[:, None], unit=unit)
    if what == "month":
        return Layer(name, _everywhere(np.arange(1, 13)), "normal")
    if what == "year":
        years = np.unique(period_start(periods(time), "year"))
        return Layer(name, _everywhere(year_of(years)), "yearly", years)
    starts = periods(time)
    months = (starts.astype("datetime64[M]") - np.array(start, "datetime64[M]")).astype(int)
    return Layer(name, _everywhere(months + 1), "periodic", starts)


def _everywhere(values: NDArray) -> NDArray[np.float32]:
    return values.astype(np.float32)[None]
