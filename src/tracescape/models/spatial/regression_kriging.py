"""A trend in the predictors by generalised least squares, with its residuals kriged: once as each
place's offset, and once as its departures over time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.samples import Samples
from tracescape.geostatistics.records import Records
from tracescape.models.spatial.axes import Axes
from tracescape.models.spatial.departures import Departures, fit_period_variogram, some_periods
from tracescape.models.spatial.effects import Effects, two_way
from tracescape.models.spatial.fields import SiteField
from tracescape.models.spatial.semivariance import semivariances
from tracescape.models.spatial.trend import Design, Trend, ridge_slopes
from tracescape.models.spatial.variogram import FieldValues, Variogram

LIKELIHOOD_ROWS = 2000
_NEIGHBOURS = 40
_LEAST_CHANGE = 0.1  # of a column's variance, within sites
_WHITENED = 4  # times as many rows as the likelihood scores


class Parts(NamedTuple):
    """They add up to the prediction."""

    trend: NDArray
    offset: NDArray
    departure: NDArray


@dataclass(frozen=True)
class RegressionKriging:
    trend: Trend
    freedom: float  # how many free parameters the trend amounts to
    axes: Axes | None = None  # without positions, the trend is all
    offsets: SiteField | None = None
    departures: Departures | None = None

    @classmethod
    def fit(
        cls, samples: Samples, block: Block, y: NDArray, most_rows: int, seed: int
    ) -> tuple[RegressionKriging, Parts]:
        """`block` holds the trend's predictors, with the samples' own first. Also gives each row's
        parts, with its own site left out of the kriging."""
        _, first, site = np.unique(samples.site, return_index=True, return_inverse=True)
        records, design = Records.of(site, samples.time), Design.of(block.table())
        table, variance = np.column_stack([design.table, y - y.mean()]), y.var() + 1e-30
        within = design.table - two_way(records, design.table, 0)[0][site]
        changes = within.var(axis=0) > _LEAST_CHANGE
        # To begin with, each site counts as one value, of which the trend explains a half.
        weights = records.counts[site] ** -0.5
        weights *= 2 * len(first) / weights.sum() / variance
        slopes, freedom = ridge_slopes(table * np.sqrt(weights)[:, None], variance, changes)
        if not samples.has_position:
            trend = design.trend(float(y.mean()), slopes)
            return cls(trend, freedom), Parts(trend.predict(block)[:, 0], 0 * y, 0 * y)

        axes = Axes.of(samples, y)
        places = axes.places(block)[first]
        ground = places[:, : 3 + axes.heights]
        effects = Effects.of(records, _residuals(table, slopes))
        of_periods = fit_period_variogram(records, ground, effects.rest, 2 * most_rows, seed)
        residuals = effects.means - effects.means.mean()
        of_sites = FieldValues.of(
            places, residuals, effects.noise, None, most_rows, seed
        ).flexible()
        if len(slopes):
            rows = _whitened(table, records, places, effects, of_sites, of_periods, most_rows, seed)
            slopes, freedom = ridge_slopes(rows, variance, changes)
            effects = Effects.of(records, _residuals(table, slopes))
        departures = Departures.fit(records, ground, effects, of_periods)
        level = float(effects.means.mean())
        means = effects.means - level
        variogram = FieldValues.of(places, means, effects.noise, None, most_rows, seed).hedged(
            of_sites
        )
        offsets = SiteField(variogram, places, means, effects.noise, _NEIGHBOURS)
        trend = design.trend(float(y.mean()) + level, slopes)
        fitted = y + level - _residuals(table, slopes)
        left_out = Parts(fitted, offsets.left_out()[site], departures.left_out(records))
        return cls(trend, freedom, axes, offsets, departures), left_out

    def predict(self, block: Block, threads: int) -> Parts:
        """Each part broadcasts to `[place, period]`."""
        trend = self.trend.predict(block)
        if not (self.axes and self.offsets and self.departures):
            return Parts(trend, np.zeros((1, 1)), np.zeros((1, 1)))
        # A predictor that never changed at a station may still change elsewhere.
        groups = list(block.while_constant([axis.column for axis in self.axes.further]))
        offset, departure = np.empty((2, *block.shape))
        for periods, part in groups:
            places = self.axes.places(part)
            offset[:, periods] = self.offsets.predict(places, threads)[:, None]
            departure[:, periods] = self.departures.predict(places, part.times, threads)
        return Parts(trend, offset if len(groups) > 1 else offset[:, :1], departure)

    def details(self) -> dict[str, Any]:
        if not self.offsets:
            return {}
        covariance, geometry = self.offsets.variogram.covariance, self.offsets.variogram.geometry
        return {
            "nugget_share": covariance.nugget / (covariance.nugget + covariance.sill),
            "anisotropy": float(np.exp(2 * np.hypot(*geometry.stretch))),
            "variogram": semivariances(self.offsets),
        }


def _residuals(table: NDArray, slopes: NDArray) -> NDArray:
    return table[:, -1] - np.einsum("rc,c->r", table[:, :-1], slopes)


def _whitened(
    table: NDArray,
    records: Records,
    places: NDArray,
    effects: Effects,
    of_sites: Variogram,
    of_periods: Variogram | None,
    most_rows: int,
    seed: int,
) -> NDArray:
    """Rows of the table whose errors are independent, so that least squares on them is generalised
    least squares. They compare sites, compare periods, and compare sites within a period."""
    means, offsets, common = two_way(records, table, effects.shrinkage)
    most = _WHITENED * most_rows
    sites = FieldValues.of(places, means - means.mean(axis=0), effects.noise, None, most, seed)
    rows = [sites.whitened(of_sites)]
    if len(common) > 1:
        variances = effects.common.var() + effects.scatter / np.bincount(records.period) + 1e-30
        rows.append(
            (common - common.mean(axis=0)) / np.sqrt(variances * effects.repetition)[:, None]
        )
    if of_periods:
        some = some_periods(records, most, np.ones(len(common)), seed)
        site, period = records.site[some], records.period[some]
        rest = table[some] - offsets[site] - common[period]
        within = FieldValues.of(places[site], rest, np.zeros(len(some)), period, most, seed)
        rows.append(within.whitened(of_periods) / np.sqrt(effects.repetition))
    return np.vstack(rows)
