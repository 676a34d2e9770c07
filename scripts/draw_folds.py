"""Draw the folds that depend on the map or its rivers."""

from pathlib import Path

from tracescape import store
from tracescape.folds.samples import Samples
from tracescape.folds.spatial import basin_folds, map_places, spatial_folds
from tracescape.grids.grid import Grid
from tracescape.grids.network import FlowNetwork
from tracescape.job import run_rule
from tracescape.seeds import derive_seed


def main(
    samples: Path, grid: Path, network: Path | None, folds: int, seed: int, drawn: Path
) -> None:
    rows = store.load(Samples, samples)
    if network:
        fold = basin_folds(rows, store.load(FlowNetwork, network).downstream, folds)
    else:
        mapped = map_places(store.load(Grid, grid))
        fold = spatial_folds(rows, mapped, folds, derive_seed(seed, "spatial"))
    store.save(fold, drawn)


if __name__ == "__main__":
    run_rule(main)
