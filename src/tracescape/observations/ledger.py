"""Why each row was not used. A row keeps its first reason, so that nothing is counted twice."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals


class Ledger:
    def __init__(self, reasons: pd.Categorical | int) -> None:
        if isinstance(reasons, int):
            reasons = pd.Categorical.from_codes(np.full(reasons, -1, np.int8), [])
        self._codes = reasons.codes.astype(np.int32)
        self._reasons = {reason: code for code, reason in enumerate(reasons.categories)}

    @property
    def usable(self) -> NDArray[np.bool_]:
        return self._codes < 0

    def reject(self, rows: NDArray, reason: str, quoting: pd.Categorical | None = None) -> None:
        """Reject rows, given as a mask or by position. `{}` in the reason quotes a column."""
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        rows = rows[self._codes[rows] < 0]
        if quoting is None:
            self._codes[rows] = self._code(reason) if len(rows) else -1
        else:
            texts, inverse = np.unique(quoting.codes[rows], return_inverse=True)
            codes = [self._code(reason.replace("{}", text)) for text in quoting.categories[texts]]
            self._codes[rows] = np.array(codes, np.int32)[inverse]

    def adopt(self, reasons: pd.Categorical) -> None:
        """Reject the rows that have a reason here."""
        self.reject(reasons.codes >= 0, "{}", reasons)

    def reasons(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self._codes, pd.Index(list(self._reasons), dtype="str"))

    def _code(self, reason: str) -> int:
        return self._reasons.setdefault(reason, len(self._reasons))


def distinct(*columns: NDArray) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Number the distinct combinations of some columns: each row's number, and a row of each."""
    key, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if span * len(values) >= 2**62:
            key, seen = pd.factorize(key)
            span = len(seen)
        key, span = key * len(values) + codes, span * len(values)
    numbers, seen = pd.factorize(key)
    first = np.empty(len(seen), np.int64)
    first[numbers[::-1]] = np.arange(len(numbers))[::-1]
    return numbers, first


def concat(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Like `pd.concat`, but categorical columns stay compact."""
    if len(frames) == 1:
        return frames[0]
    joined = {}
    for name, kind in frames[0].dtypes.items():
        parts = [frame[name] for frame in frames]
        joined[name] = union_categoricals(parts) if kind == "category" else np.concatenate(parts)
    return pd.DataFrame(joined, copy=False)
