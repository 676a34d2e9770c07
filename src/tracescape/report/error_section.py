"""The report's section on how wrong the maps may be."""

import pandas as pd

from tracescape.report.baseline import add_baseline
from tracescape.report.findings import Findings
from tracescape.report.outcomes import outcome_report
from tracescape.report.parts import SCALE_NAMES, Section, season_title
from tracescape.report.trust import add_distances

_SCHEMES = {
    "station": (
        "whole stations are held out, and those of one cell together. This is the error at a new "
        "station."
    ),
    "spatial": (
        "groups of stations are held out, chosen so that their distances to the rest come as "
        "near as they can to those of the map's cells (kNNDM)."
    ),
    "basin": "whole river basins are held out. This is the error on a river without a station.",
    "cluster": "whole regions of stations are held out. This is the error far from any station.",
    "given": "the table's own folds are held out in turn. Rows without one are always trained on.",
    "holdout": "{} is held out.",
    "time": "runs of years are held out. This is the error in another year at a known station.",
    "random": (
        "single values are held out. This is the error of filling a gap in a known station's "
        "record."
    ),
}
_BY_CLASS = {"precision": "precision", "recall": "recall", "f1": "F1"}
_METRICS = {
    "n": "values",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "mad": "median error",
    "bias": "bias",
    "slope": "slope",
    "ccc": "CCC",
    "auc": "AUC",
    "accuracy": "accuracy",
    "brier": "Brier",
    **_BY_CLASS,
    **{f"{name}_below": f"{title}, below" for name, title in _BY_CLASS.items()},
}
_MOST_GROUPS = 60


def errors(found: Findings) -> Section:
    section = Section("How wrong it may be")
    if not found.schemes:
        section.finding("The study skips validation, so it has no scores.")
        return section
    section.finding(outcome_report(found).score_finding(found.leading_scheme or found.schemes[0]))
    section.text(
        "To measure the error, the model is fitted without one part of the data, a fold, and then "
        "predicts that part. A scheme says how the folds are drawn:"
    )
    section.items([f"`{scheme}`: {_described(found, scheme)}" for scheme in found.schemes])
    if found.study.has_map:
        add_distances(found, section)
    add_baseline(found, section)
    outcome_report(found).add_scores(section, _scores(found))
    _breakdown(found, section)
    return section


def _described(found: Findings, scheme: str) -> str:
    if scheme == "station" and not found.study.has_map:
        return _SCHEMES[scheme].replace("one cell", "one place")
    if scheme == "random" and not found.study.time:
        return "single stations are held out, even where another in the same cell is trained on."
    if scheme != "holdout":
        return _SCHEMES[scheme]
    sentence = _SCHEMES[scheme].format(found.holdout_in_words)
    if found.holdout_means:
        sentence += (
            f" It holds {found.holdout_means}, which vary less than single periods, so its scores "
            "cannot be compared with the others."
        )
    return sentence


def _breakdown(found: Findings, section: Section) -> None:
    study, parts = found.study, found.table("validation/breakdown")
    parts = parts[
        (parts.model == study.first_model)
        & (parts.scheme == found.schemes[0])
        & ~parts.by.isin(["station", "station average"])
    ]
    for by, part in parts.groupby("by", sort=False):
        largest = part.loc[sorted(part.nlargest(_MOST_GROUPS, "n").index)]
        table = largest.filter(["group", *_METRICS])
        what = f"by {by}"
        if by == "season":
            table["group"] = table.group.map(season_title)
        elif by == "annual means":
            table, what = table.drop(columns="group"), "for the stations' annual means"
            what += ", in years with values for at least three quarters of the periods"
        if len(largest) < len(part):
            what += f", for the {len(largest)} of {len(part):,} that have the most values"
        section.table(
            table.rename(columns={"group": by, **_METRICS}),
            f"Scores of `{study.first_model}` under `{found.schemes[0]}` folds, {what}.",
            folded=True,
            file="validation/breakdown.csv",
        )


def _scores(found: Findings) -> pd.DataFrame:
    keys = ["scheme", "model", "scale"]
    scores = (
        found.metrics.groupby([*keys, "metric"], sort=False)
        .value.first()
        .unstack(sort=False)
        .reset_index()
    )
    scores = scores.sort_values("scheme", key=lambda s: s.map(found.schemes.index), kind="stable")
    extra = {"mae_at_cell": "MAE of the map", "coverage": "in the 90% interval (%)"}
    scores = scores.reindex(columns=[*keys, *_METRICS, *extra]).assign(
        coverage=lambda table: 100 * table.coverage
    )
    scores = scores.drop(columns="scale") if scores.scale.nunique() == 1 else scores
    scores["scheme"] = scores.scheme.map(found.scheme_title)
    if "scale" in scores:
        scores["scale"] = scores.scale.replace(SCALE_NAMES)
    return scores.rename(columns=_METRICS | extra)
