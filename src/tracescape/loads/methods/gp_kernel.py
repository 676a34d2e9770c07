"""The covariance of a river's transformed concentrations, and the fit of its hyperparameters.

It has a smooth part (a line and four Matérn surfaces over the inputs), a short memory, and noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from tracescape.geostatistics.kernel import add_smooth_covariances
from tracescape.loads.record import Record

Array = NDArray[np.float64]
Surface = tuple[int, list[int], list[int]]  # its size, its columns, and each column's length

HALF_LIVES = (2, 15, 120)  # days
TRICKLE = 0.05  # of the mean flow, added before the logarithm so that droughts do not rule it
# The inputs' columns. `RISE` is above the last few days' flow, and season is a cosine and a sine.
FLOW, RISE, SINCE_YESTERDAY, UNTIL_TOMORROW, FORTNIGHT, MONTHS, COSINE, SINE, YEARS = range(9)
# Each hyperparameter's prior median, and the standard deviation of its logarithm. Sizes are in
# standard deviations of the transformed samples, and lengths in those of the input.
PRIORS = {
    # Small, because in the largest floods supply runs out, and a line would run on.
    "line_size": (0.08, 0.4),
    "rating_size": (0.7, 0.5),
    "rating_flow": (2.2, 0.5),
    "rating_rise": (6.0, 0.5),
    "steady_size": (0.55, 0.5),
    "steady_flow": (2.2, 0.5),
    "steady_rise": (8.0, 0.5),
    "steady_yesterday": (12.0, 0.5),
    "steady_tomorrow": (12.0, 0.5),
    "steady_fortnight": (6.0, 0.5),
    "steady_months": (8.0, 0.5),
    "steady_season": (2.7, 0.5),
    "drift_size": (0.27, 0.5),
    "drift_flow": (3.0, 0.5),
    "drift_season": (2.5, 0.5),
    "drift_years": (6.0, 0.7),
    "memory_size": (0.4, 0.6),
    "memory_days": (25.0, 0.5),
    "memory_flows": (60.0, 0.7),  # days of mean flow that flush the memory
    "noise_size": (0.15, 0.6),
    # What one standard deviation of flow, or of its rise, multiplies memory and noise by.
    "spread_flow": (1.0, 0.18),
    "spread_rise": (1.08, 0.07),
    "spell_size": (0.18, 0.3),
    "spell_flow": (1.5, 0.3),
    "spell_years": (0.4, 0.3),
}
CENTRE = np.log([median for median, _ in PRIORS.values()])
WIDTH = np.array([width for _, width in PRIORS.values()])
_position = list(PRIORS).index
LINE, NOISE = _position("line_size"), _position("noise_size")
MEMORY, DAYS, FLOWS = (_position(f"memory_{part}") for part in ("size", "days", "flows"))
SPREAD = [_position("spread_flow"), _position("spread_rise")]
_COLUMNS = {
    "flow": [FLOW],
    "rise": [RISE],
    "yesterday": [SINCE_YESTERDAY],
    "tomorrow": [UNTIL_TOMORROW],
    "fortnight": [FORTNIGHT],
    "months": [MONTHS],
    "season": [COSINE, SINE],
    "years": [YEARS],
}


def _surface(name: str) -> Surface:
    """It runs over the inputs for which `PRIORS` gives it a length."""
    parts = [part for part in _COLUMNS if f"{name}_{part}" in PRIORS]
    columns = [column for part in parts for column in _COLUMNS[part]]
    lengths = [_position(f"{name}_{part}") for part in parts for _ in _COLUMNS[part]]
    return _position(f"{name}_size"), columns, lengths


# A rating curve that all seasons share, so that each flood tells of every other; how season and
# the flow's history bend it; and its drift over years.
LASTING = (_surface("rating"), _surface("steady"), _surface("drift"))
PASSING = (_surface("spell"),)  # months in which floods run rich or poor
SURFACES = LASTING + PASSING
# The size of a steady trend, a year. It is not fitted: a fit would shrink a weak trend to nothing,
# and its interval with it.
TREND = 0.15
# The size of a slope on a flood's rise alone. What a flood stirs up keeps growing with its rise,
# and the few samples of floods could not show that against the many on falling water.
FLUSH = 0.2


@dataclass(frozen=True)
class Days:
    inputs: Array  # day × column, from FLOW to YEARS
    clocks: Array  # day × (days passed, water passed in days of mean flow)

    @property
    def storminess(self) -> Array:
        """Flow and its rise, bounded because the scatter is exponential in them."""
        return self.inputs[:, [FLOW, RISE]].clip(-3, 3)

    def __getitem__(self, rows: NDArray | slice) -> Days:
        return Days(self.inputs[rows], self.clocks[rows])

    def __len__(self) -> int:
        return len(self.inputs)


def flowing_days(record: Record) -> Days:
    """The inputs on each flowing day. None depends on the samples or on the unit of flow."""
    flowing, known = record.flowing, np.isfinite(record.flow)
    flow = np.where(flowing, record.flow, 0) / record.flow[flowing].mean()
    averages = []
    for half_life in HALF_LIVES:
        decay = [1, -(0.5 ** (1 / half_life))]
        # A day of mean flow stands in for the unknown past, at the start and after a gap.
        total, weight = lfilter([1], decay, [np.where(known, flow, 1), np.ones(len(flow))])
        averages.append(total / weight)
    recent, fortnight, months = averages
    # These tell the rising limb from the peak and the recession. Changes in low flow count little.
    stage = np.log1p(flow)
    steps = np.where(known[1:] & known[:-1], np.diff(stage), 0)
    limb = [stage - np.log1p(recent), np.append(0, steps), np.append(steps, 0)]
    wetness = [np.log(average + TRICKLE) for average in (fortnight, months)]
    logs = np.column_stack([np.log(flow + TRICKLE), *limb, *wetness])[flowing]
    logs = (logs - logs.mean(0)) / logs.std(0).clip(min=0.05)
    years = record.years[flowing]
    angle = 2 * np.pi * years
    inputs = np.column_stack([logs, np.cos(angle), np.sin(angle), years - years.mean()])
    clocks = np.column_stack([np.arange(len(flow), dtype=float), flow.cumsum()])
    return Days(inputs, clocks[flowing])


@dataclass(frozen=True)
class Kernel:
    values: Array  # in the order of PRIORS

    def smooth(self, a: Days, b: Days, surfaces: tuple[Surface, ...] = SURFACES) -> Array:
        total = 1 + self.line(a) @ self.line(b).T
        for size, columns, lengths in surfaces:
            scale = np.sqrt(3) / self.values[lengths]
            points = np.ascontiguousarray(a.inputs[:, columns] * scale)
            sites = np.ascontiguousarray((b.inputs[:, columns] * scale).T)
            add_smooth_covariances(points, sites, self.values[size] ** 2, total)
        return total

    def smooth_variance(self, days: Days) -> Array:
        surfaces = sum(self.values[size] ** 2 for size, _, _ in SURFACES)
        return 1 + (self.line(days) ** 2).sum(1) + surfaces

    def passing_variance(self, days: Days) -> Array:
        """Of all that does not last: spells, memory and noise."""
        spells = sum(self.values[size] ** 2 for size, _, _ in PASSING)
        return spells + self.memory_size(days) ** 2 + self.noise_variance(days)

    def clock(self, days: Days) -> Array:
        """The memory's correlation is exp(−difference): it fades, and faster in floods."""
        return days.clocks @ (1 / self.values[[DAYS, FLOWS]])

    def memory_size(self, days: Days) -> Array:
        return self.values[MEMORY] * self._spread(days)

    def noise_variance(self, days: Days) -> Array:
        return (self.values[NOISE] * self._spread(days)) ** 2

    def memory(self, days: Days) -> Array:
        clock, size = self.clock(days), self.memory_size(days)
        return np.outer(size, size) * np.exp(-np.abs(clock[:, None] - clock).clip(max=50))

    def dense(self, days: Days) -> Array:
        return self.smooth(days, days) + self.memory(days) + np.diag(self.noise_variance(days))

    def line(self, days: Days) -> Array:
        """Each input, and a flood's rise, times the size of its slope."""
        sizes = np.append(np.full(YEARS, self.values[LINE]), TREND)
        return np.column_stack([days.inputs * sizes, FLUSH * days.inputs[:, RISE].clip(0, 4.5)])

    def _spread(self, days: Days) -> Array:
        return np.exp(days.storminess @ np.log(self.values[SPREAD]))


def inverse(covariance: Array) -> tuple[Array, float]:
    """The inverse of a positive definite matrix, and its log determinant."""
    factor, _ = lapack.dpotrf(covariance, lower=True)
    lower, _ = lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, 2 * np.log(factor.diagonal()).sum()


def cost(shift: Array, days: Days, target: Array, doubt: Array) -> tuple[float, Array]:
    """The negative log posterior and its gradient, `shift` prior widths from the prior's centre."""
    values = np.exp(CENTRE + WIDTH * shift)
    kernel = Kernel(values)
    line, memory, noise = kernel.line(days), kernel.memory(days), kernel.noise_variance(days)
    covariance = 1 + line @ line.T + memory + np.diag(noise + doubt)
    parts = []
    for size, columns, lengths in SURFACES:
        points = days.inputs[:, columns] * np.sqrt(3) / values[lengths]
        distance = cdist(points, points)
        decay = values[size] ** 2 * np.exp(-distance)
        parts.append((points, decay, decay * (1 + distance)))
        covariance += parts[-1][2]
    precision, log_determinant = inverse(covariance)
    weights = precision @ target

    # Each derivative is half the sum of `slope` times the covariance's derivative.
    slope = precision - np.outer(weights, weights)
    gradient = np.zeros(len(values))
    gradient[LINE] = np.vdot(slope @ line[:, :YEARS], line[:, :YEARS])
    for (size, _, lengths), (points, decay, surface) in zip(SURFACES, parts, strict=True):
        gradient[size] = np.vdot(slope, surface)
        pull = slope * decay
        np.add.at(gradient, lengths, pull.sum(1) @ points**2 - (points * (pull @ points)).sum(0))
    pull = slope * memory
    by_memory, by_noise = pull.sum(1), slope.diagonal() * noise
    gradient[[MEMORY, NOISE]] = by_memory.sum(), by_noise.sum()
    gradient[SPREAD] = (by_memory + by_noise) @ days.storminess
    earlier = np.tril(pull, -1)  # the days ascend, so the clocks' differences are positive here
    ticks = (earlier.sum(1) - earlier.sum(0)) @ days.clocks
    gradient[[DAYS, FLOWS]] = ticks / values[[DAYS, FLOWS]]
    total = float(target @ weights + log_determinant + shift @ shift) / 2
    return total, gradient * WIDTH + shift


def fit_kernel(days: Days, target: Array, doubt: Array, start: Kernel | None = None) -> Kernel:
    """The most probable hyperparameters. `doubt` is each target's own extra variance."""
    found = minimize(
        cost,
        np.zeros(len(CENTRE)) if start is None else (np.log(start.values) - CENTRE) / WIDTH,
        args=(days, target, doubt),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-4, 4)] * len(CENTRE),
        options={"maxiter": 40, "ftol": 1e-5, "gtol": 0.1},
    )
    return Kernel(np.exp(CENTRE + WIDTH * found.x))


def plausible_kernels(
    best: Kernel, days: Days, target: Array, doubt: Array, count: int, rng: np.random.Generator
) -> list[Kernel]:
    """Draws from Laplace's approximation to the hyperparameters' posterior, in mirrored pairs."""
    peak, step = (np.log(best.values) - CENTRE) / WIDTH, 1e-3
    moved = [cost(peak + step * unit, days, target, doubt)[1] for unit in np.eye(len(peak))]
    hessian = (np.array(moved) - cost(peak, days, target, doubt)[1]) / step
    curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    # No direction is less certain than under the prior.
    steps = rng.standard_normal((count, len(peak))) / np.sqrt(curvature.clip(min=1)) @ axes.T
    steps[1::2] = -steps[: count - 1 : 2]
    return [Kernel(best.values * np.exp(WIDTH * shift)) for shift in steps]
