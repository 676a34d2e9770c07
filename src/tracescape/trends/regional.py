"""The trend of each region's mean series."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.parallel import chunks
from tracescape.core.sphere import to_xyz
from tracescape.core.time import span_label
from tracescape.grids.zones import Zone
from tracescape.maps.cube import VALUES_AT_ONCE
from tracescape.maps.model_map import ModelMap
from tracescape.trends.evidence import Evidence
from tracescape.trends.mann_kendall import discoveries
from tracescape.trends.map_trend import MapTrend, SeriesTest, percent_of_level
from tracescape.trends.slope_field import Estimate

_MOST_CELLS = 150  # that stand for a region
_COLUMNS = [
    *("region", "period", "method", "slope", "slope_lower", "slope_upper", "slope_percent", "tau"),
    *("p", "chance_rising", "significant", "n_stations", "difference"),
    *("share_rising", "share_falling"),
]


def regional_series(mapped: ModelMap, zones: list[Zone]) -> NDArray:
    """`[period, region]`, of the predicted mean."""
    parts = (
        mapped.read("mean", part)
        for part in chunks(mapped.cube.periods, VALUES_AT_ONCE // mapped.cube.cells)
    )
    return np.vstack([np.column_stack([zone.mean(values) for zone in zones]) for values in parts])


def regional_trends(
    series: NDArray,
    zones: list[Zone],
    grid: Grid,
    of_cells: MapTrend,
    evidence: Evidence,
    test: SeriesTest,
) -> pd.DataFrame:
    """A region is judged as a cell is. The shares of its area are those of the trend map."""
    table = test.run(series)
    slopes = test.slopes(series, table["slope"], evidence.is_relative)
    estimate, doubt = None, np.zeros(len(zones))
    if evidence.field:
        found = np.array([_estimate(zone, grid, of_cells, evidence) for zone in zones]).T
        estimate, doubt = Estimate(*found[:3]), found[3]
    table |= evidence.judge(estimate, slopes, doubt, test.trend.alpha)
    table["slope_percent"] = percent_of_level(table["slope"], slopes.level, evidence)
    table["significant"] = discoveries(table["p"], test.trend.alpha) & table["stable"]
    for name, sign in (("share_rising", 1), ("share_falling", -1)):
        cells = of_cells.fields["significant"] & (sign * of_cells.fields["slope"] > 0)
        table[name] = np.array([zone.mean(cells) for zone in zones])
    assert evidence.samples.cell is not None
    station_cells = evidence.samples.cell[np.unique(evidence.samples.station, return_index=True)[1]]
    return pd.DataFrame(table).assign(
        region=[zone.name for zone in zones],
        period=span_label(test.span),
        method=test.trend.method,
        n_stations=[np.isin(station_cells, zone.cells).sum() for zone in zones],
    )[_COLUMNS]


def _estimate(zone: Zone, grid: Grid, of_cells: MapTrend, evidence: Evidence) -> list[float]:
    """The region's slope, its sd and degrees of freedom, and the doubt in the region's level."""
    assert evidence.field
    weights = zone.km2
    if evidence.is_relative:
        weights = weights * of_cells.level[zone.cells].clip(min=1e-100)
    weights = weights / weights.sum()
    chosen, shares = np.arange(len(weights)), weights
    if len(weights) > _MOST_CELLS:
        # One cell at random from each stretch of equal weight.
        steps = np.arange(_MOST_CELLS) + np.random.default_rng(evidence.seed).random(_MOST_CELLS)
        drawn = np.searchsorted(weights.cumsum(), steps / _MOST_CELLS).clip(max=len(weights) - 1)
        chosen, counts = np.unique(drawn, return_counts=True)
        shares = counts / _MOST_CELLS
    cells, count = zone.cells[chosen], 1 / np.sum(weights**2)
    places = to_xyz(grid.lat[cells], grid.lon[cells])
    found = evidence.field.of_mean(places, shares, count)
    doubt = np.sum(shares * of_cells.doubt[cells]) * evidence.field.coherence(places, shares, count)
    return [found.slope.item(), found.sd.item(), found.freedom.item(), float(doubt)]
