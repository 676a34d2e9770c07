"""Simple kriging from each point's nearest sites."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracescape.core.seeds import derive_seed
from tracescape.geostatistics import kernel
from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.neighbours import nearest
from tracescape.geostatistics.simulation import simulate_field, white_noise
from tracescape.io.store import read_only


@dataclass(frozen=True)
class Weights:
    neighbours: NDArray[np.int64]  # point × neighbour
    weights: NDArray
    variance: NDArray  # of the field at each point, given its neighbours, without the nugget
    duals: NDArray  # for the likelihood's derivatives, and otherwise empty

    @cached_property
    def used(self) -> tuple[NDArray, NDArray]:
        """The sites that are neighbours of any point, and each neighbour's place among those."""
        return np.unique(self.neighbours, return_inverse=True)

    def apply(self, values: NDArray) -> NDArray:
        """The kriged `[point, ...]` of `values[site, ...]`."""
        table = read_only(np.ascontiguousarray(values.reshape(len(values), -1)))
        sums = kernel.weighted_sums(self.neighbours, self.weights, table)
        return sums.reshape(len(sums), *values.shape[1:])


def kriging_weights(
    covariance: Covariance,
    sites: NDArray,
    noise: NDArray,
    points: NDArray,
    neighbours: NDArray,
    values: NDArray | None = None,
) -> Weights:
    """`noise` is each site's whole variance beside the field's, so it includes any nugget. The
    sites' `values` are needed only for the `duals`."""
    values = np.empty(0) if values is None else values
    known = (np.ascontiguousarray(array, float) for array in (sites, noise, values, points))
    neighbours = np.array(neighbours, np.int64, order="C")
    terms = covariance.as_array(), float(covariance.constant)
    return Weights(neighbours, *kernel.solve(*map(read_only, known), neighbours, *terms))


@dataclass(frozen=True)
class Kriging:
    """A field with the mean zero, which is observed at `sites`."""

    covariance: Covariance
    sites: NDArray
    noise: NDArray  # each site's variance beside the field's, with any nugget
    neighbours: int = 24

    def weights(self, points: NDArray) -> Weights:
        found = nearest(self.sites[:, :3], points[:, :3], min(self.neighbours, len(self.sites)))
        return kriging_weights(self.covariance, self.sites, self.noise, points, found)

    def simulate_errors(
        self, points: NDArray, draws: int, seed: int, weights: Weights | None = None
    ) -> NDArray:
        """`[point, draw]`: equally likely errors of the kriged field, without the nugget.

        A free field is drawn, observed at the sites, and kriged as the real one is (Journel 1974).
        A point's values do not depend on the other points, so a map can be drawn in blocks.
        The points' `weights` may be given, to use them for many fields.
        """
        weights = weights or self.weights(points)
        used, position = weights.used
        field = simulate_field(self.covariance, np.vstack([points, self.sites[used]]), draws, seed)
        noise = white_noise(used, draws, derive_seed(seed, "sites"))
        observed = field[len(points) :] + np.sqrt(self.noise[used])[:, None] * noise
        among_used = replace(weights, neighbours=position)
        return field[: len(points)] - among_used.apply(observed)
