"""Collect the out-of-fold predictions, and score them."""

from pathlib import Path

import pandas as pd

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.job import run_rule
from tracescape.spreadsheet import write_csv
from tracescape.study.target import Target
from tracescape.validation.metrics import residuals_by_year, score, scoring_scales


def main(parts: list[Path], samples: Path, target: Target, outputs: dict[str, Path]) -> None:
    predictions = pd.concat(map(pd.read_parquet, parts), ignore_index=True)
    scales = scoring_scales(target.transform, store.load(Samples, samples).y)
    write_csv(predictions, outputs["predictions"])
    write_csv(score(predictions, scales), outputs["metrics"])
    write_csv(residuals_by_year(predictions, scales), outputs["residuals"])


if __name__ == "__main__":
    run_rule(main)
