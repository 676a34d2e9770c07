"""The interactive map's layers: their colours and legends."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LogNorm, Normalize, to_hex
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from tracescape.report.map_figures import diverging, sequential
from tracescape.report.style import ORANGE

_COLOURS = 128


def layers_of(
    values: dict[str, NDArray], label: str, unit: str, skewed: bool, span: str
) -> list[dict[str, Any]]:
    """One for each variable that has values. A scale holds for all periods, so they compare."""
    has = {name: _sample(field) for name, field in values.items() if np.isfinite(field).any()}
    layers = [_ramp("prediction", "Prediction", label, sequential(has["prediction"], skewed))]
    if "lower" in has and "upper" in has:
        norm = sequential(_sample(values["upper"] - values["lower"]), skewed)
        if not isinstance(norm, LogNorm):
            norm.vmin = 0  # or the rounding of an even width would paint a pattern
        legend = f"width of the interval ({unit})"
        layers.append(_ramp("width", "Interval width", legend, norm, "plasma"))
    if "applicable" in has:
        layers.append(
            {
                "key": "applicable",
                "name": "Applicability",
                "legend": "whether the predictors are like those at the stations",
                "colours": [ORANGE, "#92c5de"],
                "breaks": [0.5],
                "ticks": [[0.25, "outside: extrapolated"], [0.75, "inside"]],
            }
        )
    if "dissimilarity" in has:
        norm, legend = sequential(has["dissimilarity"]), "dissimilarity to the stations (no unit)"
        layers.append(_ramp("dissimilarity", "Dissimilarity", legend, norm, "cividis"))
    if "slope" in has:
        norm, legend = diverging(has["slope"]), f"slope, {span} ({unit} a year)"
        layers.append(_ramp("slope", "Trend", legend, norm, "RdBu_r"))
        legend += "; grey is not significant"
        layers.append(_ramp("significant_slope", "Significant trend", legend, norm, "RdBu_r"))
    elif "difference" in has:
        norm, legend = diverging(has["difference"]), f"last year minus first, {span} ({unit})"
        layers.append(_ramp("difference", "Difference", legend, norm, "RdBu_r"))
    return layers


def _sample(field: NDArray) -> NDArray:
    finite = field[np.isfinite(field)]
    # At random, since a stride could fall on the same month of every year.
    return np.random.default_rng(0).choice(finite, 200_000) if finite.size > 200_000 else finite


def _ramp(
    key: str, name: str, legend: str, norm: Normalize, colours: str = "viridis"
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
    return {
        "key": key,
        "name": name,
        "legend": legend,
        "logarithmic": isinstance(norm, LogNorm),
        "colours": [to_hex(c) for c in matplotlib.colormaps[colours](np.linspace(0, 1, _COLOURS))],
        "breaks": np.asarray(norm.inverse(np.arange(1, _COLOURS) / _COLOURS)).tolist(),
        "ticks": [[float(norm(t)), f"{t:g}"] for t in map(float, ticks) if low <= t <= high],
    }
