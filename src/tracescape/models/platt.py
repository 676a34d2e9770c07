"""Platt's (1999) scaling: a logistic regression of what happened on a score."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

_MOST_STEPS = 50
_SLOPES = (0.05, 20)


def platt_line(
    scores: NDArray, happened: NDArray, weights: NDArray, trust: float = 1e-6
) -> tuple[float, float]:
    """The shift and the slope that turn scores into log odds. `trust` draws them to 0 and 1."""
    design, line = np.array([np.ones(len(scores)), scores]), np.array([0.0, 1.0])

    def cost(tried: NDArray) -> float:
        odds = tried[0] + tried[1] * scores
        misfit = np.sum(weights * (np.logaddexp(0, odds) - happened * odds))
        return float(misfit + trust * np.sum((tried - [0, 1]) ** 2) / 2)

    for _ in range(_MOST_STEPS):
        chance = expit(line[0] + line[1] * scores)
        gradient = np.sum(design * weights * (chance - happened), axis=1)
        curvature = np.einsum("ir,jr->ij", design * weights * chance * (1 - chance), design)
        step = np.linalg.solve(curvature + trust * np.eye(2), gradient + trust * (line - [0, 1]))
        while cost(line - step) > cost(line) and np.abs(step).max() > 1e-6:
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-5:
            break
    if not _SLOPES[0] <= line[1] <= _SLOPES[1]:
        # Scores that say nothing, or the opposite, keep their order and the mean chance.
        slope = float(np.clip(line[1], *_SLOPES))
        return float(line[0] + (line[1] - slope) * np.average(scores, weights=weights)), slope
    return float(line[0]), float(line[1])
