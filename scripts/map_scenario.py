"""Write a scenario's map, and its difference from the study's own."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.job import run_rule
from tracescape.maps.cube import Cube
from tracescape.maps.scenarios import write_scenario
from tracescape.study.target import Target
from tracescape.study.time import Time


def main(
    scenario: str,
    base: list[Path],
    blocks: list[Path],
    dissimilarity: list[Path],
    grid: Path,
    time: Time | None,
    target: Target,
    netcdf: Path,
    geotiff: Path,
) -> None:
    cubes = Cube.load(base), Cube.load(blocks), Cube.load(dissimilarity)
    write_scenario(scenario, cubes, store.load(Grid, grid), time, target, netcdf, geotiff)


if __name__ == "__main__":
    run_rule(main)
