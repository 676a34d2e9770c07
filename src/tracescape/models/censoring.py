"""Censored regression: what values below detection are likely to have been.

The logarithm of a sample is normal about its site's level, its site's trend and the season. Levels
and trends are drawn toward those of all sites, so a site with few detections borrows from the rest.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtri_exp

from tracescape.core.detection import Detection
from tracescape.core.periods import month_of
from tracescape.core.samples import Samples

_MOST_TURNS, _CLOSE_ENOUGH = 60, 1e-3
_LEAST_SD = 0.02


@dataclass(frozen=True)
class CensoredFit:
    detection: Detection
    centre: NDArray  # of each row's logarithms
    sd: float  # of one sample about that

    @classmethod
    def of(cls, samples: Samples, sd: float | None = None) -> Self | None:
        """By Newton's method. There is none without non-detects, or with hardly anything else."""
        if samples.detection is None or not samples.is_amount:
            return None
        found = Detection(*samples.detection.T)
        if not found.allows_regression:
            return None
        site, month = np.unique(samples.site, return_inverse=True)[1], np.zeros(len(samples), int)
        years = np.zeros(len(samples))
        if samples.is_dated:
            years, month = (
                samples.time.astype("M8[D]").view(np.int64) / 365.25,
                month_of(samples.time),
            )
        start = np.average(found.log_mean, weights=found.detected)
        scatter = np.average(
            (found.log_mean - start) ** 2 + found.log_variance, weights=found.detected
        )
        fit = cls(found, np.full(len(samples), start), sd or max(np.sqrt(scatter), 0.3))
        lines, season = _SiteLines(site, years - years.mean()), np.zeros(len(samples))
        for _ in range(_MOST_TURNS):
            scores, weights = fit.working_values()
            line, doubt = lines.update(scores - season, weights / fit.sd**2)
            totals = np.bincount(month, weights * (scores - line))
            season = (totals / (np.bincount(month, weights) + 1))[month]
            step = (line + season - fit.centre).clip(-1, 1)
            before, fit = fit, replace(fit, centre=fit.centre + step)
            fit = replace(fit, sd=sd or fit._next_sd(doubt))
            if max(np.abs(step).mean(), abs(fit.sd - before.sd)) < _CLOSE_ENOUGH:
                break
        return fit

    def working_values(self) -> tuple[NDArray, NDArray]:
        """Each row as a logarithm and the number of detected samples that it is worth. Least
        squares on these is censored regression."""
        found, (depth, ratio) = self.detection, self._depth()
        weights = found.detected + found.below * ratio * (ratio + depth) + 1e-9
        pull = found.detected * (found.log_mean - self.centre) - found.below * ratio * self.sd
        return self.centre + pull / weights, weights

    def expected(self, for_logarithms: bool) -> NDArray:
        """Each row's value, with its non-detects at their expected value below the limit."""
        found, (depth, ratio) = self.detection, self._depth()
        count = found.below + found.detected
        logs = self.centre + self.sd**2 / 2 + log_ndtr(depth - self.sd) - log_ndtr(depth)
        if for_logarithms:  # the mean of a logarithm lies lower, most of all for a single sample
            logs += (self.centre - self.sd * ratio - logs) / count
        place = (found.quantile * (count - 1) + 0.5) / found.below.clip(min=0.5)
        is_ranked = ~np.isnan(place) & (count > 1)
        logs = np.where(is_ranked, self._log_quantile(place.clip(max=0.99)), logs)
        return found.halved + found.share * (np.exp(logs) - found.limit / 2)

    def drawn(self) -> NDArray:
        """As `expected`, with the scatter that measured values would have had."""
        found = self.detection
        # Steps of the golden ratio fill 0 to 1 evenly, and need no seed.
        place = (0.5 + np.arange(len(self.centre)) * (np.sqrt(5) - 1) / 2) % 1
        single = found.halved + found.share * (np.exp(self._log_quantile(place)) - found.limit / 2)
        expected = self.expected(for_logarithms=False)
        return expected + (single - expected) / np.sqrt(found.below.clip(min=1))

    def _depth(self) -> tuple[NDArray, NDArray]:
        """How many sd the limit lies above the centre, and the inverse Mills ratio there."""
        limit = np.log(self.detection.limit.clip(min=1e-300))
        depth = np.where(self.detection.below > 0, (limit - self.centre) / self.sd, 0)
        return depth, np.exp(-(depth**2) / 2 - log_ndtr(depth)) / np.sqrt(2 * np.pi)

    def _log_quantile(self, place: NDArray) -> NDArray:
        return self.centre + self.sd * ndtri_exp(np.log(place) + log_ndtr(self._depth()[0]))

    def _next_sd(self, doubt: NDArray) -> float:
        """Half a step toward the likeliest sd. `doubt` is the centres' variance."""
        found, (depth, ratio) = self.detection, self._depth()
        squares = found.detected @ ((found.log_mean - self.centre) ** 2 + found.log_variance)
        squares += self.working_values()[1] @ doubt
        variance = squares / max(found.detected.sum() + found.below @ (ratio * depth), 1)
        return max(float(np.sqrt(self.sd * np.sqrt(variance))), _LEAST_SD)


class _SiteLines:
    """Each site's level and slope as random effects, whose variances are learned step by step."""

    def __init__(self, site: NDArray, years: NDArray) -> None:
        self.site, self.terms = site, np.array([np.ones(len(site)), years])
        self.variances = np.array([1.0, 0.05**2])

    def update(self, values: NDArray, precision: NDArray) -> tuple[NDArray, NDArray]:
        """Each row's fitted value, and its variance."""
        weighted = self.terms * precision
        totals = np.array([np.bincount(self.site, term * values) for term in weighted]).T[..., None]
        information = np.array(
            [[np.bincount(self.site, a * b) for a in weighted] for b in self.terms]
        ).T
        prior = np.diag(1 / self.variances)
        doubt = np.linalg.inv(information + prior)
        # The common line, by generalised least squares. The ridge serves a study of one period.
        known = (prior @ doubt @ information).sum(axis=0) + np.diag([1e-6, 1.0])
        common = np.linalg.solve(known, (prior @ doubt @ totals).sum(axis=0))
        own = (doubt @ (totals - information @ common))[..., 0]
        learned = 1 - np.diagonal(doubt, axis1=1, axis2=2) / self.variances
        # MacKay's update, with one site's worth of the last value to steady it.
        self.variances = ((own**2).sum(axis=0) + self.variances) / (learned.sum(axis=0) + 1) + 1e-8
        fitted = np.einsum("ri,ir->r", (common.T + own)[self.site], self.terms)
        return fitted, np.einsum("ir,rij,jr->r", self.terms, doubt[self.site], self.terms)


def with_expected_values(samples: Samples, for_logarithms: bool) -> Samples:
    """Samples to train on. Under one common limit, half of it makes no pattern, and stays."""
    if samples.detection is None:
        return samples
    fit = _where_limits_differ(samples)
    values = fit.expected(for_logarithms) if fit else Detection(*samples.detection.T).halved
    return replace(samples, y=values, detection=None)


def with_drawn_values(samples: Samples) -> Samples:
    """Samples to calibrate intervals on. A model that trains on them still starts from the
    limits."""
    fit = _where_limits_differ(samples)
    return replace(samples, y=fit.drawn()) if fit else samples


def plausible_values(samples: Samples) -> NDArray | None:
    """To score against, and blank where nothing was below detection. Under one common limit there
    are none."""
    fit = _where_limits_differ(samples)
    return np.where(fit.detection.below > 0, fit.drawn(), np.nan) if fit else None


def _where_limits_differ(samples: Samples) -> CensoredFit | None:
    if samples.detection is None or not Detection(*samples.detection.T).needs_regression:
        return None
    return CensoredFit.of(samples)
