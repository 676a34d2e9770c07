"""Means over time, their change, and their profile by latitude."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import (
    Dates,
    counted_day,
    month_of,
    period_year,
    step_of,
    within,
)
from tracescape.core.target import Exceedance, Target

if TYPE_CHECKING:  # the report reads a Summary, and needs no model's libraries
    from tracescape.maps.model_map import Dissimilarity, ModelMap
    from tracescape.uncertainty.calibration import Field

Span = tuple[date, date]
_BOUNDS: tuple[Field, ...] = ("lower", "upper", "sd")


@dataclass(frozen=True)
class Summary:
    """Averages of the predicted mean, since medians cannot be averaged into anything."""

    maps: dict[str, NDArray]  # by cell: `mean`, and any seasons, changes and ratio
    years: NDArray
    periods_in_year: NDArray
    annual: NDArray[np.float32]  # year × cell
    annual_bounds: dict[str, NDArray] = field(default_factory=dict)
    inside: NDArray | None = None  # year × cell: the share of periods that are applicable
    annual_chances: dict[float, NDArray] = field(default_factory=dict)  # year × cell, by limit


def yearly_weights(times: Dates, counted: NDArray | None = None) -> tuple[NDArray, NDArray]:
    """The years, and the `[year, period]` matrix that averages each one's `counted` periods."""
    years, year = np.unique(period_year(times, step_of(times)), return_inverse=True)
    member = np.arange(len(years))[:, None] == year
    return years, _evenly(member, np.ones(len(times), bool) if counted is None else counted)


def _evenly(chosen: NDArray, counted: NDArray) -> NDArray:
    """Weights of the `chosen[mean, period]`. A mean without any counted period is blank."""
    used = chosen & counted
    totals = used.sum(axis=1, keepdims=True)
    return np.where(totals > 0, used / totals.clip(min=1), np.where(chosen, np.nan, 0))


def period_weights(
    weights: NDArray, amounts: Layer | None, cells: NDArray, times: Dates
) -> NDArray:
    """`[period, 1 or cell]`: one mean's `weights`, times each cell's amounts."""
    if amounts is None:
        return weights[:, None]
    # Where nothing falls at all, every period counts alike.
    weighted = weights[:, None] * np.fmax(amounts.at(cells[None], times[:, None]), 1e-9)
    return weighted / weighted.sum(axis=0)


def weighted_means(weights: NDArray, values: NDArray) -> NDArray[np.float32]:
    """`weights @ values`, summed in one fixed order, whatever the threads and the block."""
    return np.stack(
        [(row[row != 0, None] * values[row != 0]).sum(axis=0) for row in weights]
    ).astype(np.float32)


def summarise(
    mapped: ModelMap,
    times: Dates,
    change: tuple[Span, Span] | None = None,
    seasons: Mapping[str, Sequence[int]] | None = None,
    ratio: tuple[str, str] | None = None,
    amounts: Layer | None = None,
) -> Summary:
    """With `amounts`, such as precipitation, each period counts by its amount."""
    counted = mapped.errors.counted
    years, by_year = yearly_weights(times, counted)
    chosen = {"mean": np.ones(len(times), bool)}
    chosen |= {name: np.isin(month_of(times), months) for name, months in (seasons or {}).items()}
    chosen |= {
        name: within(counted_day(times, step_of(times)), span)
        for name, span in zip(("before ", "after "), change or (), strict=False)
    }
    weights = np.concatenate([by_year, _evenly(np.array(list(chosen.values())), counted)])
    means = np.hstack(
        [
            _chunk_means(mapped, cells, times, weights, amounts)
            for cells in mapped.cube.cell_chunks()
        ]
    )
    maps = dict(zip(chosen, means[len(years) :], strict=True))
    if change:
        before, after = maps.pop("before "), maps.pop("after ")
        maps["change"] = after - before
        maps["change_percent"] = (
            100 * (after - before) / np.where(before == 0, np.nan, np.abs(before))
        )
    if ratio:
        maps["ratio"] = maps[ratio[0]] / np.where(maps[ratio[1]] > 0, maps[ratio[1]], np.nan)
    return Summary(maps, years, (by_year > 0).sum(axis=1), means[: len(years)])


def with_trust(
    summary: Summary,
    mapped: ModelMap,
    dissimilarity: Dissimilarity,
    times: Dates,
    target: Target,
    limits: Sequence[float],
    amounts: Layer | None,
) -> Summary:
    """With the applicable share, the chances of exceeding, and the means' own intervals."""
    counted = mapped.errors.counted
    weights = np.vstack([counted / counted.sum(), yearly_weights(times, counted)[1]])

    def averaged(read: Callable[..., NDArray]) -> NDArray:
        parts = (read(cells=cells) for cells in mapped.cube.cell_chunks())
        return np.hstack([weighted_means(weights, part) for part in parts])

    inside = averaged(dissimilarity.applicable)
    chances = {limit: averaged(partial(mapped.read, limit)) for limit in limits}
    maps = summary.maps | {f"above_{limit:g}": own[0] for limit, own in chances.items()}
    summary = replace(
        summary,
        maps=maps | {"applicable": inside[0]},
        inside=inside[1:],
        annual_chances={limit: own[1:] for limit, own in chances.items()},
    )
    if isinstance(target.outcome, Exceedance):
        return summary
    if len(times) == 1:
        ends = {str(name): mapped.read(name)[0] for name in _BOUNDS}
        return replace(summary, maps=summary.maps | ends)
    means = [summary.maps["mean"], *summary.annual]
    whole, *by_year = (
        _bounds_of_mean(mapped, *mean, amounts) for mean in zip(means, weights, strict=True)
    )
    annual = {name: np.array([year[name] for year in by_year]) for name in whole}
    return replace(summary, maps=summary.maps | whole, annual_bounds=annual)


def _bounds_of_mean(
    mapped: ModelMap, means: NDArray, weights: NDArray, amounts: Layer | None
) -> dict[str, NDArray]:
    errors, used = mapped.errors, weights != 0
    times, parts = errors.times[used], []
    for cells in mapped.cube.cell_chunks():
        own = period_weights(weights[used], amounts, np.arange(cells.start, cells.stop), times)
        parts.append(errors.model.bounds_of_mean(means[cells], errors.sizes[cells], times, own))
    return {name: np.concatenate([part[name] for part in parts], dtype="f4") for name in parts[0]}


def _chunk_means(
    mapped: ModelMap, cells: slice, times: Dates, weights: NDArray, amounts: Layer | None
) -> NDArray:
    values = mapped.read("mean", cells=cells)
    if amounts is None:
        return weighted_means(weights, values)
    amount = np.fmax(amounts.at(np.arange(cells.start, cells.stop)[None], times[:, None]), 1e-9)
    return weighted_means(weights, values * amount) / weighted_means(weights, amount)


def latitude_profile(values: NDArray, grid: Grid) -> pd.DataFrame:
    """The area-weighted mean of each row of cells or, on a projected grid, of up to 100 bands."""
    if grid.geographic:
        band = grid.cells // grid.shape[1]
    else:
        band = np.digitize(
            grid.lat, np.linspace(grid.lat.min(), grid.lat.max(), min(grid.shape[0], 100) + 1)[1:-1]
        )
    band = np.unique(band, return_inverse=True)[1]
    area = np.bincount(band, grid.area_km2)
    lat, mean = (np.bincount(band, grid.area_km2 * column) / area for column in (grid.lat, values))
    return pd.DataFrame({"lat": lat, "mean": mean, "area_km2": area}).sort_values("lat")
