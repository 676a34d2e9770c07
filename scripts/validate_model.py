"""Predict every sample from a fit that has not seen it, under one scheme."""

from pathlib import Path

import pandas as pd

from tracescape.core.samples import Samples
from tracescape.core.seeds import derive_seed
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.io import store
from tracescape.model_selection.splitters import Folds
from tracescape.pipeline.job import run_rule
from tracescape.pipeline.models import StudyModel
from tracescape.pipeline.validating import predict_outside_table, scheme_splits
from tracescape.study.models import ModelSettings
from tracescape.validation.outside import Outside
from tracescape.validation.settings import Holdout, Scheme


def main(
    model: str,
    scheme: Scheme,
    repeat: int,
    samples: Path,
    stations: Path | None,
    outside: Path | None,
    drawn: Path | None,
    settings: ModelSettings,
    target: Target,
    time: Time | None,
    folds: int,
    holdout: Holdout | None,
    limits: list[float],
    intervals: bool,
    seed: int,
    threads: int,
    predictions: Path,
) -> None:
    rows, own_seed = store.load(Samples, samples), derive_seed(seed, model, scheme, repeat)
    unfitted = StudyModel(settings, target, rows)
    if outside:
        table = predict_outside_table(
            unfitted, store.load(Outside, outside), own_seed, threads, limits
        )
    else:
        places = pd.read_parquet(stations) if stations else None
        given = store.load(Folds, drawn) if drawn else None
        splits = scheme_splits(rows, scheme, folds, repeat, seed, time, holdout, places, given)
        table = unfitted.predict_held_out(splits, own_seed, threads, limits, intervals)
        if given and given.names:
            table["fold"] = [given.names[number - 1] for number in table.fold]
    labels = {"model": model, "scheme": scheme, "repeat": repeat, "outside": bool(outside)}
    table.assign(**labels)[[*labels, *table]].to_parquet(predictions)


if __name__ == "__main__":
    run_rule(main)
