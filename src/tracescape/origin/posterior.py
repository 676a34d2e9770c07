"""One sample's chance of coming from each cell, by Bayes' rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from tracescape.origin.calibration import TissueModel, expectations, whitening
from tracescape.origin.isoscapes import SearchArea

_LEAST_EXPONENT = -50  # smaller numbers make arithmetic slow, and count for nothing
_DROPPED_BITS = 12  # of a float's 23, so densities within 0.05% of each other rank alike


@dataclass(frozen=True)
class Posterior:
    density: NDArray[np.float32]  # for a unit of area, and in proportion only
    km2: NDArray[np.float64]
    fit_p: float  # the chance of a worse fit, for a sample from the cell that fits best

    def regions(self, levels: Sequence[float]) -> CredibleRegions:
        """The smallest areas that hold these shares of the probability.

        The bits of positive floats are in the order of their values, so counting the leading bits
        ranks a million cells many times faster than sorting them.
        """
        rank = self.density.view(np.int32) >> _DROPPED_BITS
        highest = rank.max()
        np.subtract(highest, rank, out=rank)
        km2 = np.bincount(rank, self.km2)
        middles = (highest - np.arange(len(km2), dtype=np.int32)) << _DROPPED_BITS
        middles += 1 << (_DROPPED_BITS - 1)
        held = np.cumsum(km2 * middles.view(np.float32))
        last = np.searchsorted(held, np.array(levels) * held[-1])
        return CredibleRegions(rank, last.astype(np.int32), km2.cumsum()[last])


@dataclass(frozen=True)
class CredibleRegions:
    rank: NDArray[np.int32]  # of each cell, from the likeliest
    last: NDArray[np.int32]  # the last rank within each region
    km2: NDArray[np.float64]

    def hold(self, cells: int | slice = slice(None)) -> NDArray[np.bool_]:
        """`[region, cell]`."""
        return self.rank[cells] <= self.last[:, None]


class Assigner:
    """Holds what all samples share, so that each costs a few passes over the cells."""

    def __init__(self, model: TissueModel, area: SearchArea) -> None:
        self.model, self.area = model, area
        expected, sd = expectations(model.lines, area.isoscapes.mean, area.isoscapes.sd)
        self._expected = expected.astype(np.float32)
        self._precision = (1 / (model.scale * sd)).astype(np.float32)
        self._relative_precision = self._precision / self._precision.max(axis=1, keepdims=True)
        self._impossible = np.flatnonzero(area.prior == 0)
        self._km2 = np.array(area.grid.area_km2)

    def posterior(self, values: NDArray) -> Posterior:
        """`values` are by tracer. One that is NaN takes no part."""
        measured, freedom = ~np.isnan(values), float(self.model.freedom)
        tracers = np.flatnonzero(measured)
        errors = np.empty((len(tracers), len(self._km2)), np.float32)
        for error, tracer in zip(errors, tracers, strict=True):
            np.subtract(float(values[tracer]), self._expected[tracer], out=error)
            error *= self._precision[tracer]
        if len(tracers) > 1:
            errors = whitening(self.model.correlation, measured).astype(np.float32) @ errors
        distance = np.einsum("tc,tc->c", errors, errors)
        distance[self._impossible] = np.inf
        nearest = float(distance.min())

        # Student's t, as a share of its value at the nearest cell, worked out in place.
        density = distance
        density -= nearest
        density *= 1 / (freedom + nearest)
        np.log1p(density, out=density)
        density *= -(freedom + len(tracers)) / 2
        np.exp(density.clip(_LEAST_EXPONENT, 0, out=density), out=density)
        for tracer in tracers:
            density *= self._relative_precision[tracer]
        density *= self.area.prior
        fit_p = float(fdtrc(len(tracers), freedom, nearest / len(tracers)))
        return Posterior(density, self._km2, fit_p)
