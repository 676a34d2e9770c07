"""The trend of a modelled map."""

from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.grids.grid import Grid
from tracescape.grids.writing import grid_file
from tracescape.maps.cube import Cube
from tracescape.maps.summaries import weighted_means, yearly_weights
from tracescape.periods import Dates, periods, within, year_of
from tracescape.study.analysis import Trend
from tracescape.study.time import Time
from tracescape.trends.mann_kendall import describe, discoveries, trend_test
from tracescape.trends.stability import Halves, annual_anomalies, holds_up


def tested_series(
    values: NDArray, time: Time, span: tuple[date, date], trend: Trend
) -> tuple[NDArray, Dates]:
    """The part of `values[period, series]` that is tested, and its dates. Annual means need whole
    years."""
    times = periods(time)
    chosen = within(times, span)
    if trend.step != "year":
        return values[chosen], times[chosen]
    chosen &= np.isin(
        year_of(times),
        Time(start=max(span[0], time.start), end=min(span[1], time.end), step="day").whole_years(),
    )
    if not chosen.any():
        raise UserError(f"`trend.step: year` finds no whole year from {span[0]} to {span[1]}.")
    years, weights = yearly_weights(times[chosen])
    return weighted_means(weights, values[chosen]), (years - 1970).astype("datetime64[Y]").astype(
        "datetime64[D]"
    )


def map_trend(
    cube: Cube,
    halves: Halves,
    time: Time,
    span: tuple[date, date],
    trend: Trend,
    threads: int,
) -> dict[str, NDArray]:
    """`p` tests each cell's series. `significant` also needs the slope to hold up."""
    times, parts = periods(time), []
    years = np.unique(year_of(times))
    for cells in cube.cell_chunks():
        values = cube.read("prediction", cells=cells)
        series, dates = tested_series(values, time, span, trend)
        result: dict[str, NDArray] = trend_test(series.T, dates, trend.method, trend.alpha, threads)
        tested = np.isin(years, year_of(dates))
        annual = annual_anomalies(halves.transform.forward(values), times)[tested]
        result["stable"] = holds_up(
            result["slope"], annual, halves.differences[:, :, cells][:, tested], trend.alpha
        )
        parts.append(result)
    fields = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return fields | {"significant": discoveries(fields["p"], trend.alpha) & fields["stable"]}


def write_trend(
    fields: dict[str, NDArray],
    grid: Grid,
    span: tuple[date, date],
    trend: Trend,
    unit: str,
    path: Path,
) -> None:
    attrs = describe(unit) | {
        "stable": {"long_name": "slope holds up when the stations are resampled"},
        "significant": {"long_name": "p passes false discovery control, and the slope is stable"},
    }
    title = f"Trend of the prediction, {span[0]} to {span[1]}"
    with grid_file(path, grid, title=title, method=trend.method, alpha=trend.alpha) as file:
        for name, values in fields.items():
            file.write(name, values, 0, **attrs[name])
