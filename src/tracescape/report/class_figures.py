"""Maps of vulnerability classes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import rasterio
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from tracescape.report import map_figures
from tracescape.report.findings import Findings
from tracescape.report.style import GREY
from tracescape.vulnerability.classes import COLOURS, NAMES

_COLOURS = ListedColormap(np.array(COLOURS) / 255)
_OUTLINE_WIDTH = 0.7


def read_classes(found: Findings, name: str) -> NDArray:
    with rasterio.open(found.folder / name) as file:
        return file.read(1).ravel()[found.grid.cells]


def class_map(found: Findings, breaks: Sequence[float]) -> Figure:
    """The first model's classes and zones, with the stations on them or beside them."""
    study = found.study
    classes = read_classes(found, f"maps/{study.first_model}.classes.tif")
    figure, axes = map_figures.map_panels(found, 2 if map_figures.is_crowded(found) else 1)
    _draw_classes(axes[0], found, classes)
    if (found.share_applicable < 0.5).any():
        map_figures.hatch(axes[0], found, "black")  # grey is lost on the lowest class
    if len(axes) > 1:
        map_figures.blank_map(axes[1], found)
    for panel in axes:
        _outline(panel, found, classes > NAMES.index(study.vulnerability.zones_from))
        panel.label_outer()
    zones = Line2D([], [], color="black", linewidth=_OUTLINE_WIDTH, label="vulnerable zones")
    handles = [*_patches(breaks), zones, *_draw_stations(axes[-1], found)]
    _legend(axes[-1], handles, "class and probability")
    return figure


def index_maps(found: Findings, files: dict[str, str]) -> Figure:
    """`files` has each index's classes, by its title."""
    assert found.study.drastic
    figure, axes = map_figures.map_panels(found, len(files))
    for panel, (title, name) in zip(axes, files.items(), strict=True):
        _draw_classes(panel, found, read_classes(found, name))
        has_dots = found.study.target.threshold is not None and not map_figures.is_crowded(found)
        dots = _draw_stations(panel, found) if has_dots else []
        panel.set_title(title)
        panel.label_outer()
    _legend(axes[-1], [*_patches(found.study.drastic.breaks), *dots], "class and index")
    return figure


def _draw_classes(panel: Axes, found: Findings, classes: NDArray) -> None:
    values, norm = np.where(classes, classes, np.nan), BoundaryNorm(np.arange(6) + 0.5, 5)
    map_figures.draw_map(panel, found, values, None, norm, _COLOURS, hatched=False)


def _outline(panel: Axes, found: Findings, inside: NDArray) -> None:
    if inside.any():
        x, y, raster = map_figures.bordered(found.grid, inside)
        # A ragged outline of small cells would hide them.
        width = float(np.clip(150 / max(raster.shape), 0.25, _OUTLINE_WIDTH))
        panel.contour(x, y, raster, [0.5], colors="black", linewidths=width)


def _draw_stations(panel: Axes, found: Findings) -> list[Artist]:
    stations, size = map_figures.station_means(found), map_figures.dot_size(found)
    is_alone = map_figures.is_crowded(found)  # on grey, where colour is free
    ever = " at times" if found.study.time else ""
    kinds = {
        "station below the threshold": (stations.value == 0, "#4393c3" if is_alone else "white"),
        f"station that reaches it{ever}": (stations.value > 0, "#b2182b" if is_alone else "black"),
    }
    handles: list[Artist] = []
    for label, (chosen, colour) in kinds.items():
        edge = "none" if is_alone else "black"
        x, y = found.on_grid(stations[chosen])
        panel.scatter(x, y, size, colour, edgecolors=edge, linewidths=0.3, zorder=3)
        handles.append(
            Line2D([], [], ls="", marker="o", mfc=colour, mec=edge, mew=0.3, ms=4, label=label)
        )
    return handles


def _patches(breaks: Sequence[float]) -> list[Artist]:
    between = [f"{low:g} to {high:g}" for low, high in pairwise(breaks)]
    ranges = [f"under {breaks[0]:g}", *between, f"{breaks[-1]:g} or more"]
    return [
        Patch(facecolor=_COLOURS(i), edgecolor=GREY, linewidth=0.3, label=f"{name}: {ranges[i]}")
        for i, name in reversed(list(enumerate(NAMES)))
    ]


def _legend(panel: Axes, handles: list[Artist], title: str) -> None:
    panel.legend(handles=handles, title=title, loc="center left", bbox_to_anchor=(1.02, 0.5))
