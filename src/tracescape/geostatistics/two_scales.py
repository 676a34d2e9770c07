"""A field's covariance as a short structure, a long one and a nugget, fitted by likelihood."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tracescape.core.sphere import nearest_km
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.geostatistics.likelihood import Candidate, Likelihood
from tracescape.geostatistics.neighbours import nearest_earlier, scored_rows

_MOST_SPACINGS = 2000  # places whose distance to their neighbour stands for all


@dataclass(frozen=True)
class TwoScales:
    """The covariances that are searched, scaled to the places and their values."""

    variance: float
    spacing_km: float
    radius_km: float

    @classmethod
    def of(cls, places: NDArray, values: NDArray) -> TwoScales:
        distinct = np.unique(places[:, :3], axis=0)
        radius = max(float(np.sqrt(distinct.var(axis=0).sum())), 1e-3)
        some = distinct[:: len(distinct) // _MOST_SPACINGS + 1]
        spacing = min(float(np.median(nearest_km(distinct, some, rank=2))), radius)
        return cls(float(np.mean(values**2)) + 1e-30, max(spacing, 1e-3), radius)

    @property
    def start(self) -> NDArray:
        """Logarithms of the two sills, the two ranges and the nugget, then the log odds of the
        two smoothnesses."""
        short = (self.spacing_km**2 * self.radius_km) ** (1 / 3)
        sill = self.variance / 3
        return np.append(np.log([sill, sill, short, self.radius_km / 2, sill]), [0, -1])

    @property
    def doubt(self) -> NDArray:
        return np.array([2.5, 2.5, 1, 1, 2.5, 2, 1.5])

    def covariance(self, parameters: NDArray, constant: float = 0.0) -> Covariance:
        short_sill, long_sill, short_km, long_km, nugget = np.exp(parameters[:5]).tolist()
        of_short, of_long = expit(parameters[5:7]).tolist()
        short = Structure(short_sill, short_km, of_short)
        return Covariance((short, Structure(long_sill, long_km, of_long)), nugget, constant)


def fit_covariance(
    places: NDArray,
    values: NDArray,
    noise: NDArray | None = None,
    groups: NDArray | None = None,
    seed: int = 0,
    neighbours: int = 16,
    most_rows: int = 2000,
    known: tuple[Structure, ...] = (),
) -> Covariance:
    """Of a field with the mean zero. `noise` is each value's known variance beside the nugget.
    Values of different `groups`, such as periods, are independent draws of the field.
    The result ends with the `known` structures, which are not fitted."""
    order = np.random.default_rng(seed).permutation(len(values))
    places, values = places[order], values[order].astype(float)
    noise = np.zeros(len(order)) if noise is None else noise[order]
    rows, family = scored_rows(len(order), most_rows), TwoScales.of(places, values)
    earlier = nearest_earlier(places, rows, neighbours, None if groups is None else groups[order])

    def candidate(parameters: NDArray) -> Candidate:
        fitted = family.covariance(parameters)
        return Candidate(replace(fitted, structures=fitted.structures + known))

    likelihood = Likelihood.of(places, values, noise, rows, earlier)
    return candidate(likelihood.maximise(candidate, family.start, family.doubt)).covariance
