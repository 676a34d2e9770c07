"""Average the map by region, year and season, and rank the hotspots."""

from pathlib import Path

import pandas as pd

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.seeds import derive_seed
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.grids.zones import Zone, Zones, whole_area
from tracescape.io import store
from tracescape.io.spreadsheet import write_csv
from tracescape.maps.model_map import ModelMap
from tracescape.maps.regional_intervals import RegionalIntervals
from tracescape.maps.regional_table import Population, regional_table, seasonal_table
from tracescape.maps.regions import hotspots
from tracescape.maps.station_counts import station_counts
from tracescape.maps.summaries import Summary
from tracescape.pipeline.job import run_rule


def main(
    summary: Path,
    blocks: list[Path],
    errors: Path,
    grid: Path,
    zones: Path | None,
    weights: Path | None,
    population: Path | None,
    population_is_count: bool,
    stations: Path,
    observations: Path,
    time: Time | None,
    target: Target,
    seasons: dict[str, list[int]],
    ratio: tuple[str, str] | None,
    seed: int,
    table: Path,
    whole: Path,
    by_season: Path,
    ranking: Path,
) -> None:
    means, cells = store.load(Summary, summary), store.load(Grid, grid)
    regions = store.load(Zones, zones).regions if zones else []
    amounts = store.load(Layer, weights) if weights else None
    people = Population(store.load(Layer, population), population_is_count) if population else None
    mapped, own_seed = ModelMap.load(blocks, errors), derive_seed(seed, "regions")
    intervals = RegionalIntervals(mapped, means, cells, amounts, own_seed)
    network = pd.read_parquet(stations), pd.read_parquet(observations)

    def table_of(some: list[Zone]) -> pd.DataFrame:
        counts = station_counts(some, cells, *network, time)
        return regional_table(intervals, some, target, counts, people)

    of_whole = table_of([whole_area(cells)])
    write_csv(of_whole, whole)
    write_csv(table_of(regions) if regions else of_whole, table)
    write_csv(seasonal_table(intervals, [whole_area(cells), *regions], seasons, ratio), by_season)
    write_csv(hotspots(means.maps["mean"], means.maps["applicable"], cells, regions), ranking)


if __name__ == "__main__":
    run_rule(main)
