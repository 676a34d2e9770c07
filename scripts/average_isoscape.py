"""Average a model's map over some months of every year, with the error of that mean."""

from pathlib import Path

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.io import store
from tracescape.io.writing import write_geotiff
from tracescape.maps.model_map import ModelMap
from tracescape.maps.summaries import mean_of_months
from tracescape.pipeline.job import run_rule


def main(
    months: str,
    blocks: list[Path],
    errors: Path,
    grid: Path,
    weights: Path | None,
    mean: Path,
    sd: Path,
) -> None:
    cells, amounts = store.load(Grid, grid), store.load(Layer, weights) if weights else None
    numbers = [int(month) for month in months.split("-")]
    maps = mean_of_months(ModelMap.load(blocks, errors), numbers, amounts)
    for path, values in zip((mean, sd), maps, strict=True):
        write_geotiff(path, cells, values, f"of the months {months}", "")


if __name__ == "__main__":
    run_rule(main)
