"""Models side by side: their scores at the average station, their drivers and their ROC curves."""

import pandas as pd
from matplotlib.figure import Figure

from tracescape.report.charts import IMPORTANCE_TITLES
from tracescape.report.findings import Findings
from tracescape.report.parts import Section
from tracescape.report.style import GREY, panels

_STATION_SCORES = {"n_stations": "stations", "mad": "median error", "mae": "MAE", "ccc": "CCC"}
_MOST_PREDICTORS = 15


def add_station_averages(found: Findings, section: Section) -> None:
    rows = found.table("validation/breakdown").query("by == 'station average'")
    if rows.empty:
        return
    rows = rows.assign(
        scheme=pd.Categorical(rows.scheme, found.schemes),
        model=pd.Categorical(rows.model, found.models_and_products),
    ).sort_values(["scheme", "model"])
    table = rows.astype({"scheme": str, "model": str})[["scheme", "model", *_STATION_SCORES]]
    section.table(
        table.rename(columns=_STATION_SCORES),
        "Each station's own scores, averaged over the stations, so that a long record counts no "
        "more than a short one. This CCC is of the changes at a station, and gives no credit for "
        "telling stations apart.",
        folded=len(found.models_and_products) == 1,
        file="validation/breakdown.csv",
    )


def add_importance_by_model(found: Findings, section: Section) -> None:
    study = found.study
    if not study.further_importance:
        return
    files = {study.first_model: "importance"}
    files |= {model: f"importance/{model}" for model in study.further_importance}
    table = pd.concat(found.table(file).assign(model=model) for model, file in files.items())
    section.figure(
        importance_by_model(table[table.level == "predictor"]),
        "Each predictor's share in a model's importance, in percent. A blank means that the model "
        "does not have the predictor.",
    )


def importance_by_model(table: pd.DataFrame) -> Figure:
    methods = list(table.groupby("method", sort=False))
    lines = min(table.name.nunique(), _MOST_PREDICTORS)
    figure, axes = panels(len(methods), 1.2 + 0.2 * lines, 2)
    for panel, (method, rows) in zip(axes, methods, strict=True):
        shares = rows.pivot_table("percent", "name", "model", dropna=False)[rows.model.unique()]
        shares = shares.loc[shares.max(axis=1).nlargest(_MOST_PREDICTORS).index]
        most = shares.max(axis=None)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=most, aspect="auto")
        for row, line in enumerate(shares.to_numpy()):
            for column, share in enumerate(line):
                colour = "white" if share > 0.6 * most else "black"
                text = "" if pd.isna(share) else f"{share:.0f}"
                panel.text(column, row, text, ha="center", va="center", color=colour)
        panel.set_xticks(range(shares.shape[1]), shares.columns, rotation=30, ha="right")
        panel.set_yticks(range(len(shares)), shares.index)
        panel.set_title(f"Importance {IMPORTANCE_TITLES[method]}")
        panel.spines[:].set_visible(False)
    return figure


def add_member_curves(found: Findings, section: Section) -> None:
    details = {model: found.details(model) for model in found.study.models}
    ensembles = {model: own for model, own in details.items() if len(own.get("roc", ())) > 1}
    if ensembles:
        section.figure(
            member_curves(ensembles),
            "The ROC curve of each kind of classifier, at the stations that the search held out. "
            "Solid lines are the kinds that are averaged. These folds also chose the settings, so "
            "the curves compare the kinds, and the scores above say how good the map is.",
        )


def member_curves(ensembles: dict[str, dict]) -> Figure:
    figure, axes = panels(len(ensembles), 3.8, 2)
    for panel, (model, details) in zip(axes, ensembles.items(), strict=True):
        for row in details["members"]:
            member = row["member"]
            panel.plot(
                *details["roc"][member],
                linestyle="-" if member in details["averaged"].split(", ") else ":",
                label=f"{member.replace('_', ' ')}, AUC {row['auc']:.2f}",
            )
        panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
        panel.set(
            title=model, xlabel="false positive rate", ylabel="true positive rate", box_aspect=1
        )
        panel.legend(loc="lower right", fontsize=8)
    return figure
