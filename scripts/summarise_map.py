"""Average a model's map over time, and compare two spans of it."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.writing import write_geotiff
from tracescape.job import run_rule
from tracescape.maps.cube import Cube
from tracescape.maps.summaries import latitude_profile, summarise
from tracescape.periods import periods
from tracescape.spreadsheet import write_csv
from tracescape.study.target import Target
from tracescape.study.time import Span, Time


def main(
    blocks: list[Path],
    grid: Path,
    time: Time | None,
    target: Target,
    spans: tuple[Span, Span] | None,
    outputs: dict[str, Path],
) -> None:
    cells = store.load(Grid, grid)
    summary = summarise(Cube.load(blocks), periods(time), spans)
    store.save(summary, outputs["summary"])
    write_csv(latitude_profile(summary.maps["mean"], cells), outputs["profile"])
    for name, values in summary.maps.items():
        unit = "%" if name == "change_percent" else target.unit
        write_geotiff(outputs[name], cells, values, f"{target.name}: {name}", unit)


if __name__ == "__main__":
    run_rule(main)
