"""Put each observation beside its predictors, and plan the blocks."""

from pathlib import Path

import pandas as pd

from tracescape import store
from tracescape.errors import UserError
from tracescape.folds.matching import match_predictors
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.periods import within
from tracescape.plan.blocks import write_plan
from tracescape.study.time import Time


def main(
    measured: Path,
    stations: Path,
    grid: Path,
    layers: list[Path],
    at_stations: dict[str, str],
    time: Time | None,
    samples: Path,
    all_samples: Path,
    plan: Path,
) -> None:
    """`all_samples` also has those of a hold-out period outside the study's."""
    matched = match_predictors(
        pd.read_parquet(measured),
        pd.read_parquet(stations),
        store.load_all(Layer, layers),
        at_stations,
    )
    store.save(matched, all_samples)
    if time and not len(matched := matched[within(matched.time, (time.start, time.end))]):
        raise UserError(f"No observation falls in the study period, {time.start} to {time.end}.")
    store.save(matched, samples)
    write_plan(len(store.load(Grid, grid)), plan)


if __name__ == "__main__":
    run_rule(main)
