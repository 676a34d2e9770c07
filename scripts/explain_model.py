"""Rank what drives a model, and trace its response to the leading predictors."""

from pathlib import Path

import pandas as pd

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.job import run_rule
from tracescape.models.fitting import Fitted
from tracescape.seeds import derive_seed
from tracescape.spreadsheet import write_csv
from tracescape.study.analysis import Importance
from tracescape.validation.importance import permutation_importance
from tracescape.validation.response import response_curves


def main(
    fitted: Path,
    samples: Path,
    settings: Importance,
    groups: dict[str, list[str]],
    seed: int,
    threads: int,
    importance: Path,
    curves: Path,
) -> None:
    scorer, rows = store.load(Fitted, fitted).scorer, store.load(Samples, samples)
    seed = derive_seed(seed, "importance")
    tables = [
        permutation_importance(scorer, rows, groups, method, seed, threads)
        for method in settings.methods
    ]
    write_csv(pd.concat(tables), importance)
    ranked = tables[0].query("level == 'predictor'").name
    write_csv(response_curves(scorer, rows, list(ranked), settings.curves, seed, threads), curves)


if __name__ == "__main__":
    run_rule(main)
