"""Intervals of regional means and shares, from equally likely errors at a sample of cells.

The figures themselves are exact, from all cells. The draws only say how far off they may be.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, ndtri

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import Dates
from tracescape.core.seeds import derive_seed
from tracescape.core.sphere import to_xyz
from tracescape.geostatistics.simulation import white_noise
from tracescape.grids.zones import Zone
from tracescape.maps.model_map import ModelMap
from tracescape.maps.summaries import Summary, month_weights, period_weights, yearly_weights
from tracescape.maps.zone_samples import ZoneSample
from tracescape.uncertainty.calibration import ENDS, Calibration
from tracescape.uncertainty.draws import ErrorDraws
from tracescape.uncertainty.errors import ErrorModel, ErrorSizes
from tracescape.uncertainty.probability import ProbabilityCalibration, chance_bound

# A number is a limit, and stands for the share at or above it.
Figure = str | float

_DRAWS = 200
_CELLS_IN_ALL, _LEAST_CELLS, _MOST_CELLS = 6000, 6, 1500
_CELLS_AT_ONCE = 1500
_LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class RegionalIntervals:
    mapped: ModelMap
    summary: Summary
    grid: Grid
    amounts: Layer | None
    seed: int

    def of(self, zones: Sequence[Zone], figures: Mapping[Figure, NDArray]) -> dict[Figure, NDArray]:
        """`[end, year, zone]` for each of the `figures[year, zone]`, which are `mean` or shares."""
        errors = self.mapped.errors
        bounds = {name: np.full((2, *own.shape), np.nan) for name, own in figures.items()}
        in_odds = {name: self._errors_in_odds(name) for name in figures if name != "mean"}
        for some, sample in self._samples(zones):
            for year, drawn in self._drawn(sample, yearly_weights(errors.times, errors.counted)[1]):
                for name, estimates in figures.items():
                    estimate = estimates[year, some]
                    if name == "mean":
                        ends = drawn.of_mean(self.summary.annual[year, sample.cells], estimate)
                    else:
                        chances = self.summary.annual_chances[float(name)][year, sample.cells]
                        ends = drawn.of_share(chances, estimate, in_odds[name])
                    bounds[name][0, year, some] = np.minimum(ends[0], estimate)
                    bounds[name][1, year, some] = np.maximum(ends[1], estimate)
        return bounds

    def of_seasons(
        self, zones: Sequence[Zone], seasons: Sequence[Sequence[int]], means: NDArray
    ) -> NDArray:
        """`[end, season, zone]`. `means[season, cell]` average a season's months of every year."""
        errors = self.mapped.errors
        estimates = np.array([[zone.mean(own) for zone in zones] for own in means])
        weights = np.vstack([month_weights(errors.times, own, errors.counted) for own in seasons])
        bounds = np.full((2, *estimates.shape), np.nan)
        for some, sample in self._samples(zones):
            for season, drawn in self._drawn(sample, weights):
                at_cells = means[season, sample.cells]
                bounds[:, season, some] = drawn.of_mean(at_cells, estimates[season, some])
        return np.array([np.minimum(bounds[0], estimates), np.maximum(bounds[1], estimates)])

    def _errors_in_odds(self, limit: Figure) -> NDArray:
        """By draw: what the calibration adds to the log odds of the limit, in all cells alike."""
        calibration = self.mapped.errors.model.calibration
        assert isinstance(calibration, Calibration)
        normal = white_noise(np.zeros(1, np.int64), _DRAWS, derive_seed(self.seed, "chances"))
        return calibration.doubt_in_chances(float(limit)) * normal[0]

    def _samples(self, zones: Sequence[Zone]) -> Iterator[tuple[slice, ZoneSample]]:
        """A wide zone gets more cells. Its local errors cancel, which few cells would not show."""
        widths = np.sqrt([len(zone.cells) for zone in zones])
        sizes = (_CELLS_IN_ALL * widths / widths.sum()).astype(int).clip(_LEAST_CELLS, _MOST_CELLS)
        firsts = np.unique((sizes.cumsum() - 1) // _CELLS_AT_ONCE, return_index=True)[1]
        for some in itertools.starmap(slice, itertools.pairwise([*firsts, len(zones)])):
            yield some, ZoneSample.of(zones[some], self.grid, sizes[some])

    def _drawn(self, sample: ZoneSample, by_year: NDArray) -> Iterator[tuple[int, _DrawnYear]]:
        """`by_year[year, period]` averages each year's periods, or those of a season."""
        errors, cells = self.mapped.errors, sample.cells
        places, sizes = to_xyz(self.grid.lat[cells], self.grid.lon[cells]), errors.sizes[cells]
        draws = ErrorDraws(errors.model, places, sizes, _DRAWS, self.seed)
        noise = white_noise(cells, _DRAWS, derive_seed(self.seed, "cells")).astype(np.float32)
        by_tenth = white_noise(np.arange(10), _DRAWS, derive_seed(self.seed, "calibration"))
        predicted, dilution = self.mapped.cube.at_cells(cells), sample.dilution
        calibration = errors.model.calibration
        for year, weights in enumerate(by_year):
            if np.isnan(weights).any() or not weights.any():
                continue
            used = weights > 0
            times = errors.times[used]
            weights = period_weights(weights[used], self.amounts, cells, times)
            drawn = draws.of_mean(times, weights)
            if isinstance(calibration, ProbabilityCalibration):
                drawn += calibration.own_errors(predicted[used].mean(axis=0), by_tenth)
            else:
                own = draws.own_variance_of_mean(times, weights)
                drawn += np.sqrt(own * dilution, dtype=np.float32)[:, None] * noise
            yield year, _DrawnYear(errors.model, sample, sizes, times, predicted[used], drawn)


@dataclass(frozen=True)
class _DrawnYear:
    """Its methods take a figure's values at the sampled cells and its estimate for each zone, and
    give `[end, zone]`."""

    model: ErrorModel
    sample: ZoneSample
    sizes: ErrorSizes
    times: Dates
    predicted: NDArray  # period × sampled cell
    errors: NDArray  # sampled cell × draw, of the year's mean

    def of_mean(self, means: NDArray, estimate: NDArray) -> NDArray:
        calibration, weights = self.model.calibration, self.sample.weights
        if isinstance(calibration, ProbabilityCalibration):
            missed = weights @ (_sd_of_class(means)[:, None] * self.errors)
            sd = missed.std(axis=1) / _sd_of_class(estimate)
            return np.array([chance_bound(estimate, sd, ndtri(end)) for end in ENDS])
        if calibration.transform.power is None:
            missed = weights @ (calibration.size(means)[:, None] * self.errors)
            sd = missed.std(axis=1) / calibration.size(estimate)
        else:
            drawn = weights @ calibration.shifted(means[:, None], self.errors)
            drawn *= (estimate / (weights @ means))[:, None]
            sd = calibration.transform.forward(drawn).std(axis=1)
        # The more cells a mean has, the nearer to Gaussian its error is.
        shaped = np.sqrt(self.sample.concentration) / 2
        typical = self.model.typical_offset * self.sample.concentration
        typical = np.maximum(typical, np.minimum(sd**2, self.model.typical_offset))
        bounds = calibration.of_means(estimate, sd, typical, shaped)
        return np.array([bounds["lower"], bounds["upper"]])

    def of_share(self, chances: NDArray, estimate: NDArray, in_odds: NDArray) -> NDArray:
        """A chance is a distance from the limit, in standard deviations of all that makes a year's
        measurements differ. A draw settles a part of that, and the rest stays a chance."""
        calibration = self.model.calibration
        assert isinstance(calibration, Calibration)
        scores = calibration.transform.forward(self.predicted)
        whole = self.model.variance(self.sizes, self.times[:, None]).mean(axis=0)
        whole += (scores.std(axis=0) / calibration.size(scores.mean(axis=0))) ** 2
        settled = np.minimum(np.mean(self.errors**2, axis=1) / whole, 0.999)
        chances = chances.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        distance = ndtri(chances)[:, None] + self.errors / np.sqrt(whole)[:, None]
        shares = self.sample.weights @ ndtr(distance / np.sqrt(1 - settled)[:, None])
        centre = self.sample.weights @ chances
        # Chances near 0 or 1 hardly move with their odds, so a share's odds move less than theirs.
        follows = self.sample.weights @ (chances * (1 - chances)) / (centre * (1 - centre))
        return _moved_ends(_odds(shares) + follows[:, None] * in_odds, centre, estimate)


def _sd_of_class(chance: NDArray) -> NDArray:
    """Of one yes or no, which is the unit of a probability's error."""
    return np.sqrt(np.maximum(chance * (1 - chance), _LEAST_SHARE))


def _odds(share: NDArray) -> NDArray:
    return logit(share.clip(_LEAST_SHARE, 1 - _LEAST_SHARE))


def _moved_ends(odds: NDArray, centre: NDArray, estimate: NDArray) -> NDArray:
    """The ends of the drawn log `odds[zone, draw]`, moved as from their centre to the estimate."""
    ends = np.quantile(odds, ENDS, axis=1, method="median_unbiased")
    return expit(ends + _odds(estimate) - _odds(centre)).round(5)
