"""Choosing new stations one at a time, each given the old ones and those already chosen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from tracescape.core.block import Block
from tracescape.core.parallel import chunks
from tracescape.core.periods import Dates
from tracescape.core.samples import Samples
from tracescape.geostatistics.covariance import Covariance
from tracescape.geostatistics.records import Records
from tracescape.grids.settings import TIME_DERIVATIONS
from tracescape.next_stations.covariance import ErrorCovariance
from tracescape.next_stations.losses import Loss, SquaredError, WronglyClassed
from tracescape.next_stations.places import Places, spread_out
from tracescape.uncertainty.applicability import AreaOfApplicability, Axis
from tracescape.uncertainty.calibration import Calibration
from tracescape.uncertainty.errors import ErrorModel

_MOST_STATIONS = 2000
_CANDIDATES_AT_ONCE = 32


@dataclass(frozen=True)
class MapSample:
    """Cells that stand for the whole map."""

    block: Block
    km2: NDArray
    mean: NDArray  # over the `times`: a value, or the probability of a class
    times: Dates


def rank_sites(
    errors: ErrorModel,
    training: Samples,
    applicability: AreaOfApplicability,
    area: MapSample,
    candidates: Block,
    count: int,
    min_distance_km: float = 0,
    limit: float | None = None,
) -> pd.DataFrame:
    """A row for each chosen `candidate`, by its place in the block, with what it gains."""
    of_time = training.columns_of(*TIME_DERIVATIONS)
    axes = [a for a in applicability.axes_ if isinstance(a, Axis) and a.column not in of_time]
    cells, offered = Places.of(area.block, axes), Places.of(candidates, axes)
    inflation, learnable, own = _variances(errors, area.block, area.times)
    scale = float(inflation.mean())
    field = errors.parts.offset.covariance
    structures = tuple(replace(part, sill=scale * part.sill) for part in field.structures)
    measured = Covariance(structures, constant=scale * (field.constant + errors.level))
    noise = scale * _noise(errors)
    new_noise = float(np.median(noise))
    stations, noise, values = _stations(errors, training, axes, noise)
    covariance = ErrorCovariance.fit(measured, stations, noise, values, cells, learnable)

    search = Search(covariance, cells, offered, new_noise)
    if len(stations) < len(errors.stations):  # the error model knows the gaps that merging hides
        search.cap(learnable, _variances(errors, candidates, area.times)[1])
    loss = _loss(errors, area, search.of_cells + own, limit)
    is_open = np.ones(len(offered), bool)
    chosen: list[int] = []
    losses = [loss.now(search.explained)]
    while len(chosen) < count and is_open.any():
        best = int(np.where(is_open, search.gains(loss), -np.inf).argmax())
        search.add(best)
        chosen.append(best)
        losses.append(loss.now(search.explained))
        is_open &= np.linalg.norm(offered.xyz - offered.xyz[best], axis=1) > min_distance_km
    is_error = isinstance(loss, SquaredError)
    left = np.sqrt(losses) if is_error else np.array(losses)
    return pd.DataFrame(
        {
            "candidate": np.array(chosen, int),
            "gain": -np.diff(left),
            "expected_error" if is_error else "wrongly_classed_km2": left[1:],
            "total_gain_percent": 100 * (1 - left[1:] / max(left[0], 1e-300)),
        }
    )


class Search:
    """The covariance of each candidate's error with each cell's, as stations are added."""

    def __init__(
        self, covariance: ErrorCovariance, cells: Places, candidates: Places, noise: float
    ) -> None:
        self._prior, self._candidates = covariance.prior, candidates
        self._noise = noise + 1e-4 * self._prior.sill
        self._by_stations, at_cells = covariance.explained(candidates), covariance.explained(cells)
        self._parts = chunks(len(candidates), _CANDIDATES_AT_ONCE)
        self._shared = np.empty((len(candidates), len(cells)), np.float32)
        for part in chunks(len(candidates), 16 * _CANDIDATES_AT_ONCE):
            before = self._prior.between(candidates[part], cells)
            self._shared[part] = before - self._by_stations[:, part].T @ at_cells
        self._of_candidates = self._prior.sill - np.sum(self._by_stations**2, axis=0)
        self.of_cells = self._prior.sill - np.sum(at_cells**2, axis=0)  # before any is added
        self.explained = np.zeros(len(cells))
        self._factor = np.ones(len(candidates))
        self._by_chosen = np.empty((0, len(candidates)))

    def cap(self, of_cells: NDArray, of_candidates: NDArray) -> None:
        """Before any is added, bring the variances down to these. Correlations stay."""
        at_cells = np.sqrt(np.minimum(of_cells / self.of_cells, 1))
        self._factor = np.sqrt(np.minimum(of_candidates / self._of_candidates, 1))
        self._shared *= at_cells
        self._shared *= self._factor[:, None]
        self.of_cells *= at_cells**2
        self._of_candidates *= self._factor**2

    def gains(self, loss: Loss) -> NDArray:
        whole = (self._of_candidates + self._noise).astype(np.float32)[:, None]
        further = (self._shared[part] ** 2 / whole[part] for part in self._parts)
        return np.concatenate([loss.gains(self.explained, part) for part in further])

    def add(self, new: int) -> None:
        with_others = self._prior.between(self._candidates[[new]], self._candidates)[0]
        with_others -= self._by_stations[:, new] @ self._by_stations
        with_others *= self._factor[new] * self._factor
        with_others -= self._by_chosen[:, new] @ self._by_chosen
        sd = float(np.sqrt(self._of_candidates[new] + self._noise))
        at_candidates, at_cells = with_others / sd, self._shared[new] / sd
        for part in self._parts:
            self._shared[part] -= np.outer(at_candidates[part].astype(np.float32), at_cells)
        self._by_chosen = np.vstack([self._by_chosen, at_candidates])
        self._of_candidates = np.maximum(self._of_candidates - at_candidates**2, 0)
        self.explained += at_cells**2


def _variances(errors: ErrorModel, block: Block, times: Dates) -> tuple[NDArray, NDArray, NDArray]:
    """The inflation, the variance of the mean map that stations can explain, and the rest."""
    sizes, evenly = errors.sizes(block), np.full((len(times), 1), 1 / len(times))
    learnable = sizes.inflation * (errors.level + sizes.offset + sizes.extrapolation)
    own = errors.variance_of_mean(sizes, times, evenly) - learnable
    # The luck of a yes or no is no error of its probability, but it does class a place wrongly.
    own += sizes.inflation * (errors.parts.offset.nugget - errors.nuggets[0])
    return sizes.inflation, learnable.astype(float) + 1e-30, np.maximum(own, 0)


def _noise(errors: ErrorModel) -> NDArray:
    """The variance of each station's mean, beside the field's."""
    field, kriging = errors.parts.offset, errors.pinned.offset.kriging
    if kriging is None:
        return np.full(len(errors.stations), field.nugget)
    # Looseness would make each station seem nearly useless, and so pile new ones on one spot.
    return kriging.noise - field.looseness


def _stations(
    errors: ErrorModel, training: Samples, axes: list[Axis], noise: NDArray
) -> tuple[Places, NDArray, NDArray]:
    """Their places, noise and mean values. Close ones are merged if there are too many."""
    site, rows = training.sites()[1], Places.of(training.block(), axes)
    predictors = pd.DataFrame(rows.predictors).groupby(site).mean().to_numpy()
    level = np.full(len(training), training.y.mean())
    values = Records.of(site, training.time).split(errors.calibration.error(training.y, level))[0]
    kept, group = spread_out(errors.stations, _MOST_STATIONS)
    counts = np.bincount(group, minlength=len(kept)).clip(min=1)
    merged_noise = np.bincount(group, noise, len(kept)) / counts**2
    means = np.bincount(group, values, len(kept)) / counts
    return Places(errors.stations, predictors)[kept], merged_noise, means


def _loss(errors: ErrorModel, area: MapSample, variance: NDArray, limit: float | None) -> Loss:
    calibration, sd = errors.calibration, np.sqrt(variance)
    if not isinstance(calibration, Calibration):
        return WronglyClassed(area.km2, variance, ndtri(area.mean.clip(1e-6, 1 - 1e-6)))
    if limit is not None:
        margin = calibration.error(np.array(limit, float), area.mean) / sd
        return WronglyClassed(area.km2, variance, margin)
    unit = (calibration.shifted(area.mean, sd / 10) - area.mean) / (sd / 10)
    return SquaredError(area.km2 / area.km2.sum() * unit**2, variance)
