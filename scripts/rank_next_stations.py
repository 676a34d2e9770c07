"""Rank the places where new stations would improve the first model's map the most."""

from pathlib import Path

import pandas as pd

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.samples import Samples
from tracescape.core.target import Target
from tracescape.io import store
from tracescape.io.spreadsheet import write_csv
from tracescape.maps.model_map import ModelMap
from tracescape.maps.summaries import Summary
from tracescape.next_stations.proposal import propose
from tracescape.next_stations.settings import NextStations
from tracescape.pipeline.job import run_rule
from tracescape.pipeline.models import StudyModel
from tracescape.study.models import ModelSettings
from tracescape.uncertainty.applicability import AreaOfApplicability


def main(
    blocks: list[Path],
    errors: Path,
    summary: Path,
    samples: Path,
    stations: Path,
    applicability: Path,
    layers: list[Path],
    grid: Path,
    wanted: NextStations,
    settings: ModelSettings,
    target: Target,
    limits: list[float],
    table: Path,
    rejected: Path,
) -> None:
    mapped, mean = ModelMap.load(blocks, errors), store.load(Summary, summary).maps["mean"]
    if len(mapped.errors.times) == 1:  # a single value is classed by its median
        mean = mapped.read("prediction")[0]
    ranked, left_out = propose(
        wanted,
        mapped.errors,
        mean,
        limits[0] if limits else None,
        StudyModel(settings, target, store.load(Samples, samples)).training,
        pd.read_parquet(stations),
        store.load(AreaOfApplicability, applicability),
        store.load_all(Layer, layers),
        store.load(Grid, grid),
    )
    write_csv(ranked, table)
    write_csv(left_out, rejected)


if __name__ == "__main__":
    run_rule(main)
