"""Average a model's map over years, seasons and spans."""

from pathlib import Path

from tracescape import store
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.grids.writing import write_geotiff
from tracescape.job import run_rule
from tracescape.maps.assembly import write_annual
from tracescape.maps.cube import Cube
from tracescape.maps.summaries import latitude_profile, summarise
from tracescape.periods import periods
from tracescape.spreadsheet import write_csv
from tracescape.study.target import Target
from tracescape.study.time import Span, Time


def main(
    blocks: list[Path],
    grid: Path,
    weights: Path | None,
    time: Time | None,
    target: Target,
    spans: tuple[Span, Span] | None,
    seasons: dict[str, list[int]],
    ratio: tuple[str, str] | None,
    outputs: dict[str, Path],
) -> None:
    cells, amounts = store.load(Grid, grid), store.load(Layer, weights) if weights else None
    summary = summarise(Cube.load(blocks), periods(time), spans, seasons, ratio, amounts)
    store.save(summary, outputs["summary"])
    write_csv(latitude_profile(summary.maps["mean"], cells), outputs["profile"])
    name, target_unit = target.mapped
    meaning = name + (f", weighted by {amounts.name}" if amounts else "")
    for kind, values in summary.maps.items():
        unit = {"change_percent": "%", "ratio": "1"}.get(kind, target_unit)
        write_geotiff(outputs[f"map_{kind}"], cells, values, f"{meaning}: {kind}", unit)
    if time and "annual" in outputs:
        write_annual(
            summary, cells, time, f"annual mean of {meaning}", target_unit, outputs["annual"]
        )


if __name__ == "__main__":
    run_rule(main)
