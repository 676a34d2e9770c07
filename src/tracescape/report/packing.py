"""Arrays as short text for the page. `viewer.data.js.j2` reads them back."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack_integers(values: NDArray) -> dict[str, Any]:
    """Neighbours are alike, so their differences are small and the high bytes nearly empty."""
    steps = np.diff(values.ravel().astype(np.int32), prepend=np.int32(0))
    folded = ((steps << 1) ^ (steps >> 31)).astype("<u4")  # 0, -1, 1, -2 become 0, 1, 2, 3
    width = max(1, -(-int(folded.max(initial=0)).bit_length() // 8))
    planes = folded.view(np.uint8).reshape(-1, 4).T[:width]
    return {"length": len(steps), "data": _text(planes.tobytes())}


def pack_floats(values: NDArray) -> str:
    return _text(values.astype("<f4").tobytes())


def levels_for(fields: list[NDArray], count: int, skewed: bool) -> NDArray[np.float64]:
    """Steps over the whole range, so that no peak is cut off. Skewed values get equal ratios."""
    finite = [values[np.isfinite(values)] for values in fields]
    low = min((float(values.min()) for values in finite if values.size), default=0.0)
    high = max((float(values.max()) for values in finite if values.size), default=0.0)
    positive = finite[0][finite[0] > 0]
    if not (skewed and positive.size):
        return np.unique(np.linspace(low, high, count))
    # Unlike a logarithm, this also takes an interval that reaches zero.
    knee = float(np.quantile(positive[:: 1 + positive.size // 100_000], 0.01))
    return np.unique(knee * np.sinh(np.linspace(*np.arcsinh([low / knee, high / knee]), count)))


def nearest_level(values: NDArray, levels: NDArray) -> NDArray[np.int32]:
    """Counted from 1. A missing value is 0."""
    codes = np.searchsorted((levels[1:] + levels[:-1]) / 2, values).astype(np.int32) + 1
    codes[~np.isfinite(values)] = 0
    return codes


def _text(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 4)).decode()
