"""Each site's own slope, with its standard error.

Here every station is a site of its own. Stations in one cell differ in level, so joining their
records would make a trend where one closes and another opens.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, polygamma

from tracescape.core.detection import Detection
from tracescape.core.periods import period_year
from tracescape.core.samples import Samples
from tracescape.core.steps import Step
from tracescape.core.transform import Transform
from tracescape.models.censoring import CensoredFit
from tracescape.trends.annual import AnnualMeans
from tracescape.trends.settings import LEAST_TREND_YEARS

LEAST_SITES = 3
_POOLED_YEARS = (4, 100)  # what the network's scatter counts for, beside a site's own years
_PERSISTENCES, _PERSISTENCE_DOUBT = np.linspace(0, 0.7, 15), 0.3
_MOST_FOR_PERSISTENCE = 300  # sites
_NOTABLY_CENSORED = 0.01
_WIDER_TAIL = 1.2  # how wrong the scatter of censored regression may be, as a factor


@dataclass(frozen=True)
class SiteSlopes:
    station: NDArray[np.str_]
    places: NDArray
    slopes: NDArray  # a year
    variances: NDArray
    years: NDArray  # site × (first, last)
    departures: NDArray  # site × year, from the site's line; NaN in a gap
    noise_gain: float  # the variance of the network's slope, if all share departures of variance 1
    is_relative: bool = False  # whether the slopes are of logarithms
    censoring_doubt: float = 0.0  # the variance of an error that non-detects leave in all slopes


def site_slopes(samples: Samples, step: Step, is_transformed: bool) -> SiteSlopes | None:
    """Of the sites with three years or more. There are none if such sites are too few."""
    samples = replace(samples, site=np.unique(samples.station, return_inverse=True)[1])
    if len(np.unique(samples.site)) < LEAST_SITES:
        return None
    share = 0 if samples.detection is None else Detection(*samples.detection.T).share
    if np.mean(share) > _NOTABLY_CENSORED and samples.is_amount:
        censored = CensoredFit.of(samples)
        return _of_censored(samples, step, censored) if censored else None
    weights = np.ones(len(samples))
    absolute = _fit_lines(samples, step, samples.y, weights)
    if not absolute or not (is_transformed or (samples.is_amount and (samples.y > 0).any())):
        return absolute
    transform = Transform.fit("log", samples.y, is_amount=True)
    logs = transform.forward(samples.y)
    relative = _fit_lines(samples, step, logs, weights)
    assert relative
    # The likelier scale has the lesser scatter, in units of the geometric mean (Box and Cox 1964).
    scatter = np.nanvar(relative.departures) * transform.unit**2
    if is_transformed or scatter < np.nanvar(absolute.departures):
        return replace(relative, is_relative=True)
    return absolute


def _of_censored(samples: Samples, step: Step, fit: CensoredFit) -> SiteSlopes | None:
    """Where limits change, slopes depend on the assumed shape of the values. A second fit with
    longer tails shows by how much."""

    def lines(fit: CensoredFit | None) -> SiteSlopes | None:
        assert fit
        count = fit.detection.below + fit.detection.detected
        scores, weights = fit.working_values()
        own = _fit_lines(samples, step, scores, weights / count, fit.sd**2 / count.mean())
        pooled = _fit_lines(samples, step, fit.centre, weights / count)
        if not (own and pooled):
            return None
        # Each site's own fit is a little biased, so the joint fit sets their mean.
        bias = np.average(own.slopes - pooled.slopes, weights=1 / own.variances)
        return replace(own, slopes=own.slopes - bias)

    best, other = lines(fit), lines(CensoredFit.of(samples, _WIDER_TAIL * fit.sd))
    if not (best and other):
        return None
    shift = np.average(other.slopes - best.slopes, weights=1 / best.variances)
    return replace(best, is_relative=True, censoring_doubt=float(shift**2))


def _fit_lines(
    samples: Samples, step: Step, values: NDArray, weights: NDArray, least_scatter: float = 0
) -> SiteSlopes | None:
    """Weighted least squares on annual means. A row of weight 1 has at least the variance
    `least_scatter`: a run of non-detects is smooth, but not precise."""
    places, site = samples.sites()
    annual = AnnualMeans.of(site, samples.time, values, weights, step)
    is_long = (annual.counts > 0).sum(axis=1) >= LEAST_TREND_YEARS
    if len(np.unique(places[is_long], axis=0)) < LEAST_SITES:
        return None
    means, times, counts = annual.values[is_long], annual.times[is_long], annual.counts[is_long]
    has_year = counts > 0

    # A year's variance has a part of its own, and one that falls with its observations.
    first = _Lines.of(means, times, counts)
    freedom = (has_year.sum(axis=1) - 2).sum()
    of_year = max(np.sum(first.residuals**2) - annual.scatter * freedom, 0) / counts.sum()
    tiny = 1e-12 * float(np.mean(values**2)) + 1e-100
    scatter = annual.scatter + tiny
    if annual.scatter < tiny:  # one value a year
        of_year, scatter = 0, 1
    precision = counts / (of_year * counts + scatter)
    precision /= precision.max()
    lines = _Lines.of(means, times, precision)

    correlation = lines.correlation()
    squares, own_freedom = np.sum(lines.residuals**2, axis=1), lines.freedom(correlation)
    pooled = squares.sum() / own_freedom.sum()
    pooled_years = _pooled_years(squares + tiny, own_freedom)
    variance = (squares + pooled_years * pooled) / (own_freedom + pooled_years) + tiny
    gains = lines.gains
    variances = variance * _quadratic(gains / np.sqrt(precision.clip(min=1e-300)), correlation)
    variances = np.maximum(variances, least_scatter * np.sum(gains**2 / counts.clip(1e-300), 1))

    # A line takes some of the scatter away, and a year that says little shows little.
    restored = np.sqrt(has_year.sum(axis=1) / own_freedom)[:, None]
    departures = (
        lines.residuals * restored / np.sqrt(np.median(precision[has_year]).clip(precision))
    )
    of_network = np.average(gains, axis=0, weights=1 / variances)
    first_year = period_year(samples.time, step).min()
    ends = np.column_stack([has_year.argmax(axis=1), has_year.cumsum(axis=1).argmax(axis=1)])
    return SiteSlopes(
        np.unique(samples.station)[is_long],
        places[is_long],
        np.sum(gains * means, axis=1),
        variances,
        first_year + ends,
        np.where(has_year, departures, np.nan),
        float(of_network @ correlation @ of_network),
    )


def _pooled_years(squares: NDArray, freedom: NDArray) -> float:
    """The more alike the sites' scatters are, the more the network's counts (Smyth 2004). A site
    that is steady by chance would otherwise seem to have a slope of its own."""
    logs = np.log(squares) - digamma(freedom / 2)
    by_chance = polygamma(1, freedom / 2).mean()
    real = max(logs.var(ddof=1) - by_chance, by_chance / np.sqrt(len(logs)))
    return float(np.clip(2 / real, *_POOLED_YEARS))


@dataclass(frozen=True)
class _Lines:
    """Tables of site × year. All but `gains` are scaled by the root of each year's precision."""

    level: NDArray  # the two orthonormal terms of a line
    tilt: NDArray
    gains: NDArray  # by which the annual means add up to the slope
    residuals: NDArray

    @classmethod
    def of(cls, means: NDArray, times: NDArray, precision: NDArray) -> _Lines:
        root = np.sqrt(precision)
        level = root / np.linalg.norm(root, axis=1, keepdims=True)
        tilt = root * (times - np.sum(level**2 * times, axis=1, keepdims=True))
        length = np.linalg.norm(tilt, axis=1, keepdims=True)
        tilt, residuals = tilt / length, root * means
        for term in (level, tilt):
            residuals = residuals - term * np.sum(term * residuals, axis=1, keepdims=True)
        return cls(level, tilt, root * tilt / length, residuals)

    def freedom(self, correlation: NDArray) -> NDArray:
        """The sum of squared residuals that departures of variance 1 would leave."""
        taken = _quadratic(self.level, correlation) + _quadratic(self.tilt, correlation)
        return (self.level > 0).sum(axis=1) - taken

    def correlation(self) -> NDArray:
        """Between years. Residuals are less alike than the departures that they come from, so this
        is the persistence whose residuals would be as alike as those found."""
        year = np.arange(self.level.shape[1])
        lags = np.abs(year[:, None] - year)
        some = slice(None, None, len(self.level) // _MOST_FOR_PERSISTENCE + 1)
        makers = (self.level[some, :, None] > 0) * np.eye(len(year))
        for term in (self.level[some], self.tilt[some]):
            makers -= term[:, :, None] * term[:, None]
        products = np.einsum("sij,sik->jk", makers[:, 1:], makers[:, :-1])
        tried = _PERSISTENCES[:, None, None] ** lags
        expected = np.sum(tried * products, (1, 2)) / np.sum(tried * makers.sum(axis=0), (1, 2))
        # Each site counts alike, however large its scatter.
        scaled = self.residuals / np.linalg.norm(self.residuals, axis=1, keepdims=True).clip(1e-150)
        scaled *= np.sqrt((self.level > 0).sum(axis=1, keepdims=True) - 2)
        total = np.sum(scaled**2)
        found = np.sum(scaled[:, 1:] * scaled[:, :-1]) / max(total, 1e-9)
        misfit = total * (expected - found) ** 2 + (_PERSISTENCES / _PERSISTENCE_DOUBT) ** 2
        return tried[misfit.argmin()]


def _quadratic(rows: NDArray, matrix: NDArray) -> NDArray:
    return np.einsum("si,ij,sj->s", rows, matrix, rows)
