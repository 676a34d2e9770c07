"""Out-of-fold predictions."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.folds.samples import Samples
from tracescape.folds.schemes import assign_folds, splits
from tracescape.models.fitting import fit_model
from tracescape.periods import within
from tracescape.seeds import derive_seed
from tracescape.study.analysis import Holdout, Scheme
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target
from tracescape.study.time import Time

Split = tuple[NDArray[np.bool_], NDArray[np.bool_]]


def fold_splits(
    samples: Samples, scheme: Scheme, folds: int, repeat: int, seed: int
) -> list[Split]:
    """The seed is the study's alone, so all models get the same folds."""
    return splits(assign_folds(samples, scheme, folds, derive_seed(seed, scheme, repeat)))


def holdout_split(samples: Samples, holdout: Holdout, time: Time | None) -> Split:
    """`samples` may reach beyond the study's `time`, but training never does."""
    test = within(samples.time, holdout.period)
    train = ~test & (within(samples.time, (time.start, time.end)) if time else True)
    for rows, role in ((test, "score"), (train, "train on")):
        if not rows.any():
            raise UserError(f"`validation.holdout` leaves no observation to {role}.")
    return train, test


def predict_held_out(
    settings: ModelSettings,
    target: Target,
    samples: Samples,
    folds: list[Split],
    seed: int,
    threads: int,
) -> pd.DataFrame:
    tables = []
    for fold, (train, test) in enumerate(folds, 1):
        fitted = fit_model(settings, target, samples[train], derive_seed(seed, fold), threads)
        unseen = samples[test]
        scores = fitted.scorer.scores(unseen.block(), threads)[:, 0]
        columns = {
            "fold": fold,
            "station": unseen.station,
            "time": unseen.time,
            "observed": unseen.y,
            "predicted": fitted.calibration.values(scores),
            "lower": fitted.calibration.values(scores, "lower"),
            "upper": fitted.calibration.values(scores, "upper"),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
