"""Join the blocks of equally likely maps into their file."""

from pathlib import Path

from tracescape.core.grid import Grid
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.io import store
from tracescape.maps.cube import Tile
from tracescape.maps.drawn_maps import write_draws
from tracescape.pipeline.job import run_rule


def main(drawn: list[Path], grid: Path, time: Time | None, target: Target, netcdf: Path) -> None:
    write_draws(store.load_all(Tile, drawn), store.load(Grid, grid), time, target, netcdf)


if __name__ == "__main__":
    run_rule(main)
