"""The report's interactive map: what the page needs to draw it."""

import json
import re
from contextlib import ExitStack
from typing import Any

import netCDF4

from tracescape.bundle import BUNDLE
from tracescape.core.grid import Grid
from tracescape.core.periods import periods
from tracescape.core.steps import STEPS
from tracescape.core.time import span_label
from tracescape.io.rasters.crs import parse_crs
from tracescape.pipeline.results import trend_maps
from tracescape.report.findings import Findings
from tracescape.report.map_figures import aspect
from tracescape.report.packing import pack_integers
from tracescape.report.parts import plain_unit
from tracescape.report.thinning import Thinned, pixel_size, thin
from tracescape.report.viewer_layers import layers_of
from tracescape.report.viewer_places import (
    area_outline,
    cell_km,
    degree_net,
    pack_stations,
    region_outlines,
    valid_pixels,
)

_LEAFLET = BUNDLE / "resources" / "leaflet-1.9.4"
_OF_MAP = ("prediction", "lower", "upper", "applicable", "dissimilarity")
_OF_TREND = ("slope", "significant", "difference")


def viewer(found: Findings, budget: int) -> dict[str, Any]:
    """A part of a section, whose data take about `budget` characters at most."""
    study, grid, target = found.study, found.grid, found.study.target
    times = periods(study.time) if study.time else None
    pixel = pixel_size(grid)
    valid = valid_pixels(grid, pixel)
    places = {
        "valid": pack_integers(valid),
        "stations": pack_stations(found, times),
        "outlines": [area_outline(valid, pixel), region_outlines(grid, found.outlines)],
        "net": None if grid.geographic else degree_net(grid),
    }
    thinned = _thinned(found, max(budget - len(json.dumps(places)), budget // 8))
    span = span_label(study.trend_spans[0]) if study.trend_spans else ""
    data = {
        **places,
        **thinned.packed,
        "blocks": thinned.blocks,
        "grid": _frame(grid) | {"step": thinned.step, "pixel": pixel},
        "perYear": STEPS[study.time.step].per_year if study.time else 1,
        "periods": [] if times is None else [found.period_label(str(day)) for day in times],
        "label": found.label,
        "unit": plain_unit(target.unit),
        "prediction": found.prediction_in_words,
        "span": span,
        "hasUndetected": bool(found.observations.eval("censored == n_samples").any()),
        "threshold": target.threshold,
        "layers": layers_of(found, thinned.values, span),
    }
    return {
        "kind": "viewer",
        "data": data,
        "caption": _caption(found, thinned),
        "example": _example_position(grid),
        "leaflet": _library(),
    }


def _thinned(found: Findings, budget: int) -> Thinned:
    study, grid = found.study, found.grid
    wanted = {f"maps/{study.first_model}.nc": _OF_MAP}
    variables: dict[str, Any] = {}
    with ExitStack() as stack:
        for path, names in (wanted | dict.fromkeys(trend_maps(study)[:1], _OF_TREND)).items():
            file = stack.enter_context(netCDF4.Dataset(found.folder / path))
            variables |= {name: file[name] for name in names if name in file.variables}
        return thin(variables, grid, grid.cells[found.stations.cell], budget)


def _frame(grid: Grid) -> dict[str, Any]:
    """`stretch` is a cell's width over its height, on the ground in the middle of the area."""
    return {
        "shape": grid.shape,
        "west": grid.west,
        "north": grid.north,
        "dx": grid.dx,
        "dy": grid.dy,
        "geographic": grid.geographic,
        "unit": parse_crs(grid.crs).axis_info[0].unit_name.replace("metre", "m"),
        "cellKm": cell_km(grid),
        "stretch": grid.dx / grid.dy / aspect(grid),
    }


def _example_position(grid: Grid) -> str:
    """A cell's, as a reader would type it."""
    middle = len(grid) // 2
    decimals = 2 if cell_km(grid) > 5 else 4
    return f"{grid.lat[middle]:.{decimals}f}, {(grid.lon[middle] + 180) % 360 - 180:.{decimals}f}"


def _caption(found: Findings, thinned: Thinned) -> str:
    model, target = found.study.first_model, found.study.target
    sentences = [f"The map by `{model}`."]
    if target.threshold is None:
        sentences.append("Nine in ten new measurements should lie in the 90% interval.")
    else:
        sentences.append("The 90% interval bounds the true probability.")
    if target.transform != "none":
        sentences.append(
            "The prediction is a median: a measurement is as likely to lie above it as below."
        )
    if (step := thinned.step) > 1:
        sentences.append(
            f"To keep this file small, the map is coarsened: each block of {step} × {step} cells "
            "shows the cell nearest its middle."
        )
    sentences.append(
        f"Values are rounded to about {thinned.digits} digits, and each digit that is shown holds. "
        f"`maps/{model}.nc` has them in full."
    )
    return " ".join(sentences)


def _library() -> dict[str, str]:
    script, style, licence = (
        (_LEAFLET / name).read_text(encoding="utf-8")
        for name in ("leaflet.js", "leaflet.css", "LICENSE")
    )
    # The source map is not embedded, and developer tools would look for it.
    script = re.sub(r"//# sourceMappingURL=\S+", "", script)
    return {"script": script, "style": style, "licence": licence}
