"""Fit a model to each period of one year, and predict every cell."""

import json
from pathlib import Path

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.maps.prediction import map_year
from tracescape.models.fitting import Learner, Part
from tracescape.periods import periods
from tracescape.seeds import derive_seed
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target
from tracescape.study.time import Time


def main(
    model: str,
    year: int,
    samples: Path,
    fallback: Path | None,
    grid: Path,
    layers: list[Path],
    settings: ModelSettings,
    target: Target,
    time: Time,
    seed: int,
    threads: int,
    fitted: Path,
    block: Path,
    details: Path,
) -> None:
    rows = store.load(Samples, samples)
    parts = Learner.of(settings, target, rows).fit_year(
        rows, year, derive_seed(seed, model), threads
    )
    store.save(parts, fitted)
    parts += [store.load(Part, fallback)] if fallback else []
    pieces, chosen = map_year(
        parts, store.load_all(Layer, layers), store.load(Grid, grid), periods(time), year, threads
    )
    store.save(pieces, block)
    details.write_text(json.dumps(chosen))


if __name__ == "__main__":
    run_rule(main)
