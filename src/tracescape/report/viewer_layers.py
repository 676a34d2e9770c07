"""The interactive map's layers: their colours and legends."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, LogNorm, Normalize, to_hex
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from tracescape.report.findings import Findings
from tracescape.report.map_figures import SIGNED, diverging, sequential
from tracescape.report.style import ORANGE

_COLOURS = 128


def layers_of(found: Findings, values: dict[str, NDArray], span: str) -> list[dict[str, Any]]:
    """One for each variable that has values. A scale holds for all periods, so they compare."""
    has = {name: _sample(field) for name, field in values.items() if np.isfinite(field).any()}
    target = found.study.target
    skewed, legend = target.transform != "none", found.label
    if target.threshold is None:
        legend = f"{found.prediction_in_words} of {legend}"
    layers = [_ramp("prediction", "Prediction", legend, sequential(has["prediction"], skewed))]
    if "lower" in has and "upper" in has:
        norm = sequential(_sample(values["upper"] - values["lower"]), skewed)
        if not isinstance(norm, LogNorm):
            norm.vmin = 0  # or the rounding of an even width would paint a pattern
        legend = found.titled("width of the 90% interval")
        layers.append(_ramp("width", "Interval width", legend, norm, "plasma"))
    if "applicable" in has:
        layers.append(
            {
                "key": "applicable",
                "name": "Applicability",
                "legend": "the area of applicability, where places are like those with stations",
                "colours": [ORANGE, "#92c5de"],
                "breaks": [0.5],
                "ticks": [[0.25, "outside: extrapolated"], [0.75, "inside"]],
            }
        )
    if "dissimilarity" in has:
        norm, legend = sequential(has["dissimilarity"]), "dissimilarity to the stations (no unit)"
        layers.append(_ramp("dissimilarity", "Dissimilarity", legend, norm, "cividis"))
    if "slope" in has:
        norm, legend = diverging(has["slope"]), f"slope, {span} ({found.unit_a_year})"
        layers.append(_ramp("slope", "Trend", legend, norm, "RdBu_r"))
        legend += "; grey is not significant"
        layers.append(_ramp("significant_slope", "Significant trend", legend, norm, SIGNED))
    elif "difference" in has:
        norm, legend = diverging(has["difference"]), found.titled(f"last year minus first, {span}")
        layers.append(_ramp("difference", "Difference", legend, norm, "RdBu_r"))
    return layers


def _sample(field: NDArray) -> NDArray:
    finite = field[np.isfinite(field)]
    # At random, since a stride could fall on the same month of every year.
    return np.random.default_rng(0).choice(finite, 200_000) if finite.size > 200_000 else finite


def _ramp(
    key: str, name: str, legend: str, norm: Normalize, colours: str | Colormap = "viridis"
) -> dict[str, Any]:
    low, high = float(norm.vmin or 0), float(norm.vmax or 0)
    if low == high:
        margin = abs(high) / 2 or 1
        low, high = low - margin, high + margin
        norm = Normalize(low, high)
    ticks = (
        LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5))
        if isinstance(norm, LogNorm)
        else MaxNLocator(7, steps=[1, 2, 5, 10])
    ).tick_values(low, high)
    ramp = matplotlib.colormaps.get_cmap(colours)((np.arange(_COLOURS) + 0.5) / _COLOURS)
    return {
        "key": key,
        "name": name,
        "legend": legend,
        "logarithmic": isinstance(norm, LogNorm),
        "colours": [to_hex(colour) for colour in ramp],
        "breaks": np.asarray(norm.inverse(np.arange(1, _COLOURS) / _COLOURS)).tolist(),
        "ticks": [[float(norm(t)), f"{t:g}"] for t in map(float, ticks) if low <= t <= high],
    }
