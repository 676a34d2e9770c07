"""Predictors that are computed, not read."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import periods, year_starts
from tracescape.core.time import Time
from tracescape.core.units import convert
from tracescape.grids.settings import Derivation
from tracescape.io import paging


def derive_layer(
    name: str,
    what: Derivation,
    grid: Grid,
    time: Time | None,
    start: date | None,
    source: Layer | NDArray | None,
) -> Layer:
    """`start` is the study's, from which months are counted. `time` may begin before it.

    `source` is the layer that it comes from, or the upstream areas.
    """
    return replace(_derived(name, what, grid, time, start, source), derived=what)


def saturation_vapour_pressure(celsius: NDArray) -> NDArray:
    """Over water, in hPa (Murray 1967)."""
    return 6.1078 * np.exp(17.2693882 * celsius / (celsius + 237.3))


def _derived(
    name: str, what: Derivation, grid: Grid, time: Time | None, start: date | None, source: Any
) -> Layer:
    by_cell = {
        "lat": (grid.lat, "degrees_north"),
        "lon": (grid.lon, "degrees_east"),
        "upstream_area": (source, "km2"),
    }
    if what in by_cell:
        values, unit = by_cell[what]
        return Layer(name, np.asarray(values, np.float32)[:, None], unit=unit)
    if what == "saturation_vapour_pressure":
        pressures = paging.by_rows(
            lambda own: saturation_vapour_pressure(_in_celsius(replace(source, values=own))),
            source.values,
        )
        return Layer(name, pressures, source.cadence, source.times, "hPa")
    if what == "month":
        return Layer(name, _everywhere(np.arange(1, 13)), "normal")
    if what == "year":
        assert time
        return Layer(name, _everywhere(np.array(time.years)), "yearly", year_starts(time))
    starts = periods(time)
    months = (starts.astype("datetime64[M]") - np.array(start, "datetime64[M]")).astype(int)
    return Layer(name, _everywhere(months + 1), "periodic", starts)


def require_temperature_unit(name: str, unit: str) -> None:
    try:
        convert(np.zeros(1), unit, "degC")
    except UserError:
        raise UserError(
            f'"{unit}" is no known unit of temperature. Set the `unit` of {name} to degC or K.'
        ) from None


def _in_celsius(temperature: Layer) -> NDArray:
    require_temperature_unit(temperature.name, temperature.unit)
    celsius = convert(np.asarray(temperature.values), temperature.unit, "degC")
    if (np.abs(celsius) > 100).any():
        raise UserError(
            f'{temperature.name} is no air temperature in "{temperature.unit}". Set the `unit` '
            f"of {temperature.name} to degC or K."
        )
    return celsius


def _everywhere(values: NDArray) -> NDArray[np.float32]:
    return values.astype(np.float32)[None]
