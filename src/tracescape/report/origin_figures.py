"""The figures of a study of origin."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.io.rasters.crs import WGS84, parse_crs, transformer
from tracescape.report.map_figures import bare, draw_map, map_panels
from tracescape.report.style import BLUE, GREY, ORANGE, panels

_REGION_COLOURS = {"rest of the map": "#e8e8e8", "90% region": "#92c5de", "50% region": BLUE}


@dataclass(frozen=True)
class SearchedArea:
    """What `draw_map` needs."""

    grid: Grid
    outlines: list[NDArray]

    @property
    def share_applicable(self) -> NDArray:
        return np.ones(len(self.grid))

    @property
    def metres_per_unit(self) -> float:
        return parse_crs(self.grid.crs).axis_info[0].unit_conversion_factor

    def x_and_y(self, places: pd.DataFrame) -> tuple[NDArray, NDArray]:
        grid = self.grid
        x, y = transformer(WGS84, grid.crs).transform(places.lon.to_numpy(), places.lat.to_numpy())
        return ((x - grid.west) % 360 + grid.west if grid.geographic else x), y


def calibration_lines(fits: pd.DataFrame) -> Figure:
    by_tracer = fits.sort_values("isoscape").groupby("tracer")
    figure, axes = panels(len(by_tracer), 3.6)
    for panel, (tracer, own) in zip(axes, by_tracer, strict=True):
        panel.fill_between(own.isoscape, own.lower, own.upper, color=BLUE, alpha=0.15, lw=0)
        panel.scatter(own.isoscape, own.value, 9, GREY, alpha=0.6, linewidths=0)
        panel.plot(own.isoscape, own.expected, color=BLUE)
        panel.set(xlabel=f"{tracer} of the isoscape", ylabel=f"{tracer} of the sample")
        panel.set_box_aspect(0.8)
    return figure


def validation_curves(scores: pd.DataFrame) -> Figure:
    figure, (held, area) = panels(2, 3.3)
    level, covered, share = (100 * scores[name] for name in ("level", "covered", "share_of_area"))
    for panel, x, dashes in ((held, level, "as promised"), (area, share, "by chance")):
        panel.plot([0, 100], [0, 100], "--", color=GREY, linewidth=0.8, label=dashes)
        panel.plot(x, covered, "o-", color=BLUE, markersize=4, label="held-out samples")
        panel.set(xlim=(0, 100), ylim=(0, 100), ylabel="samples in their region (%)")
        panel.legend(loc="lower right")
    held.set_xlabel("probability that the region holds (%)")
    area.set_xlabel("area that the region takes (% of the map)")
    return figure


def pooled_map(area: SearchedArea, probability: NDArray, known: pd.DataFrame) -> Figure:
    """`probability` is the mean of the samples', by cell."""
    km2 = area.grid.area_km2
    relative = probability / km2 * km2.sum()
    figure, (panel,) = map_panels(area, 1)
    scale = Normalize(0, float(np.quantile(relative, 0.999)))
    draw_map(panel, area, relative, "times the map's average", scale, "Blues")
    if len(known):
        places = area.x_and_y(known.drop_duplicates(["lat", "lon"]))
        panel.scatter(*places, 7, ORANGE, linewidths=0)
    return figure


def region_maps(area: SearchedArea, regions: Mapping[str, NDArray], best: pd.DataFrame) -> Figure:
    """`regions` count, by sample and cell, how many of the two regions hold the cell."""
    figure, axes = map_panels(area, len(regions), 2 if len(regions) in (2, 4) else 3)
    figure.set_figheight(figure.get_figheight() + 0.4)  # for the legend
    colours = ListedColormap(list(_REGION_COLOURS.values()))
    for panel, (name, count), x, y in zip(axes, regions.items(), *area.x_and_y(best), strict=True):
        draw_map(panel, area, count, None, Normalize(0, 2), colours)
        panel.plot(x, y, "o", color="white", markeredgecolor="black", markersize=4)
        bare(panel, name)
    keys = [Patch(color=colour, label=name) for name, colour in reversed(_REGION_COLOURS.items())]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure
