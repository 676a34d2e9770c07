"""Describe each cell by all predictors, for imputation from the cells that are most alike."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.predictors import predictor_space
from tracescape.job import run_rule
from tracescape.study.grids import Predictor
from tracescape.study.time import Time


def main(grid: Path, predictors: dict[str, Predictor], time: Time | None, space: Path) -> None:
    store.save(predictor_space(predictors, store.load(Grid, grid), time), space)


if __name__ == "__main__":
    run_rule(main)
