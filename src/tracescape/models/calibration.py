"""From a model's scores to values, with an interval and a mean from its errors at unseen
stations."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tracescape.models.transform import Transform

Field = Literal["prediction", "lower", "upper", "mean"]
LEVEL = 0.9
_QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Calibration:
    transform: Transform
    errors: NDArray  # evenly spaced quantiles of observed − predicted, on the model scale

    @classmethod
    def of(cls, transform: Transform, errors: NDArray) -> "Calibration":
        return cls(transform, np.quantile(errors, _QUANTILES))

    def values(self, scores: NDArray, field: Field = "prediction") -> NDArray:
        if field == "mean" and self.transform.power is not None:
            return np.interp(scores, *self._smeared)
        if self.transform.is_probability and field in ("lower", "upper"):
            return np.full_like(scores, np.nan)
        low, high = np.interp([(1 - LEVEL) / 2, (1 + LEVEL) / 2], _QUANTILES, self.errors).tolist()
        shift = {"lower": min(low, 0), "upper": max(high, 0)}.get(field, 0)
        return self.transform.inverse(scores + shift)

    @cached_property
    def _smeared(self) -> tuple[NDArray, NDArray]:
        """Duan's smearing estimate of the mean, as a table over the scores."""
        transform = self.transform
        scores = transform.forward(np.geomspace(transform.least / 10, transform.most * 10, 2048))
        possible = transform.inverse(scores[:, None] + self.errors)
        # Errors may not carry a value past the largest one seen, which would swamp the mean.
        ceiling = np.maximum(transform.inverse(scores), transform.most)[:, None]
        return scores, np.minimum(possible, ceiling).mean(axis=1)
