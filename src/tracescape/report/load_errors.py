"""The report's section on how wrong the loads may be."""

import pandas as pd

from tracescape.loads.metrics import ALL_RIVERS
from tracescape.report import load_figures
from tracescape.report.load_findings import LoadFindings, rivers_in_words
from tracescape.report.parts import Section, counted

NO_VALIDATION = "The study has no validation, so its loads and their intervals were not tested."
_SCORES = {
    "years": "years",
    "mean_absolute_percent_error": "mean absolute error (%)",
    "percent_bias": "bias (%)",
    "coverage": "in the 90% interval (%)",
    "relative_bias": "mean relative error (%)",
    "rrmse": "rRMSE (%)",
    "nse": "NSE",
    "kge": "KGE",
}
_LEFT_OUT = {"time": "a water year at a time", "random": "random days"}
_FILE = "validation/metrics.csv"
_MOST_OPEN_ROWS = 20


def errors(found: LoadFindings) -> Section:
    section, scores = Section("How wrong they may be"), _scores(found)
    if scores.empty:
        section.finding(NO_VALIDATION)
        return section
    daily = scores[scores.scale == "daily"]
    section.finding(*annual_errors(found) or [_daily_error(found, daily)])
    section.text("In all tables, a positive bias or relative error is an overestimate.")
    predictions = found.table("validation/predictions")
    for scheme, part in scores[scores.scale == "annual"].groupby("scheme", sort=False):
        _add_annual(section, str(scheme), part, predictions[predictions.scheme == scheme])
    if len(thinned := predictions[predictions.scheme == "thinning"]):
        section.figure(
            load_figures.thinning_errors(thinned),
            f"Errors after thinning in {rivers_in_words(thinned.river)}, without outliers.",
        )
    if len(daily):
        section.text(
            "For daily loads, the bias is that of their sum. The mean relative error and its root "
            "mean square (rRMSE) count each day alike, so days of tiny load dominate them. The "
            "result file has that mean as `rbias`, with the opposite sign. The Nash-Sutcliffe and "
            "Kling-Gupta efficiencies (NSE and KGE) are 1 at best."
        )
    for scheme, part in daily.groupby("scheme", sort=False):
        section.table(
            _named(part, "river", "model", "folds"),
            f"Scores of daily loads, leaving out {_LEFT_OUT[str(scheme)]}.",
            folded=len(part) > _MOST_OPEN_ROWS,
            file=_FILE,
        )
    if len(days := predictions[predictions.scheme == "random"]):
        section.figure(
            load_figures.fold_boxes(days),
            "rRMSE of each random fold. Random folds leave a day's neighbours in the training, "
            "which flatters any method that follows nearby samples.",
        )
        section.figure(
            load_figures.ensemble_sizes(found.table("validation/ensemble_size")),
            "The error by the size of the ensemble.",
        )
    return section


def annual_errors(found: LoadFindings) -> list[str]:
    """A sentence on the first model for each scheme that scores years."""
    model, scores, sentences = found.study.first_model, _scores(found), []
    scores = scores[(scores.scale == "annual") & (scores.model == model)]
    for scheme, part in scores.groupby("scheme", sort=False):
        is_pooled = part.river == ALL_RIVERS
        rivers = rivers_in_words(part.river[~is_pooled])
        error = part.mean_absolute_percent_error[is_pooled].item()
        trial = f"each water year's samples in {rivers} are left out in turn"
        if scheme == "thinning":
            trial = f"the samples in {rivers} are thinned to one a month"
        sentences.append(
            f"When {trial}, `{model}` misses the load of a year's sampled days by {error:.1f}% on "
            "average."
        )
    return sentences


def _daily_error(found: LoadFindings, daily: pd.DataFrame) -> str:
    model = found.study.first_model
    worst = daily.percent_bias[daily.model == model].abs().max()
    return (
        f"When days are left out, `{model}` misses their total load in a river by at most "
        f"{worst:.1f}%."
    )


def _scores(found: LoadFindings) -> pd.DataFrame:
    keys = ["scheme", "scale", "river", "model", "folds"]
    if not found.study.validation.schemes:
        return pd.DataFrame(columns=keys)
    metrics = found.table("validation/metrics").set_index([*keys, "metric"]).value
    scores = metrics.unstack(sort=False).reset_index()
    return scores.assign(
        coverage=100 * scores.get("coverage", float("nan")),
        relative_bias=-scores.get("rbias", float("nan")),
    )


def _add_annual(section: Section, scheme: str, scores: pd.DataFrame, rows: pd.DataFrame) -> None:
    """A year counts once, however often it was thinned."""
    years = rows.groupby("river")["time" if scheme == "thinning" else "fold"].nunique()
    scores = scores.assign(years=scores.river.map({**years, ALL_RIVERS: years.sum()}))
    is_pooled = scores.river == ALL_RIVERS
    how = "leaving out each water year in turn"
    if scheme == "thinning":
        how = f"after thinning to one sample a month, {counted(rows['repeat'].nunique(), 'time')}"
    subject = "Scores of the load of a year's sampled days"
    section.table(
        _named(scores[is_pooled], "model"),
        f"{subject} in {rivers_in_words(scores.river[~is_pooled])}, {how}.",
        file=_FILE,
    )
    if len(years) > 1:
        by_river = _named(scores[~is_pooled], "river", "model")
        section.table(by_river, "The same by river.", folded=True, file=_FILE)


def _named(scores: pd.DataFrame, *labels: str) -> pd.DataFrame:
    return scores.filter([*labels, *_SCORES]).rename(columns=_SCORES)
