"""Gridded amounts, such as precipitation, that weight the samples of a station's mean."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.periods import MONTH, Dates, month_of
from tracescape.core.time import Time
from tracescape.grids.predictors import monthly_amounts, open_predictor
from tracescape.grids.settings import Predictor

_ANY_YEAR = Time(start=2001, end=2001)


def sample_weights(
    settings: Predictor, grid: Grid, time: Time | None
) -> Callable[[NDArray, Dates], NDArray] | None:
    """The amount by cell and date, or None if the file has one step and so weights nothing.

    In a study without `time`, a sample outside the file's years takes its calendar month's mean.
    """
    raster = open_predictor(settings, grid)
    if raster.times is None:
        return None
    if time:
        return monthly_amounts(settings, grid, time)
    stamps = raster.times.astype("datetime64[M]")

    def amounts(cells: NDArray, dates: Dates) -> NDArray:
        weights = np.full(len(dates), np.nan)
        dated = ~np.isnat(dates)
        if not dated.any():
            return weights
        cells, months = cells[dated], dates[dated].astype("datetime64[M]")
        if raster.is_normal:
            weights[dated] = monthly_amounts(settings, grid, _ANY_YEAR)(cells, dates[dated])
            return weights
        is_covered = (months >= stamps.min()) & (months <= stamps.max())
        needed = months if is_covered.all() else stamps
        span = Time(start=str(needed.min()), end=str(needed.max()))
        steps = np.arange(needed.min(), needed.max() + MONTH, MONTH)
        days = steps.astype("datetime64[D]")
        used_cells, row = np.unique(cells, return_inverse=True)
        series = monthly_amounts(settings, grid, span)(used_cells[:, None], days)
        normals = pd.DataFrame(series.T).groupby(month_of(days)).mean().reindex(range(1, 13))
        own = series[row, np.searchsorted(steps, months).clip(max=len(steps) - 1)]
        usual = normals.to_numpy()[month_of(dates[dated]) - 1, row]
        weights[dated] = np.where(is_covered, own, usual)
        return weights

    return amounts
