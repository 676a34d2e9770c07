"""The report's section on what fitting chose."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tracescape.report import charts
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, listed, percent, shown

# Details that have a sentence or a figure, and so are in no list or table.
_DESCRIBED = {"power", "inner_power", "kriging_weight", "nugget_share", "anisotropy"}
# Any other detail is a setting, and keeps the name that it has in a study file.
_WORDS = {
    "mtry": "predictors tried at each split (mtry)",
    "node_size": "node size",
    "learning_rate": "learning rate",
    "distance_power": "power of the distance",
    "averaged": "kinds of classifier that are averaged",
    "collinear": "predictors left out for repeating another",
    "dropped": "predictors dropped by backward selection",
    "least_important": "least important",
    "variance_inflation": "variance inflation",
    "r2": "R²",
    "mae": "MAE",
    "auc": "AUC",
    "f1": "F1",
}
_TABLES = {
    "members": "The members of `{}`.",
    "weights": "Each predictor's share in the splits of the members of `{}`.",
    "selection": "Backward selection in `{}`. Each step drops the least important predictor.",
    "tuning": "The settings that `{}` tried, and their error on the scale that it fits.",
    "lasso": "The slopes of the lasso in `{}`.",
    "periods": "What `{}` chose in each period.",
}
_LEAST_ANISOTROPY = 1.2


def models(found: Findings) -> Section:
    section, study = Section("Models"), found.study
    first, *others = study.models
    section.finding(
        f"The results are by `{first}`, which is {study.models[first].description}.",
        f"It is compared with {listed(f'`{name}`' for name in others)}." if others else "",
    )
    for model in study.models:
        details = found.details(model)
        if study.is_per_period(model):
            section.text(f"`{model}` has a model for each period.", _fallbacks(found, model))
        if sentences := [*_scale_in_words(model, details), *kriging_in_words(model, details)]:
            section.text(*sentences)
        if details.get("variogram"):
            section.figure(
                charts.variogram(pd.DataFrame(details["variogram"])),
                _variogram_caption(found, model, details),
            )
        chosen = [
            f"{_WORDS.get(key, key)}: {shown(value)}"
            for key, value in details.items()
            if key not in _DESCRIBED and value is not None and not isinstance(value, list | dict)
        ]
        if chosen:
            section.text(f"`{model}` was fitted with:")
            section.items(chosen)
        for key, caption in _TABLES.items():
            table = pd.DataFrame(details.get(key, []))
            if "period" in table:
                table["period"] = table.period.map(found.period_label)
            section.table(
                table.drop(columns=list(_DESCRIBED), errors="ignore").rename(
                    columns=lambda name: _WORDS.get(name, name.replace("_", " "))
                ),
                caption.format(model),
                folded=key != "members",
                file=f"models/{model}.json",
            )
    return section


def _scale_in_words(model: str, details: dict[str, Any]) -> Iterator[str]:
    if (power := details.get("power")) is not None:
        yield f"`{model}` was fitted to {_powers_in_words(power)}."
    if (power := details.get("inner_power")) is not None:
        yield f"The values are skewed, so `{model}` chose to fit {_powers_in_words(power)}."


def _powers_in_words(power: float) -> str:
    if power == 0:
        return "the logarithms of the values"
    return f"the values' Box-Cox transform, with the power {shown(round(float(power), 2))}"


def kriging_in_words(model: str, details: dict[str, Any]) -> Iterator[str]:
    if (weight := details.get("kriging_weight")) is not None:
        to_trees = f"{1 - weight:.0%} to trees"
        yield f"`{model}` gives {weight:.0%} of its weight to kriging, and {to_trees}."
    if "nugget_share" not in details:
        return
    yield (
        f"In the kriging of `{model}`, {percent(details['nugget_share'])} of the variance between "
        "stations is the nugget, the part that not even close neighbours share."
    )
    if (ratio := details["anisotropy"]) < _LEAST_ANISOTROPY:
        yield "Stations are alike over about the same distance in all directions."
    else:
        yield f"Stations are alike {ratio:.1f} times as far in one direction as across it."


def _fallbacks(found: Findings, model: str) -> str:
    periods = ", ".join(map(found.period_label, found.details(model).get("pooled_periods", [])))
    if not periods:
        return ""
    least = found.study.models[model].min_stations
    return f"With fewer than {least} stations, these use one model of all periods: {periods}."


def _variogram_caption(found: Findings, model: str, details: dict[str, Any]) -> str:
    values = "means over time" if found.study.time else "values"
    less_trend = ", less the trend in the predictors" if found.study.predictors else ""
    is_transformed = details.get("power") is not None or details.get("inner_power") is not None
    scale = ", after the transform" if is_transformed else ""
    return (
        f"The variogram of `{model}`. It shows half the mean squared difference between two "
        f"stations' {values}{less_trend}{scale}. Larger dots have more pairs. The line is what "
        "the fitted covariance expects of the same pairs. It is fitted mostly to near ones, which "
        "kriging relies on."
    )
