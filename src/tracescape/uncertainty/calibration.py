"""From a prediction and the size of its error to means, bounds and chances.

Errors are not Gaussian, so their shape is that of the held-out errors themselves.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, ndtri

from tracescape.core.transform import Transform
from tracescape.models.platt import platt_line
from tracescape.uncertainty.stretch import Stretch

# A number asks for the chance of a value at or above it.
Field = Literal["prediction", "lower", "upper", "mean", "sd"] | float
LEVEL = 0.9
ENDS = (0.5 - LEVEL / 2, 0.5 + LEVEL / 2)
_MOST_BIAS = 1.1  # of the mean at held-out stations, as a factor
_QUANTILES = (np.arange(200) + 0.5) / 200
_MOST_KEPT = 20_000  # held-out rows, to check chances against
_LEAST_CHANCE = 1e-6
_TRUST_IN_CHANCES = 2  # the precision of a prior that they need no correction


@dataclass(frozen=True)
class Calibration:
    transform: Transform
    errors: NDArray  # evenly spaced quantiles of observed − predicted, on the model scale
    smearing: float = 1.0  # the share of Duan's correction that the mean gets
    # An amount's errors grow with its level, as (1 + level / floor) ** by_level.
    floor: float = 1.0
    by_level: float = 0.0
    shape: NDArray = field(default_factory=lambda: ndtri(_QUANTILES))  # of errors over their sd
    stretch: Stretch | None = None
    # Of held-out rows: the observed value, the prediction, the error's sd, a weight and the site.
    held_out: NDArray = field(default_factory=lambda: np.empty((5, 0)))

    @classmethod
    def of(cls, transform: Transform, observed: NDArray, predicted: NDArray) -> Calibration:
        scores = transform.forward(predicted)
        errors = transform.forward(observed) - scores
        quantiles = np.quantile(errors, _QUANTILES)
        plain = cls(transform, quantiles, _smearing_share(transform, quantiles, scores, errors))
        if transform.power is not None or not transform.is_amount:
            return plain

        def misfit(candidate: Calibration) -> float:
            """Of Laplace errors. Ties go to the flatter."""
            size = candidate.size(scores)
            typical = np.mean(np.abs(errors) / size) + 1e-300
            return float(np.log(typical) + np.log(size).mean() + 1e-6 * candidate.by_level)

        floor, powers = float(np.abs(scores).mean()) / 4 + 1e-30, np.linspace(0, 1.2, 13).tolist()
        return min((replace(plain, floor=floor, by_level=power) for power in powers), key=misfit)

    def with_shape(
        self, observed: NDArray, predicted: NDArray, sd: NDArray, site: NDArray
    ) -> Calibration:
        """`sd` is the size that each held-out row's error was expected to have."""
        # Conformal prediction's allowance for a finite sample, in which a site counts once.
        levels = (0.5 + (_QUANTILES - 0.5) * (1 + 1 / len(np.unique(site)))).clip(0, 1)
        errors = self.error(observed, predicted) / sd
        if stretch := Stretch.fit(predicted, errors, site, ENDS):
            errors = errors / stretch.at(predicted, errors)
        every = len(sd) // _MOST_KEPT + 1
        weights = np.full(len(sd), every * len(np.unique(site)) / len(sd))
        held_out = np.array([observed, predicted, sd, weights, site])[:, ::every]
        return replace(self, shape=np.quantile(errors, levels), stretch=stretch, held_out=held_out)

    def size(self, scores: NDArray) -> NDArray:
        if not self.by_level:
            return np.ones((1,) * np.ndim(scores), np.float32)
        return (1 + np.maximum(scores, 0) / self.floor) ** self.by_level

    def error(self, observed: NDArray, predicted: NDArray) -> NDArray:
        """On a scale where errors are of one size, whatever the level."""
        scores = self.transform.forward(predicted)
        return (self.transform.forward(observed) - scores) / self.size(scores)

    def shifted(self, predicted: NDArray, error: NDArray) -> NDArray:
        """What would be observed, given that error."""
        scores = self.transform.forward(predicted)
        return self.transform.inverse(scores + self.size(scores) * error)

    def drawn(self, predicted: NDArray, sd: NDArray, normal: NDArray) -> NDArray:
        """A value for each standard `normal` number, with the shape of the errors."""
        step = np.interp(ndtr(normal), _QUANTILES, self.shape)
        return self.shifted(predicted, sd * step * self._stretch(predicted, step))

    def prediction(self, predicted: NDArray) -> NDArray:
        return predicted

    def mean(self, predicted: NDArray) -> NDArray:
        if self.transform.power is None:
            return predicted
        return np.interp(self.transform.forward(predicted), *self._smeared)

    def values(
        self, predicted: NDArray, field: Field, sd: NDArray, level: float = LEVEL
    ) -> NDArray:
        """A bound, the standard deviation, or the chance of a limit."""
        if not isinstance(field, str):
            return self._chance(predicted, field, sd)
        if field == "sd":
            return self._sd(predicted, sd, self.shape.reshape(20, -1).mean(axis=1))
        # An interval holds both the median and the mean, however skewed the errors are.
        outermost, side = (np.minimum, -1) if field == "lower" else (np.maximum, 1)
        step = float(np.interp(0.5 + side * level / 2, _QUANTILES, self.shape))
        error = sd * step * self._stretch(predicted, step)
        bound = outermost(self.shifted(predicted, error), predicted)
        return bound if self.transform.power is None else outermost(bound, self.mean(predicted))

    def of_means(
        self, means: NDArray, sd: NDArray, typical: NDArray | float, shaped: NDArray | float = 0.5
    ) -> dict[str, NDArray]:
        """The bounds and the sd of means, whose errors are nearer to Gaussian: they keep the share
        `shaped` of the shape of single errors.

        Smearing has raised each mean for an error of the `typical` variance, which a place has or
        has not, so the true mean's own median lies lower.
        """
        power, scores = self.transform.power, self.transform.forward(means)
        centre = means
        if power is not None:
            curvature = (1 - power) / np.maximum(1 + power * scores, 0.1)
            centre = self.transform.inverse(scores - self.smearing * curvature * typical / 2)
        low, high = np.interp(ENDS, _QUANTILES, self.shape)
        normal = ndtri(0.5 + LEVEL / 2)
        return {
            "lower": np.minimum(
                self.shifted(centre, sd * (shaped * (low + normal) - normal)), means
            ),
            "upper": np.maximum(
                self.shifted(centre, sd * (shaped * (high - normal) + normal)), means
            ),
            "sd": self._sd(centre, sd, ndtri(_QUANTILES).reshape(20, -1).mean(axis=1)),
        }

    def doubt_in_chances(self, limit: float) -> float:
        """The sd of an error in the log odds of all chances of the `limit`. They are calibrated
        on held-out rows that reached it partly by luck, beyond the luck of those rows' mean."""
        observed, predicted, sd, weights, site = self.held_out
        chance = self._chance(predicted, limit, sd)
        density = np.exp(-(ndtri(chance) ** 2) / 2) / np.sqrt(2 * np.pi)
        errors = self.error(observed, predicted) / sd
        luck = (observed >= limit) - chance - density * (errors - errors.mean())
        by_site = np.bincount(site.astype(int), weights * luck)
        information = np.sum(weights * chance * (1 - chance)) + _TRUST_IN_CHANCES
        return float(np.sqrt(np.sum(by_site**2)) / information)

    def _stretch(self, predicted: NDArray, error: NDArray | float) -> NDArray | float:
        return self.stretch.at(predicted, error) if self.stretch else 1.0

    def _sd(self, predicted: NDArray, sd: NDArray, steps: NDArray) -> NDArray:
        if self.transform.power is None and not self.transform.is_amount:
            return np.broadcast_to(sd, np.broadcast(predicted, sd).shape)
        first = second = 0.0
        for step in (steps / (steps.std() or 1)).tolist():
            shift = self.shifted(predicted, sd * step) - predicted
            first, second = first + shift / len(steps), second + shift**2 / len(steps)
        return np.sqrt(np.maximum(second - first**2, 0))

    def _chance(self, predicted: NDArray, limit: float, sd: NDArray) -> NDArray:
        """Errors need not have one shape at every level, so the chances that they give are checked
        against the held-out rows that reached the limit."""
        observed, held_out, their_sd, weights, _ = self.held_out
        theirs = logit(
            self._shape_chance(held_out, limit, their_sd).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        )
        shift, slope = platt_line(theirs, observed >= limit, weights, _TRUST_IN_CHANCES)
        chance = self._shape_chance(predicted, limit, sd)
        return expit(shift + slope * logit(chance))

    def _shape_chance(self, predicted: NDArray, limit: float, sd: NDArray) -> NDArray:
        """Beyond the held-out errors, the chance falls off exponentially."""
        needed = self.error(np.array(limit, float), predicted) / sd
        needed = needed / self._stretch(predicted, needed)
        beyond = np.exp(-np.abs(needed - needed.clip(self.shape[0], self.shape[-1])))
        below = np.interp(needed, self.shape, _QUANTILES)
        return np.where(below < 0.5, 1 - below * beyond, (1 - below) * beyond)

    @cached_property
    def _smeared(self) -> tuple[NDArray, NDArray]:
        scores, means = self.transform.smeared(self.errors)
        return scores, self.smearing * means + (1 - self.smearing) * self.transform.inverse(scores)


def _smearing_share(
    transform: Transform, quantiles: NDArray, scores: NDArray, errors: NDArray
) -> float:
    """Smearing takes errors to be alike at all scores. Ties at zero or at a detection limit break
    that, and inflate the mean. It is then cut back until held-out stations bear it out."""
    if transform.power is None:
        return 1.0
    most = _MOST_BIAS * transform.inverse(scores + errors).mean()
    of_medians = transform.inverse(scores).mean()
    of_means = np.interp(scores, *transform.smeared(quantiles)).mean()
    if of_means <= max(most, of_medians):
        return 1.0
    return float(max(most - of_medians, 0) / (of_means - of_medians))
