"""The Gaussian process given its samples, in time and memory that are linear in the days.

The smooth part is a weighted sum of features, and the memory is a Markov chain, whose precision
is tridiagonal. The noise belongs to the true series, so a sample fixes its own day.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import (
    blas,
    cho_solve_banded,
    cholesky,
    cholesky_banded,
    lapack,
    solve_banded,
    solve_triangular,
)

from tracescape.core.kernels import kernel as compiled
from tracescape.loads.methods.gp_kernel import Array, Days, Kernel

SAMPLED_ANCHORS = 800  # with no more samples than this, the mean and variance are exact
OTHER_ANCHORS = 150  # these carry the shared uncertainty of conditions that no sample met


def evenly(count: int, most: int) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def choose_anchors(days: Days, sampled: NDArray[np.int64]) -> Days:
    # Evenly spaced in water passed, so most are in the floods that carry the load.
    by_flow = days.clocks[:, 1]
    floods = np.searchsorted(by_flow, np.linspace(0, by_flow[-1], OTHER_ANCHORS))
    return days[np.union1d(sampled[evenly(len(sampled), SAMPLED_ANCHORS)], floods)]


class Prior:
    """What does not depend on the samples' values.

    `features` is day × feature. Their products match the smooth covariance wherever one day is an
    anchor.
    """

    def __init__(self, kernel: Kernel, days: Days, sampled: NDArray[np.int64]) -> None:
        self.kernel, self.sampled = kernel, sampled
        self.anchors = anchors = choose_anchors(days, sampled)
        covariance = kernel.smooth(anchors, anchors) + 1e-8 * np.eye(len(anchors))
        self.whiten, _ = lapack.dtrtri(cholesky(covariance, lower=True), lower=True)
        self.features = _times_triangle(kernel.smooth(days, anchors), self.whiten)
        explained = np.einsum("ij,ij->i", self.features, self.features)
        # What the features miss counts as noise, so that each day keeps its variance.
        missed = (kernel.smooth_variance(days) - explained).clip(min=0)
        self.noise = kernel.noise_variance(days) + missed
        self.chain = chain_precision(kernel.clock(days), kernel.memory_size(days))


def _times_triangle(rows: Array, lower: Array) -> Array:
    """`rows @ lower.T`, in place and in half the time."""
    return blas.dtrmm(1, lower, rows.T, lower=True, overwrite_b=True).T


@compiled()
def _without_memory(features: Array, weight: Array, factor: Array) -> Array:
    """The features, less the chain's solution for the weighted features. LAPACK would go down one
    column at a time, which is ten times as slow as going row by row."""
    days, count = features.shape
    rest, later = np.zeros((days, count)), np.zeros(count)
    for day in range(days):
        own, link = weight[day] / factor[1, day], factor[0, day] / factor[1, day]
        for i in range(count):
            rest[day, i] = later[i] = own * features[day, i] - link * later[i]
    for day in range(days - 1, -1, -1):
        own, link = 1 / factor[1, day], factor[0, day + 1] if day + 1 < days else 0.0
        for i in range(count):
            later[i] = own * (rest[day, i] - link * later[i])
            rest[day, i] = features[day, i] - later[i]
    return rest


def chain_precision(clock: Array, size: Array) -> Array:
    """The memory's precision, as its upper band and its diagonal."""
    link = np.exp(-np.diff(clock))
    gain = 1 / (1 - link**2)
    diagonal = np.append(1, gain) + np.append(link**2 * gain, 0)
    return np.array([np.append(0, -link * gain / (size[:-1] * size[1:])), diagonal / size**2])


def inverse_diagonal(bands: Array) -> Array:
    """Of a tridiagonal matrix, from the pivots of eliminating forwards and backwards."""
    mirrored = np.array([np.roll(bands[0, ::-1], 1), bands[1, ::-1]])
    forwards, backwards = cholesky_banded(bands)[1], cholesky_banded(mirrored)[1, ::-1]
    return 1 / (forwards**2 + backwards**2 - bands[1])


class Posterior:
    """`mean` and `variance` are of the smooth part plus the memory, without the noise."""

    def __init__(self, prior: Prior, target: Array, doubt: Array) -> None:
        sampled, features = prior.sampled, prior.features
        self.prior, self.target, self.doubt = prior, target, doubt
        weight = np.zeros(len(features))
        weight[sampled] = 1 / (prior.noise[sampled] + doubt)
        bands = prior.chain + np.array([np.zeros(len(weight)), weight])
        self.chain_factor = cholesky_banded(bands)
        chain = (self.chain_factor, False)

        # The memory takes up part of each feature near a sample; the rest tells of its weight.
        rest = _without_memory(features, weight, self.chain_factor)
        pulled = rest[sampled] * weight[sampled, None]
        factor = cholesky(np.eye(features.shape[1]) + features[sampled].T @ pulled, lower=True)
        self.modes = _times_triangle(rest, lapack.dtrtri(factor, lower=True)[0]).T
        evidence = np.zeros(len(weight))
        evidence[sampled] = weight[sampled] * target
        self.factor, self.mode_means = factor, self.modes @ evidence
        self.mean = cho_solve_banded(chain, evidence) + self.mode_means @ self.modes
        self.variance = inverse_diagonal(bands) + np.einsum("ij,ij->j", self.modes, self.modes)

    def left_out(self) -> tuple[Array, Array]:
        """The mean and variance of each sampled day, given only the other samples."""
        sampled = self.prior.sampled
        noise, variance = self.prior.noise[sampled], self.variance[sampled]
        without = 1 / (1 / variance - 1 / (noise + self.doubt))
        mean = without * (self.mean[sampled] / variance - self.target / (noise + self.doubt))
        return mean, without + noise

    def draw_weights(self, count: int, rng: np.random.Generator) -> Array:
        """Feature × draw: the smooth part alone."""
        modes = self.mode_means[:, None] + rng.standard_normal((len(self.modes), count))
        return solve_triangular(self.factor, modes, lower=True, trans="T")

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Draw × day, with fresh noise on every day."""
        shape = (count, len(self.mean))
        series = rng.standard_normal((count, len(self.modes))) @ self.modes + self.mean
        series += solve_banded((0, 1), self.chain_factor, rng.standard_normal(shape).T).T
        return series + np.sqrt(self.prior.noise) * rng.standard_normal(shape)
