"""List the stations beside their cells, and check each predictor."""

from pathlib import Path

import pandas as pd

from tracescape import store
from tracescape.folds.matching import station_table
from tracescape.folds.samples import Samples
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.spreadsheet import write_csv
from tracescape.study.observations import Source
from tracescape.study.time import Time
from tracescape.validation.predictor_checks import check_predictors


def main(
    samples: Path,
    stations: Path,
    grid: Path,
    layers: list[Path],
    at_stations: dict[str, str],
    ground: dict[str, Source],
    time: Time | None,
    outputs: dict[str, Path],
) -> None:
    rows = store.load(Samples, samples)
    write_csv(station_table(pd.read_parquet(stations), rows, at_stations), outputs["table"])
    checks = check_predictors(
        rows, store.load_all(Layer, layers), ground, store.load(Grid, grid), time
    )
    write_csv(checks, outputs["predictors"])


if __name__ == "__main__":
    run_rule(main)
