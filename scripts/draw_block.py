"""Draw equally likely values for a range of cells, in all periods."""

from pathlib import Path

from tracescape.core.grid import Grid
from tracescape.core.seeds import derive_seed
from tracescape.io import store
from tracescape.maps.drawn_maps import draw_tile
from tracescape.maps.model_map import ModelMap
from tracescape.pipeline.blocks import parse_range
from tracescape.pipeline.job import run_rule


def main(
    cells: str, blocks: list[Path], errors: Path, grid: Path, draws: int, seed: int, drawn: Path
) -> None:
    mapped, whole = ModelMap.load(blocks, errors), store.load(Grid, grid)
    tile = draw_tile(mapped, whole, parse_range(cells), draws, derive_seed(seed, "draws"))
    store.save(tile, drawn)


if __name__ == "__main__":
    run_rule(main)
