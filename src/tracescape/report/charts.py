"""Figures that are not maps."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tracescape.core.transform import spans_decades
from tracescape.report.findings import Findings
from tracescape.report.parts import SCALE_NAMES, plain_unit, titled
from tracescape.report.style import BLUE, GREY, ORANGE, panels, plain_log_ticks
from tracescape.validation.scoring import scored_values

IMPORTANCE_TITLES = {
    "station": "at held-out stations",
    "oob": "out of bag",
    "impurity": "by impurity",
}
_MOST_BARS = 25


def observed_against_predicted(found: Findings) -> Figure:
    target = found.study.target
    rows = found.predictions[found.predictions.model == found.study.first_model]
    rows = rows.assign(observed=scored_values(rows))
    logarithmic = target.transform != "none"
    rows = rows[rows.observed > 0] if logarithmic else rows
    ends = np.array(
        [rows[["observed", "predicted"]].min().min(), rows[["observed", "predicted"]].max().max()]
    )
    figure, axes = panels(len(found.schemes), 3.2 if len(found.schemes) < 4 else 2.6, 4)
    for panel, scheme in zip(axes, found.schemes, strict=True):
        part = rows[rows.scheme == scheme]
        panel.plot(
            part.observed,
            part.predicted,
            ".",
            color=BLUE,
            markersize=2.5 if len(part) > 300 else 6,
            markeredgewidth=0,
            rasterized=True,  # or a PDF holds every dot
            alpha=float(np.clip(1500 / len(part), 0.08, 0.8)),
        )
        panel.plot(ends, ends, color=GREY, linewidth=0.8)
        panel.set(
            title=found.scheme_title(scheme),
            xlabel=found.titled("observed"),
            ylabel=found.titled("predicted"),
            box_aspect=1,
        )
        if logarithmic:
            panel.set(xscale="log", yscale="log")
            plain_log_ticks(panel.xaxis, narrow=True)
            plain_log_ticks(panel.yaxis, narrow=True)
    return figure


def residuals(found: Findings) -> Figure:
    study, scheme = found.study, found.schemes[0]
    scale = "original" if study.target.transform == "none" else study.target.transform
    figure, axes = panels(2 if study.time else 1, 2.8)
    rows = found.predictions.query("model == @study.first_model and scheme == @scheme")
    errors = rows.predicted - scored_values(rows)
    axes[0].hist(errors, 60, range=tuple(errors.quantile([0.01, 0.99])), color=BLUE)
    axes[0].set(xlabel=found.titled("predicted − observed"), ylabel="observations")
    if study.time:
        years = found.table("validation/residuals_by_year")
        years = years[
            (years.model == study.first_model) & (years.scheme == scheme) & (years.scale == scale)
        ]
        axes[1].axhline(0, color=GREY, linewidth=0.8)
        bias = -years["mean"]  # the file has observed − predicted
        axes[1].errorbar(
            years.year, bias, years.sd, fmt="o", color=BLUE, markersize=3, elinewidth=0.7
        )
        unit = found.unit if scale == "original" else f"{SCALE_NAMES[scale]} scale"
        axes[1].set(xlabel="year", ylabel=titled("bias ± SD", unit))
        axes[1].xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def variogram(bins: pd.DataFrame) -> Figure:
    figure, (panel,) = panels(1, 3.2)
    sizes = 10 + 50 * np.sqrt(bins.pairs / bins.pairs.max())
    panel.scatter(bins.km, bins.observed, sizes, color=BLUE, label="observed", zorder=3)
    panel.plot(bins.km, bins.fitted, color=ORANGE, marker=".", markersize=3, label="fitted")
    panel.set(xscale="log", xlabel="distance (km)", ylabel="semivariance", box_aspect=0.55)
    panel.set_ylim(bottom=0)
    plain_log_ticks(panel.xaxis)
    panel.legend()
    return figure


def importance(found: Findings) -> Figure:
    parts = list(found.table("importance").groupby(["method", "level"], sort=False))
    bars = min(max(len(part) for _, part in parts), _MOST_BARS)
    scale = SCALE_NAMES.get(found.study.target.transform)
    on_scale = f" ({scale} scale)" if scale else ""
    figure, axes = panels(len(parts), 0.9 + 0.16 * bars, 2)
    for panel, ((method, level), part) in zip(axes, parts, strict=True):
        part = part.head(_MOST_BARS)[::-1]
        in_percent = method == "impurity"
        panel.barh(part.name, part.percent if in_percent else part.importance, color=BLUE)
        panel.set(
            title=f"By {level}, {IMPORTANCE_TITLES[method]}",
            xlabel="share (%)" if in_percent else f"rise in mean squared error{on_scale}",
            ymargin=0.01,
        )
    return figure


def response_curves(found: Findings) -> Figure | None:
    curves = list(found.table("response_curves").groupby("predictor", sort=False))
    if not curves:
        return None
    units, target = {layer.name: layer.unit for layer in found.layers}, found.study.target
    units |= {name: own.unit or "" for name, own in found.study.column_predictors.items()}
    figure, axes = panels(len(curves), 2.5, 4, sharey=True)
    for panel, (name, curve) in zip(axes, curves, strict=True):
        if target.transform != "none":  # the file has logarithms
            curve = curve.assign(**np.exp(curve[["response", "lower", "upper"]]))
        panel.fill_between(curve.x, curve.lower, curve.upper, color=BLUE, alpha=0.2, linewidth=0)
        panel.plot(curve.x, curve.response, color=BLUE)
        panel.set_xlabel(f"{name}\n({units[name]})" if plain_unit(units.get(name) or "") else name)
        if spans_decades(curve.x):
            panel.set_xscale("log")
            plain_log_ticks(panel.xaxis, narrow=True)
    axes[0].set_ylabel(found.titled(found.prediction_in_words))
    if target.transform != "none":
        axes[0].set_yscale("log")
        plain_log_ticks(axes[0].yaxis)
    return figure


def latitude_profile(found: Findings) -> Figure:
    figure, (panel,) = panels(1, 3)
    profile = found.table(f"maps/{found.study.first_model}.latitude")
    panel.plot(profile["mean"], profile.lat, color=BLUE)
    panel.set(xlabel=found.label, ylabel="latitude (°)", title="Mean by latitude", box_aspect=0.8)
    return figure
