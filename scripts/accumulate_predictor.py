"""Average or sum one predictor over each cell's catchment."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.network import FlowNetwork
from tracescape.grids.predictors import prepare_layer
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
    assert predictor.upstream
    rivers = store.load(FlowNetwork, network)
    # Gaps in the study area are judged with the cells' own values. Beyond it they are imputed.
    lenient = (
        predictor.model_copy(update={"fill": 0.0 if predictor.per else "knn"})
        if predictor.fill is None
        else predictor
    )
    local = prepare_layer(name, lenient, rivers.routing, time, imputation)
    upstream = rivers.accumulate(local, predictor.upstream)
    store.save(upstream, layer)
    write_layer(upstream, store.load(Grid, grid), netcdf)


if __name__ == "__main__":
    run_rule(main)
