"""Weighted regressions on time, discharge and season (Hirsch et al. 2010), as EGRET lays them out.

A regression is fitted at each node of a grid over time and log flow. Days are interpolated from it.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.kernels import kernel, part_of_kernel
from tracescape.loads.bootstrap import refits
from tracescape.loads.draws import FITS, bias_factor, residual_draws, shape_errors
from tracescape.loads.methods.censored import CensoredRegression, Floats
from tracescape.loads.methods.kalman import Residuals
from tracescape.loads.methods.settings import WrtdsSettings
from tracescape.loads.methods.support import REACH, supported
from tracescape.loads.record import Estimate, Normalised, Record

FLOW_LEVELS = 14
STEPS_PER_YEAR = 16
FLOW_MARGIN = 0.05
WIDENING = 1.1
# Of the constant, flow, the two seasonal terms and time. Floods lie far out in any record.
REACHES = np.array([np.inf, 1.5 * REACH, REACH, REACH, REACH])
# Blocks cut the residuals' memory, and a window holds few of them, so refits vary too little. With
# this factor, synthetic rivers without a trend show one in under 10% of cases.
SPREAD = 1.4
LEAST_DETECTED = 12  # twice the parameters of one regression


@dataclass(frozen=True)
class Surface:
    years: Floats
    log_flows: Floats
    mean: Floats  # year × flow, of log concentration
    sigma: Floats

    @property
    def expected(self) -> Floats:
        return np.exp(self.mean + self.sigma**2 / 2)


def estimate(
    settings: WrtdsSettings, record: Record, seed: int, draws: int = 0, replicates: int = 0
) -> Estimate:
    _require_detected(record)
    positive, random = record.for_logarithms(), np.random.default_rng(seed)
    surface = fit_surface(settings, positive)
    days = _Days(surface, record)
    concentration, normalised = days.interpolate(surface.expected), days.normalise(surface.expected)

    def refit(resample: Record) -> tuple[Record, Surface]:
        _require_detected(resample)
        return resample, fit_surface(settings, resample)

    count = max(replicates, FITS if draws else 0)
    refitted = list(refits(refit, positive, count, random))
    if replicates:
        normalised = _with_replicates(normalised, [fit for _, fit in refitted], days, record)
    if settings.type == "wrtds_k":
        concentration = days.residuals(surface, positive, settings.rho).expected_concentration()
    if not draws:
        return Estimate(concentration, normalised=normalised)

    fits = np.array([days.interpolate(fit.expected) for _, fit in refitted[:FITS]])
    factors = [bias_factor(each, fit) for (each, _), fit in zip(refitted, fits, strict=False)]
    if settings.type == "wrtds":
        series = residual_draws(record, concentration, fits * np.c_[factors], draws, random)
        return Estimate(concentration, series, normalised=normalised)

    series = shape_errors(record, days.interpolate(surface.expected), draws, random)
    for turn, ((_, fit), factor) in enumerate(zip(refitted[:draws], factors, strict=False)):
        residuals, rows = days.residuals(fit, positive, settings.rho), series[turn::FITS]
        # The fit's errors fade towards a sampled day, as the residuals' own spread does.
        errors = (rows * factor) ** np.sqrt(residuals.variance)
        rows[:] = residuals.draw_concentrations(len(rows), random) * errors
    return Estimate(concentration, series, normalised=normalised)


def _with_replicates(
    normalised: Normalised, surfaces: list[Surface], days: _Days, record: Record
) -> Normalised:
    """A refit strays from the estimate as the estimate does from the truth, so each is mirrored
    in the estimate."""

    def monthly(values: Normalised) -> Floats:
        return record.monthly_means(np.array([values.concentration, values.flux]))

    refitted = np.array([monthly(days.normalise(surface.expected)) for surface in surfaces])
    estimate = monthly(normalised)
    mirrored = estimate - SPREAD * (refitted - estimate)
    return replace(
        normalised, concentration_replicates=mirrored[:, 0], flux_replicates=mirrored[:, 1]
    )


def _require_detected(record: Record) -> None:
    if (count := np.count_nonzero(~record.censored & (record.value > 0))) < LEAST_DETECTED:
        raise UserError(
            f"WRTDS needs at least {LEAST_DETECTED} samples above detection, but has {count}."
        )


def fit_surface(settings: WrtdsSettings, record: Record) -> Surface:
    """The regressions at every node, for a record whose values are all positive."""
    every_year, every_flow = record.years, np.log(record.flow[record.flowing])
    first, last = np.floor(every_year[0]), np.ceil(every_year[-1])
    years = np.linspace(first, last, int(last - first) * STEPS_PER_YEAR + 1)
    levels = np.linspace(
        every_flow.min() - FLOW_MARGIN, every_flow.max() + FLOW_MARGIN, FLOW_LEVELS
    )
    time, flow = every_year[record.day], np.log(record.flow[record.day])

    def design(t: Floats, q: Floats) -> Floats:
        angle = 2 * np.pi * t
        columns = q - flow.mean(), np.sin(angle), np.cos(angle), t - time.mean()
        return np.column_stack([np.ones(len(t)), *columns])

    regression = CensoredRegression(design(time, flow), np.log(record.value), record.censored)
    detected = ~record.censored
    needed = min(settings.min_samples, len(time)), min(settings.min_detected, int(detected.sum()))
    # Whatever the settings, a window must hold enough to fit.
    needed = needed[0], max(needed[1], LEAST_DETECTED)
    fits = []
    for year, reach in zip(years, _half_widths(years, record, settings.window_years), strict=True):
        widths = float(reach), float(settings.window_flow), float(settings.window_season)
        fits.append(regression.fit(*_weights(year, levels, time, flow, detected, widths, needed)))

    nodes = design(years.repeat(FLOW_LEVELS), np.tile(levels, len(years)))
    nodes = _supported_nodes(nodes, np.concatenate([fit.moments for fit in fits]), REACHES)
    mean = (nodes * np.concatenate([fit.coefficients for fit in fits])).sum(axis=1)
    sigma = np.array([fit.sigma for fit in fits])
    return Surface(years, levels, mean.reshape(sigma.shape), sigma)


@kernel()
def _supported_nodes(nodes: Floats, moments: Floats, reach: Floats) -> Floats:
    moved = np.empty_like(nodes)
    for n in range(len(nodes)):
        for i, term in enumerate(supported(nodes[n : n + 1], moments[n], reach)[0]):
            moved[n, i] = term
    return moved


def _half_widths(years: Floats, record: Record, window: float) -> Floats:
    """Near an end of the sampled water years, a window gains inwards what it loses outwards."""
    months = record.dates[record.day[[0, -1]]].astype("datetime64[M]").astype(int)
    start, end = 1970 + (months + 3) // 12 + np.array([-0.25, 0.75])
    return np.maximum(window, 2 * window - np.minimum(years - start, end - years))


@kernel()
def _weights(
    year: float,
    levels: Floats,
    time: Floats,
    flow: Floats,
    detected: NDArray[np.bool_],
    widths: tuple[float, float, float],
    needed: tuple[int, int],
) -> tuple[Floats, int]:
    """Weights (level × sample) over the run of samples that have any, and where that run starts."""
    apart = np.abs(time - year)
    season = np.abs(apart - np.rint(apart))
    windows, widest = np.empty((len(levels), 3)), 0.0
    for k, level in enumerate(levels):
        in_time, in_flow, in_season = widths
        while True:
            start, end = _within(time, year, in_time)
            held, seen = _count(
                flow[start:end], season[start:end], detected[start:end], level, in_flow, in_season
            )
            if held >= needed[0] and seen >= needed[1]:
                break
            in_time, in_flow = in_time * WIDENING, in_flow * WIDENING
            in_season = max(in_season, min(in_season * WIDENING, 0.5))
        windows[k, 0], windows[k, 1], windows[k, 2] = in_time, in_flow, in_season
        widest = max(widest, in_time)

    first, last = _within(time, year, widest)
    apart, season, flow = apart[first:last], season[first:last], flow[first:last]
    weights = np.empty((len(levels), last - first))
    for k, level in enumerate(levels):
        per_year, per_flow, per_season = 1 / windows[k, 0], 1 / windows[k, 1], 1 / windows[k, 2]
        for n in range(last - first):
            weights[k, n] = (
                _tricube(apart[n] * per_year)
                * _tricube(abs(flow[n] - level) * per_flow)
                * _tricube(season[n] * per_season)
            )
    return weights, first


@part_of_kernel()
def _within(time: Floats, year: float, reach: float) -> tuple[int, int]:
    start = np.searchsorted(time, year - reach, side="right")
    return int(start), int(np.searchsorted(time, year + reach))


@part_of_kernel()
def _count(
    flow: Floats,
    season: Floats,
    detected: NDArray[np.bool_],
    level: float,
    in_flow: float,
    in_season: float,
) -> tuple[int, int]:
    held = seen = 0
    for n in range(len(flow)):
        # A sample exactly half a year away counts, or "all the samples" could never be reached.
        inside = (abs(flow[n] - level) < in_flow) & (season[n] <= in_season)
        held += inside
        seen += inside & detected[n]
    return held, seen


@part_of_kernel()
def _tricube(distance: float) -> float:
    return max(1 - distance**3, 0.0) ** 3


class _Days:
    """Where the flowing days lie on a surface."""

    def __init__(self, surface: Surface, record: Record) -> None:
        self.flowing = record.flowing
        self.flow, self.dates = record.flow[self.flowing], record.dates[self.flowing]
        self.step, self.later = _locate(surface.years, record.years[self.flowing])
        level, higher = _locate(surface.log_flows, np.log(self.flow))
        # Each day's share of each level of flow. Averaging these averages the surface.
        self.shares = np.zeros((len(level), FLOW_LEVELS))
        days = np.arange(len(level))
        self.shares[days, level], self.shares[days, level + 1] = 1 - higher, higher

        month = self.dates.astype("datetime64[M]")
        date = month.astype(int) % 12 * 31 + (self.dates - month).astype(int)
        date[date == 31 + 28] -= 1  # 29 February is pooled with the 28th

        def over_years(shares: Floats) -> Floats:
            totals = np.column_stack([np.bincount(date, level) for level in shares.T])
            return totals[date] / np.bincount(date)[date, None]

        self.usual_shares = over_years(self.shares)
        self.usual_flows = over_years(self.shares * record.net_flow[self.flowing, None])

    def interpolate(self, values: Floats) -> Floats:
        return self._combine(values, self.shares)

    def normalise(self, concentration: Floats) -> Normalised:
        """Over every year's flow on the same date."""
        return Normalised(
            self._combine(concentration, self.usual_shares),
            self._combine(concentration, self.usual_flows),
        )

    def residuals(self, surface: Surface, record: Record, rho: float) -> Residuals:
        mean, sigma = self.interpolate(surface.mean), self.interpolate(surface.sigma)
        return Residuals(record, mean, sigma, rho)

    def _combine(self, values: Floats, shares: Floats) -> Floats:
        before, after = (np.einsum("dl,dl->d", values[self.step + k], shares) for k in (0, 1))
        daily = np.full(len(self.flowing), np.nan)
        daily[self.flowing] = before + self.later * (after - before)
        return daily


def _locate(nodes: Floats, values: Floats) -> tuple[NDArray[np.int64], Floats]:
    """The node below each value, and the fraction of the way to the next."""
    position = (values - nodes[0]) / (nodes[1] - nodes[0])
    below = position.astype(np.int64)
    return below, position - below
