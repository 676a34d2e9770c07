"""The trend of a modelled map."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.periods import Dates, counted_day, period_year, periods, place_in_year, within
from tracescape.core.sphere import to_xyz
from tracescape.core.time import Time
from tracescape.io.writing import grid_file
from tracescape.maps.model_map import ModelMap
from tracescape.maps.summaries import weighted_means
from tracescape.trends.evidence import Evidence, MappedSlopes, Span, is_testable
from tracescape.trends.mann_kendall import describe, discoveries, trend_test
from tracescape.trends.settings import Trend


@dataclass(frozen=True)
class SeriesTest:
    """One test of a span, for cells and regions alike."""

    time: Time
    span: Span
    trend: Trend
    chosen: NDArray[np.bool_]  # the map's periods that take part

    @classmethod
    def of(cls, time: Time, span: Span, trend: Trend, counted: NDArray[np.bool_]) -> Self:
        """Annual means need whole years."""
        times = periods(time)
        chosen = within(counted_day(times, time.step), span)
        if trend.step == "year" and chosen.any():
            part = Time(start=times[chosen][0].item(), end=times[chosen][-1].item(), step=time.step)
            chosen &= np.isin(period_year(times, time.step), part.whole_years())
        if not (chosen & counted).any():
            lacking = "whole year" if trend.step == "year" else "observed period"
            raise UserError(f"The trend finds no {lacking} from {span[0]} to {span[1]}.")
        return cls(time, span, trend, chosen & counted)

    @property
    def dates(self) -> Dates:
        return periods(self.time)[self.chosen]

    def run(self, values: NDArray, threads: int = 1) -> dict[str, NDArray]:
        """Of `values[period, series]`."""
        series, dates, step = values[self.chosen], self.dates, self.time.step
        years, place = period_year(dates, step), place_in_year(dates, step)
        # Without the seasons, which a part year would keep.
        normals = _means_by(place, series)[np.unique(place, return_inverse=True)[1]]
        first, last = (years == year for year in years[[0, -1]])
        early, late = ((series[rows] - normals[rows]).mean(axis=0) for rows in (first, last))
        if self.trend.step == "year":
            series, dates = _means_by(years, series), (np.unique(years) - 1970).astype("M8[Y]")
        testable = np.where(is_testable(self.span), series.T, np.nan)
        found = trend_test(testable, dates.astype("M8[D]"), self.trend.method, threads=threads)
        return {name: found[name] for name in ("slope", "tau", "p")} | {"difference": late - early}

    def slopes(self, values: NDArray, sen: NDArray, is_relative: bool) -> MappedSlopes:
        series, step = values[self.chosen], self.time.step
        level = series.mean(axis=0, dtype=float)
        relative = np.zeros(len(level))
        if is_relative:
            years, place = period_year(self.dates, step), place_in_year(self.dates, step)
            place = np.unique(place, return_inverse=True)[1]
            # Each season about its own middle year, so that a part year tilts nothing.
            apart = years - (np.bincount(place, years) / np.bincount(place))[place]
            logs = np.log(np.maximum(series, level.clip(min=1e-30) / 100, dtype=np.float32))
            relative = np.einsum("t,ts->s", apart / np.sum(apart**2), logs)
        return MappedSlopes(sen, level, relative)


@dataclass(frozen=True)
class MapTrend:
    fields: dict[str, NDArray]  # by cell, as they are written
    level: NDArray  # each cell's mean over the span
    doubt: NDArray  # the sd of its logarithm, where slopes are relative


def map_trend(
    mapped: ModelMap, grid: Grid, evidence: Evidence, test: SeriesTest, threads: int = 1
) -> MapTrend:
    """`p` tests each cell's series. `significant` also needs the stations' support."""
    parts, alpha = [], test.trend.alpha
    for cells in mapped.cube.cell_chunks():
        values = mapped.read("prediction", cells=cells)
        part = test.run(values, threads)
        slopes = test.slopes(values, part["slope"], evidence.is_relative)
        level, doubt = slopes.level, np.zeros(len(slopes.level))
        if evidence.is_relative:
            doubt = _doubt_in_level(mapped, cells, level, test.dates)
        places = to_xyz(grid.lat[cells], grid.lon[cells])
        estimate = evidence.field.at(places) if evidence.field else None
        part |= evidence.judge(estimate, slopes, doubt, alpha)
        part["slope_percent"] = percent_of_level(part["slope"], level, evidence)
        parts.append(part | {"level": level, "doubt": doubt})
    fields: dict[str, NDArray] = {
        name: np.concatenate([part[name] for part in parts]) for name in parts[0]
    }
    fields["significant"] = discoveries(fields["p"], alpha) & fields["stable"]
    level, doubt = fields.pop("level"), fields.pop("doubt")
    return MapTrend(fields, level, doubt)


def percent_of_level(slope: NDArray, level: NDArray, evidence: Evidence) -> NDArray:
    """Blank for a quantity that can be negative, whose zero means nothing."""
    has_zero = evidence.samples.is_amount or bool((evidence.samples.y >= 0).all())
    return 100 * slope / np.where(has_zero & (level > 0), level, np.nan)


def write_trend(
    fields: dict[str, NDArray], grid: Grid, span: Span, trend: Trend, unit: str, path: Path
) -> None:
    attrs = describe(unit)
    rate = attrs["slope"]["units"]
    attrs |= {
        "slope_lower": {"long_name": "lower bound of the true slope", "units": rate},
        "slope_upper": {"long_name": "upper bound of the true slope", "units": rate},
        "slope_percent": {"long_name": "Sen's slope over the mean", "units": "percent year-1"},
        "chance_rising": {"long_name": "chance that the true slope is positive", "units": "1"},
        "difference": {"long_name": "the last year minus the first", "units": unit},
        "stable": {"long_name": "the stations' own slopes support the slope's sign"},
        "significant": {"long_name": "p passes false discovery control, and the slope is stable"},
    }
    title = f"Trend of the prediction, {span[0]} to {span[1]}"
    with grid_file(path, grid, title=title, method=trend.method, alpha=trend.alpha) as file:
        for name, values in fields.items():
            file.write(name, values, **attrs[name])


def _means_by(group: NDArray, series: NDArray) -> NDArray:
    member = np.unique(group)[:, None] == group
    return weighted_means(member / member.sum(axis=1, keepdims=True), series)


def _doubt_in_level(mapped: ModelMap, cells: slice, level: NDArray, dates: Dates) -> NDArray:
    model, weights = mapped.errors.model, np.full((len(dates), 1), 1 / len(dates))
    sd = model.bounds_of_mean(level, mapped.errors.sizes[cells], dates, weights)["sd"]
    return np.sqrt(np.log1p((sd / np.maximum(level, sd / 3 + 1e-100)) ** 2))
