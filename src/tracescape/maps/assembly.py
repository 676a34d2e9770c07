"""The map files."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tracescape.core.grid import Grid
from tracescape.core.periods import periods
from tracescape.core.target import Exceedance, Target
from tracescape.core.time import Time
from tracescape.io.writing import Read, grid_file
from tracescape.maps.model_map import Dissimilarity, ModelMap
from tracescape.maps.summaries import Summary
from tracescape.uncertainty.calibration import LEVEL, Field

_BOUNDS = {
    "lower": f"lower end of the {LEVEL:.0%} prediction interval",
    "upper": f"upper end of the {LEVEL:.0%} prediction interval",
    "sd": "standard deviation of the error",
}


def write_map(
    mapped: ModelMap,
    dissimilarity: Dissimilarity,
    grid: Grid,
    time: Time | None,
    target: Target,
    limits: Sequence[float],
    title: str,
    path: Path,
) -> None:
    variables: list[tuple[str, Read, str, str]] = [
        (str(field), partial(mapped.read, field), meaning, target.outcome.unit)
        for field, meaning in _meanings(target).items()
    ]
    variables += [
        ("dissimilarity", dissimilarity.read, "dissimilarity index of the predictors", "1"),
        ("applicable", dissimilarity.applicable, "within the area of applicability", "1"),
    ]
    for limit in limits:
        name, meaning = f"above_{limit:g}", f"chance of {limit:g} {target.unit} or more"
        variables.append((re.sub(r"\W", "_", name), partial(mapped.read, limit), meaning, "1"))
    with grid_file(path, grid, title=title) as file:
        if time:
            file.add_time(periods(time))
        for name, read, meaning, unit in variables:
            file.write_in_parts(name, read, long_name=meaning, units=unit)


def _meanings(target: Target) -> dict[Field, str]:
    if isinstance(target.outcome, Exceedance):
        band = f"of the {LEVEL:.0%} interval of the probability"
        bounds: dict[Field, str] = {"lower": f"lower bound {band}", "upper": f"upper bound {band}"}
        return {"prediction": target.outcome.name, **bounds}
    bounds = {"lower": _BOUNDS["lower"], "upper": _BOUNDS["upper"]}
    if target.transform == "none":
        return {"prediction": f"predicted {target.name}", **bounds}
    mean = f"predicted mean {target.name}"
    return {"prediction": f"predicted median {target.name}", **bounds, "mean": mean}


def write_annual(
    summary: Summary, grid: Grid, time: Time, meaning: str, unit: str, path: Path
) -> None:
    """Of whole years only."""
    first, last = np.flatnonzero(np.isin(summary.years, time.whole_years()))[[0, -1]]
    whole = slice(first, last + 1)
    with grid_file(path, grid, title=meaning) as file:
        file.add_time((summary.years[whole] - 1970).astype("datetime64[Y]"))
        file.write("mean", summary.annual[whole], long_name=meaning, units=unit)
        for name, values in summary.annual_bounds.items():
            file.write(name, values[whole], long_name=f"{meaning}: {_BOUNDS[name]}", units=unit)
