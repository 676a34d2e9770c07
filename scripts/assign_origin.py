"""Map where each sample of unknown origin may have come from."""

from pathlib import Path

from tracescape.grids.outlining import read_zones
from tracescape.grids.settings import Regions
from tracescape.grids.zones import Zones
from tracescape.io import store
from tracescape.io.spreadsheet import write_csv
from tracescape.origin.assignment import assign_each, tabulate, written
from tracescape.origin.calibrated import Calibrated
from tracescape.origin.posterior import Assigner
from tracescape.pipeline.job import run_rule


def main(
    calibrated: Path,
    regions: Regions | None,
    posterior: Path,
    assignments: Path,
    odds: Path,
    zones: Path,
) -> None:
    found = store.load(Calibrated, calibrated)
    area, samples = found.area, found.unknown
    assert samples
    outlined = read_zones(regions, area.grid) if regions else Zones([], [])
    store.save(outlined, zones)
    assigned = assign_each(Assigner(found.model, area), samples.values, outlined.regions)
    assigned = written(assigned, area, list(samples.used["sample"]), posterior)
    by_sample, by_region = tabulate(assigned, samples, area, outlined.regions)
    write_csv(by_sample, assignments)
    write_csv(by_region, odds)


if __name__ == "__main__":
    run_rule(main)
