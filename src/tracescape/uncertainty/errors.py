"""One model of a map's error, fitted to a model's errors at held-out stations and regions.

The error at a place and period is the sum of a level that all places share, the place's offset, its
trend, the period's departure, and what extrapolation adds. Each of the middle three is a field
(`error_field`) with a nugget of the place's own. Every interval follows from these parts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from tracescape.core.block import Block
from tracescape.core.periods import Dates
from tracescape.core.samples import Response, Samples
from tracescape.core.seeds import derive_seed
from tracescape.core.sphere import nearest_km, to_xyz
from tracescape.core.target import TransformName
from tracescape.core.transform import Transform
from tracescape.geostatistics.records import Records, decimal_years, variance_of_mean
from tracescape.models.base import Model
from tracescape.models.censoring import with_drawn_values
from tracescape.uncertainty.calendar import Calendar
from tracescape.uncertainty.calibration import LEVEL, Calibration, Field
from tracescape.uncertainty.error_parts import ErrorParts, PinnedParts
from tracescape.uncertainty.extrapolation import Extrapolation
from tracescape.uncertainty.held_out import HeldOut, Round, hold_out
from tracescape.uncertainty.probability import ProbabilityCalibration

_TINY = 1e-30
_MOST_PAIRED = 500


@dataclass(frozen=True)
class ErrorSizes:
    """The variance of each field at some places, which are the last axis, without its nugget."""

    offset: NDArray
    trend: NDArray
    departure: NDArray  # by network
    extrapolation: NDArray
    inflation: NDArray  # of every variance, by which held-out errors at that distance were larger

    def __getitem__(self, places: slice | NDArray) -> ErrorSizes:
        return ErrorSizes(*(getattr(self, part.name)[..., places] for part in fields(self)))

    @classmethod
    def joined(cls, parts: list[ErrorSizes]) -> ErrorSizes:
        names = [part.name for part in fields(cls)]
        return cls(*(np.concatenate([getattr(p, name) for p in parts], axis=-1) for name in names))


@dataclass(frozen=True)
class ErrorModel:
    calibration: Calibration | ProbabilityCalibration
    calendar: Calendar
    parts: ErrorParts
    pinned: PinnedParts
    stations: NDArray
    middle_year: float  # about which trends turn
    level: float = 0.0  # the variance of the error that all places and periods share
    extrapolation: Extrapolation | None = None
    inflation: tuple[NDArray, NDArray] = (np.zeros(1), np.ones(1))  # over log km to a station
    typical_offset: float = 0.0  # the variance of held-out stations' offsets

    @classmethod
    def fit(
        cls, model: Model, samples: Samples, scale: TransformName, seed: int, threads: int
    ) -> ErrorModel:
        """`model` need not be fitted. Errors are measured on the `scale`."""
        seed, samples = derive_seed(seed, "errors"), with_drawn_values(samples)
        return cls.of(hold_out(model, samples, seed, threads), samples, scale, seed)

    @classmethod
    def of(cls, held: HeldOut, samples: Samples, scale: TransformName, seed: int) -> ErrorModel:
        (places, site), y, predicted = samples.sites(), samples.y, held.stations.predicted
        calibration: Calibration | ProbabilityCalibration
        if samples.response is Response.CLASS:
            calibration = ProbabilityCalibration.of(y, predicted, site)
        else:
            calibration = Calibration.of(Transform.fit(scale, y, samples.is_amount), y, predicted)
        records = Records.of(site, samples.time)
        errors = [calibration.error(y, own.predicted) for own in held.rounds]
        scores = calibration.error(y, np.full(len(y), np.mean(predicted)))
        calendar = Calendar.fit(records, places, scores, errors[0])
        unbiased = [own - calendar.bias(samples.time) for own in errors]
        parts = ErrorParts.fit(records, places, unbiased, [own.fold for own in held.rounds], seed)
        pinned = parts.pinned(records, places, calendar, np.ones(len(places), bool))
        model = cls(
            calibration, calendar, parts, pinned, places, decimal_years(samples.time).mean()
        )

        (near_km, near_sd), (far_km, far_sd) = (
            model._as_held_out(own, samples, records) for own in (held.stations, held.rounds[-1])
        )
        near = max(float(np.mean((errors[0] / near_sd) ** 2)), _TINY)
        far = max(float(np.mean((errors[-1] / far_sd) ** 2)), near)
        log_km = np.log(np.array([np.median(near_km), np.median(far_km)]) + 1e-3) + np.array(
            [0, 1e-9]
        )
        inflation = (np.maximum.accumulate(log_km), np.array([near, far]))
        offsets = records.split(errors[0])[0]
        reached = near * (parts.offset.covariance.sill + parts.offset.nugget)
        return replace(
            model,
            calibration=calibration.with_shape(y, predicted, near_sd * near**0.5, site),
            level=model._level(calibration.mean(predicted), samples, records) / near,
            extrapolation=Extrapolation.fit(
                samples, records.split(scores)[0], reached, float(np.quantile(far_km, 0.75))
            ),
            inflation=inflation,
            typical_offset=float(np.mean(offsets**2)),
        )

    @property
    def nuggets(self) -> tuple[float, float, float]:
        """Of the offset, the trend and the departure. For classes they are the luck of a yes or
        no, and so no error of its probability."""
        if isinstance(self.calibration, ProbabilityCalibration):
            return 0, 0, 0
        return self.parts.offset.nugget, self.parts.trend.nugget, self.parts.departure.nugget

    def sizes(self, block: Block) -> ErrorSizes:
        places = to_xyz(block.lat, block.lon)
        km = _distances(self.stations, places)
        inflation = np.interp(np.log(km + 1e-3), *self.inflation)
        beyond = self.extrapolation.at(block, km) if self.extrapolation else np.zeros(len(km))
        sizes = (
            self.pinned.offset.variance(places),
            self.pinned.trend.variance(places),
            np.array([field.variance(places) for field in self.pinned.departures]),
            beyond / inflation,
            inflation,
        )
        return ErrorSizes(*(part.astype(np.float32) for part in sizes))

    def variance(self, sizes: ErrorSizes, times: Dates) -> NDArray:
        """`[period, place]`. `times` are `[period, 1]`, or `[1, place]` for points."""
        return self._variance(sizes, times, self.nuggets)

    def variance_of_mean(
        self, sizes: ErrorSizes, times: Dates, weights: NDArray, own: bool = True
    ) -> NDArray:
        """By place, of a mean over the `times`. `weights` are `[period, 1 or place]`, and add up
        to 1. Without `own`, it is only the part that neighbouring places share."""
        offset, trend, departure = self.nuggets if own else (0, 0, 0)
        lasting = self.level + sizes.offset + offset + sizes.extrapolation
        lasting = lasting + (sizes.trend + trend) * self.years_out(times, weights) ** 2
        local, shared = self.departures_of_mean(sizes, times, weights, departure)
        return sizes.inflation * (lasting + local + shared)

    def years_out(self, times: Dates, weights: NDArray) -> NDArray:
        """How far a mean's middle lies from that of the observations."""
        return np.sum(weights * (decimal_years(times) - self.middle_year)[:, None], axis=0)

    def departures_of_mean(
        self, sizes: ErrorSizes, times: Dates, weights: NDArray, nugget: float = 0
    ) -> tuple[NDArray, NDArray]:
        """The variance that departures leave in a mean: local ones, and those of all places."""
        count = 1 / np.sum(weights**2, axis=0)
        share = variance_of_mean(count, self.parts.persistence)
        network = self.calendar.network_of(times)
        local = np.full(sizes.offset.shape, nugget)
        for number in np.unique(network):
            local = local + weights[network == number].sum(axis=0) * sizes.departure[number]
        unobserved = np.sum(weights * self.calendar.shared_variance(times)[:, None], axis=0)
        bias = np.sum(weights * self.calendar.bias(times)[:, None], axis=0)
        return share * local, share * unobserved + bias**2

    def values(
        self,
        predicted: NDArray,
        field: Field,
        sizes: ErrorSizes,
        times: Dates,
        level: float = LEVEL,
    ) -> NDArray:
        """`[period, place]`, as `predicted` is."""
        if field == "prediction":
            return self.calibration.prediction(predicted)
        if field == "mean":
            return self.calibration.mean(predicted)
        return self.calibration.values(
            predicted, field, np.sqrt(self.variance(sizes, times)), level
        )

    def of_block(
        self, predicted: NDArray, block: Block, wanted: Sequence[Field], level: float = LEVEL
    ) -> NDArray:
        """`[field, place, period]`, from the block's `predicted[place, period]`."""
        if list(wanted) == ["prediction"]:  # which needs no sizes
            return self.calibration.prediction(predicted)[None]
        found = np.empty((len(wanted), *block.shape))
        ranged = self.extrapolation.predictors if self.extrapolation else []
        for periods, part in block.while_constant([known.column for known in ranged]):
            sizes, own = self.sizes(part), predicted[:, periods].T
            for values, name in zip(found, wanted, strict=True):
                values[:, periods] = self.values(own, name, sizes, part.times.T, level).T
        return found

    def bounds_of_mean(
        self, means: NDArray, sizes: ErrorSizes, times: Dates, weights: NDArray
    ) -> dict[str, NDArray]:
        """`lower`, `upper` and `sd`."""
        assert isinstance(self.calibration, Calibration)
        sd = np.sqrt(self.variance_of_mean(sizes, times, weights))
        return self.calibration.of_means(means, sd, self.typical_offset)

    def _variance(
        self, sizes: ErrorSizes, times: Dates, nuggets: tuple[float, float, float]
    ) -> NDArray:
        offset, trend, departure = nuggets
        network = self.calendar.network_of(times)
        local = np.take_along_axis(sizes.departure, network, axis=0)
        of_period = self.calendar.shared_variance(times) + self.calendar.bias(times) ** 2
        years = (decimal_years(times) - self.middle_year).astype(np.float32)
        variance = local + (sizes.trend + trend) * years**2 + (of_period + departure).astype("f4")
        variance += self.level + sizes.offset + offset + sizes.extrapolation
        return np.maximum(variance * sizes.inflation, _TINY)

    def _as_held_out(
        self, held: Round, samples: Samples, records: Records
    ) -> tuple[NDArray, NDArray]:
        """Each row's distance to its fit's stations, and the sd that its error should have had."""
        km, sd = np.empty((2, len(samples)))
        nuggets = (self.parts.offset.nugget, self.parts.trend.nugget, self.parts.departure.nugget)
        for number in np.unique(held.fold):
            test = held.fold == number
            trained = np.bincount(records.site, ~test) > 0
            pinned = self.parts.pinned(records, self.stations, self.calendar, trained)
            of_fit = replace(self, pinned=pinned, stations=self.stations[trained])
            _, first, site = np.unique(records.site[test], return_index=True, return_inverse=True)
            sites = samples[np.flatnonzero(test)[first]].block()
            variance = self._variance(of_fit.sizes(sites)[site], samples.time[test][None], nuggets)
            sd[test] = np.sqrt(variance[0])
            km[test] = _distances(of_fit.stations, to_xyz(sites.lat, sites.lon))[site]
        return km, sd

    def _level(self, means: NDArray, samples: Samples, records: Records) -> float:
        """The doubt in the map's overall level, which held-out errors share and so do not show:
        that of the stations' own mean, beyond what the offset's field has of it, and any bias."""
        step, observed = 0.01, samples.y.clip(min=0) if samples.is_amount else samples.y
        if isinstance(self.calibration, Calibration):
            unit = np.mean(self.calibration.shifted(means, np.array(step)) - means) / step
        else:
            unit = np.sqrt(np.mean(means * (1 - means)))
        misses = records.split(observed - means)[0] / max(float(unit), 1e-15)
        sampling = misses.var() / len(misses)
        bias = max(misses.mean() ** 2 - sampling, 0)
        if (kriging := self.pinned.offset.kriging) is None:
            return float(sampling + bias)
        some = self.stations[:: len(self.stations) // _MOST_PAIRED + 1]
        free = kriging.covariance.at(pdist(some)).mean()
        in_field = 1 / (1 / free + np.sum(1 / kriging.noise))
        return float(max(sampling - in_field, 0) + bias)


def _distances(stations: NDArray, places: NDArray) -> NDArray:
    """In km. Without positions, all rows are alike."""
    return np.ones(len(places)) if np.isnan(stations).all() else nearest_km(stations, places)
