"""Rank what drives a model, and trace its response to the leading predictors."""

import json
from pathlib import Path

import pandas as pd

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.job import run_rule
from tracescape.models.fitting import Fitted, Learner, Part
from tracescape.seeds import derive_seed
from tracescape.spreadsheet import write_csv
from tracescape.study.analysis import Importance
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target
from tracescape.validation import importance
from tracescape.validation.response import response_curves


def main(
    fitted: Path | None,
    details: Path,
    samples: Path,
    settings: ModelSettings,
    target: Target,
    wanted: Importance,
    groups: dict[str, list[str]],
    seed: int,
    threads: int,
    outputs: dict[str, Path],
) -> None:
    rows, seed = store.load(Samples, samples), derive_seed(seed, "importance")
    part = store.load(Part, fitted) if fitted else None
    sketch = Learner.of(settings, target, rows).sketch(part)
    methods = {
        "station": lambda: importance.at_held_out_stations(sketch, rows, groups, seed, threads),
        "oob": lambda: importance.out_of_bag(
            part, sketch.as_learned(sketch.training_rows(rows)), groups, seed
        ),
        "impurity": lambda: importance.from_impurity(
            json.loads(details.read_text())["impurity"], groups
        ),
    }
    tables = [methods[method]() for method in wanted.methods]
    write_csv(pd.concat(tables), outputs["importance"])
    model = Fitted([part]) if part else sketch.fit(rows, rows.time, seed, threads)
    predicted = model.predict(rows.block(), threads).ravel().astype(float)
    ranked, logarithmic = (
        list(tables[0].query("level == 'predictor'").name),
        target.transform != "none",
    )
    write_csv(
        response_curves(rows, predicted, ranked, wanted.curves, logarithmic, seed),
        outputs["curves"],
    )


if __name__ == "__main__":
    run_rule(main)
