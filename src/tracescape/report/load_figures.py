"""Figures of river loads."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tracescape.loads.metrics import daily_scores
from tracescape.report.style import BLUE, GREY, ORANGE, panels, plain_log_ticks


def hydrograph(
    daily: pd.DataFrame, samples: pd.DataFrame, annual: pd.DataFrame, unit: str
) -> Figure:
    """One river's flow and concentration by the first model, and its years by every model."""
    figure, (flow, concentration, loads) = panels(3, 1.8, 1)
    days = daily.set_index("date").asfreq("D")
    flow.plot(days.index, days.discharge, color=GREY, linewidth=0.5)
    flow.set(ylabel="discharge (m³/s)", xmargin=0.01)
    concentration.plot(days.index, days.concentration, color=BLUE, linewidth=0.5)
    concentration.plot(
        samples.time,
        samples.value,
        ".",
        color="black",
        markersize=float(np.clip(50 / np.sqrt(len(samples)), 1, 5)),
        markeredgewidth=0,
        label="samples",
        rasterized=True,
    )
    concentration.set(
        ylabel=unit,
        ylim=(
            0,
            1.4 * samples.value.max()
            if days.concentration.max() > 1.4 * samples.value.max()
            else None,
        ),
    )
    concentration.sharex(flow)
    (name, first), *others = annual.groupby("model", sort=False)
    loads.bar(
        first.water_year,
        first.load_kg / 1000,
        color=BLUE,
        alpha=0.45,
        label=f"{name}, with 90% interval",
    )
    loads.vlines(first.water_year, first.lower / 1000, first.upper / 1000, color=BLUE)
    for i, (name, other) in enumerate(others):
        loads.plot(
            other.water_year + (i + 1) / (len(others) + 1) * 0.8 - 0.4,
            other.load_kg / 1000,
            ".",
            color=f"C{i + 1}",
            markersize=3.5,
            label=name,
        )
    if len(gaps := first.water_year[~first.complete]):
        loads.plot(gaps, np.zeros(len(gaps)), "x", color=GREY, clip_on=False, label="incomplete")
    loads.set(xlabel="water year", ylabel="load (t)", xmargin=0.01)
    loads.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(
        *loads.get_legend_handles_labels(), loc="outside lower center", ncols=6, fontsize=8
    )
    return figure


def normalised_years(years: pd.DataFrame, unit: str) -> Figure:
    """One river's flow-normalised values by one model, beside the loads that it really carried."""
    figure, (load, concentration) = panels(2, 2.4, 2)
    for panel, name, scale in (load, "load_kg", 1000), (concentration, "concentration", 1):
        columns = [f"normalised_{name}{part}" for part in ("", "_lower", "_upper")]
        estimate, lower, upper = years.reindex(columns=columns).to_numpy(float).T / scale
        panel.fill_between(years.water_year, lower, upper, color=BLUE, alpha=0.25, linewidth=0)
        # A year between two gaps has no band to fill.
        alone = np.isnan(np.append(np.nan, estimate[:-1])) & np.isnan(
            np.append(estimate[1:], np.nan)
        )
        panel.vlines(years.water_year[alone], lower[alone], upper[alone], color=BLUE, alpha=0.4)
        panel.plot(
            years.water_year, estimate, ".-", color=BLUE, markersize=3, label="flow-normalised"
        )
        panel.set_xlabel("water year")
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    load.plot(
        years.water_year, years.load_kg / 1000, ".", color=GREY, label="at the year's own flows"
    )
    load.set_ylabel("load (t a year)")
    concentration.set_ylabel(unit)
    figure.legend(
        *load.get_legend_handles_labels(), loc="outside lower center", ncols=2, fontsize=8
    )
    return figure


def correlations(samples: pd.DataFrame, column: str, label: str) -> Figure:
    rivers = list(samples.groupby("station", sort=False))
    figure, axes = panels(len(rivers), 2.3)
    for panel, (name, part) in zip(axes, rivers, strict=True):
        panel.plot(
            part.discharge,
            part[column],
            ".",
            color=BLUE,
            markersize=2.5 if len(part) > 1000 else 5,
            markeredgewidth=0,
            alpha=0.6,
        )
        panel.set(
            title=f"{name}, r = {part.discharge.corr(part[column]):.2f}",
            xlabel="discharge (m³/s)",
            ylabel=label,
        )
    return figure


def thinning_errors(years: pd.DataFrame) -> Figure:
    errors = dict(
        list((100 * (years.predicted / years.observed - 1)).groupby(years.model, sort=False))
    )
    figure, (panel,) = panels(1, 3)
    panel.axhline(0, color=GREY, linewidth=0.8)
    panel.boxplot(
        list(errors.values()),
        tick_labels=list(errors),
        showfliers=False,
        medianprops={"color": ORANGE},
    )
    panel.set_ylabel("error of a water year's load (%)")
    return figure


def fold_boxes(days: pd.DataFrame) -> Figure:
    """The spread of rRMSE over the folds, for each number of them."""
    by_fold = days.groupby(["river", "model", "folds", "repeat", "fold"], sort=False)[
        ["observed", "predicted"]
    ]
    scores = by_fold.apply(
        lambda part: daily_scores(part.observed.to_numpy(), part.predicted.to_numpy())["rrmse"]
    )
    rivers, models, counts = (list(days[name].unique()) for name in ("river", "model", "folds"))
    figure, axes = panels(len(rivers), 2.6, 2 if len(counts) > 1 else 3)
    for panel, river in zip(axes, rivers, strict=True):
        for i, model in enumerate(models):
            panel.boxplot(
                [scores.sort_index()[river, model, count].dropna() for count in counts],
                positions=np.arange(len(counts)) + (i + 0.5) / len(models) * 0.8 - 0.4,
                widths=0.7 / len(models),
                patch_artist=True,
                showfliers=False,
                boxprops={"facecolor": f"C{i}", "linewidth": 0.5},
                medianprops={"color": "black"},
                label=model,
            )
        panel.set(title=river, ylabel="rRMSE (%)", yscale="log", xlim=(-0.5, len(counts) - 0.5))
        panel.set_xticks(range(len(counts)), [f"{count} folds" for count in counts])
        plain_log_ticks(panel.yaxis)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=8)
    return figure


def ensemble_sizes(sweep: pd.DataFrame) -> Figure | None:
    if sweep.empty:
        return None
    models = list(sweep.groupby("model", sort=False))
    figure, axes = panels(len(models), 2.8, 2)
    for panel, (model, part) in zip(axes, models, strict=True):
        for river, sizes in part.groupby("river", sort=False):
            panel.plot(sizes.members, sizes.rrmse / sizes.rrmse.iloc[-1], marker=".", label=river)
        panel.set(
            title=model,
            xlabel="networks in the ensemble",
            ylabel="rRMSE ÷ that of the whole ensemble",
        )
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=8)
    return figure
