"""From a classifier's scores to probabilities that come true as often as they say."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, ndtri

from tracescape.models.platt import platt_line
from tracescape.uncertainty.calibration import LEVEL, Field

_SCORES = np.linspace(-0.2, 1.2, 281)  # regression models stray beyond 0 and 1
_LEAST_VARIANCE = 0.02  # of a yes or no, so that one surprise does not rule the errors
_LEAST_CHANCE = 1e-6
_LEAST_LUCK = 0.05  # the share of a yes or no's variance that no probability can settle


@dataclass(frozen=True)
class ProbabilityCalibration:
    """Tables over the scores. An error's variance is in units of p (1 − p), so that its inverse
    counts the stations that the probability is as good as."""

    chance: NDArray
    alike: NDArray  # how many held-out sites had a probability within 0.05

    @classmethod
    def of(cls, exceeds: NDArray, scores: NDArray, site: NDArray) -> ProbabilityCalibration:
        # Platt's softened labels keep the slope finite where the classes separate.
        above, below = exceeds.sum(), (1 - exceeds).sum()
        labels = np.where(exceeds, (above + 1) / (above + 2), 1 / (below + 2))
        shift, slope = platt_line(_odds(scores), labels, np.ones(len(labels)))
        chance = expit(shift + slope * _odds(_SCORES))
        held_out, weights = np.interp(scores, _SCORES, chance), 1 / np.bincount(site)[site]
        counts = np.histogram(held_out, 100, (0, 1), weights=weights)[0]
        alike = np.convolve(counts, np.ones(11), "same")[(chance * 99.999).astype(int)]
        return cls(chance, alike.clip(min=1))

    def with_shape(self, *held_out: NDArray) -> ProbabilityCalibration:
        """A yes or no has no shape to learn."""
        return self

    def prediction(self, predicted: NDArray) -> NDArray:
        return np.interp(predicted, _SCORES, self.chance)

    mean = prediction

    def error(self, observed: NDArray, predicted: NDArray) -> NDArray:
        """Pearson's residual."""
        chance = self.prediction(predicted)
        return (observed - chance) / np.sqrt(np.maximum(chance * (1 - chance), _LEAST_VARIANCE))

    def drawn(self, predicted: NDArray, sd: NDArray, normal: NDArray) -> NDArray:
        """A probability for each standard `normal` number."""
        return drawn_chance(self.prediction(predicted), self._whole_sd(predicted, sd), normal)

    def own_variance(self, predicted: NDArray) -> NDArray:
        """Of the calibration itself."""
        return 1 / np.interp(predicted, _SCORES, self.alike)

    def own_errors(self, predicted: NDArray, normal: NDArray) -> NDArray:
        """`[place, draw]`, from `normal[tenth, draw]`. The calibration errs alike wherever the
        probability is in one tenth. What all tenths share is left out: the level has it."""
        middles = (np.arange(10) + 0.5) / 10
        sites = np.interp(middles, self.chance, self.alike, left=0, right=0)[:, None]
        shared = np.sum(np.sqrt(sites) * normal, axis=0) / max(sites.sum(), 1)
        tenth = (10 * self.prediction(predicted)).astype(int).clip(max=9)
        return np.sqrt(self.own_variance(predicted))[:, None] * normal[tenth] - shared

    def values(
        self, predicted: NDArray, field: Field, sd: NDArray, level: float = LEVEL
    ) -> NDArray:
        normal = float(ndtri(0.5 - level / 2 if field == "lower" else 0.5 + level / 2))
        return chance_bound(self.prediction(predicted), self._whole_sd(predicted, sd), normal)

    def _whole_sd(self, predicted: NDArray, sd: NDArray) -> NDArray:
        return np.sqrt(sd**2 + self.own_variance(predicted))


def drawn_chance(chance: NDArray, sd: NDArray, normal: NDArray | float) -> NDArray:
    """A true probability for each standard `normal` number. Their probits are normal, their mean is
    the `chance`, and they scatter by about `sd` standard deviations of one yes or no."""
    chance = chance.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    probit = ndtri(chance)
    variance = sd**2 / np.maximum(1 - sd**2, _LEAST_LUCK)
    variance = variance * chance * (1 - chance) * 2 * np.pi * np.exp(probit**2)
    return ndtr(probit * np.sqrt(1 + variance) + normal * np.sqrt(variance))


def chance_bound(chance: NDArray, sd: NDArray, normal: float) -> NDArray:
    """The quantile of `drawn_chance`, or the end of Wilson's (1927) interval if that lies further
    out. Far from stations a small chance may itself be wrong, which only Wilson's allows for."""
    error = normal * sd
    half = error * np.sqrt(chance * (1 - chance) + error**2 / 4)
    of_wilson = (chance + error**2 / 2 + half) / (1 + error**2)
    outermost = np.minimum if normal < 0 else np.maximum
    bound = outermost(of_wilson, drawn_chance(chance, sd, normal))
    return outermost(bound, chance).clip(0, 1)


def _odds(scores: NDArray) -> NDArray:
    return logit((scores.clip(_SCORES[0], _SCORES[-1]) + 0.25) / 1.5)
