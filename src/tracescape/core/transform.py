"""The scale that models are fitted on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import boxcox, inv_boxcox

from tracescape.core.errors import UserError
from tracescape.core.target import TransformName

# Under a negative power, a finite score stands for an infinite value, and there is no mean. Ties
# at a detection limit would drive the power there.
_POWERS = (0, 2)
_LEAST_NEGATIVES = 5  # to show the size of an instrument's noise


@dataclass(frozen=True)
class Transform:
    """Box-Cox of `value / unit`. A power of 0 is the logarithm, and None is no transform."""

    power: float | None
    least: float  # of the training values; with a transform, of the positive ones
    most: float
    unit: float = 1.0
    is_amount: bool = False  # never negative, whatever a reading says
    noise: float = 0.0  # lower readings are raised to this, or their logarithms would rule a fit

    @classmethod
    def fit(cls, name: TransformName, values: NDArray, is_amount: bool = False) -> Transform:
        if name == "none":
            return cls(None, float(values.min()), float(values.max()), is_amount=is_amount)
        positive = values[values > 0]
        if not len(positive) or (not is_amount and np.mean(values < 0) > 0.25):
            raise UserError(
                f"`transform: {name}` needs positive values, and {np.mean(values <= 0):.0%} are "
                "not. Use `transform: none`."
            )
        noise = _noise(values)
        least, most = max(float(positive.min()), noise), float(positive.max())
        floored = np.maximum(np.where(values > 0, values, least / 2), noise)
        # Values around 1 keep their precision under any power.
        unit = float(np.exp(np.log(floored).mean()))
        power = _most_likely_power(floored / unit) if name == "boxcox" and least < most else 0.0
        return cls(power, least, most, unit, is_amount=True, noise=noise)

    def forward(self, values: NDArray) -> NDArray:
        """A negative reading of an amount counts as zero. Zero has no logarithm, so under a
        transform it counts as half the least positive reading, or as the noise."""
        if self.power is None:
            return np.maximum(values, 0) if self.is_amount else values
        floored = np.maximum(np.where(values <= 0, self.least / 2, values), self.noise)
        return boxcox(floored / self.unit, self.power)

    def inverse(self, scores: NDArray) -> NDArray:
        """Under a transform, values stay within a factor of ten of the training values."""
        if self.power is None:
            return np.maximum(scores, 0) if self.is_amount else scores
        lowest, highest = self.forward(np.array([self.least / 10, self.most * 10])).tolist()
        if self.power:
            # Rounding must not carry a score below -1 / power, which stands for zero.
            lowest = max(lowest, -(1 - 1e-6) / self.power)
        return self.unit * inv_boxcox(scores.clip(lowest, highest), self.power)

    def smeared(self, errors: NDArray) -> tuple[NDArray, NDArray]:
        """Duan's smearing estimate of the mean, as a table over the scores."""
        if self.power is None:
            return np.empty(0), np.empty(0)
        scores = self.forward(np.geomspace(self.least / 10, self.most * 10, 2048))
        # Errors may not carry a value past the largest one seen, which would swamp the mean.
        ceiling = np.maximum(self.inverse(scores), self.most)[:, None]
        return scores, np.minimum(self.inverse(scores[:, None] + errors), ceiling).mean(axis=1)


def spans_decades(values: NDArray) -> bool:
    """Whether values are better seen on a logarithmic axis."""
    return bool(values.max() > 100 * values.min() > 0)


def _noise(values: NDArray) -> float:
    """Negative readings show how far an instrument strays from zero, and it strays as far above."""
    negative, positive = values[values < 0], values[values > 0]
    if len(negative) < _LEAST_NEGATIVES:
        return 0.0
    return float(min(np.quantile(-negative, 0.9), np.median(positive)))


def _most_likely_power(values: NDArray) -> float:
    """Of values whose geometric mean is 1. The Jacobian then vanishes, and the least variance is
    the most likely."""
    from scipy.optimize import minimize_scalar  # slow to import, and jobs that predict do not fit

    power = float(minimize_scalar(lambda power: boxcox(values, power).var(), bounds=_POWERS).x)
    return power if power > 1e-4 else 0.0  # the search never quite reaches its bound
