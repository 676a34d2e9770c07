"""Out-of-fold predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.estimator import fit_copy
from tracescape.core.progress import Counted
from tracescape.core.samples import Samples
from tracescape.core.seeds import derive_seed
from tracescape.estimators.calibrated import Calibrated
from tracescape.model_selection.splitters import Split
from tracescape.models.base import Model
from tracescape.models.censoring import plausible_values
from tracescape.uncertainty.calibration import Field
from tracescape.validation.scoring import chance_column


def predict_held_out(
    estimator: Calibrated | Model,
    samples: Samples,
    splits: Sequence[Split],
    seed: int,
    threads: int,
    measured: NDArray | None = None,
    limits: Sequence[float] = (),
) -> pd.DataFrame:
    """`measured` is what the table shows as observed, where `samples` hold classes of it. Each of
    the `limits` adds the chance of reaching it. A bare model leaves those and the bounds blank."""
    fields: list[Field] = ["prediction", "lower", "upper", *limits]
    names = ["predicted", "lower", "upper", *map(chance_column, limits)]
    # Learned from all rows, since they only score: no fit sees them.
    tables, plausible = [], plausible_values(samples)
    for fold, (train, test) in enumerate(Counted(splits, "fold"), 1):
        unseen = samples[test]
        fitted = fit_copy(estimator, samples[train], derive_seed(seed, fold), threads)
        values = _predicted(fitted, unseen, fields)
        columns = {
            "fold": fold,
            "station": unseen.station,
            "time": unseen.time,
            "observed": unseen.y if measured is None else measured[test],
        }
        if plausible is not None:
            columns["plausible"] = plausible[test]
        columns |= zip(names, values, strict=True)
        if mapped := unseen.as_mapped():
            columns["predicted_at_cell"] = _predicted(fitted, mapped, ["prediction"])[0]
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _predicted(fitted: Calibrated | Model, rows: Samples, fields: Sequence[Field]) -> NDArray:
    """`[field, row]`. The first field is the prediction."""
    if isinstance(fitted, Calibrated):
        return fitted.predict_block(rows.block(), fields)[:, :, 0]
    values = np.full((len(fields), len(rows)), np.nan)
    values[0] = fitted.predict(rows)
    return values
