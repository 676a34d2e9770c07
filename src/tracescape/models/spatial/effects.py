"""Values as the sum of a site's offset, a period's common departure, and the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.geostatistics.records import Records, variance_of_mean

_TURNS = 20
_PERIOD_SHRINKAGE, _MOST_SHRINKAGE = 2, 4  # in rows' worth of zeros


def two_way(records: Records, table: NDArray, shrinkage: float) -> tuple[NDArray, NDArray, NDArray]:
    """For each column of `table`: the sites' means, those means drawn towards zero, and the
    periods' departures. They are fitted in turn, so that stations which open and close do not move
    the periods."""
    by_site, by_period, meetings = records.incidence
    of_sites, of_periods = by_site @ table, by_period @ table
    counts, sizes = records.counts[:, None], np.bincount(records.period)[:, None]
    common, transposed = np.zeros(of_periods.shape), meetings.T
    for _ in range(_TURNS if len(sizes) > 1 else 1):
        means = (of_sites - meetings @ common) / counts
        offsets = means * counts / (counts + shrinkage)
        if len(sizes) > 1:
            common = (of_periods - transposed @ offsets) / (sizes + _PERIOD_SHRINKAGE)
    return means, offsets, common


@dataclass(frozen=True)
class Effects:
    means: NDArray  # by site
    noise: NDArray  # the variance of each of those, from its record's scatter
    common: NDArray  # by period
    rest: NDArray  # by row
    scatter: float
    shrinkage: float
    persistence: float  # of the rest, from one period to the next

    @classmethod
    def of(cls, records: Records, values: NDArray) -> Effects:
        def parts(shrinkage: float) -> list[NDArray]:
            return [part[:, 0] for part in two_way(records, values[:, None], shrinkage)]

        means, _, common = parts(0.5)
        within = values - common[records.period] - means[records.site]
        scatter = float(np.sum(within**2)) / max(len(values) - len(means), 1)
        shrinkage = min(scatter / (means.var() + 1e-30), _MOST_SHRINKAGE)
        means, offsets, common = parts(shrinkage)
        rest = values - common[records.period] - offsets[records.site]
        persistence = records.persistence(within)
        noise = scatter * variance_of_mean(records.counts, persistence)
        return cls(means, noise, common, rest, scatter, shrinkage, persistence)

    @property
    def repetition(self) -> float:
        """How many consecutive periods say as much as one independent one."""
        return (1 + self.persistence) / (1 - self.persistence)
