"""Predict a range of cells for all periods."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.maps.prediction import predict_pieces
from tracescape.models.fitting import Fitted, Part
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
    model, predictors = Fitted([store.load(Part, fitted)]), store.load_all(Layer, layers)
    pieces = predict_pieces(
        model,
        predictors,
        store.load(Grid, grid),
        parse_range(cells),
        periods(time),
        slice(None),
        threads,
    )
    store.save(pieces, block)


if __name__ == "__main__":
    run_rule(main)
