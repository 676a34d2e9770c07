"""Figures that are maps."""

from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import CenteredNorm, Colormap, ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.report.findings import Findings
from tracescape.report.parts import plain_unit, titled
from tracescape.report.style import GREY, WIDTH, panels, plain_log_ticks

_MOST_PIXELS, _MOST_HATCHED, _MOST_THUMBNAILS = 1500, 400, 28
_MOST_DOTS_ON_A_MAP = 1000
# Blue to red without the white middle, so that the least slope still shows its sign.
SIGNED = ListedColormap(
    colormaps["RdBu_r"](np.concatenate([np.linspace(0, 0.3, 64), np.linspace(0.7, 1, 64)]))
)


class MappedArea(Protocol):
    """What a map is drawn on. A study's `Findings` are one."""

    @property
    def grid(self) -> Grid: ...
    @property
    def outlines(self) -> list[NDArray]: ...
    @property
    def share_applicable(self) -> NDArray: ...
    @property
    def metres_per_unit(self) -> float: ...


def map_panels(found: MappedArea, count: int, most_columns: int = 2) -> tuple[Figure, list[Axes]]:
    shape = _shape(found)
    columns = min(count, most_columns if shape > 0.55 or count > 3 else 1)
    tallest = 3.6 if count > 2 else 7.5 if shape > 2 else 4.6
    height = min(0.8 * WIDTH / columns * shape, tallest)
    figure, axes = panels(count, height + 0.5, columns)
    # Narrow maps stay close together. The rest is for labels and a legend.
    figure.set_figwidth(min(WIDTH, columns * (height / shape + 0.4) + 2.6))
    return figure, list(axes)


def draw_map(
    axes: Axes,
    found: MappedArea,
    values: NDArray,
    label: str | None,
    norm: Normalize,
    colours: str | Colormap = "viridis",
    hatched: bool = True,
) -> AxesImage:
    grid = found.grid
    west, south, east, north = grid.bounds
    most_pixels = _MOST_PIXELS // 2 if len(axes.figure.axes) > 4 else _MOST_PIXELS
    skip = -(-max(grid.shape) // most_pixels)
    # A copy, since a view would keep the whole raster until the figure is drawn.
    raster = grid.spread(np.asarray(values, np.float32))[::skip, ::skip].copy()
    x, y, valid = bordered(grid, np.ones(len(grid), bool), most_pixels)
    extent = (west, east, south, north)
    if np.isnan(values).any():
        land = np.where(valid[1:-1, 1:-1], np.float32(1), np.float32(np.nan))
        axes.imshow(land, extent=extent, cmap="Greys", vmin=0, vmax=6, interpolation="none")
    image = axes.imshow(raster, extent=extent, cmap=colours, norm=norm, interpolation="none")
    axes.contour(x, y, valid, [0.5], colors=GREY, linewidths=0.4)
    if hatched and (found.share_applicable < 0.5).any():
        hatch(axes, found)
    axes.add_collection(LineCollection(found.outlines, colors="#222222", linewidths=0.3, alpha=0.6))
    west, east, south, north = _extent(found)
    axes.set(xlim=(west, east), ylim=(south, north), aspect=aspect(found.grid))
    label_axes(axes, found)
    if label:
        width = 0.035 * _shape(found)
        place = axes.inset_axes((1 + 0.6 * width, 0.05, width, 0.9))
        _colour_bar(axes.figure.colorbar(image, cax=place, label=label, extend="both"))
    return image


def label_axes(axes: Axes, found: MappedArea) -> None:
    axes.spines[:].set_visible(True)
    axes.locator_params(nbins="auto", steps=[1, 2, 5, 10])
    if found.grid.geographic:
        axes.set(xlabel="longitude (°)", ylabel="latitude (°)")
        return
    km = found.metres_per_unit / 1000
    axes.locator_params(axis="x", nbins=int(np.clip(5 / _shape(found), 2, 6)))  # long labels
    axes.set(xlabel="easting (km)", ylabel="northing (km)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda value, _: f"{value * km:g}".replace("-", "−"))


def bordered(
    grid: Grid, chosen: NDArray, most_pixels: int = _MOST_PIXELS
) -> tuple[NDArray, NDArray, NDArray]:
    """x, y and a raster of the chosen cells, with an empty border so that contours close."""
    skip = -(-max(grid.shape) // most_pixels)
    raster = np.pad(grid.spread(chosen, False)[::skip, ::skip], 1)
    x = grid.x[0] + grid.dx * skip * (np.arange(raster.shape[1]) - 1)
    y = grid.y[0] - grid.dy * skip * (np.arange(raster.shape[0]) - 1)
    return x, y, raster


def hatch(axes: Axes, found: MappedArea, colour: str = "#8c8c8c") -> None:
    """Over the cells that are mostly outside the area of applicability."""
    x, y, outside = bordered(found.grid, found.share_applicable < 0.5, _MOST_HATCHED)
    hatching = axes.contourf(x, y, outside, [0.5, 1.5], colors="none", hatches=["//////"])
    hatching.set(hatchcolor=colour, hatch_linewidth=0.4)


def bare(panel: Axes, title: str) -> None:
    """For a small map, which leaves its axes to the large one."""
    panel.set(title=title, xlabel="", ylabel="", xticks=[], yticks=[])


def _colour_bar(bar: Colorbar) -> None:
    if isinstance(bar.norm, LogNorm):
        plain_log_ticks(bar.ax.yaxis)


def sequential(values: NDArray, logarithmic: bool = False) -> Normalize:
    """The outer 1% at each end do not set the scale."""
    low, high = np.nanquantile(values, [0.01, 0.99])
    return LogNorm(low, high) if logarithmic and high > 5 * low > 0 else Normalize(low, high)


def diverging(values: NDArray) -> Normalize:
    return CenteredNorm(0, float(np.nanquantile(np.abs(np.nan_to_num(values)), 0.99)) or 1.0)


def is_crowded(found: Findings) -> bool:
    """Whether the stations would hide the map, and so get a panel of their own."""
    return len(found.stations) > _MOST_DOTS_ON_A_MAP


def station_means(found: Findings) -> pd.DataFrame:
    """Each station's position, and the mean `value` of what the model learns."""
    rows = found.observations
    rows = rows.assign(value=found.study.target.outcome.of(rows.value).astype(float))
    means = rows.groupby("station").value.mean()
    return found.stations[["station", "lat", "lon"]].join(means, on="station")


def dot_size(found: Findings) -> float:
    return float(np.clip(4000 / len(found.stations), 2, 14))


def blank_map(panel: Axes, found: Findings) -> None:
    draw_map(panel, found, np.full(len(found.grid), np.nan), None, Normalize(0, 1), hatched=False)


def mean_map(found: Findings) -> Figure:
    mean = found.summary(found.study.first_model).maps["mean"]
    norm = sequential(mean, found.study.target.transform != "none")
    stations, size = station_means(found), dot_size(found)
    x, y = found.on_grid(stations)
    if not is_crowded(found):
        figure, (panel,) = map_panels(found, 1)
        draw_map(panel, found, mean, found.label, norm)
        panel.scatter(x, y, size, "white", edgecolors="black", linewidths=size**0.5 / 8)
        return figure
    figure, (of_map, of_stations) = map_panels(found, 2)
    image = draw_map(of_map, found, mean, None, norm)
    blank_map(of_stations, found)
    values = stations.value.clip(norm.vmin, norm.vmax)  # a log scale has no colour for zero
    of_stations.scatter(x, y, size, values, norm=norm, linewidths=0, rasterized=True)
    for panel, title in (of_map, "Predicted"), (of_stations, "Observed"):
        panel.set_title(title)
        panel.label_outer()
    bar = figure.colorbar(image, ax=figure.axes, label=found.label, extend="both", shrink=0.7)
    _colour_bar(bar)
    return figure


def sd_map(found: Findings) -> Figure:
    sd = found.summary(found.study.first_model).maps["sd"]
    figure, (panel,) = map_panels(found, 1)
    norm = sequential(sd, found.study.target.transform != "none")
    draw_map(panel, found, sd, found.titled("standard deviation"), norm, "magma_r")
    return figure


def chance_map(found: Findings, chance: NDArray) -> Figure:
    figure, (panel,) = map_panels(found, 1)
    draw_map(panel, found, 100 * chance, "chance (%)", Normalize(0, 100), "magma_r")
    return figure


def change_maps(found: Findings) -> Figure:
    """A percentage of a value on a delta scale would mean nothing."""
    maps = found.summary(found.study.first_model).maps
    units = {"change": found.unit} | (
        {} if found.study.target.is_delta else {"change_percent": "%"}
    )
    figure, axes = map_panels(found, 2) if len(units) > 1 else panels(1, 3.8)
    for panel, (name, unit) in zip(axes, units.items(), strict=True):
        draw_map(panel, found, maps[name], titled("change", unit), diverging(maps[name]), "RdBu_r")
        panel.label_outer()
    return figure


def small_maps(
    found: Findings,
    maps: dict[str, NDArray],
    label: str,
    norm: Normalize,
    colours: str = "viridis",
    hatched: bool = True,
) -> Figure:
    """Several maps on one scale."""
    figure, axes = map_panels(
        found, len(maps), 2 if len(maps) in (2, 4) else 3 if len(maps) < 10 else 4
    )
    for panel, (title, values) in zip(axes, maps.items(), strict=True):
        image = draw_map(panel, found, values, None, norm, colours, hatched)
        bare(panel, title)
    _colour_bar(figure.colorbar(image, ax=axes, label=label, extend="both", shrink=0.7, aspect=30))
    return figure


def target_maps(found: Findings, maps: dict[str, NDArray]) -> Figure | None:
    if not maps:
        return None
    target = found.study.target
    norm = sequential(np.concatenate(list(maps.values())), target.transform != "none")
    return small_maps(found, maps, found.label, norm)


def ratio_map(found: Findings, label: str) -> Figure:
    ratio = found.summary(found.study.first_model).maps["ratio"]
    reach = max(np.exp(np.quantile(np.abs(np.log(np.where(ratio > 0, ratio, 1))), 0.99)), 1.01)
    figure, (panel,) = panels(1, 3.8)
    bar = draw_map(panel, found, ratio, label, LogNorm(1 / reach, reach), "RdBu_r").colorbar
    assert bar
    ticks = np.geomspace(1 / reach, reach, 5).tolist()
    bar.minorticks_off()
    bar.set_ticks(ticks, labels=[f"{tick:.3g}" for tick in ticks])
    return figure


def missing_maps(found: Findings) -> Figure | None:
    shares = {
        layer.name: 100 * layer.missing_share
        for layer in found.layers
        if layer.missing_share is not None
    }
    varying = {
        name: share for name, share in shares.items() if ((share > 0) & (share < 100)).mean() > 0.2
    }
    return (
        small_maps(found, varying, "missing (%)", Normalize(0, 100), "magma_r", False)
        if varying
        else None
    )


def predictor_maps(found: Findings) -> Figure | None:
    """Each predictor's mean over time, on a scale of its own."""
    layers = [layer for layer in found.layers if len(layer.values) > 1][:_MOST_THUMBNAILS]
    if not layers:
        return None
    figure, axes = map_panels(found, len(layers), 4)
    for panel, layer in zip(axes, layers, strict=True):
        means = found.layer_means[layer.name][0]
        values, colours = (layer.values[:, 0], "tab20") if layer.categorical else (means, "viridis")
        image = draw_map(panel, found, values, None, sequential(values), colours, hatched=False)
        filled = min(layer.imputed_cells / len(values), 1)
        bare(panel, f"{layer.name}\n{filled:.0%} filled" if filled >= 0.005 else layer.name)
        panel.title.set_fontsize(7)
        if not layer.categorical:
            bar = figure.colorbar(image, cax=panel.inset_axes((1.03, 0.05, 0.04, 0.9)))
            bar.set_label(plain_unit(layer.unit), fontsize=6)
            bar.ax.tick_params(labelsize=6)
            bar.ax.yaxis.offsetText.set_fontsize(6)
    return figure


def difference_map(found: Findings, difference: NDArray) -> Figure:
    figure, (panel,) = panels(1, 3.8)
    draw_map(
        panel,
        found,
        difference,
        found.titled("difference"),
        diverging(difference),
        "RdBu_r",
    )
    return figure


def trend_maps(found: Findings, fields: dict[str, NDArray], stations: pd.DataFrame) -> Figure:
    figure, axes = map_panels(found, 2)
    slope = fields["slope"]
    significant = np.where(fields["significant"], slope, np.nan)
    shown: dict[str, tuple[NDArray, str | Colormap]] = {
        "All slopes": (slope, "RdBu_r"),
        "Significant slopes; the rest is grey": (significant, SIGNED),
    }
    for panel, (title, (values, colours)) in zip(axes, shown.items(), strict=True):
        draw_map(panel, found, values, found.unit_a_year, diverging(slope), colours)
        panel.set_title(title)
        panel.label_outer()
    assert found.study.trend
    stations = stations.sort_values("p", ascending=False)
    size = np.clip(4000 / max(len(stations), 1), 4, 30)
    axes[0].scatter(
        *found.on_grid(stations),
        s=np.where(stations.p < found.study.trend.alpha, size, size / 3),
        c=stations.slope,
        norm=diverging(slope),
        cmap="RdBu_r",
        edgecolors="#999999",  # seen on the darkest slopes too
        linewidths=0.5,
    )
    return figure


def _extent(found: MappedArea) -> tuple[float, float, float, float]:
    """Around the valid cells."""
    grid = found.grid
    row, column = np.divmod(grid.cells, grid.shape[1])
    x, y = grid.x[[column.min(), column.max()]], grid.y[[row.max(), row.min()]]
    return x[0] - grid.dx, x[1] + grid.dx, y[0] - grid.dy, y[1] + grid.dy


def _shape(found: MappedArea) -> float:
    """The drawn map's height over its width."""
    west, east, south, north = _extent(found)
    return (north - south) / (east - west) * aspect(found.grid)


def aspect(grid: Grid) -> float:
    """How much longer a unit of y is drawn than one of x, as in the middle of the area."""
    middle = np.radians((grid.lat.min() + grid.lat.max()) / 2)
    return 1 / max(np.cos(middle), 0.3) if grid.geographic else 1.0
