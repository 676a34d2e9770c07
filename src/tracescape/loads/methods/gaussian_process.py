"""`auto`: Gaussian processes on several powers of concentration, weighted by how they predict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
    plausible_kernels,
)
from tracescape.loads.methods.gp_normalised import draw_normalised, summarise
from tracescape.loads.methods.gp_posterior import Posterior, Prior, evenly
from tracescape.loads.methods.settings import GaussianProcessSettings
from tracescape.loads.record import Estimate, Record

POWERS = (1.0, 0.5, 0.25, 0.0)  # zero is the logarithm
OFFSET = 0.1  # of the mean, added before the power so that readings near zero are no outliers
FITTED_SAMPLES, RUN = 450, 3  # hyperparameters see this many samples, in runs of neighbours
LEAST_WEIGHT = 0.05
KERNELS = 8  # about this many sets of hyperparameters share the draws
# Real floods stray further than a normal distribution allows. Set on thinned daily records.
WIDENING = 1.1
DENSE = 2000  # with more samples than this, two powers with one kernel each are enough


@dataclass(frozen=True)
class Transform:
    """A Box-Cox power, scaled to give the samples a mean of zero and a variance of one.

    The way back turns into a straight line at `ceiling`, or one unsampled flood's uncertainty,
    exponentiated, could outweigh a year.
    """

    power: float
    offset: float
    ceiling: float
    centre: float = 0
    scale: float = 1

    @classmethod
    def of(cls, record: Record, power: float) -> Transform:
        plain = cls(power, OFFSET * record.observed.mean(), 2 * record.observed.max())
        raw = plain.forward(record.observed)
        # A censored sample is as if anywhere below its limit, so limits alone still give a scale.
        hidden = plain.forward(record.value.clip(min=0) * record.censored) ** 2 / 12
        return replace(
            plain, centre=raw.mean(), scale=max(np.sqrt(raw.var() + hidden.mean()), 1e-3)
        )

    def forward(self, concentration: Array) -> Array:
        log = np.log1p(concentration / self.offset)
        raw = np.expm1(self.power * log) / self.power if self.power else log
        return (raw - self.centre) / self.scale

    def back(self, transformed: Array) -> Array:
        ceiling = np.array(self.ceiling)
        top = self.forward(ceiling)
        raw = (np.minimum(transformed, top) * self.scale + self.centre).clip(min=0)
        log = np.log1p(self.power * raw) / self.power if self.power else raw
        beyond = (transformed - top).clip(min=0) / np.exp(self.log_slope(ceiling))
        return self.offset * np.expm1(log) + beyond

    def log_slope(self, concentration: Array) -> Array:
        log = np.log1p(concentration / self.offset)
        return (self.power - 1) * log - np.log(self.offset * self.scale)

    def expected(self, mean: Array, variance: Array, nodes: int = 20) -> Array:
        points, weights = np.polynomial.hermite_e.hermegauss(nodes)
        values = self.back(mean[..., None] + np.sqrt(variance)[..., None] * points)
        return values @ weights / weights.sum()


@dataclass(frozen=True)
class Candidate:
    transform: Transform
    kernel: Kernel
    log_density: Array  # of each fitted sample's concentration, given the others
    plausible: Callable[[int, np.random.Generator], list[Kernel]]


def estimate(
    settings: GaussianProcessSettings,
    record: Record,
    seed: int,
    draws: int = 0,
    replicates: int = 0,
) -> Estimate:
    with threadpool_limits(1):
        return _estimate(record, np.random.default_rng(seed), draws, replicates)


def _estimate(record: Record, rng: np.random.Generator, draws: int, replicates: int) -> Estimate:
    flowing, days = record.flowing, flowing_days(record)
    sampled = flowing.cumsum()[record.day] - 1
    concentration = np.where(flowing, 0.0, np.nan)
    series = np.tile(concentration.astype(np.float32), (draws, 1))
    histories = np.tile(record.monthly_means(concentration), (2, replicates, 1))
    powers = []
    # With no positive reading there is no scale, and zero is the only answer.
    mixture = weigh_powers(record, days[sampled]) if record.observed.any() else []
    weights = [weight for weight, _ in mixture]
    shares = zip(mixture, deal(draws, weights, rng), deal(replicates, weights, rng), strict=False)
    for (weight, candidate), draw_rows, replicate_rows in shares:
        transform = candidate.transform
        condition = partial(Conditioned, transform, record, days, sampled)
        model = condition(candidate.kernel)
        concentration[flowing] += weight * model.expected()
        count = min(2 * int(np.ceil(weight * KERNELS / 2)), max(draws, replicates))
        kernels = candidate.plausible(count, rng) if count and len(sampled) <= DENSE else []
        turns = max(len(kernels), 1)
        for turn in range(turns):
            if kernels:
                model = condition(kernels[turn], model.posterior)
            if len(rows := draw_rows[turn::turns]):
                series[rows[:, None], flowing] = model.draw(len(rows), rng)
            if len(rows := replicate_rows[turn::turns]):
                expected = partial(transform.expected, nodes=5)  # a month averages many days
                histories[:, rows] = draw_normalised(
                    record, days, model.posterior, expected, len(rows), rng
                )
        del model  # its matrices are large
        fitted = dict(zip(PRIORS, candidate.kernel.values.tolist(), strict=True))
        powers.append({"power": transform.power, "weight": weight, **fitted})
    best = max(powers, key=lambda row: row["weight"])["power"] if powers else 1.0
    return Estimate(
        concentration,
        series if draws else None,
        normalised=summarise(record, histories) if replicates else None,
        details={"power": best, "powers": powers},
    )


def deal(count: int, weights: list[float], rng: np.random.Generator) -> list[NDArray[np.int64]]:
    """Rows shared out by weight, and shuffled so that any part of them is a fair sample."""
    return np.split(rng.permutation(count), (np.cumsum(weights)[:-1] * count).round().astype(int))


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
        candidates.append(fit(Transform.of(record, power), subset, days[rows], start))
    flow = record.flow[subset.day]
    # Scaled to count as the number of equal samples that would tell as much.
    importance = flow * flow.sum() / (flow @ flow)
    weights = softmax([importance @ candidate.log_density for candidate in candidates])
    weights[weights < LEAST_WEIGHT] = 0
    if count > DENSE:
        weights[weights.argsort()[:-2]] = 0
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
    plausible = partial(plausible_kernels, kernel, days, target, doubt)
    return Candidate(transform, kernel, np.where(censored, log_ndtr(z), density), plausible)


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


def missed_by(posterior: Posterior, flow: Array) -> float:
    """How many times its own standard deviation the process misses a left-out sample by.

    The fit makes this about one over all samples. Here they count by their flow, as in a load.
    """
    mean, variance = posterior.left_out()
    squares = (posterior.target - mean) ** 2 / (variance + posterior.doubt)
    # One sample of a great flood could otherwise decide it.
    return float(np.sqrt(np.average(squares, weights=flow)).clip(0.8, 1.25))


class Conditioned:
    """One power and one kernel, given all the samples. Arrays run over the flowing days."""

    def __init__(
        self,
        transform: Transform,
        record: Record,
        days: Days,
        sampled: NDArray[np.int64],
        kernel: Kernel,
        settled: Posterior | None = None,  # of a similar kernel, whose censored readings will do
    ) -> None:
        self.transform, self.sampled, self.value = transform, sampled, record.value.clip(min=0)
        prior = Prior(kernel, days, sampled)
        reading = transform.forward(self.value)
        target, doubt = (
            (settled.target, settled.doubt)
            if settled
            else settle_censored(
                lambda target, doubt: Posterior(prior, target, doubt).left_out(),
                reading,
                record.censored,
                transform.forward(record.observed),
                np.zeros(len(sampled)),
            )
        )
        self.posterior = Posterior(prior, target, doubt)
        self.censored, self.limit = sampled[record.censored], reading[record.censored]
        self.left_out = [part[record.censored] for part in self.posterior.left_out()]
        self.widening = WIDENING * missed_by(self.posterior, record.flow[record.day])

    def expected(self) -> Array:
        variance = self.posterior.variance + self.posterior.prior.noise
        expected = self.transform.expected(self.posterior.mean, variance)
        expected[self.sampled] = self.value
        expected[self.censored] = self._below_limits((np.arange(32)[:, None] + 0.5) / 32).mean(0)
        return expected

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        mean = self.posterior.mean
        departures = self.posterior.draw(count, rng) - mean
        series = self.transform.back(mean + self.widening * departures)
        series[:, self.sampled] = self.value
        series[:, self.censored] = self._below_limits(1 - rng.random((count, len(self.limit))))
        return series

    def _below_limits(self, share: Array) -> Array:
        """Quantiles of the censored days' concentrations."""
        mean, deviation = self.left_out[0], np.sqrt(self.left_out[1])
        z = ndtri_exp(np.log(share) + log_ndtr((self.limit - mean) / deviation))
        return self.transform.back(np.minimum(mean + deviation * z, self.limit))
