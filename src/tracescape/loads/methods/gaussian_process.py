"""`auto`: Gaussian processes on several powers of concentration, weighted by how they predict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtri_exp, softmax
from threadpoolctl import threadpool_limits

from tracescape.loads.methods.gp_kernel import (
    PRIORS,
    Array,
    Days,
    Kernel,
    fit_kernel,
    flowing_days,
    inverse,
)
from tracescape.loads.methods.gp_posterior import Posterior, Prior, evenly
from tracescape.loads.record import Estimate, Record
from tracescape.study.load_models import GaussianProcessSettings

POWERS = (1.0, 0.5, 0.25, 0.0)  # zero is the logarithm
OFFSET = 0.05  # of the mean, added before the power so that readings near zero are no outliers
FITTED_SAMPLES, RUN = 450, 3  # hyperparameters see this many samples, in runs of neighbours
LEAST_WEIGHT = 0.05
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(20)


@dataclass(frozen=True)
class Transform:
    """A Box-Cox power, scaled to give the samples a mean of zero and a variance of one."""

    power: float
    offset: float
    centre: float = 0
    scale: float = 1

    @classmethod
    def of(cls, observed: Array, power: float) -> "Transform":
        offset = OFFSET * observed.mean()
        raw = cls(power, offset).forward(observed)
        return cls(power, offset, raw.mean(), max(raw.std(), 1e-3))

    def forward(self, concentration: Array) -> Array:
        log = np.log1p(concentration / self.offset)
        raw = np.expm1(self.power * log) / self.power if self.power else log
        return (raw - self.centre) / self.scale

    def back(self, transformed: Array) -> Array:
        raw = (transformed * self.scale + self.centre).clip(min=0)
        log = np.log1p(self.power * raw) / self.power if self.power else raw
        return self.offset * np.expm1(log)

    def log_slope(self, concentration: Array) -> Array:
        log = np.log1p(concentration / self.offset)
        return (self.power - 1) * log - np.log(self.offset * self.scale)

    def expected(self, mean: Array, variance: Array) -> Array:
        values = self.back(mean[:, None] + np.sqrt(variance)[:, None] * NODES)
        return values @ NODE_WEIGHTS / NODE_WEIGHTS.sum()


@dataclass(frozen=True)
class Candidate:
    transform: Transform
    kernel: Kernel
    log_density: Array  # of each fitted sample's concentration, given the others


def estimate(
    settings: GaussianProcessSettings, record: Record, seed: int, draws: int = 0
) -> Estimate:
    with threadpool_limits(1):
        return _estimate(record, np.random.default_rng(seed), draws)


def _estimate(record: Record, rng: np.random.Generator, draws: int) -> Estimate:
    flowing, days = record.flowing, flowing_days(record)
    sampled = flowing.cumsum()[record.day] - 1
    concentration = np.where(flowing, 0.0, np.nan)
    series = np.tile(concentration.astype(np.float32), (draws, 1))
    powers = []
    # With no positive reading there is no scale, and zero is the only answer.
    mixture = weigh_powers(record, days[sampled]) if record.observed.any() else []
    shares = np.cumsum([0] + [weight for weight, _ in mixture])
    order = rng.permutation(draws)  # so that any part of the draws is a fair sample
    for index, (weight, candidate) in enumerate(mixture):
        first, last = (shares[index : index + 2] * draws).round().astype(int)
        mean, drawn = predict(candidate, record, days, sampled, last - first, rng)
        concentration[flowing] += weight * mean
        series[np.ix_(order[first:last], flowing)] = drawn
        fitted = dict(zip(PRIORS, candidate.kernel.values.tolist(), strict=True))
        powers.append({"power": candidate.transform.power, "weight": weight, **fitted})
    best = max(powers, key=lambda row: row["weight"])["power"] if powers else 1.0
    return Estimate(
        concentration, series if draws else None, details={"power": best, "powers": powers}
    )


def weigh_powers(record: Record, days: Days) -> list[tuple[float, Candidate]]:
    """The powers that predict left-out samples well, above all those at high flow."""
    count = len(record.day)
    rows = np.arange(count)
    if count > FITTED_SAMPLES:
        rows = (evenly(count - RUN + 1, FITTED_SAMPLES // RUN)[:, None] + np.arange(RUN)).ravel()
    subset = record.with_samples(rows)
    candidates: list[Candidate] = []
    for power in POWERS:
        start = candidates[-1].kernel if candidates else None
        candidates.append(fit(Transform.of(record.observed, power), subset, days[rows], start))
    flow = record.flow[subset.day]
    # Scaled to count as the number of equal samples that would tell as much.
    importance = flow * flow.sum() / (flow @ flow)
    weights = softmax([importance @ candidate.log_density for candidate in candidates])
    weights[weights < LEAST_WEIGHT] = 0
    pairs = zip((weights / weights.sum()).tolist(), candidates, strict=True)
    return [(weight, candidate) for weight, candidate in pairs if weight]


def fit(transform: Transform, record: Record, days: Days, start: Kernel | None) -> Candidate:
    value, censored = record.value.clip(min=0), record.censored
    reading = transform.forward(value)
    target, doubt = transform.forward(record.observed), np.zeros(len(days))
    kernel = start
    for _ in range(3 if censored.any() else 1):
        kernel = fit_kernel(days, target, doubt, kernel)
        left_out = partial(dense_left_out, kernel.dense(days))
        target, doubt = settle_censored(left_out, reading, censored, target, doubt)
    assert kernel is not None
    mean, variance = left_out(target, doubt)
    z = (reading - mean) / np.sqrt(variance)
    density = transform.log_slope(value) - (z**2 + np.log(2 * np.pi * variance)) / 2
    return Candidate(transform, kernel, np.where(censored, log_ndtr(z), density))


def dense_left_out(covariance: Array, target: Array, doubt: Array) -> tuple[Array, Array]:
    precision, _ = inverse(covariance + np.diag(doubt))
    return target - precision @ target / precision.diagonal(), 1 / precision.diagonal() - doubt


def settle_censored(
    left_out: Callable[[Array, Array], tuple[Array, Array]],
    limit: Array,
    censored: NDArray[np.bool_],
    target: Array,
    doubt: Array,
) -> tuple[Array, Array]:
    """Expectation propagation: for each limit, the noisy reading that would say the same."""
    target, doubt = target.copy(), doubt.copy()
    for _ in range(6 if censored.any() else 0):
        mean, variance = (part[censored] for part in left_out(target, doubt))
        z = (limit[censored] - mean) / np.sqrt(variance)
        z = z.clip(-30, 5)  # a limit far above the mean says nothing
        hazard = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        shrink = hazard * (z + hazard)  # the share of variance that the limit removes
        reading = np.minimum(mean, limit[censored] + 30 * np.sqrt(variance))
        reading -= np.sqrt(variance) / (z + hazard)
        noise = variance * (1 / shrink - 1)
        # Neighbours all move at once, so part of the old reading stays to damp them.
        new, old = 0.7 / (noise + variance), 0.3 / (doubt[censored] + variance)
        target[censored] = (new * reading + old * target[censored]) / (new + old)
        doubt[censored] = 1 / (new + old) - variance
    return target, doubt


def predict(
    candidate: Candidate,
    record: Record,
    days: Days,
    sampled: NDArray[np.int64],
    draws: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """The expected concentration on the flowing days, and draws of it."""
    transform, censored = candidate.transform, record.censored
    prior = Prior(candidate.kernel, days, sampled)
    value = record.value.clip(min=0)
    reading = transform.forward(value)
    target, doubt = settle_censored(
        lambda target, doubt: Posterior(prior, target, doubt).left_out(),
        reading,
        censored,
        transform.forward(record.observed),
        np.zeros(len(sampled)),
    )
    posterior = Posterior(prior, target, doubt)
    expected = transform.expected(posterior.mean, posterior.variance + prior.noise)
    series = transform.back(posterior.draw(draws, rng))
    expected[sampled], series[:, sampled] = value, value

    mean, variance = (part[censored] for part in posterior.left_out())
    below = partial(quantiles_below, reading[censored], mean, np.sqrt(variance))
    expected[sampled[censored]] = transform.back(below((np.arange(32)[:, None] + 0.5) / 32)).mean(0)
    series[:, sampled[censored]] = transform.back(below(1 - rng.random((draws, len(mean)))))
    return expected, series


def quantiles_below(limit: Array, mean: Array, deviation: Array, share: Array) -> Array:
    """Of normal distributions cut off at `limit`."""
    z = ndtri_exp(np.log(share) + log_ndtr((limit - mean) / deviation))
    return np.minimum(mean + deviation * z, limit)
