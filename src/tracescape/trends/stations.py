"""Each station's own trend, from pymannkendall, beside the map's."""

import numpy as np
import pandas as pd
import pymannkendall
from numpy.typing import NDArray

from tracescape.core.detection import Detection
from tracescape.core.time import span_label
from tracescape.trends.annual import AnnualMeans
from tracescape.trends.evidence import Evidence
from tracescape.trends.map_trend import SeriesTest
from tracescape.trends.settings import LEAST_TREND_YEARS

_OF_MAP = ("slope", "slope_lower", "slope_upper")
_COLUMNS = [
    *("station", "lat", "lon", "period", "years", "share_censored", "slope", "tau", "p"),
    *(f"map_{name}" for name in _OF_MAP),
    "held_out_score",
]


def station_trends(
    evidence: Evidence, fields: dict[str, NDArray], test: SeriesTest
) -> pd.DataFrame:
    """Of the annual means without the seasons. A station with under three years has blanks."""
    samples = evidence.samples
    if not len(samples):
        return pd.DataFrame(columns=_COLUMNS)
    names, first, station = np.unique(samples.station, return_index=True, return_inverse=True)
    values, censored, floor = samples.y, np.zeros(len(names)), np.full(len(names), -np.inf)
    if samples.detection is not None:
        # Values below a station's highest limit cannot be ranked against each other, so they tie.
        found = Detection(*samples.detection.T)
        np.maximum.at(floor, station[found.share > 0], found.limit[found.share > 0])
        values = np.maximum(found.halved, floor[station])
        totals = np.bincount(station, found.below + found.detected)
        censored = np.bincount(station, found.below) / totals
    annual = AnnualMeans.of(station, samples.time, values, np.ones(len(values)), test.time.step)
    series = np.where(annual.counts > 0, annual.values, np.nan)
    is_flat = pd.Series(values).groupby(station).nunique().to_numpy() == 1
    series[is_flat] *= 0  # whatever the network's seasons are
    table = pd.DataFrame(map(_test, series)).assign(
        station=names,
        lat=samples.lat[first],
        lon=samples.lon[first],
        period=span_label(test.span),
        years=np.isfinite(series).sum(axis=1),
        share_censored=censored,
        held_out_score=np.nan,
    )
    assert samples.cell is not None
    for name in _OF_MAP:
        table[f"map_{name}"] = fields[name][samples.cell[first]]
    if field := evidence.field:
        scores = pd.Series(field.held_out_scores(evidence.seed), field.sites.station)
        table["held_out_score"] = scores.reindex(names).to_numpy()
    return table[_COLUMNS]


def _test(series: NDArray) -> dict[str, float]:
    if np.isfinite(series).sum() < LEAST_TREND_YEARS:
        return {"slope": np.nan, "tau": np.nan, "p": np.nan}
    # Single precision keeps equal years tied, whatever the rounding in their means.
    result = pymannkendall.original_test(series.astype(np.float32).astype(float))
    return {"slope": result.slope, "tau": result.Tau, "p": result.p}
