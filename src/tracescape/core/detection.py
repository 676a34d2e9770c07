"""What is kept of a value's samples, so that a non-detect can count as "below its limit"."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LEAST_DETECTED = 5
_SAME_LIMIT = 0.95  # limits within this ratio differ only by rounding


class Detection(NamedTuple):
    """By value, which is one station's in one period."""

    halved: NDArray  # the value, with each non-detect at half its limit
    below: NDArray  # how many of its samples were below detection
    limit: NDArray  # their mean limit, or 0
    share: NDArray  # their weight in the value
    quantile: NDArray  # of its samples that the value is; NaN for a mean
    detected: NDArray  # how many of its samples were detected
    log_mean: NDArray  # of those
    log_variance: NDArray

    @property
    def allows_regression(self) -> bool:
        return bool(self.below.any() and self.detected.sum() >= _LEAST_DETECTED)

    @property
    def needs_regression(self) -> bool:
        """Whether the limits differ. A detected value below another's limit shows that too."""
        if not self.allows_regression:
            return False
        lowest = np.append(self.limit[self.below > 0], np.exp(self.log_mean[self.detected > 0]))
        return bool(lowest.min() < _SAME_LIMIT * self.limit.max())


DETECTION_COLUMNS = [f"detection_{name}" for name in Detection._fields]
