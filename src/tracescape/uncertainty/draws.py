"""Equally likely errors of a map. A place's draws do not depend on what else is drawn with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import Dates
from tracescape.core.seeds import derive_seed
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.geostatistics.kriging import Weights
from tracescape.geostatistics.records import decimal_years
from tracescape.geostatistics.simulation import place_keys, simulate_field, white_noise
from tracescape.uncertainty.errors import ErrorModel, ErrorSizes

_ALL = slice(None)
_NETWORKS_KEPT = 8


@dataclass(frozen=True)
class ErrorDraws:
    """Every array that it gives is `[place, draw]`."""

    errors: ErrorModel
    places: NDArray
    sizes: ErrorSizes
    count: int
    seed: int

    def of_mean(self, times: Dates, weights: NDArray) -> NDArray:
        """The error of a mean over time that neighbouring places share, and so without the nuggets.
        `weights` are `[period, 1 or place]`.

        All means take their departures from the same draws, which is right for each by itself.
        """
        local, shared = self.errors.departures_of_mean(self.sizes, times, weights)

        def scaled(factor: NDArray | float) -> NDArray:
            return (factor * np.sqrt(self.sizes.inflation)).astype(np.float32)[:, None]

        total = self._offset * scaled(1)
        if self.errors.parts.trend.covariance.sill:
            total += self._trend * scaled(self.errors.years_out(times, weights))
        if local.any():
            total += self._standard_departure * scaled(np.sqrt(local))
        total += self._everywhere("departure").astype(np.float32) * scaled(np.sqrt(shared))
        return total

    def own_variance_of_mean(self, times: Dates, weights: NDArray) -> NDArray:
        """By place: what the nuggets add to `of_mean`, independently at each place."""
        whole, shared = (
            self.errors.variance_of_mean(self.sizes, times, weights, own) for own in (True, False)
        )
        return np.maximum(whole - shared, 0)

    def values(
        self, predicted: NDArray, time: np.datetime64, rows: slice | NDArray = _ALL
    ) -> NDArray:
        """What might be observed in one period, at some of the places. Each place's values follow
        its own interval. Ask for periods in order: a place's departure then persists from the last
        period that it was drawn for, as those of held-out stations do."""
        errors, times, sizes = self.errors, np.array([time]), self.sizes[rows]
        total = self._lasting[0][rows] + self._departure(times, rows)
        total += self._lasting[1][rows] * errors.years_out(times, np.ones((1, 1)))
        total += errors.calendar.bias(times) * self._everywhere("season")
        sd = np.sqrt(errors.variance(sizes, times[None])).T
        normal = total * np.sqrt(sizes.inflation)[:, None] / sd
        return errors.calibration.drawn(predicted[:, None], sd, normal)

    def _departure(self, times: Dates, rows: slice | NDArray) -> NDArray:
        """A step of an autoregression of the first order."""
        errors, name, nugget = self.errors, f"period {times[0]}", self.errors.nuggets[2]
        network, shared = (
            errors.calendar.network_of(times)[0],
            errors.calendar.shared_variance(times),
        )
        field = errors.pinned.departures[network]
        weights = self._weights(int(network)) if isinstance(rows, slice) and rows == _ALL else None
        new = field.simulate(self.places[rows], self.count, self._seed(name), weights)
        new += np.sqrt(nugget) * self._own(name, rows) + np.sqrt(shared) * self._everywhere(name)
        if not errors.parts.persistence:
            return new
        sd = np.sqrt(self.sizes.departure[network, rows] + nugget + shared + 1e-30)[:, None]
        place, last_year, last = self._memory
        own, year = place[rows], decimal_years(times)[0]
        steps = np.rint(np.abs(year - last_year[own]) / errors.calendar.step_years)
        kept = (errors.parts.persistence**steps)[:, None]
        standard = kept * last[own] + np.sqrt(1 - kept**2) * new / sd
        last_year[own], last[own] = year, standard
        return sd * standard

    @cached_property
    def _weights(self) -> Callable[[int], Weights | None]:
        """Of all places, in a network's field."""
        krigings, places = [own.kriging for own in self.errors.pinned.departures], self.places

        @lru_cache(_NETWORKS_KEPT)
        def of_network(network: int) -> Weights | None:
            kriging = krigings[network]
            return kriging.weights(places) if kriging else None

        return of_network

    @cached_property
    def _memory(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each row's place, and for each place when it was last drawn and its departure then."""
        distinct, place = np.unique(self._keys, return_inverse=True)
        return place, np.full(len(distinct), -np.inf), np.zeros((len(distinct), self.count))

    @cached_property
    def _lasting(self) -> tuple[NDArray, NDArray]:
        """The offset and the trend, with their nuggets."""
        offset, trend, _ = np.sqrt(self.errors.nuggets)
        return (
            self._offset + offset * self._own("offset", slice(None)),
            self._trend + trend * self._own("trend", slice(None)),
        )

    @cached_property
    def _offset(self) -> NDArray:
        errors = self.errors
        total = errors.pinned.offset.simulate(self.places, self.count, self._seed("offset"))
        total += np.sqrt(errors.level) * self._everywhere("level")
        if errors.extrapolation and self.sizes.extrapolation.any():
            # What the stations cannot tell is taken to be alike over the width of their network.
            wide = Covariance((Structure(1, errors.extrapolation.radius_km),))
            field = simulate_field(wide, np.nan_to_num(self.places), self.count, self._seed("far"))
            total += np.sqrt(self.sizes.extrapolation)[:, None] * field
        return total.astype(np.float32)

    @cached_property
    def _trend(self) -> NDArray:
        drawn = self.errors.pinned.trend.simulate(self.places, self.count, self._seed("trend"))
        return drawn.astype(np.float32)

    @cached_property
    def _standard_departure(self) -> NDArray:
        """With the variance 1, and the pattern of the most common network."""
        usual = np.bincount(self.errors.calendar.network).argmax()
        field = self.errors.pinned.departures[usual]
        drawn = field.simulate(self.places, self.count, self._seed("departure"))
        sd = np.sqrt(self.sizes.departure[usual].clip(min=1e-30))
        return (drawn / sd[:, None]).astype(np.float32)

    @cached_property
    def _keys(self) -> NDArray:
        has_position = not np.isnan(self.places).any()
        return place_keys(self.places) if has_position else np.arange(len(self.places))

    def _own(self, part: str, rows: slice | NDArray) -> NDArray:
        return white_noise(self._keys[rows], self.count, self._seed(f"own {part}"))

    def _everywhere(self, part: str) -> NDArray:
        return white_noise(np.zeros(1, np.int64), self.count, self._seed(f"shared {part}"))

    def _seed(self, part: str) -> int:
        return derive_seed(self.seed, part)
