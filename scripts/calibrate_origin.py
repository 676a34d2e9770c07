"""Read the isoscapes and the samples, then calibrate and validate on those of known origin."""

from pathlib import Path

from tracescape.io import store
from tracescape.io.rasters.settings import GeoFile
from tracescape.io.spreadsheet import write_csv
from tracescape.origin.calibrated import Calibrated
from tracescape.origin.settings import Origin
from tracescape.pipeline.job import run_rule


def main(
    settings: Origin,
    means: list[Path],
    sds: list[Path],
    calibration: Path,
    fits: Path,
    validation: Path,
    rejected: Path,
    tally: Path,
    grid: Path,
    calibrated: Path,
) -> None:
    rasters = dict(settings.isoscapes)
    from_studies = [tracer for tracer, isoscape in rasters.items() if isoscape.study]
    for tracer, mean, sd in zip(from_studies, means, sds, strict=True):
        files = {"mean": GeoFile(path=str(mean)), "sd": GeoFile(path=str(sd))}
        rasters[tracer] = rasters[tracer].model_copy(update=files)
    found = Calibrated.of(settings.model_copy(update={"isoscapes": rasters}))
    write_csv(found.calibration, calibration)
    write_csv(found.fits, fits)
    write_csv(found.validation, validation)
    write_csv(found.rejected, rejected)
    found.tally.write(tally)
    store.save(found.area.grid, grid)
    store.save(found, calibrated)


if __name__ == "__main__":
    run_rule(main)
