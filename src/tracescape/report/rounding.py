"""Rounding the interactive map's values to the very digits that it prints."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

_DECADES_BELOW_TYPICAL = 12  # smaller values become zero, which bounds the number of levels
_MOST_PLAIN_DECIMALS = 8


@dataclass(frozen=True)
class Rounding:
    """To significant digits, and to further ones where the values lie in a narrow range."""

    digits: int
    least_decimals: int
    most_decimals: int

    @classmethod
    def of(cls, fields: list[NDArray], digits: int, evenly: bool) -> Self:
        """Two digits part the range into 50 to 500 steps, and three into ten times that.

        Small values get finer steps, unless they are rounded `evenly`.
        """
        values = np.concatenate([field[np.isfinite(field)] for field in fields])
        sizes = np.abs(values[values != 0])
        if not sizes.size:
            return cls(digits, 0, 0)
        spread = float(values.max()) - float(values.min()) or float(sizes[0])
        least = digits - 1 - int(_exponent(spread / 5))
        typical = np.median(sizes[:: 1 + sizes.size // 100_000])
        most = digits - 1 - int(_exponent(typical)) + _DECADES_BELOW_TYPICAL
        return cls(digits, least, least if evenly else max(least, most))

    def decimals(self, values: ArrayLike) -> NDArray:
        return (self.digits - 1 - _exponent(values)).clip(self.least_decimals, self.most_decimals)

    def rounded(self, values: NDArray) -> NDArray[np.float64]:
        known = np.where(np.isfinite(values), values, np.nan).astype(float)
        scale = 10.0 ** self.decimals(known)
        return np.rint(known * scale) / scale

    def text(self, level: float) -> str:
        if level == 0 and self.least_decimals < self.most_decimals:
            return "0"
        decimals = int(self.decimals(level))
        if level and decimals > _MOST_PLAIN_DECIMALS:
            return f"{level:.{decimals + int(_exponent(level))}e}"
        return f"{level:z,.{max(decimals, 0)}f}"


def as_levels(
    fields: list[NDArray], digits: int, evenly: bool = False
) -> tuple[list[str], list[NDArray[np.int32]]]:
    """The rounded values that occur, in order and as text, and each field as numbers of them.

    Those count from 1, and a missing value is 0.
    """
    rounding = Rounding.of(fields, digits, evenly)
    found = [pd.factorize(rounding.rounded(field).ravel()) for field in fields]
    levels = np.unique(np.concatenate([own for _, own in found]))
    codes = [
        # A missing value's place is -1, and so takes the 0 at the end.
        np.append(np.searchsorted(levels, own) + 1, 0).astype(np.int32)[places].reshape(field.shape)
        for field, (places, own) in zip(fields, found, strict=True)
    ]
    return [rounding.text(level) for level in levels], codes


def _exponent(values: ArrayLike) -> NDArray:
    """The nudge keeps a power of ten from falling into the decade below."""
    with np.errstate(divide="ignore"):
        return np.floor(np.log10(np.abs(np.asarray(values, float))) + 1e-12)
