"""Samples that a source reports more than once."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.observations.ledger import Ledger, combined


def reject_repeats(
    samples: pd.DataFrame, station: NDArray, basis: str | None, ledger: Ledger
) -> None:
    """One sample may be reported under two parameters, on two bases, or simply twice."""
    rows = np.flatnonzero(ledger.usable & (samples.moment >= 0))
    days = samples.date.to_numpy()[rows].astype("datetime64[D]").view(np.int64)
    keys = (station, samples.moment.to_numpy(), samples["sample"].array.codes)
    sample = combined(days, *(key[rows] for key in keys))[0]
    ordered = np.sort(sample)
    shared = pd.Index(sample).isin(ordered[1:][ordered[1:] == ordered[:-1]])
    rows = rows[shared]
    repeats = samples.iloc[rows].assign(sample=sample[shared])
    preference = 2 * repeats["rank"].astype(int) + (repeats.basis != basis)
    second_best = preference > preference.groupby(repeats["sample"]).transform("min")
    ledger.reject(rows[second_best], "the same sample, under another parameter or basis")
    twice = repeats.assign(
        value=repeats.value.astype(np.float32), preference=preference
    ).duplicated(["sample", "value", "below", "preference"])
    ledger.reject(rows[twice], "duplicate")
