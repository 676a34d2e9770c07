"""Fit one model to all samples."""

import json
from pathlib import Path

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.job import run_rule
from tracescape.models.fitting import fit_model
from tracescape.seeds import derive_seed
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target


def main(
    model: str,
    samples: Path,
    settings: ModelSettings,
    target: Target,
    seed: int,
    threads: int,
    fitted: Path,
    details: Path,
) -> None:
    result = fit_model(
        settings, target, store.load(Samples, samples), derive_seed(seed, model), threads
    )
    store.save(result, fitted)
    details.write_text(
        json.dumps({"power": result.scorer.transform.power, **result.scorer.model.details()})
    )


if __name__ == "__main__":
    run_rule(main)
