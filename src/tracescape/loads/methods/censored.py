"""Weighted normal regression by maximum likelihood, where some values are only upper limits.

In Olsen's parameters, θ = (coefficients, 1) / σ, a sample's standardised residual is the product of
θ with its row (-x, y). The likelihood is then concave, so Newton's method always finds the top, and
the detected samples enter only through their matrix of moments, so only censored ones cost time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel, part_of_kernel

Floats = NDArray[np.float64]

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
RIDGE = 1e-11  # keeps a fit finite when a column, or the response, never varies


class Fits(NamedTuple):
    """One row for each set of weights."""

    coefficients: Floats
    sigma: Floats
    moments: Floats  # the weighted mean products of the design's columns, over all samples


class CensoredRegression:
    def __init__(self, design: Floats, y: Floats, censored: NDArray[np.bool_]) -> None:
        self.rows = np.column_stack([-design, y])
        self.censored = censored
        self.upper = np.triu_indices(self.rows.shape[1])
        self.detected = (~censored).astype(float)
        products = self.rows[:, self.upper[0]] * self.rows[:, self.upper[1]]
        self.products = np.ascontiguousarray(products * self.detected[:, None])

    def fit(self, weights: Floats, first: int = 0) -> Fits:
        """A fit for each row of `weights`, whose columns are the samples from `first` on."""
        span, size = slice(first, first + weights.shape[1]), self.rows.shape[1]
        i, j = self.upper
        moments = np.empty((len(weights), size, size))
        moments[:, i, j] = moments[:, j, i] = weights @ self.products[span]
        below = np.flatnonzero(self.censored[span])
        limits, limit_weights = self.rows[span][below], weights.take(below, axis=1)
        products = moments + (limits.T * limit_weights[:, None]) @ limits if len(below) else moments
        design_moments = products[:, :-1, :-1] / weights.sum(axis=1)[:, None, None]
        theta = _maximise_each(moments, weights @ self.detected[span], limits, limit_weights)
        return Fits(theta[:, :-1] / theta[:, -1:], 1 / theta[:, -1], design_moments)


@kernel()
def _maximise_each(moments: Floats, detected: Floats, limits: Floats, weights: Floats) -> Floats:
    theta = np.empty(moments.shape[:2])
    for k in range(len(moments)):
        for i in range(moments.shape[1]):
            moments[k, i, i] += RIDGE * detected[k]
        for i, found in enumerate(_maximise(moments[k], detected[k], limits, weights[k])):
            theta[k, i] = found
    return theta


@part_of_kernel()
def _maximise(moments: Floats, detected: float, limits: Floats, weights: Floats) -> Floats:
    # Least squares on the detected samples, which is the answer if nothing is censored.
    last = np.zeros(len(moments))
    last[-1] = 1
    theta: Floats = np.linalg.solve(moments, last).astype(np.float64)
    theta *= math.sqrt(detected / theta[-1])
    value, slope, curvature = _likelihood(theta, moments, detected, limits, weights)
    for _ in range(100):
        step = np.linalg.solve(curvature, slope).astype(np.float64)
        if (step * slope).sum() < 1e-13 * detected:
            return theta + step
        for _ in range(40):
            trial = theta + step
            if trial[-1] > 0:
                found = _likelihood(trial, moments, detected, limits, weights)
                if found[0] > value:
                    break
            step /= 2
        else:
            break  # rounding hides any further gain
        theta = trial
        value, slope, curvature = found
    return theta


@part_of_kernel()
def _likelihood(
    theta: Floats, moments: Floats, detected: float, limits: Floats, weights: Floats
) -> tuple[float, Floats, Floats]:
    """The log likelihood, its gradient, and minus its Hessian."""
    size = len(theta)
    slope, curvature = -(moments @ theta), moments.copy()
    value = detected * (math.log(theta[-1]) - LOG_ROOT_2PI) + 0.5 * (slope * theta).sum()
    slope[-1] += detected / theta[-1]
    curvature[-1, -1] += detected / theta[-1] ** 2
    for n in range(len(limits)):
        if weights[n] == 0:
            continue
        z = 0.0
        for i in range(size):
            z += limits[n, i] * theta[i]
        log_cdf, ratio = _lower_tail(z)
        value += weights[n] * log_cdf
        bend = weights[n] * ratio * (ratio + z)
        for i in range(size):
            slope[i] += weights[n] * ratio * limits[n, i]
            for j in range(size):
                curvature[i, j] += bend * limits[n, i] * limits[n, j]
    return value, slope, curvature


@part_of_kernel()
def _lower_tail(z: float) -> tuple[float, float]:
    """log Φ(z) and φ(z) / Φ(z)."""
    log_density = -0.5 * z * z - LOG_ROOT_2PI
    if z < -30:  # Φ underflows; this is the start of its continued fraction
        ratio = -z - 1 / (z + 2 / (z + 3 / z))
        return log_density - math.log(ratio), ratio
    cdf = 0.5 * math.erfc(-z / math.sqrt(2))
    return math.log(cdf), math.exp(log_density) / cdf
