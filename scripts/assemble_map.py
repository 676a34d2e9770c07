"""Join a model's blocks into its map file."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.job import run_rule
from tracescape.maps.assembly import write_map
from tracescape.maps.cube import Cube
from tracescape.study.target import Target
from tracescape.study.time import Time


def main(
    study: str,
    model: str,
    blocks: list[Path],
    dissimilarity: list[Path],
    grid: Path,
    limits: list[float],
    time: Time | None,
    target: Target,
    netcdf: Path,
) -> None:
    title = f"{study}: {target.name}, by the model {model}"
    cube, unlike = Cube.load(blocks), Cube.load(dissimilarity)
    write_map(cube, unlike, store.load(Grid, grid), time, target, limits, title, netcdf)


if __name__ == "__main__":
    run_rule(main)
