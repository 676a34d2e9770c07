"""How the sites' slopes vary from place to place, if they vary by more than their errors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.kriging import Kriging
from tracescape.geostatistics.two_scales import fit_covariance

WILDEST = 4  # standard deviations; a Gaussian likelihood would follow the few slopes beyond
CLEAR_GAIN = 2  # in deviance, which one more parameter must bring (Akaike 1974)
_MOST_FOR_MEAN = 800  # sites
_LEAST_FOR_UNIFORM = 30  # sites; fewer would miss even large differences
_DOUBT_IN_ERRORS = 0.15  # the sd of the logarithm of a factor in all the sites' variances


@dataclass(frozen=True)
class SlopeFit:
    kriging: Kriging  # of the true slope and the `weather` together
    weather: Covariance  # the part of the kriged field that is error
    anomalies: NDArray  # each site's slope less the mean
    mean: float
    mean_variance: float
    weather_in_mean: float  # the part of that variance which the `weather` makes

    @classmethod
    def of(
        cls, places: NDArray, slopes: NDArray, noise: NDArray, weather: Covariance, seed: int
    ) -> Self:
        """`noise` is the variance of each site's own error, and `weather` what neighbours share."""
        typical = np.median(noise) + np.median((slopes - np.median(slopes)) ** 2)
        weights = 1 / (noise + typical)
        centre = np.average(slopes, weights=weights)
        reach = WILDEST * np.sqrt(noise + np.average((slopes - centre) ** 2, weights=weights))
        anomalies = (slopes - centre).clip(-reach, reach)
        # Slopes that say next to nothing would only mislead the search's start.
        told = weights > 0.02 * np.median(weights)
        covariance = fit_covariance(
            places[told], anomalies[told], noise[told], seed=seed, known=weather.structures
        )
        some = np.random.default_rng(seed).permutation(len(slopes))[:_MOST_FOR_MEAN]
        km, own = cdist(places[some], places[some]), noise + covariance.nugget
        of_weather = weather.at(km)
        mean = _Mean.of(anomalies[some], covariance.at(km), own[some] + 1e-7 * covariance.sill)
        in_mean = float(np.einsum("i,ij,j", mean.shares, of_weather, mean.shares))
        if told.sum() >= _LEAST_FOR_UNIFORM:
            uniform = _Mean.of(anomalies[some], of_weather, noise[some]).rescaled()
            # A fitted variance is never zero. A field and a nugget are one parameter more than
            # the factor, and must earn it.
            if uniform.deviance < mean.deviance + CLEAR_GAIN:
                mean, own, in_mean = uniform, noise + weather.sill, 0.0
                covariance = weather = Covariance(())
        kriging, level = Kriging(covariance, places, own), float(centre + mean.value)
        return cls(kriging, weather, anomalies - mean.value, level, mean.variance, in_mean)

    @property
    def is_uniform(self) -> bool:
        return not self.kriging.covariance.structures


@dataclass(frozen=True)
class _Mean:
    """By generalised least squares, with the restricted likelihood."""

    value: float
    variance: float
    shares: NDArray  # of the values in it
    squares: float
    deviance: float

    @classmethod
    def of(cls, values: NDArray, shared: NDArray, own: NDArray) -> Self:
        matrix = shared + np.diag(own)
        sd = np.sqrt(matrix.diagonal())
        factor = cho_factor(matrix / sd / sd[:, None])
        weights = cho_solve(factor, 1 / sd) / sd
        shares = weights / weights.sum()
        mean = float(np.sum(shares * values))
        scores = (values - mean) / sd
        squares = float(np.sum(scores * cho_solve(factor, scores)))
        volume = 2 * np.log(factor[0].diagonal() * sd).sum() + np.log(weights.sum())
        return cls(mean, float(1 / weights.sum()), shares, squares, squares + float(volume))

    def rescaled(self) -> Self:
        """The values' variances are estimates, so all may be a little too large or too small."""
        logs = _DOUBT_IN_ERRORS * np.linspace(-3, 3, 61)
        changes = self.squares * np.expm1(-logs) + (len(self.shares) - 1) * logs
        changes += (logs / _DOUBT_IN_ERRORS) ** 2
        variance = self.variance * float(np.exp(logs[changes.argmin()]))
        return replace(self, variance=variance, deviance=self.deviance + float(changes.min()))
