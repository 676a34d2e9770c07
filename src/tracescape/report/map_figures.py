"""Figures that are maps."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tracescape.report.findings import Findings
from tracescape.report.style import GREY, WIDTH, panels, plain_log_ticks

_MOST_PIXELS = 1500


def map_panels(found: Findings, count: int, most_columns: int = 2) -> tuple[Figure, list[Axes]]:
    west, east, south, north = _extent(found)
    shape = (north - south) / (east - west) * _aspect(found)
    columns = min(count, most_columns if shape > 0.55 or count > 4 else 1)
    figure, axes = panels(count, min(0.85 * WIDTH / columns * shape, 6) + 0.6, columns)
    return figure, list(axes)


def draw_map(
    axes: Axes,
    found: Findings,
    values: NDArray,
    label: str,
    norm: Normalize,
    colours: str = "viridis",
) -> None:
    grid = found.grid
    west, south, east, north = grid.bounds
    skip = -(-max(grid.shape) // _MOST_PIXELS)
    raster = grid.spread(np.asarray(values, np.float32))[::skip, ::skip]
    valid = np.pad(grid.spread(np.ones(len(grid), bool), False)[::skip, ::skip], 1)
    extent = (west, east, south, north)
    axes.imshow(
        np.where(valid[1:-1, 1:-1], 1.0, np.nan),
        extent=extent,
        cmap="Greys",
        vmin=0,
        vmax=6,
        interpolation="nearest",
    )
    image = axes.imshow(raster, extent=extent, cmap=colours, norm=norm, interpolation="nearest")
    dx, dy = grid.dx * skip, grid.dy * skip
    axes.contour(
        valid,
        [0.5],
        colors=GREY,
        linewidths=0.4,
        origin="upper",
        extent=(west - dx, east + dx, south - dy, north + dy),
    )
    axes.add_collection(LineCollection(found.outlines, colors="#222222", linewidths=0.3, alpha=0.6))
    west, east, south, north = _extent(found)
    axes.set(xlim=(west, east), ylim=(south, north), aspect=_aspect(found))
    axes.set(xlabel="longitude (°)", ylabel="latitude (°)") if grid.geographic else axes.set(
        xticks=[], yticks=[]
    )
    axes.spines[:].set_visible(grid.geographic)
    bar = axes.figure.colorbar(
        image, cax=axes.inset_axes((1.02, 0.05, 0.025, 0.9)), label=label, extend="both"
    )
    if isinstance(norm, LogNorm):
        plain_log_ticks(bar.ax.yaxis)


def sequential(values: NDArray, logarithmic: bool = False) -> Normalize:
    """The outer 1% at each end do not set the scale."""
    low, high = np.nanquantile(values, [0.01, 0.99])
    return LogNorm(low, high) if logarithmic and high > 5 * low > 0 else Normalize(low, high)


def diverging(values: NDArray) -> Normalize:
    return CenteredNorm(0, float(np.nanquantile(np.abs(np.nan_to_num(values)), 0.99)) or 1.0)


def mean_maps(found: Findings) -> Figure:
    study = found.study
    means = {model: found.summary(model).maps["mean"] for model in study.models}
    norm = sequential(np.concatenate(list(means.values())), study.target.transform != "none")
    figure, axes = map_panels(found, len(means))
    row, column = np.divmod(found.grid.cells[found.stations.cell], found.grid.shape[1])
    for panel, (model, values) in zip(axes, means.items(), strict=True):
        draw_map(panel, found, values, f"{study.target.name} ({study.target.unit})", norm)
        size = float(np.clip(1500 / len(row), 0.5, 10)) / min(len(means), 2)
        panel.scatter(
            found.grid.x[column],
            found.grid.y[row],
            size,
            "white",
            edgecolors="black",
            linewidths=size**0.5 / 8,
        )
        panel.set_title(model)
    return figure


def change_maps(found: Findings) -> Figure:
    maps = found.summary(found.study.first_model).maps
    figure, axes = map_panels(found, 2)
    for panel, name, unit in zip(
        axes, ("change", "change_percent"), (found.study.target.unit, "%"), strict=True
    ):
        draw_map(panel, found, maps[name], f"change ({unit})", diverging(maps[name]), "RdBu_r")
    return figure


def trend_maps(found: Findings, fields: dict[str, NDArray]) -> Figure:
    figure, axes = map_panels(found, 2)
    slope = fields["slope"]
    shown = {
        "All slopes": slope,
        "Significant slopes; the rest is grey": np.where(fields["significant"], slope, np.nan),
    }
    for panel, (title, values) in zip(axes, shown.items(), strict=True):
        draw_map(
            panel, found, values, f"{found.study.target.unit} a year", diverging(slope), "RdBu_r"
        )
        panel.set_title(title)
    return figure


def _extent(found: Findings) -> tuple[float, float, float, float]:
    """Around the valid cells."""
    grid = found.grid
    row, column = np.divmod(grid.cells, grid.shape[1])
    x, y = grid.x[[column.min(), column.max()]], grid.y[[row.max(), row.min()]]
    return x[0] - grid.dx, x[1] + grid.dx, y[0] - grid.dy, y[1] + grid.dy


def _aspect(found: Findings) -> float:
    _, _, south, north = _extent(found)
    return 1 / max(np.cos(np.radians((south + north) / 2)), 0.3) if found.grid.geographic else 1.0
