"""Predict a range of cells for all periods."""

from pathlib import Path

import numpy as np

from tracescape import store
from tracescape.folds.block import Block
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.maps.cube import PredictedBlock
from tracescape.models.fitting import Fitted
from tracescape.periods import periods
from tracescape.plan.blocks import parse_range
from tracescape.study.time import Time


def main(
    cells: str,
    fitted: Path,
    grid: Path,
    layers: list[Path],
    time: Time | None,
    threads: int,
    block: Path,
) -> None:
    model, span = store.load(Fitted, fitted), parse_range(cells)
    predictors = Block.of_cells(
        store.load_all(Layer, layers), store.load(Grid, grid), span, periods(time)
    )
    scores = np.ascontiguousarray(model.scorer.scores(predictors, threads).T)
    store.save(PredictedBlock(0, span.start, scores, model.calibration), block)


if __name__ == "__main__":
    run_rule(main)
