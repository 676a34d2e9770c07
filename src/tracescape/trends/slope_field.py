"""What the stations say of the true slope at any place.

Every cell of a modelled map repeats the same fitted noise, so a test on its series is no evidence
alone. The evidence is the sites' own slopes, kriged. It does not depend on the model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import stdtr, stdtrit

from tracescape.core.sphere import nearest_km
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.geostatistics.kriging import Kriging, kriging_weights
from tracescape.geostatistics.neighbours import nearest
from tracescape.geostatistics.two_scales import fit_covariance
from tracescape.trends.site_slopes import LEAST_SITES, SiteSlopes
from tracescape.trends.slope_fit import CLEAR_GAIN, WILDEST, SlopeFit

_FOLDS = 10


@dataclass(frozen=True)
class Estimate:
    """Slopes whose errors follow Student's t."""

    slope: NDArray
    sd: NDArray
    freedom: NDArray

    @property
    def chance_rising(self) -> NDArray:
        return stdtr(self.freedom, self.slope / self.sd)

    def reach(self, alpha: float) -> NDArray:
        """Half the width of the `1 - alpha` interval."""
        return stdtrit(self.freedom, 1 - alpha / 2) * self.sd


@dataclass(frozen=True)
class SlopeField:
    sites: SiteSlopes
    fitted: SlopeFit
    noise: NDArray  # the variance of each site's own error
    # Wet and dry years tilt the slopes of neighbours alike, and no number of sites averages it out.
    weather: Covariance
    spacing_km: float
    tested_km: float  # how far from a site the network shows its slopes to hold
    unobserved: float  # the share of the slope that is decided before or after all records

    @classmethod
    def fit(cls, sites: SiteSlopes, span: tuple[int, int], seed: int) -> Self:
        weather = _shared_errors(sites, seed)
        # What neighbours share is kriged with the slope, so it is no noise of a site's own.
        of_long_record = np.quantile(sites.variances, 0.25)
        share = min(weather.sill / of_long_record, 0.9)
        noise = sites.variances - share * sites.variances.clip(max=of_long_record)
        local = Covariance(weather.structures)
        fitted = SlopeFit.of(sites.places, sites.slopes, noise, local, seed)
        missed = _unobserved(sites.years, span)
        if bending := _bending(fitted.kriging, fitted.anomalies, missed):
            noise = noise + bending * missed
            fitted = SlopeFit.of(sites.places, sites.slopes, noise, local, seed)
        unobserved = _unobserved(np.array([[sites.years.min(), sites.years.max()]]), span).item()
        distinct = np.unique(sites.places, axis=0)
        radius = np.sqrt(distinct.var(axis=0).sum())
        to_neighbours = nearest_km(distinct, distinct, rank=min(4, len(distinct)))
        spacing = max(np.quantile(to_neighbours, 0.9), radius / 4, 1e-3)
        # Where all sites agree, they do so across the gaps between their clusters too.
        tested = max(spacing, radius / 2) if fitted.is_uniform else spacing
        return cls(sites, fitted, noise, weather, float(spacing), float(tested), unobserved)

    def at(self, places: NDArray) -> Estimate:
        fitted = self.fitted
        weights = fitted.kriging.weights(places)
        slope = fitted.mean + weights.apply(fitted.anomalies)
        variance = weights.variance + fitted.kriging.covariance.nugget
        variance += self._variance_from_mean(1 - weights.weights.sum(axis=1))
        # The weather counts as far as the sites carry it here, and not where kriging misses it.
        for neighbour, weight in zip(weights.neighbours.T, weights.weights.T, strict=True):
            km = np.linalg.norm(fitted.kriging.sites[neighbour] - places, axis=1)
            variance += 2 * weight * fitted.weather.at(km)
        variance = (variance - fitted.weather.sill).clip(min=0)
        return self._estimate(slope, variance + self._untested(places, slope) ** 2)

    def of_mean(self, places: NDArray, shares: NDArray, cells: float) -> Estimate:
        """Of a region of so many `cells`, for which the `places` stand by their `shares`."""
        fitted, kriging = self.fitted, self.fitted.kriging
        weights, covariance = kriging.weights(places), kriging.covariance
        slopes = fitted.mean + weights.apply(fitted.anomalies)
        used, position = np.unique(weights.neighbours, return_inverse=True)
        of_sites = np.bincount(position.ravel(), (shares[:, None] * weights.weights).ravel())
        # The error is one weighted sum over the places and the sites.
        points, terms = np.vstack([places, kriging.sites[used]]), np.append(shares, -of_sites)
        variance = _variance_of_sum(covariance, points, terms)
        variance += np.sum(of_sites**2 * kriging.noise[used]) + covariance.nugget / cells
        variance += self._variance_from_mean(1 - of_sites.sum())
        # Only the sites' weather is in the error, and not that of the places.
        variance += _variance_of_sum(fitted.weather, kriging.sites[used], of_sites)
        variance = max(variance - _variance_of_sum(fitted.weather, points, terms), 0)
        variance += np.sum(shares * self._untested(places, slopes)) ** 2
        return self._estimate(np.array([np.sum(shares * slopes)]), np.array([variance]))

    def coherence(self, places: NDArray, shares: NDArray, cells: float) -> float:
        """The sd of a region's mean level, as a share of its cells' own. Half of a cell's variance
        is taken to be its own, and half to be shared across the gaps between stations."""
        across_gaps = Covariance((Structure(0.5, self.spacing_km),))
        return float(np.sqrt(_variance_of_sum(across_gaps, places, shares) + 0.5 / cells))

    def held_out_scores(self, seed: int) -> NDArray:
        """Each site's slope less that kriged from other folds, in its standard deviations."""
        sites, scores = self.sites, np.full(len(self.noise), np.nan)
        distinct, place = np.unique(sites.places, axis=0, return_inverse=True)
        if len(distinct) <= LEAST_SITES:
            return scores
        noise, local = self.noise, Covariance(self.weather.structures)
        fold = np.random.default_rng(seed).permutation(len(distinct))[place] % _FOLDS
        for number in np.unique(fold):
            test = fold == number
            fitted = SlopeFit.of(
                sites.places[~test], sites.slopes[~test], noise[~test], local, seed
            )
            # The weather is in the held-out slope as it is in the others.
            own = noise[test] + local.sill - fitted.weather.sill
            fitted = replace(fitted, weather=Covariance(()), weather_in_mean=0)
            field = replace(self, fitted=fitted, weather=Covariance(()), unobserved=0)
            found = field.at(sites.places[test])
            scores[test] = (sites.slopes[test] - found.slope) / np.sqrt(found.sd**2 + own)
        return scores

    def _variance_from_mean(self, share: NDArray) -> NDArray:
        """Of a slope in which the mean of all sites has this `share`."""
        return share**2 * self.fitted.mean_variance + 2 * share * self.fitted.weather_in_mean

    def _untested(self, places: NDArray, slopes: NDArray) -> NDArray:
        """An sd. Beyond the distances between the stations, and beyond their years, nothing shows
        that their slope holds, so the doubt grows to the size of that slope."""
        beyond = (nearest_km(self.fitted.kriging.sites, places) / self.tested_km - 1).clip(min=0)
        share = np.maximum(np.sqrt(1 - np.exp(-(beyond**2))), self.unobserved)
        return share * np.maximum(np.abs(slopes), abs(self.fitted.mean))

    def _estimate(self, slope: NDArray, variance: NDArray) -> Estimate:
        """The weather that all sites share is known from few years, and the rest from the sites
        (Satterthwaite 1946)."""
        variance = variance + self.weather.constant + self.sites.censoring_doubt + 1e-100
        years = np.isfinite(self.sites.departures).any(axis=0).sum()
        common = (self.weather.constant / variance).clip(max=1)
        freedom = 1 / (common**2 / (years - 2) + (1 - common) ** 2 / (len(self.noise) - 1))
        return Estimate(slope, np.sqrt(variance), freedom)


def _unobserved(years: NDArray, span: tuple[int, int]) -> NDArray:
    """The share of the span's slope that is decided outside each record's first and last year.
    Least squares weighs each year's change by a parabola over the span."""
    ends = (years - span[0]) / (span[1] - span[0])
    before, until = (3 * ends**2 - 2 * ends**3).T
    return 1 - until + before


def _bending(kriging: Kriging, anomalies: NDArray, missed: NDArray) -> float:
    """Real trends bend, so a part of the span has a slope of its own. This is the variance that it
    adds for each share `missed`, by the likelihood of each site's slope given its neighbours'."""
    places, noise = kriging.sites, kriging.noise
    others = nearest(places, places, kriging.neighbours + 1)
    others[others == np.arange(len(places))[:, None]] = -1
    weights = kriging_weights(kriging.covariance, places, noise, places, others)
    squares = (anomalies - weights.apply(anomalies)) ** 2
    tried = np.append(0, np.geomspace(0.01, 10, 30) * squares.mean())
    variances = weights.variance + noise + tried[:, None] * missed
    misfit = np.sum(squares / variances + np.log(variances), axis=1)
    return float(tried[misfit.argmin()]) if misfit.min() < misfit[0] - CLEAR_GAIN else 0.0


def _shared_errors(sites: SiteSlopes, seed: int) -> Covariance:
    """The covariance of the slopes' errors between sites, from their departures year by year."""
    site, year = np.nonzero(np.isfinite(sites.departures))
    departures = sites.departures[site, year]
    reach = WILDEST * departures.std()
    departures, counts = departures.clip(-reach, reach), np.bincount(year)
    if not reach:
        return Covariance(())
    of_year = np.bincount(year, departures) / counts.clip(min=1)
    local = fit_covariance(sites.places[site], departures - of_year[year], groups=year, seed=seed)
    # The years' means hold the sites' own scatter too.
    own = (local.nugget + local.sill) * np.count_nonzero(counts) / len(year)
    common = max(np.average(of_year**2, weights=counts) - own, 0)
    structures = tuple(replace(s, sill=s.sill * sites.noise_gain) for s in local.structures)
    return Covariance(structures, constant=float(common * sites.noise_gain))


def _variance_of_sum(covariance: Covariance, places: NDArray, terms: NDArray) -> float:
    return max(float(np.einsum("i,ij,j", terms, covariance.at(cdist(places, places)), terms)), 0)
