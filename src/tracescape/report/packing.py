"""Arrays as short text for the page. `viewer.data.js.j2` reads them back."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack_integers(values: NDArray) -> dict[str, Any]:
    """Neighbours are alike, so their differences are small and the high bytes nearly empty."""
    steps: NDArray = np.diff(values.ravel().astype(np.int32), prepend=np.int32(0))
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
    sizes = np.abs(finite[0][finite[0] != 0])
    if not (skewed and sizes.size):
        return np.unique(np.linspace(low, high, count))
    # Unlike a logarithm, this also takes zero and negative values.
    knee = float(np.quantile(sizes[:: 1 + sizes.size // 100_000], 0.01))
    levels = knee * np.sinh(np.linspace(np.arcsinh(low / knee), np.arcsinh(high / knee), count))
    return np.union1d(levels, [0] if low < 0 < high else [])


def nearest_level(values: NDArray, levels: NDArray) -> NDArray[np.int32]:
    """Counted from 1. A missing value is 0."""
    codes = np.searchsorted((levels[1:] + levels[:-1]) / 2, values).astype(np.int32) + 1
    codes[~np.isfinite(values)] = 0
    return codes


def _text(data: bytes) -> str:
    """Noisy differences shrink best by runs alone, and repeated patterns by the usual search."""
    packers = (zlib.compressobj(4, strategy=way) for way in (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY))
    shortest = min((packer.compress(data) + packer.flush() for packer in packers), key=len)
    return base64.b64encode(shortest).decode()
