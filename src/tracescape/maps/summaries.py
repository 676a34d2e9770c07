"""Means over time, their change, and their profile by latitude."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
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

Span = tuple[date, date]
_BOUNDS: tuple[Literal["lower", "upper", "sd"], ...] = ("lower", "upper", "sd")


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


def month_weights(times: Dates, months: Sequence[int], counted: NDArray) -> NDArray:
    """The `[1, period]` matrix that averages the `counted` periods in these months."""
    return _evenly(np.isin(month_of(times), months)[None], counted)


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
    means = mapped.cube.by_cells(lambda cells: _chunk_means(mapped, cells, times, weights, amounts))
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
        return mapped.cube.by_cells(lambda cells: weighted_means(weights, read(cells=cells)))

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
        ends = mapped.cube.by_cells(
            lambda cells: np.vstack([mapped.read(name, cells=cells) for name in _BOUNDS])
        )
        return replace(summary, maps=summary.maps | dict(zip(_BOUNDS, ends, strict=True)))

    def bounds_of_means(cells: slice) -> NDArray:
        means = [summary.maps["mean"], *summary.annual]
        pairs = zip(means, weights, strict=True)
        return np.stack([_bounds_of_mean(mapped, *pair, amounts, cells) for pair in pairs], axis=1)

    bounds = dict(zip(_BOUNDS, mapped.cube.by_cells(bounds_of_means), strict=True))
    return replace(
        summary,
        maps=summary.maps | {name: own[0] for name, own in bounds.items()},
        annual_bounds={name: own[1:] for name, own in bounds.items()},
    )


def mean_of_months(
    mapped: ModelMap, months: Sequence[int], amounts: Layer | None
) -> tuple[NDArray, NDArray]:
    """The mean over these calendar months of all years, and the sd of its error."""
    times = mapped.errors.times
    if len(times) == 1:
        return mapped.read("mean")[0], mapped.read("sd")[0]
    chosen = np.isin(month_of(times), months)
    if not (chosen & mapped.errors.counted).any():
        raise UserError(f"No station has a value in any of the months {list(months)}.")
    weights = _evenly(chosen[None], mapped.errors.counted)
    (means,) = mapped.cube.by_cells(lambda c: _chunk_means(mapped, c, times, weights, amounts))
    bounds = mapped.cube.by_cells(partial(_bounds_of_mean, mapped, means, weights[0], amounts))
    return means, bounds[_BOUNDS.index("sd")]


def _bounds_of_mean(
    mapped: ModelMap, means: NDArray, weights: NDArray, amounts: Layer | None, cells: slice
) -> NDArray[np.float32]:
    """`[bound, cell]`."""
    errors, used = mapped.errors, weights != 0
    times = errors.times[used]
    own = period_weights(weights[used], amounts, np.arange(cells.start, cells.stop), times)
    found = errors.model.bounds_of_mean(means[cells], errors.sizes[cells], times, own)
    return np.array([found[name] for name in _BOUNDS], np.float32)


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
