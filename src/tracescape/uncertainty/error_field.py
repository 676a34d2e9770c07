"""One part of a map's error, as a field that the model's training stations pin down.

A model that interpolates is nearly right beside its stations, and its errors are alike across the
gaps between them. Such errors behave as those of kriging do: as a Gaussian field that was observed
to be zero at the stations. How loosely the stations pin it is fitted too. For a model that ignores
its neighbours the looseness comes out large, and the field is then free.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.kriging import Kriging, Weights
from tracescape.geostatistics.likelihood import Candidate, Likelihood
from tracescape.geostatistics.neighbours import nearest, nearest_earlier, scored_rows
from tracescape.geostatistics.simulation import simulate_field
from tracescape.geostatistics.two_scales import TwoScales

_STATIONS, _OTHER_ERRORS, _MOST_ROWS = 12, 8, 1500
_LEAST_ERRORS = 8
_WILDEST = 4  # standard deviations; a Gaussian likelihood would follow the few errors beyond


@dataclass(frozen=True)
class Points:
    places: NDArray
    noise: NDArray  # the known variance of each one's value, as from a short record
    fit: NDArray[np.int64]  # which fit it was held out of, or trained

    def __getitem__(self, rows: NDArray) -> Points:
        return Points(self.places[rows], self.noise[rows], self.fit[rows])


@dataclass(frozen=True)
class ErrorField:
    covariance: Covariance
    looseness: float = 0.0  # a variance, by which a station pins the field less than it could

    @classmethod
    def fit(cls, errors: NDArray, held_out: Points, training: Points, seed: int) -> ErrorField:
        """By the likelihood of the errors, given each fit's own training stations."""
        variance = float(np.mean(errors**2))
        if np.isnan(held_out.places).any() or len(errors) < _LEAST_ERRORS or not variance:
            return cls(Covariance((), max(variance - held_out.noise.mean(), variance / 10)))
        order = np.random.default_rng(seed).permutation(len(errors))
        reach = _WILDEST * np.sqrt(variance + held_out.noise[order])
        errors, held_out = errors[order].clip(-reach, reach), held_out[order]
        rows = scored_rows(len(errors), _MOST_ROWS)
        scored = held_out[rows]
        earlier = nearest_earlier(held_out.places, rows, _OTHER_ERRORS, held_out.fit)
        pins = nearest(training.places, scored.places, _STATIONS, (training.fit, scored.fit))
        neighbours = np.hstack([earlier, np.where(pins < 0, -1, len(errors) + pins)])
        likelihood = Likelihood.of(
            np.vstack([held_out.places, training.places]),
            np.append(errors, np.zeros(len(training.noise))),
            np.append(held_out.noise, training.noise),
            rows,
            neighbours,
            is_loose=np.repeat([False, True], [len(errors), len(training.noise)]),
        )
        family = TwoScales.of(held_out.places, errors)

        def candidate(parameters: NDArray) -> Candidate:
            constant, looseness = np.exp(parameters[-2:]).tolist()
            return Candidate(family.covariance(parameters, constant), looseness=looseness)

        start = np.append(family.start, np.log([variance / 30, variance]))
        best = candidate(likelihood.maximise(candidate, start, np.append(family.doubt, [2.5, 3])))
        return cls(best.covariance, best.looseness)

    @property
    def nugget(self) -> float:
        return self.covariance.nugget

    def pinned(self, stations: NDArray, noise: NDArray) -> PinnedField:
        if not self.covariance.structures or not len(stations):
            return PinnedField(self.covariance, None)
        own = self.nugget + self.looseness + noise
        return PinnedField(self.covariance, Kriging(self.covariance, stations, own, _STATIONS))


@dataclass(frozen=True)
class PinnedField:
    """An error field at the stations of one fit. The nugget is no part of what it gives."""

    covariance: Covariance
    kriging: Kriging | None

    def variance(self, places: NDArray) -> NDArray:
        if self.kriging is None:
            return np.full(len(places), self.covariance.sill)
        # A station's rows follow each other, and share their variance.
        is_new = np.append(True, (places[1:] != places[:-1]).any(axis=1))
        return self.kriging.weights(places[is_new]).variance[is_new.cumsum() - 1]

    def simulate(
        self, places: NDArray, draws: int, seed: int, weights: Weights | None = None
    ) -> NDArray:
        """`[place, draw]`."""
        if self.kriging is None:
            return simulate_field(self.covariance, places, draws, seed)
        return self.kriging.simulate_errors(places, draws, seed, weights)
