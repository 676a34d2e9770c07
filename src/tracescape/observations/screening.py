"""Doubtful values: an odd deuterium excess, or a value unlike its neighbours'."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import ndtri

from tracescape.sphere import to_xyz
from tracescape.study.networks import Screening

_NEIGHBOURS = 6
_LEAST_STATIONS = 10
_LEAST_MONTHS = 12  # to know a station's usual level


def local_moran(values: NDArray, xyz: NDArray) -> NDArray:
    """The z score of local Moran's I under randomisation (Anselin 1995), with the nearest stations
    weighted alike. A value that opposes its neighbours' scores far below zero."""
    n, k = len(values), _NEIGHBOURS
    z = (values - values.mean()) / (values.std() or 1)
    nearest = KDTree(xyz).query(xyz, k + 1)[1]
    lag = (z[nearest].sum(axis=1) - z) / k
    kurtosis = np.mean(z**4)
    variance = (n - kurtosis) / (k * (n - 1)) + (1 - 1 / k) * (2 * kurtosis - n) / (
        (n - 1) * (n - 2)
    )
    return (z * lag + 1 / (n - 1)) / np.sqrt(variance - 1 / (n - 1) ** 2)


def moran_scores(monthly: pd.Series, stations: pd.DataFrame) -> pd.Series:
    """By station and month. A station's lasting difference, as on a mountain, is taken out
    first."""
    by_month = monthly - monthly.groupby(level=1).transform("mean")
    level = by_month.groupby(level=0)
    anomalies = by_month - level.transform("median").where(
        level.transform("size") >= _LEAST_MONTHS, 0
    )
    xyz = to_xyz(stations.lat, stations.lon)

    def score(month: pd.Series) -> NDArray:
        if len(month) < _LEAST_STATIONS:
            return np.full(len(month), np.nan)
        return local_moran(month.to_numpy(), xyz[month.index.get_level_values(0)])

    return anomalies.groupby(level=1).transform(score)


def failed_tests(
    excess: NDArray, moran: NDArray, screening: Screening
) -> dict[str, tuple[NDArray, NDArray]]:
    """For each test, the rows that fail it and every row's statistic."""
    tests = {}
    if limits := screening.deuterium_excess:
        tests["deuterium excess"] = (excess < limits[0]) | (excess > limits[1]), excess
    if screening.moran:
        tests["local Moran's I"] = moran < ndtri(screening.moran), moran
    return tests
