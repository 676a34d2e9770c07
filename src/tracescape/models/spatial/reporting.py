"""The nearest sites that have a value in a period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from tracescape.core.kernels import kernel
from tracescape.io.store import read_only

_MOST_CANDIDATES = 128
_SPARE = 1.5  # times the candidates that hold enough neighbours on average


def distinct_places(places: NDArray) -> tuple[NDArray, NDArray]:
    """A station's rows follow each other. Its place once, and each row's place among those."""
    is_new = np.append(True, (places[1:] != places[:-1]).any(axis=1))
    return places[is_new], is_new.cumsum() - 1


def period_table(site: NDArray, period: NDArray, values: NDArray) -> NDArray[np.float32]:
    """`[site, period]`: the mean of the rows' values, and NaN where there is none."""
    shape = (site.max() + 1, period.max() + 1)
    slots, slot = np.unique(site * shape[1] + period, return_inverse=True)
    table = np.full(shape, np.nan, np.float32)
    table.flat[slots] = np.bincount(slot, values) / np.bincount(slot)
    return table


@dataclass(frozen=True)
class Neighbourhoods:
    """Periods in which a place has the same neighbours share one system, and so its weights."""

    points: NDArray  # by system
    neighbours: NDArray[np.int64]  # system × neighbour, filled up with -1
    system: NDArray[np.int64]  # of each place and period
    values: NDArray  # of its neighbours

    def weighted(self, weights: NDArray) -> NDArray:
        return np.einsum("rn,rn->r", weights[self.system], self.values)


@dataclass(frozen=True)
class ReportingSites:
    sites: NDArray
    values: NDArray  # site × period, NaN where a site has none
    count: int  # of neighbours

    def near(self, points: NDArray, periods: NDArray, skipped: int = 0) -> Neighbourhoods:
        """For `periods[point, step]`, without the nearest `skipped` sites."""
        distinct, place = distinct_places(points)
        ranks = np.arange(self._candidates) + 1 + skipped
        candidates = KDTree(self.sites).query(distinct, ranks)[1]
        place, period = np.repeat(place, periods.shape[1]), np.array(periods, np.int64).ravel()
        neighbours, values, system, first = _first_with_values(
            candidates, read_only(self.values), place, period, self.count
        )
        return Neighbourhoods(distinct[place[first]], neighbours, system, values)

    @cached_property
    def _candidates(self) -> int:
        wanted = _SPARE * self.count / np.mean(~np.isnan(self.values))
        return int(min(wanted, _MOST_CANDIDATES, len(self.sites)))


@kernel()
def _first_with_values(
    candidates: NDArray, table: NDArray, place: NDArray, period: NDArray, most: int
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each system's neighbours, each row's values and system, and each system's first row."""
    neighbours, values = np.empty((len(place), most), np.int64), np.empty((len(place), most))
    system, first, count = np.empty(len(place), np.int64), np.empty(len(place), np.int64), 0
    for row in range(len(place)):
        size = 0
        for site in candidates[place[row]]:
            if site == len(table) or size == most:
                break
            neighbours[count, size], values[row, size] = site, table[site, period[row]]
            size += not np.isnan(values[row, size])
        for i in range(size, most):
            neighbours[count, i], values[row, i] = -1, 0
        is_same = row > 0 and place[row] == place[row - 1]
        for i in range(most if is_same else 0):
            is_same &= neighbours[count, i] == neighbours[count - 1, i]
        if not is_same:
            first[count], count = row, count + 1
        system[row] = count - 1
    return neighbours[:count], values, system, first[:count]
