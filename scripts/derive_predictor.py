"""Compute a predictor that has no file."""

from datetime import date
from pathlib import Path
from typing import Any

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
    source: Path | None,
    what: Derivation,
    time: Time | None,
    start: date | None,
    layer: Path,
    netcdf: Path,
) -> None:
    cells = store.load(Grid, grid)
    origin: Any = store.load(object, source) if source else None
    derived = derive_layer(name, what, cells, time, start, origin)
    store.save(derived, layer)
    write_layer(derived, cells, netcdf)


if __name__ == "__main__":
    run_rule(main)
