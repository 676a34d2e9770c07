"""Scores of predictions against observations.

scikit-learn is imported on use, since reports import this module and mostly score nothing.
"""

import numpy as np
from numpy.typing import NDArray


def regression_scores(observed: NDArray, predicted: NDArray) -> dict[str, float]:
    """R² is the share of variance explained, not a squared correlation. Bias is predicted −
    observed. They are written out, since scikit-learn's checks outlast the scoring of a station."""
    errors, variance = predicted - observed, observed.var()
    bias, squared = float(errors.mean()), float(np.mean(errors**2))
    covariance = np.mean((observed - observed.mean()) * (predicted - predicted.mean()))
    disagreement = variance + predicted.var() + bias**2
    return {
        "r2": 1 - squared / variance if variance else np.nan,
        "rmse": squared**0.5,
        "mae": float(np.abs(errors).mean()),
        "mad": float(np.median(np.abs(errors))),
        "bias": bias,
        "slope": covariance / variance if variance else np.nan,
        "ccc": 2 * covariance / disagreement if disagreement else np.nan,
    }


def class_scores(exceeds: NDArray[np.bool_], probability: NDArray) -> dict[str, float]:
    """A probability of 0.5 or more counts as a yes. The plain names are of the exceeding class."""
    from sklearn import metrics

    says, has_both = probability >= 0.5, 0 < exceeds.sum() < len(exceeds)
    scores = {
        "auc": float(metrics.roc_auc_score(exceeds, probability)) if has_both else np.nan,
        "accuracy": metrics.accuracy_score(exceeds, says),
        "brier": metrics.mean_squared_error(exceeds, probability),
    }
    by_class = metrics.precision_recall_fscore_support(
        exceeds, says, labels=[True, False], average=None, zero_division=np.nan
    )
    for column, suffix in enumerate(("", "_below")):
        for name, values in zip(("precision", "recall", "f1"), by_class[:3], strict=True):
            scores[name + suffix] = float(values[column])
    return scores


def roc_points(exceeds: NDArray[np.bool_], score: NDArray, most: int = 200) -> list[list[float]]:
    """The false and the true positive rates along the ROC curve, thinned to draw it."""
    from sklearn import metrics

    rates = np.array(metrics.roc_curve(exceeds, score)[:2])
    kept = np.unique(np.linspace(0, rates.shape[1] - 1, most).round().astype(int))
    return rates[:, kept].round(4).tolist()
