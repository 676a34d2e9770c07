"""Average or sum one predictor over each cell's catchment."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.network import FlowNetwork
from tracescape.grids.upstream import upstream_layer
from tracescape.grids.writing import write_layer
from tracescape.job import run_rule
from tracescape.study.grids import Imputation, Predictor
from tracescape.study.time import Time


def main(
    name: str,
    grid: Path,
    network: Path,
    predictor: Predictor,
    time: Time | None,
    imputation: Imputation,
    layer: Path,
    netcdf: Path,
) -> None:
    upstream = upstream_layer(name, predictor, store.load(FlowNetwork, network), time, imputation)
    store.save(upstream, layer)
    write_layer(upstream, store.load(Grid, grid), netcdf)


if __name__ == "__main__":
    run_rule(main)
