"""Predict every sample from a fit that has not seen it, under one scheme."""

from pathlib import Path

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.job import run_rule
from tracescape.seeds import derive_seed
from tracescape.study.analysis import Holdout, Scheme
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target
from tracescape.study.time import Time
from tracescape.validation.cross import fold_splits, holdout_split, predict_held_out


def main(
    model: str,
    scheme: Scheme,
    repeat: int,
    samples: Path,
    settings: ModelSettings,
    target: Target,
    time: Time | None,
    folds: int,
    holdout: Holdout | None,
    seed: int,
    threads: int,
    predictions: Path,
) -> None:
    rows = store.load(Samples, samples)
    splits = (
        [holdout_split(rows, holdout, time)]
        if holdout
        else fold_splits(rows, scheme, folds, repeat, seed)
    )
    table = predict_held_out(
        settings, target, rows, splits, derive_seed(seed, model, scheme, repeat), threads
    )
    labels = {"model": model, "scheme": scheme, "repeat": repeat}
    table.assign(**labels)[[*labels, *table]].to_parquet(predictions)


if __name__ == "__main__":
    run_rule(main)
