"""Out-of-fold predictions."""

from collections.abc import Sequence

import pandas as pd
from numpy.typing import NDArray

from tracescape.core.estimator import fit_copy
from tracescape.core.progress import Counted
from tracescape.core.samples import Samples
from tracescape.core.seeds import derive_seed
from tracescape.estimators.calibrated import Calibrated
from tracescape.model_selection.splitters import Split
from tracescape.models.censoring import plausible_values
from tracescape.uncertainty.calibration import Field
from tracescape.validation.scoring import chance_column


def predict_held_out(
    estimator: Calibrated,
    samples: Samples,
    splits: Sequence[Split],
    seed: int,
    threads: int,
    measured: NDArray | None = None,
    limits: Sequence[float] = (),
) -> pd.DataFrame:
    """`measured` is what the table shows as observed, where `samples` hold classes of it. Each of
    the `limits` adds the chance of reaching it."""
    fields: list[Field] = ["prediction", "lower", "upper", *limits]
    names = ["predicted", "lower", "upper", *map(chance_column, limits)]
    # Learned from all rows, since they only score: no fit sees them.
    tables, plausible = [], plausible_values(samples)
    for fold, (train, test) in enumerate(Counted(splits, "fold"), 1):
        unseen = samples[test]
        fitted = fit_copy(estimator, samples[train], derive_seed(seed, fold), threads)
        values = fitted.predict_block(unseen.block(), fields)[:, :, 0]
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
            at_cell = fitted.predict_block(mapped.block(), ["prediction"])
            columns["predicted_at_cell"] = at_cell.ravel()
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
