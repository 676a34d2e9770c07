"""The first model beside inverse distance weighting."""

import pandas as pd

from tracescape.core.target import Exceedance
from tracescape.report.findings import Findings
from tracescape.report.parts import SCALE_NAMES, Section, listed

_OF_VALUES = {"mae": "MAE", "rmse": "RMSE", "r2": "R²"}
_OF_CLASSES = {"auc": "AUC", "brier": "Brier"}
_LEAST_GAIN = 0.005  # which does not round to 0%


def add_baseline(found: Findings, section: Section) -> None:
    study = found.study
    if study.models[study.first_model].type == "idw":
        return
    is_threshold = isinstance(study.target.outcome, Exceedance)
    metrics = _OF_CLASSES if is_threshold else _OF_VALUES
    ours = _by_scheme(found.metrics[found.metrics.model == study.first_model], found.schemes)
    baseline = found.table("validation/baseline")
    plain = _by_scheme(baseline, found.schemes)
    scheme = found.leading_scheme or found.schemes[0]
    if is_threshold:
        scores, errors = f"an AUC of {plain.auc[scheme]:.2f}", {"brier": "Brier score"}
        scores += f" and a Brier score of {plain.brier[scheme]:.3f}"
    else:
        scores = f"a mean absolute error (MAE) of {found.amount(plain.mae[scheme])}"
        errors = {"mae": "MAE", "rmse": "RMSE"}
    if not (plain.loc[scheme, list(errors)] > 0).all():  # all values are equal
        return
    gains = {name: 1 - ours[key][scheme] / plain[key][scheme] for key, name in errors.items()}
    if (scale := study.target.transform) in SCALE_NAMES:
        # A model that was fitted on another scale may gain only there.
        plain_rmse = _by_scheme(baseline, found.schemes, scale).rmse[scheme]
        gain = 1 - found.score(scheme, "rmse", scale) / plain_rmse
        gains[f"RMSE on the {SCALE_NAMES[scale]} scale"] = gain
    section.text(
        "Inverse distance weighting (IDW) averages the nearest stations, and uses no predictor. "
        f"Under `{scheme}` folds it has {scores}.",
        *what_is_added(study.first_model, gains, bool(study.predictors)),
    )
    on_scale = "" if study.target.transform == "none" else " and on the original scale"
    columns = {
        f"{name}, {model}": table[metric]
        for metric, name in metrics.items()
        for model, table in ((study.first_model, ours), ("IDW", plain))
    }
    section.table(
        pd.DataFrame(columns).rename(index=found.scheme_title).reset_index(),
        f"`{study.first_model}` beside IDW, on the same folds{on_scale}.",
        file="validation/baseline.csv",
    )


def what_is_added(model: str, gains: dict[str, float], has_predictors: bool) -> list[str]:
    """`gains` are the shares by which the model's errors are below the baseline's."""
    changes = listed(f"the {name} is {_in_words(gain)}" for name, gain in gains.items())
    subject = "the predictors and the model add" if has_predictors else "the model adds"
    if min(gains.values()) >= _LEAST_GAIN:
        verdict = f"That is what {subject}."
    elif max(gains.values()) >= _LEAST_GAIN:
        verdict = f"So it is not clear that {subject} anything here."
    else:
        verdict = f"So {subject} nothing here."
    return [f"With `{model}`, {changes}.", verdict]


def _in_words(gain: float) -> str:
    if abs(gain) < _LEAST_GAIN:
        return "the same"
    return f"{abs(gain):.0%} {'lower' if gain > 0 else 'higher'}"


def _by_scheme(metrics: pd.DataFrame, schemes: list[str], scale: str = "original") -> pd.DataFrame:
    rows = metrics[metrics.scale == scale]
    return rows.pivot(index="scheme", columns="metric", values="value").reindex(schemes)
