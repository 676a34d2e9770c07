"""Each region's figures by year, with their intervals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.layer import Layer
from tracescape.core.target import Exceedance, Target
from tracescape.grids.zones import Zone
from tracescape.maps.regional_intervals import Figure, RegionalIntervals
from tracescape.maps.summaries import Summary, yearly_weights

_ALL_MONTHS = "all months"


def regional_means(summary: Summary, zones: Sequence[Zone], dated: bool) -> pd.DataFrame:
    """By region and year. `n_periods` shows a year that the study covers only in part."""

    def by_row(figure: Callable[[Zone], NDArray]) -> NDArray:
        return np.concatenate([figure(zone) for zone in zones])

    years, inside = len(summary.years), summary.inside
    return pd.DataFrame(
        {
            "region": np.repeat([zone.name for zone in zones], years),
            "period": np.tile(summary.years, len(zones)) if dated else None,
            "mean": by_row(lambda zone: zone.mean(summary.annual)),
            "median": by_row(lambda zone: zone.quantile(summary.annual, 0.5)),
            "area_km2": np.repeat([zone.km2.sum() for zone in zones], years),
            "n_periods": np.tile(summary.periods_in_year, len(zones)),
            "share_applicable": np.nan if inside is None else by_row(lambda z: z.mean(inside)),
            "area_sd": by_row(lambda zone: zone.sd(summary.annual)),
            "area_p05": by_row(lambda zone: zone.quantile(summary.annual, 0.05)),
            "area_p95": by_row(lambda zone: zone.quantile(summary.annual, 0.95)),
        }
    )


def seasonal_means(
    summary: Summary, zones: Sequence[Zone], seasons: Sequence[str], ratio: tuple[str, str] | None
) -> pd.DataFrame:
    """Over the whole study period, by region. The `ratio` is that of the region's two means."""
    maps = [(_ALL_MONTHS, summary.maps["mean"]), *((name, summary.maps[name]) for name in seasons)]
    rows: list[tuple] = []
    for zone in zones:
        rows += [(zone.name, name, zone.mean(values), zone.sd(values)) for name, values in maps]
        if ratio:
            above, below = (zone.mean(summary.maps[name]) for name in ratio)
            quotient = above / below if below > 0 else np.nan
            rows.append((zone.name, "/".join(ratio), quotient, np.nan))
    return pd.DataFrame(rows, columns=["region", "season", "mean", "area_sd"])


def seasonal_table(
    intervals: RegionalIntervals,
    zones: Sequence[Zone],
    seasons: Mapping[str, Sequence[int]],
    ratio: tuple[str, str] | None,
) -> pd.DataFrame:
    """With the interval of each mean. The first zone is the whole area, which is sampled apart."""
    maps = intervals.summary.maps
    table = seasonal_means(intervals.summary, zones, list(seasons), ratio)
    table["lower"] = table["upper"] = np.nan
    months = [range(1, 13), *seasons.values()]
    means = np.array([maps[name] for name in ("mean", *seasons)])
    parts = [intervals.of_seasons(some, months, means) for some in (zones[:1], zones[1:]) if some]
    ends = np.concatenate(parts, axis=2)
    for season, name in enumerate((_ALL_MONTHS, *seasons)):
        table.loc[table.season == name, ["lower", "upper"]] = ends[:, season].T
    return table


@dataclass(frozen=True)
class Population:
    layer: Layer  # a density
    is_per_km2: bool  # and so can be summed to a number of people

    def density(self, intervals: RegionalIntervals) -> NDArray:
        """`[year, cell]`, in the middle of each year."""
        grid, times = intervals.grid, intervals.mapped.errors.times
        middles = [times[row > 0][np.sum(row > 0) // 2] for row in yearly_weights(times)[1]]
        return np.fmax(self.layer.at(np.arange(len(grid))[None], np.array(middles)[:, None]), 0)


def regional_table(
    intervals: RegionalIntervals,
    zones: Sequence[Zone],
    target: Target,
    stations: NDArray,
    population: Population | None = None,
) -> pd.DataFrame:
    """`stations` is their number by `[zone, year]`."""
    summary = intervals.summary
    table = regional_means(summary, zones, not np.isnat(intervals.mapped.errors.times).all())
    maps: dict[Figure, NDArray] = {"mean": summary.annual}
    maps.update(summary.annual_chances.items())
    # The mean of a threshold's probabilities is the share that reaches it.
    shares: dict[float, Figure] = {limit: limit for limit in summary.annual_chances}
    if isinstance(target.outcome, Exceedance):
        shares[target.outcome.threshold] = "mean"

    def add(column: str, estimates: NDArray, bounds: NDArray) -> None:
        for ending, values in zip(("", "_lower", "_upper"), (estimates, *bounds), strict=True):
            table[column + ending] = values.T.ravel()

    figures = {name: np.column_stack([z.mean(own) for z in zones]) for name, own in maps.items()}
    bounds = intervals.of(zones, figures)
    table["lower"], table["upper"] = (end.T.ravel() for end in bounds["mean"])
    table["n_stations"] = stations.ravel()
    for limit, name in shares.items():
        add(f"share_above_{limit:g}", figures[name], bounds[name])
    if population and shares:
        density = population.density(intervals)
        figures = {name: _by_people(maps[name], density, zones) for name in shares.values()}
        usual = density.mean(axis=0) + 1e-30  # a region without people is sampled by area
        bounds = intervals.of([replace(z, km2=z.km2 * usual[z.cells]) for z in zones], figures)
        for limit, name in shares.items():
            add(f"population_share_above_{limit:g}", figures[name], bounds[name])
        if population.is_per_km2:
            people = np.column_stack([zone.mean(density) * zone.km2.sum() for zone in zones])
            table["population"] = people.T.ravel()
            for limit, name in shares.items():
                exposed, ends = (
                    np.where(people, people * own[name], 0) for own in (figures, bounds)
                )
                add(f"population_above_{limit:g}", exposed, ends)
    return table


def _by_people(chances: NDArray, density: NDArray, zones: Sequence[Zone]) -> NDArray:
    """`[year, zone]`, which is blank where nobody lives."""
    exposed, people = (
        np.column_stack([zone.mean(values) for zone in zones])
        for values in (chances * density, density)
    )
    return exposed / np.where(people > 0, people, np.nan)
