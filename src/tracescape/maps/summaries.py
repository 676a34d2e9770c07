"""Means over time, their change, and their profile by latitude."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.grids.grid import Grid
from tracescape.maps.cube import Cube
from tracescape.periods import Dates, within, year_of

Span = tuple[date, date]


@dataclass(frozen=True)
class Summary:
    """Averages of the predicted mean, since medians cannot be averaged into anything."""

    maps: dict[str, NDArray]  # by cell: `mean`, and `change` and `change_percent` if asked for
    years: NDArray
    periods_in_year: NDArray
    annual: NDArray[np.float32]  # year × cell


def yearly_weights(times: Dates) -> tuple[NDArray, NDArray]:
    """The years, and the `[year, period]` matrix that averages each."""
    years, year = np.unique(year_of(times), return_inverse=True)
    member = np.arange(len(years))[:, None] == year
    return years, member / member.sum(axis=1, keepdims=True)


def weighted_means(weights: NDArray, values: NDArray) -> NDArray[np.float32]:
    """`weights @ values`, summed in one fixed order, whatever the threads and the block."""
    return np.stack(
        [(row[row != 0, None] * values[row != 0]).sum(axis=0) for row in weights]
    ).astype(np.float32)


def summarise(cube: Cube, times: Dates, change: tuple[Span, Span] | None) -> Summary:
    years, by_year = yearly_weights(times)
    spans = np.array([np.ones(len(times), bool), *(within(times, span) for span in change or ())])
    weights = np.concatenate([by_year, spans / spans.sum(axis=1, keepdims=True)])
    means = np.hstack(
        [weighted_means(weights, cube.read("mean", cells=c)) for c in cube.cell_chunks()]
    )
    overall, *compared = means[len(years) :]
    maps = {"mean": overall}
    if compared:
        before, after = compared
        maps["change"] = after - before
        maps["change_percent"] = (
            100 * (after - before) / np.where(before == 0, np.nan, np.abs(before))
        )
    return Summary(maps, years, (by_year > 0).sum(axis=1), means[: len(years)])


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
