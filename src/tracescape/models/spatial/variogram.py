"""A covariance by likelihood, with the geometry in which it is the same in all directions."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.geostatistics.likelihood import Candidate, Likelihood
from tracescape.geostatistics.neighbours import nearest_earlier, scored_rows
from tracescape.geostatistics.two_scales import TwoScales
from tracescape.models.spatial.geometry import Geometry

_NEIGHBOURS = 16
_STRETCH_DOUBT, _FURTHER_DOUBT = 0.3, 1.5
_FURTHER_START = 0.4  # of the distance between stations, for a further axis's standard deviation
# The variance of the level, as a share of the values': of the one field, or of each period's.
_LEVEL, _LEVEL_OF_GROUPS = 0.1, 1.0


@dataclass(frozen=True)
class Variogram:
    covariance: Covariance
    geometry: Geometry
    parameters: NDArray | None = None  # of the search, so that a like field's can begin there


@dataclass(frozen=True)
class FieldValues:
    """Some of a field's values, in random order, each with the nearest of those before it."""

    likelihood: Likelihood
    family: TwoScales
    level: float

    @classmethod
    def of(
        cls,
        places: NDArray,
        values: NDArray,
        noise: NDArray,
        groups: NDArray | None,
        most_rows: int,
        seed: int,
    ) -> FieldValues:
        """Values of different `groups` are independent draws. They may have further columns."""
        order = np.random.default_rng(seed).permutation(len(values))
        rows = scored_rows(len(order), most_rows)
        group = None if groups is None else groups[order]
        earlier = nearest_earlier(places[order, :3], rows, _NEIGHBOURS, group)
        likelihood = Likelihood.of(places[order], values[order], noise[order], rows, earlier)
        family = TwoScales.of(places, values)
        level = family.variance * (_LEVEL if groups is None else _LEVEL_OF_GROUPS)
        return cls(likelihood, family, level)

    def whitened(self, variogram: Variogram) -> NDArray:
        """What each scored row's neighbours leave of it, in standard deviations."""
        found = self._in(variogram.geometry).conditionals(Candidate(variogram.covariance))
        return found.errors / np.sqrt(found.variances)[:, None]

    def exponential(self, like: Variogram) -> Covariance:
        """One exponential structure and a nugget, in the geometry of `like`."""

        def candidate(parameters: NDArray) -> Candidate:
            sill, range_km, nugget = np.exp(parameters).tolist()
            return Candidate(Covariance((Structure(sill, range_km),), nugget, self.level))

        variance, radius = self.family.variance, self.family.radius_km
        start = np.log([0.7 * variance, radius / 3, 0.3 * variance])
        known = like.covariance
        guess = np.log([known.sill - known.constant, radius / 3, known.nugget])
        best = self._in(like.geometry).maximise(candidate, start, np.array([2.5, 1.5, 2.5]), guess)
        return candidate(best).covariance

    def flexible(self, like: Variogram | None = None) -> Variogram:
        """Two structures with their smoothness, a direction, and each further axis's weight."""
        family, places = self.family, self.likelihood.places
        plain, spreads = Geometry.around(places), places[:, 3:].std(axis=0).clip(min=1e-9)
        further = np.log(_FURTHER_START * family.spacing_km / spreads)
        start = np.concatenate([family.start, [0, 0], further])
        doubt = np.concatenate(
            [family.doubt, [_STRETCH_DOUBT] * 2, [_FURTHER_DOUBT] * len(further)]
        )
        of_geometry = slice(len(family.start), None)

        def variogram(parameters: NDArray) -> Variogram:
            straight, diagonal, *further = parameters[of_geometry].tolist()
            geometry = Geometry(plain.east, plain.north, (straight, diagonal), np.exp(further))
            return Variogram(family.covariance(parameters, self.level), geometry, parameters)

        def candidate(parameters: NDArray) -> Candidate:
            tried = variogram(parameters)
            return Candidate(tried.covariance, tried.geometry.matrix())

        guess = like.parameters if like else None
        return variogram(self.likelihood.maximise(candidate, start, doubt, guess))

    def hedged(self, like: Variogram | None = None) -> Variogram:
        """The mean of the flexible covariance and the exponential one.

        The likelihood is ruled by near pairs of sites, and a flexible shape that suits them can be
        far off across a gap. The exponential shape is seldom the best, and seldom far off.
        """
        flexible = self.flexible(like)
        both = (flexible.covariance, self.exponential(flexible))
        structures = tuple(replace(s, sill=s.sill / 2) for own in both for s in own.structures)
        nugget = sum(own.nugget for own in both) / 2
        return Variogram(Covariance(structures, nugget, self.level), flexible.geometry)

    def _in(self, geometry: Geometry) -> Likelihood:
        return replace(self.likelihood, places=geometry.apply(self.likelihood.places))
