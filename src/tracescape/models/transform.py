"""The scale that models are fitted on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.study.target import TransformName


@dataclass(frozen=True)
class Transform:
    """Box-Cox of `value / unit`. A power of 0 is the logarithm, and None is no transform."""

    power: float | None
    least: float  # of the training values; with a transform, of the positive ones
    most: float
    unit: float = 1.0
    is_probability: bool = False

    @classmethod
    def fit(cls, name: TransformName, values: NDArray) -> "Transform":
        if name == "none":
            return cls(None, float(values.min()), float(values.max()))
        positive = values[values > 0]
        if not len(positive) or np.mean(values < 0) > 0.25:
            raise UserError(
                f"`transform: {name}` needs positive values, and {np.mean(values <= 0):.0%} are "
                "not. Use `transform: none`."
            )
        least, most = float(positive.min()), float(positive.max())
        logs = np.log(np.where(values > 0, values, least / 2))
        power = _most_likely_power(logs - logs.mean()) if name == "boxcox" and least < most else 0.0
        # Values around 1 keep their precision under any power.
        return cls(power, least, most, float(np.exp(logs.mean())))

    def forward(self, values: NDArray) -> NDArray:
        """Zero and negative readings have no logarithm, and count as half the least positive
        one."""
        if self.power is None:
            return values
        return _box_cox(
            np.log(np.where(values <= 0, self.least / 2, values) / self.unit), self.power
        )

    def inverse(self, scores: NDArray) -> NDArray:
        """Kept within a factor of ten of the training values, beyond which Box-Cox may blow up."""
        if self.is_probability:
            return scores.clip(0, 1)
        if self.power is None:
            return np.maximum(scores, 0) if self.least >= 0 else scores
        scores = scores.clip(*self.forward(np.array([self.least / 10, self.most * 10])).tolist())
        return self.unit * np.exp(
            np.log1p(self.power * scores) / self.power if self.power else scores
        )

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


def _box_cox(logs: NDArray, power: float) -> NDArray:
    return np.expm1(power * logs) / power if power else logs


def _most_likely_power(centred_logs: NDArray) -> float:
    from scipy.optimize import minimize_scalar  # slow to import, and jobs that predict do not fit

    # With a geometric mean of 1 the Jacobian vanishes, and the least variance is the most likely.
    best = minimize_scalar(lambda power: _box_cox(centred_logs, power).var(), bounds=(-2, 2))
    return float(best.x)
