"""Scores of out-of-fold predictions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.periods import period_year
from tracescape.core.steps import Step
from tracescape.core.target import Exceedance, Outcome, TransformName
from tracescape.core.transform import Transform
from tracescape.model_selection.metrics import class_scores, regression_scores

Scales = dict[str, Callable[[NDArray], NDArray]]


def scored_values(rows: pd.DataFrame) -> pd.Series:
    """What predictions are judged against. Where detection limits differ, half of each limit would
    score the laboratory, so a non-detect counts as a `plausible` value below its limit."""
    if "plausible" not in rows:
        return rows.observed
    return rows.plausible.fillna(rows.observed)


def scores_of(predictions: pd.DataFrame, outcome: Outcome) -> dict[str, float]:
    """In the unit of the maps."""
    measure = class_scores if isinstance(outcome, Exceedance) else regression_scores
    observed = outcome.of(scored_values(predictions).to_numpy())
    return measure(observed, predictions.predicted.to_numpy(float))


def chance_column(limit: float) -> str:
    """The name of the chance of reaching a limit, in tables as in maps."""
    return f"above_{limit:g}"


def with_classes(predictions: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """For the reader of `predictions.csv`, the class that each probability is judged against."""
    if isinstance(outcome, Exceedance):
        return predictions.assign(exceeds=outcome.of(predictions.observed).astype(int))
    return predictions


def baseline_predictions(predictions: pd.DataFrame) -> pd.DataFrame:
    """The first model's rows, with the baseline's predictions in place of its own."""
    rows = predictions[predictions.model == predictions.model.iloc[0]]
    return rows.filter(["scheme", "repeat", "observed", "plausible"]).assign(
        model="idw", predicted=rows.baseline, lower=np.nan, upper=np.nan
    )


def dated_outcomes(predictions: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """The rows that have a date, with `observed` in the unit of `predicted`."""
    dated = predictions.dropna(subset="time")
    return dated.assign(observed=outcome.of(scored_values(dated)).astype(float))


def scoring_scales(transform: TransformName, observed: NDArray, is_amount: bool = False) -> Scales:
    """One λ, fitted to all observations for scoring only, puts every fold on one scale."""
    scales: Scales = {"original": lambda values: values}
    if transform != "none":
        scales[transform] = replace(Transform.fit(transform, observed, is_amount), unit=1.0).forward
    return scales


def score(
    predictions: pd.DataFrame, outcome: Outcome, scales: Scales, limits: Sequence[float] = ()
) -> pd.DataFrame:
    """The folds of a repeat are scored together, and the repeats averaged."""
    rows = []
    for (model, scheme, _), part in predictions.groupby(["model", "scheme", "repeat"], sort=False):
        if isinstance(outcome, Exceedance):
            by_scale = {"original": scores_of(part, outcome) | {"n": len(part)}}
        else:
            by_scale = _scores_of_values(part, scales)
            for limit in limits:
                by_scale["original"] |= _scores_of_chances(part, limit)
        for scale, scores in by_scale.items():
            rows += [(model, scheme, scale, metric, value) for metric, value in scores.items()]
    keys = ["model", "scheme", "scale", "metric"]
    table = pd.DataFrame(rows, columns=[*keys, "value"])
    return table.groupby(keys, sort=False).mean().reset_index()


def _scores_of_values(rows: pd.DataFrame, scales: Scales) -> dict[str, dict[str, float]]:
    by_scale = {}
    for scale, convert in scales.items():
        observed = convert(scored_values(rows).to_numpy())
        scores = regression_scores(observed, convert(rows.predicted.to_numpy(float)))
        if "predicted_at_cell" in rows and rows.predicted_at_cell.notna().all():
            at_cell = regression_scores(observed, convert(rows.predicted_at_cell.to_numpy(float)))
            scores |= {f"{name}_at_cell": at_cell[name] for name in ("r2", "rmse", "mae", "bias")}
        by_scale[scale] = scores
    by_scale["original"]["n"] = len(rows)
    if rows.lower.notna().all():
        is_held = scored_values(rows).between(rows.lower, rows.upper)
        by_scale["original"]["coverage"] = is_held.mean()
    return by_scale


def _scores_of_chances(rows: pd.DataFrame, limit: float) -> dict[str, float]:
    """Other products, and means over several periods, have no chances."""
    name = chance_column(limit)
    if name not in rows or rows[name].isna().any():
        return {}
    chance = rows[name].to_numpy(float)
    reached = Exceedance("", "", limit).of(scored_values(rows).to_numpy())
    scores = class_scores(reached, chance)
    return {
        f"brier_{name}": scores["brier"],
        f"auc_{name}": scores["auc"],
        f"mean_chance_{name}": chance.mean(),
        f"share_{name}": reached.mean(),
    }


def residuals_by_year(
    predictions: pd.DataFrame, outcome: Outcome, scales: Scales, step: Step = "month"
) -> pd.DataFrame:
    """Observed − predicted. A static study has no rows."""
    dated = dated_outcomes(predictions, outcome)
    tables = [
        dated[["model", "scheme"]].assign(
            scale=scale,
            year=period_year(dated.time.to_numpy("datetime64[D]"), step),
            residual=convert(dated.observed.to_numpy()) - convert(dated.predicted.to_numpy(float)),
        )
        for scale, convert in scales.items()
    ]
    by_year = pd.concat(tables).groupby(["model", "scheme", "scale", "year"]).residual
    return by_year.agg(n="size", mean="mean", sd="std").reset_index()
