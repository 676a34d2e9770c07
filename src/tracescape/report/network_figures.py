"""Figures of the stations: when they ran, and how well each is predicted."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from tracescape.core.periods import periods
from tracescape.report.findings import Findings
from tracescape.report.style import panels

_MOST_STATIONS = 12


def active_stations(found: Findings) -> Figure:
    assert found.study.time
    counts = found.observations.groupby(["time", "network"]).size().unstack(fill_value=0)
    counts = counts.reindex(pd.DatetimeIndex(periods(found.study.time)), fill_value=0)
    figure, (panel,) = panels(1, 2.4)
    panel.stackplot(counts.index, counts.T, labels=list(counts.columns), step="mid", linewidth=0)
    panel.set(ylabel="stations with a value", xmargin=0)
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def shown_stations(found: Findings) -> tuple[str, pd.DataFrame]:
    """The predictions at the named hold-out stations, or else at the longest held-out records."""
    holdout = found.study.validation.holdout
    scheme = "holdout" if holdout and holdout.stations else found.schemes[0]
    rows = found.predictions[found.predictions.scheme == scheme]
    lengths = rows[rows.model == found.study.first_model].groupby("station").size()
    rows = rows[rows.station.isin(lengths.nlargest(_MOST_STATIONS).index)]
    return scheme, rows.assign(time=pd.to_datetime(rows.time)).sort_values("time", kind="stable")


def station_series(found: Findings, rows: pd.DataFrame) -> Figure:
    assert found.study.time
    stations, times = (
        list(rows.groupby("station")),
        pd.DatetimeIndex(periods(found.study.data_time)),
    )
    undetected = found.observations.query("censored == n_samples")
    undetected = undetected[["station", "time"]].assign(limit=2 * undetected.value)
    figure, axes = panels(len(stations), 1.7, 3)
    for panel, (name, part) in zip(axes, stations, strict=True):
        for colour, model in enumerate(found.models_and_products[:3]):
            series = part[part.model == model].groupby("time").predicted.first()
            if len(series) > len(times) / 2:
                series = series.reindex(times)  # a gap is then drawn as one
            panel.plot(series.index, series, color=f"C{colour}", linewidth=0.8, label=model)
        _draw_observed(panel, part.merge(undetected, "left"))
        panel.set_title(name)
        panel.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
    figure.supylabel(found.label, fontsize=9)
    lines = {line.get_label(): line for panel in axes for line in panel.lines}
    figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=5)
    return figure


def _draw_observed(panel: Axes, rows: pd.DataFrame) -> None:
    detected, below = rows[rows.limit.isna()], rows[rows.limit.notna()]
    style: dict[str, Any] = {"color": "black", "markersize": 2.5}
    panel.plot(detected.time, detected.observed, ".", label="observed", **style)
    if len(below):
        style |= {"fillstyle": "none", "markeredgewidth": 0.4}
        panel.plot(below.time, below.limit, "v", label="below this limit", **style)


def station_boxes(found: Findings, rows: pd.DataFrame) -> Figure:
    names, width = sorted(rows.station.unique()), 0.8 / len(found.models_and_products)
    errors = (rows.predicted - rows.observed).abs()
    figure, (panel,) = panels(1, 3.6)
    for i, model in enumerate(found.models_and_products):
        panel.boxplot(
            [errors[(rows.model == model) & (rows.station == name)] for name in names],
            positions=np.arange(len(names)) + (i + 0.5) * width - 0.4,
            widths=0.85 * width,
            patch_artist=True,
            showfliers=False,
            boxprops={"facecolor": f"C{i}", "linewidth": 0.5},
            medianprops={"color": "black"},
            whiskerprops={"linewidth": 0.5},
            showcaps=False,
            label=model,
        )
    panel.set_xticks(range(len(names)), [name[:18] for name in names], rotation=30, ha="right")
    panel.set_ylabel(found.titled("absolute error"))
    figure.legend(loc="outside upper center", ncols=7)
    return figure
