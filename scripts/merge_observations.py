"""Join the sources into one value a station and period, and give each station its cell."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.placing import place_stations
from tracescape.job import run_rule
from tracescape.observations.merge import count_reasons, merge
from tracescape.observations.sources import Reading
from tracescape.spreadsheet import write_csv
from tracescape.study.observations import Source
from tracescape.study.time import Time


def main(
    readings: list[Path],
    grid: Path,
    upstream_area: Path | None,
    sources: list[Source],
    time: Time | None,
    outputs: dict[str, Path],
) -> None:
    cells = store.load(Grid, grid)
    areas = store.load(np.ndarray, upstream_area) if upstream_area else None

    def locate(stations: pd.DataFrame) -> np.ndarray:
        lat, lon, drainage = stations[["lat", "lon", "drainage_area"]].to_numpy(float).T
        return place_stations(cells, lat, lon, drainage, areas)

    merged = merge(store.load_all(Reading, readings), sources, time, locate)
    write_csv(merged.values, outputs["observations"])
    write_csv(merged.rejected, outputs["rejected"])
    merged.values.to_parquet(outputs["measured"])
    merged.stations.to_parquet(outputs["stations"])
    tally = {"used": int(merged.values.n_samples.sum()), "rejected": count_reasons(merged.rejected)}
    outputs["tally"].write_text(json.dumps(tally))


if __name__ == "__main__":
    run_rule(main)
