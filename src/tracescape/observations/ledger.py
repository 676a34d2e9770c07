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
        if not len(rows):
            return
        rows = rows[self._codes[rows] < 0]
        if quoting is None:
            self._codes[rows] = self._code(reason) if len(rows) else -1
        else:
            inverse, first = distinct(quoting.codes[rows])
            texts = quoting.codes[rows[first]]
            codes = [self._code(reason.replace("{}", text)) for text in quoting.categories[texts]]
            self._codes[rows] = np.array(codes, np.int32)[inverse]

    def adopt(self, reasons: pd.Categorical) -> None:
        """Reject the rows that have a reason here."""
        self.reject(reasons.codes >= 0, "{}", reasons)

    def reasons(self) -> pd.Categorical:
        reasons = pd.Index(list(self._reasons), dtype="str")
        return pd.Categorical.from_codes(self._codes, reasons, validate=False)

    def _code(self, reason: str) -> int:
        return self._reasons.setdefault(reason, len(self._reasons))


def distinct(*columns: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number the distinct combinations of some columns: each row's number, and its first row."""
    key, span = combined(*columns)
    if span > max(4 * len(key), 2**16):
        key, seen = pd.factorize(key)
        span = len(seen)
    # A table with a place for each key is several times as fast as hashing.
    first = np.full(span, -1, np.int32)
    first[key[::-1]] = np.arange(len(key), dtype=np.int32)[::-1]
    used = np.flatnonzero(first >= 0)
    number = np.empty(span, np.int32)
    number[used] = np.arange(len(used))
    return number.take(key), first[used]


def combined(*columns: NDArray) -> tuple[NDArray[np.int64], int]:
    """One whole number for each combination of some columns, and a bound on these numbers."""
    key, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        least, size = 0, 2**63
        if column.dtype.kind == "i" and len(column):
            least = int(column.min())
            size = int(column.max()) - least + 1
        if size > 2**31:
            column, values = pd.factorize(column, use_na_sentinel=False)
            least, size = 0, len(values)
        if span * size >= 2**62:
            key, seen = pd.factorize(key)
            span = len(seen)
        if size > 1:
            if span > 1:
                key *= size
            key += column
            if least:
                key -= least
            span *= size
    return key, span


def spread(texts: list[str], numbers: NDArray) -> pd.Categorical:
    """Each row's text, from the number that `distinct` gave it."""
    few = pd.Categorical(texts)
    return pd.Categorical.from_codes(few.codes[numbers], dtype=few.dtype, validate=False)


def concat(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Like `pd.concat`, but categorical columns stay compact."""
    if len(frames) == 1:
        return frames[0]
    joined = {}
    for name, kind in frames[0].dtypes.items():
        parts = [frame[name] for frame in frames]
        joined[name] = union_categoricals(parts) if kind == "category" else np.concatenate(parts)
    return pd.DataFrame(joined, copy=False)
