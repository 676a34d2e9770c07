"""How one tracer in the samples follows its isoscape.

A sample is intercept + slope × (isoscape + its error) + the site's effect + the sample's own.
Samples from one site share the isoscape's error and the site's effect.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import median_abs_deviation, siegelslopes

from tracescape.core.errors import UserError

_LEAST_SITES = 3
_LEAST_SHARE = 1e-6  # of the samples' variance, for each of its parts
_WILD_SDS, _MOST_WILD_SHARE, _LEAST_SITES_TO_JUDGE = 8, 0.05, 5


@dataclass(frozen=True)
class Line:
    intercept: float = 0.0
    slope: float = 1.0
    site_variance: float = 0.0  # beyond what the isoscape's error explains
    own_variance: float = 0.0
    covariance: NDArray = field(default_factory=lambda: np.zeros((2, 2)))  # intercept and slope
    freedom: float = np.inf  # the degrees of freedom of the variance
    # Where the sites differ less than the isoscape's sd says: the share of its variance that they
    # bear out, and their own mean variance, up to which that share applies.
    borne_out: float = 1.0
    tried_variance: float = 0.0

    def expected(self, mean: NDArray) -> NDArray:
        return self.intercept + self.slope * mean

    def variance(self, mean: NDArray, sd: NDArray) -> NDArray:
        """Of a sample from a new site, where the isoscape has this mean and sd."""
        mean = mean.astype(float)
        (of_intercept, shared), (_, of_slope) = self.covariance
        of_line = of_intercept + 2 * shared * mean + of_slope * mean**2
        return self.shared_variance(sd**2) + self.own_variance + of_line

    def shared_variance(self, of_isoscape: NDArray) -> NDArray:
        """Of what all samples from a site have in common."""
        overstated = (1 - self.borne_out) * np.minimum(of_isoscape, self.tried_variance)
        return self.slope**2 * (of_isoscape - overstated) + self.site_variance


def is_wild(values: NDArray, mean: NDArray, sd: NDArray, site: NDArray) -> NDArray[np.bool_]:
    """The few values that lie far off the line of the rest, as after a lost sign or decimal mark.
    One of them would rule any line that is fitted by squares."""
    none = np.zeros(len(values), bool)
    sites = pd.DataFrame({"value": values, "isoscape": mean}).groupby(site).median()
    if sites.isoscape.nunique() < _LEAST_SITES_TO_JUDGE:
        return none
    slope, intercept = siegelslopes(sites.value, sites.isoscape)
    errors = values - intercept - slope * mean
    of_sites = sites.value - intercept - slope * sites.isoscape
    scatter = max(median_abs_deviation(own, scale="normal") for own in (errors, of_sites))
    wild = np.abs(errors) > _WILD_SDS * np.maximum(scatter, abs(slope) * sd)
    return wild if wild.mean() <= _MOST_WILD_SHARE else none


def fit_ordinary_line(values: NDArray, mean: NDArray, sd: NDArray) -> Line:
    """Least squares: every sample is a site of its own, and all weigh the same."""
    typical_sd = np.sqrt(np.sum(sd**2) / max(len(sd), 1))
    return fit_line(values, mean, np.full(len(sd), typical_sd), np.arange(len(sd)))


def fit_line(values: NDArray, mean: NDArray, sd: NDArray, site: NDArray) -> Line:
    """By restricted maximum likelihood. `mean` and `sd` are the isoscape's at each sample."""
    _, site, counts = np.unique(site, return_inverse=True, return_counts=True)
    if len(counts) < _LEAST_SITES:
        raise UserError(f"a line needs {_LEAST_SITES} sites, and there are {len(counts)}")
    if np.ptp(mean) <= 1e-6 * np.abs(mean).max() or not np.ptp(values):
        raise UserError("the samples, or the isoscape at their sites, all have one value")
    centre = mean.mean()
    columns = np.column_stack([np.ones(len(mean)), mean - centre, values - values.mean()])
    by_site = np.column_stack([np.bincount(site, column) / counts for column in columns.T])
    departures = columns - by_site[site]
    within, repeats = departures.T @ departures, len(values) - len(counts)
    of_isoscape = np.bincount(site, sd**2) / counts

    def with_variances(log_variances: NDArray, slope: float) -> Line:
        """Of the variance between sites, the isoscape's error takes as much as it can."""
        between, own = np.exp(log_variances)
        tried = float(of_isoscape.mean())
        explained = min(slope**2 * tried, between)
        borne_out = explained / (slope**2 * tried) if explained else 1.0
        return Line(0, slope, between - explained, own, borne_out=borne_out, tried_variance=tried)

    def solved(line: Line) -> tuple[float, NDArray, NDArray]:
        """The deviance, the coefficients and their covariance."""
        own = line.own_variance
        of_means = line.shared_variance(of_isoscape) + own / counts
        products = (by_site.T / of_means) @ by_site + within / own
        covariance = np.linalg.inv(products[:2, :2])
        coefficients = covariance @ products[:2, 2]
        deviance = products[2, 2] - coefficients @ products[:2, 2]
        deviance += np.log(of_means).sum() + repeats * np.log(own)
        return deviance - np.linalg.slogdet(covariance)[1], coefficients, covariance

    slope = float(np.polyfit(columns[:, 1], columns[:, 2], 1)[0])
    least, most = np.log(values.var() * np.array([_LEAST_SHARE, 100]))
    start = np.full(2, np.log(np.var(columns[:, 2] - slope * columns[:, 1]) / 2 + np.exp(least)))
    for _ in range(2):  # the slope scales the isoscape's error, which in turn weights the sites
        log_variances = minimize(
            lambda tried, slope: solved(with_variances(tried, slope))[0],
            start,
            args=(slope,),
            bounds=[(least, most)] * 2,
        ).x
        _, (level, slope), covariance = solved(with_variances(log_variances, slope))

    line = with_variances(log_variances, slope)
    if not repeats:  # nothing then tells the two apart
        line = replace(line, site_variance=0.0, own_variance=line.site_variance + line.own_variance)
    # Satterthwaite's rule: one part of the variance is known from the sites, one from the repeats.
    from_repeats = line.own_variance * (1 - np.mean(1 / counts)) / np.exp(log_variances).sum()
    doubt = (1 - from_repeats) ** 2 / (len(counts) - 2) + from_repeats**2 / max(repeats, 1)
    to_zero = np.array([[1, -centre], [0, 1]])
    return replace(
        line,
        intercept=values.mean() + level - slope * centre,
        covariance=to_zero @ covariance @ to_zero.T,
        freedom=1 / doubt,
    )
