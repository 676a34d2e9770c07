"""Map the depth to the water table."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.water_table import water_depth
from tracescape.grids.writing import write_layer
from tracescape.job import run_rule
from tracescape.spreadsheet import write_csv
from tracescape.study.grids import Predictor


def main(
    name: str, grid: Path, predictor: Predictor, layer: Path, netcdf: Path, rejected: Path
) -> None:
    cells = store.load(Grid, grid)
    depth, unused = water_depth(name, predictor, cells)
    store.save(depth, layer)
    write_layer(depth, cells, netcdf)
    write_csv(unused, rejected)


if __name__ == "__main__":
    run_rule(main)
