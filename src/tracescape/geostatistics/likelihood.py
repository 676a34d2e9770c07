"""The likelihood of a covariance, with each value conditional on a few others (Vecchia 1988)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracescape.geostatistics import kernel
from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.kriging import Weights, kriging_weights
from tracescape.io.store import read_only

_MOST_STEPS, _LONGEST_STEP = 25, 2.0
# In log likelihood. Chance alone gives as much, and the next step would gain far less.
_ENOUGH_GAIN = 2.0
_NUDGE = 1e-6


@dataclass(frozen=True)
class Candidate:
    """What a search's parameters stand for."""

    covariance: Covariance
    mapping: NDArray | None = None  # `places @ mapping` are the places as the field sees them
    looseness: float = 0.0  # a further variance of the loose values

    def terms(self) -> NDArray:
        """In the order of `Likelihood.derivatives`, without those of the mapping."""
        covariance = self.covariance
        variances = [covariance.constant, covariance.nugget, self.looseness]
        return np.append(variances, covariance.as_array())


class Conditionals(NamedTuple):
    """What each scored value's neighbours leave of it, and the variance of that."""

    errors: NDArray
    variances: NDArray
    sites: NDArray
    weights: Weights


@dataclass(frozen=True)
class Likelihood:
    places: NDArray
    values: NDArray
    noise: NDArray  # each value's known variance beside the nugget
    is_loose: NDArray[np.bool_]
    rows: NDArray[np.int64]  # those that are scored; the others are only their neighbours
    neighbours: NDArray[np.int64]  # of each of those

    @classmethod
    def of(
        cls,
        places: NDArray,
        values: NDArray,
        noise: NDArray,
        rows: NDArray,
        neighbours: NDArray,
        is_loose: NDArray | None = None,
    ) -> Likelihood:
        """Keeps only the values that it uses."""
        is_used = np.zeros(len(values), bool)
        is_used[rows] = is_used[neighbours[neighbours >= 0]] = True
        position = np.append(is_used.cumsum() - 1, -1)
        is_loose = np.zeros(len(values), bool) if is_loose is None else is_loose
        places, values, noise = (np.asarray(own[is_used], float) for own in (places, values, noise))
        return cls(places, values, noise, is_loose[is_used], position[rows], position[neighbours])

    def conditionals(self, candidate: Candidate) -> Conditionals:
        """The values may have further columns."""
        sites, covariance = self.places, candidate.covariance
        if candidate.mapping is not None:
            # einsum sums in one order, where BLAS's depends on its threads.
            sites = np.einsum("sa,ab->sb", sites, candidate.mapping)
        noise = covariance.nugget + self.noise + candidate.looseness * self.is_loose
        values = self.values if self.values.ndim == 1 else None
        points = sites[self.rows]
        weights = kriging_weights(covariance, sites, noise, points, self.neighbours, values)
        errors = self.values[self.rows] - weights.apply(self.values)
        return Conditionals(errors, weights.variance + noise[self.rows], sites, weights)

    def derivatives(self, at: Conditionals, covariance: Covariance, axes: NDArray) -> NDArray:
        """`[term, 2, row]`, of the errors and of their variances. The terms are a candidate's,
        and then those of the `axes` (see `kernel.differentiate`)."""
        weights, duals = at.weights.weights, at.weights.duals
        places = (read_only(np.ascontiguousarray(own)) for own in (at.sites, at.sites[self.rows]))
        of_structures = kernel.differentiate(
            *places, at.weights.neighbours, weights, duals, covariance.as_array(), axes
        )
        left = 1 - np.einsum("rn->r", weights)
        of_constant = [-np.einsum("rn->r", duals) * left, left**2]

        def of_noise(has_it: NDArray) -> list[NDArray]:
            own = weights * has_it[self.neighbours]
            variance = np.einsum("rn,rn->r", own, weights) + has_it[self.rows]
            return [np.einsum("rn,rn->r", own, duals), variance]

        of_variances = [of_constant, of_noise(np.ones(len(self.noise))), of_noise(self.is_loose)]
        return np.concatenate([of_variances, of_structures])

    def maximise(
        self,
        candidate: Callable[[NDArray], Candidate],
        start: NDArray,
        doubt: NDArray,
        guess: NDArray | None = None,
    ) -> NDArray:
        """The most likely parameters, by Fisher's scoring (as in Guinness 2021).

        Each parameter has a normal prior about its `start` with the standard deviation `doubt`,
        which settles those that few sites cannot. The search begins at the `guess`, if given.
        """

        def cost(parameters: NDArray) -> tuple[float, Conditionals]:
            found = self.conditionals(candidate(parameters))
            misfit = np.sum(found.errors**2 / found.variances + np.log(found.variances))
            return float(misfit + np.sum(((parameters - start) / doubt) ** 2)) / 2, found

        best = np.array(start if guess is None else guess, float)
        least, at_best = cost(best)
        for _ in range(_MOST_STEPS):
            of_errors, of_variances = self.by_parameters(candidate, best, at_best)
            sd = np.sqrt(at_best.variances)
            standard = at_best.errors / sd
            of_errors, of_variances = of_errors / sd, of_variances / sd**2
            gradient = (of_errors * standard + of_variances * (1 - standard**2) / 2).sum(axis=1)
            gradient += (best - start) / doubt**2
            information = np.einsum("ir,jr->ij", of_errors, of_errors) + np.diag(doubt**-2.0)
            information += np.einsum("ir,jr->ij", of_variances, of_variances) / 2
            for damping in (0, 1, 10, 100, 1000):
                step = np.linalg.solve(information + damping * np.eye(len(best)), -gradient)
                step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
                if (tried := cost(best + step))[0] < least:
                    break
            else:
                break
            gain, best = least - tried[0], best + step
            least, at_best = tried
            # A step that overshoots gains little, though much was to be had.
            if max(gain, -gradient @ step / 2) < _ENOUGH_GAIN:
                break
        return best

    def by_parameters(
        self, candidate: Callable[[NDArray], Candidate], parameters: NDArray, at: Conditionals
    ) -> NDArray:
        """`[2, parameter, row]`: the derivatives of the errors and of their variances. Those of a
        candidate's few terms are found by differences, so a new family needs no calculus."""
        here = candidate(parameters)
        nudged = [candidate(parameters + step) for step in _NUDGE * np.eye(len(parameters))]
        changes = np.array([own.terms() for own in nudged]) - here.terms()
        axes = np.empty((0, 2), np.int64)
        if here.mapping is not None:
            mappings = np.array([own.mapping for own in nudged])
            moves = np.linalg.solve(here.mapping, mappings - here.mapping)
            of_squares = np.triu(moves + moves.transpose(0, 2, 1)) * (2 - np.eye(len(here.mapping)))
            axes = np.ascontiguousarray(np.argwhere(of_squares.any(axis=0)))
            changes = np.hstack([changes, of_squares[:, axes[:, 0], axes[:, 1]]])
        derivatives = self.derivatives(at, here.covariance, axes)
        return np.einsum("pt,tkr->kpr", changes / _NUDGE, derivatives)
