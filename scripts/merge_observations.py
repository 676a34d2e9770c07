"""Join the sources into one value a station and period, and give each station its cell."""

from pathlib import Path

from tracescape.core.grid import Grid
from tracescape.core.signs import Quantity
from tracescape.core.time import Time
from tracescape.grids.placing import UpstreamAreas, locator
from tracescape.grids.sample_weights import sample_weights
from tracescape.grids.settings import Predictor
from tracescape.io import store
from tracescape.io.spreadsheet import write_csv
from tracescape.observations.diagnosis import tally
from tracescape.observations.merge import COLUMNS, merge, require_station_columns
from tracescape.observations.merge_settings import Merging, Screening
from tracescape.observations.record_cautions import record_cautions
from tracescape.observations.settings import Source
from tracescape.observations.sources import Reading
from tracescape.pipeline.job import run_rule


def main(
    readings: list[Path],
    grid: Path,
    upstream_area: Path | None,
    sources: list[Source],
    unit: str,
    signed: bool | None,
    time: Time | None,
    merging: Merging | None,
    screening: Screening | None,
    weights: Predictor | None,
    carried: dict[str, bool],
    by: list[str],
    outputs: dict[str, Path],
) -> None:
    cells = store.load(Grid, grid)
    locate = locator(cells, store.load(UpstreamAreas, upstream_area).km2 if upstream_area else None)
    amounts = sample_weights(weights, cells, time) if weights else None
    read, quantity = store.load_all(Reading, readings), Quantity(unit, signed)
    merged = merge(read, sources, time, locate, merging, screening, amounts, quantity, carried)
    require_station_columns(merged.stations, by, "validation.by")
    write_csv(merged.values[COLUMNS], outputs["observations"])
    write_csv(merged.rejected, outputs["rejected"])
    write_csv(merged.flagged, outputs["flagged"])
    merged.values.assign(is_amount=merged.is_amount).to_parquet(outputs["measured"])
    merged.stations.to_parquet(outputs["stations"])
    cautions = merged.cautions + record_cautions(merged.values, time)
    tally(merged.values.n_samples.sum(), merged.rejected, cautions).write(outputs["tally"])


if __name__ == "__main__":
    run_rule(main)
