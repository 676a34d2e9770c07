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


def pack_words(words: list[str]) -> str:
    return _text(" ".join(words).encode())


def _text(data: bytes) -> str:
    """Noisy differences shrink best by runs alone, and repeated patterns by the usual search."""
    packers = (zlib.compressobj(4, strategy=way) for way in (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY))
    shortest = min((packer.compress(data) + packer.flush() for packer in packers), key=len)
    return base64.b64encode(shortest).decode()
