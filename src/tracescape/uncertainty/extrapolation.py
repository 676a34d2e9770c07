"""Error beyond what held-out stations have tried: far from all of them, and outside the range of
their predictors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.samples import Samples

_PENALTY = 0.02
_LEAST_SLOPE = 0.1  # of the data's spread, for each standard deviation of a predictor
_MOST_FROM_PREDICTORS = 4  # times the data's variance


@dataclass(frozen=True)
class PredictorRange:
    column: int
    least: float
    most: float
    slope: float


@dataclass(frozen=True)
class Extrapolation:
    variance: float  # between the sites' means
    unexplained: float  # the part of it that the held-out errors do not already reach
    tried_km: float
    radius_km: float  # of the network
    gradient: float  # of the sites' means across the network, a km
    predictors: list[PredictorRange]

    @classmethod
    def fit(
        cls, samples: Samples, site_means: NDArray, error_variance: float, tried_km: float
    ) -> Extrapolation:
        """A linear regression of the sites' means says what a step in each direction may bring."""
        places, site = samples.sites()
        places = np.nan_to_num(places - places.mean(axis=0))
        radius = max(float(np.sqrt(places.var(axis=0).sum())), 1e-3)
        columns = samples.static_columns()
        x = np.ma.masked_invalid(samples.x[np.unique(site, return_index=True)[1]][:, columns])
        spreads = np.ma.masked_equal(x.std(axis=0), 0).filled(np.inf)
        design = np.hstack([places / radius, ((x - x.mean(axis=0)) / spreads).filled(0)])
        gram = np.einsum("si,sj->ij", design, design)
        gram += (_PENALTY * len(design) + design.shape[1] / 2) * np.eye(len(gram))
        slopes = np.linalg.solve(gram, np.einsum("si,s->i", design, site_means - site_means.mean()))
        variance = float(site_means.var())
        steepness = np.maximum(np.abs(slopes[3:]), _LEAST_SLOPE * variance**0.5) / spreads
        predictors = [
            PredictorRange(
                i, float(np.nanmin(samples.x[:, i])), float(np.nanmax(samples.x[:, i])), slope
            )
            for i, slope in zip(columns, steepness.tolist(), strict=True)
        ]
        gradient = float(np.linalg.norm(slopes[:3])) / radius
        unexplained = max(variance - error_variance, 0)
        return cls(variance, unexplained, tried_km, radius, gradient, predictors)

    def at(self, block: Block, km: NDArray) -> NDArray:
        """The further variance at each place, which lies `km` from the nearest station."""
        farther = np.maximum(km - self.tried_km, 0)
        of_distance = -self.unexplained * np.expm1(-((farther / self.radius_km) ** 2))
        of_distance += (self.gradient * farther) ** 2
        of_predictors = np.zeros(len(km))
        for known in self.predictors:
            values = block.columns[known.column].values[:, 0]
            beyond = np.fmax(np.fmax(known.least - values, values - known.most), 0)
            of_predictors += (known.slope * beyond.astype(float)) ** 2
        return of_distance + np.minimum(of_predictors, _MOST_FROM_PREDICTORS * self.variance)
