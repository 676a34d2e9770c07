"""Compute a predictor that has no file."""

from datetime import date
from pathlib import Path

import numpy as np

from tracescape import store
from tracescape.grids.derived import derive_layer
from tracescape.grids.grid import Grid
from tracescape.grids.writing import write_layer
from tracescape.job import run_rule
from tracescape.study.grids import Derivation
from tracescape.study.time import Time


def main(
    name: str,
    grid: Path,
    upstream_area: Path | None,
    what: Derivation,
    time: Time | None,
    start: date | None,
    layer: Path,
    netcdf: Path,
) -> None:
    cells = store.load(Grid, grid)
    areas = store.load(np.ndarray, upstream_area) if upstream_area else None
    derived = derive_layer(name, what, cells, time, start, areas)
    store.save(derived, layer)
    write_layer(derived, cells, netcdf)


if __name__ == "__main__":
    run_rule(main)
