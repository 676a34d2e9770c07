"""The map files."""

from pathlib import Path

import numpy as np

from tracescape.grids.grid import Grid
from tracescape.grids.writing import grid_file
from tracescape.maps.cube import Cube
from tracescape.maps.summaries import Summary
from tracescape.models.calibration import LEVEL, Field
from tracescape.parallel import chunks
from tracescape.periods import periods
from tracescape.study.target import Target
from tracescape.study.time import Time


def write_map(
    cube: Cube, grid: Grid, time: Time | None, target: Target, title: str, path: Path
) -> None:
    transformed = target.transform != "none"
    fields: dict[Field, str] = {
        "prediction": f"predicted {'median ' if transformed else ''}{target.name}",
        "lower": f"lower end of the {LEVEL:.0%} prediction interval",
        "upper": f"upper end of the {LEVEL:.0%} prediction interval",
    }
    if target.threshold is not None:
        fields = {"prediction": target.mapped[0]}
    if transformed:
        fields["mean"] = f"predicted mean {target.name}"
    with grid_file(path, grid, title=title) as file:
        if time:
            file.add_time(periods(time))
        for field, meaning in fields.items():
            for part in chunks(cube.periods, file.steps_at_once):
                values = cube.read(field, part)
                file.write(
                    field,
                    values if time else values[0],
                    part.start,
                    long_name=meaning,
                    units=target.mapped[1],
                )


def write_annual(
    summary: Summary, grid: Grid, time: Time, meaning: str, unit: str, path: Path
) -> None:
    """Of whole years only."""
    whole = np.isin(summary.years, time.whole_years())
    with grid_file(path, grid, title=meaning) as file:
        file.add_time((summary.years[whole] - 1970).astype("datetime64[Y]"))
        file.write("mean", summary.annual[whole], long_name=meaning, units=unit)
