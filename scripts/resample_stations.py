"""Map again from halves of the stations, to see which trends hold up."""

from pathlib import Path

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.job import run_rule
from tracescape.models.fitting import Fitted
from tracescape.periods import periods
from tracescape.seeds import derive_seed
from tracescape.study.time import Time
from tracescape.trends.halves import map_halves


def main(
    fitted: Path,
    samples: Path,
    grid: Path,
    layers: list[Path],
    time: Time,
    seed: int,
    threads: int,
    halves: Path,
) -> None:
    differences = map_halves(
        store.load(Fitted, fitted).scorer,
        store.load(Samples, samples),
        store.load_all(Layer, layers),
        store.load(Grid, grid),
        periods(time),
        derive_seed(seed, "halves"),
        threads,
    )
    store.save(differences, halves)


if __name__ == "__main__":
    run_rule(main)
