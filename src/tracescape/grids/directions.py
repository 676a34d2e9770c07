"""D8 flow directions. Every encoding becomes one form: the index of each pixel's downstream
pixel."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.grids.geometry import centres
from tracescape.grids.grid import Frame
from tracescape.grids.opening import open_raster
from tracescape.study.grids import Flow, FlowEncoding

MAX_PIXELS = 250_000_000
# Clockwise from east, as (rows down, columns across).
_MOVES = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 0)])
_SINK = 8


@dataclass(frozen=True)
class _Encoding:
    directions: tuple[int, ...]  # in the order of `_MOVES`
    sinks: tuple[int, ...]
    blanks: tuple[int, ...]  # nodata that files of this kind often leave undeclared


_ENCODINGS: dict[FlowEncoding, _Encoding] = {
    "esri": _Encoding((1, 2, 4, 8, 16, 32, 64, 128), (0, -1, 255), (247, -9)),
    "ldd": _Encoding((6, 3, 2, 1, 4, 7, 8, 9), (5,), (255,)),
    "ddm30": _Encoding((1, 2, 3, 4, 5, 6, 7, 8), (0, -1), (-9,)),
    # GRASS negates a direction where the river leaves its region.
    "grass": _Encoding((8, 7, 6, 5, 4, 3, 2, 1), tuple(range(-8, 1)), ()),
    "taudem": _Encoding((1, 8, 7, 6, 5, 4, 3, 2), (), (-32768,)),
}


@dataclass(frozen=True)
class Directions:
    frame: Frame
    pixels: NDArray[np.int64]  # flat indices of the valid pixels
    downstream: NDArray[np.int32]  # among those; -1 where a river ends
    order: NDArray[np.int32]  # each pixel comes before its downstream one


def read_directions(flow: Flow) -> Directions:
    raster = open_raster(flow.dem or flow, first_layer=True)
    frame = raster.frame
    if frame.shape[0] * frame.shape[1] > MAX_PIXELS:
        raise UserError(
            f"{raster.label} has over {MAX_PIXELS:,} pixels. Clip it to the study's catchments."
        )
    codes, encoding = raster.read_whole(), _ENCODINGS[flow.encoding or "esri"]
    if flow.dem:
        codes, encoding = _from_elevation(codes), _ENCODINGS["esri"]
    sinks = [*encoding.sinks, *flow.sinks]
    pixels = np.flatnonzero(
        ~np.isnan(codes) & ~np.isin(codes, list(set(encoding.blanks) - set(sinks)))
    )
    codes = codes.ravel()[pixels]
    moves = np.full(len(pixels), -1, np.int8)
    for move, code in enumerate(encoding.directions):
        moves[codes == code] = move
    moves[np.isin(codes, sinks)] = _SINK
    if (moves < 0).any():
        unknown = ", ".join(f"{code:g}" for code in np.unique(codes[moves < 0])[:10])
        raise UserError(
            f"{raster.label} has codes that `encoding: {flow.encoding}` lacks: {unknown}. Check "
            "the encoding. List codes that end a river in `sinks`, and one for blanks as `nodata`."
        )
    downstream = _link(pixels, _MOVES, moves, *frame.shape, frame.circles_globe)
    order = upstream_first(downstream)
    if len(order) < len(pixels):
        lon, lat = centres(frame, np.delete(pixels, order)[:1])
        raise UserError(
            f"{raster.label}: {len(pixels) - len(order):,} cells flow in loops, as at latitude "
            f"{lat[0]:.4f}, longitude {lon[0]:.4f}. Check `encoding`."
        )
    return Directions(frame, pixels, downstream, order)


def _from_elevation(elevation: NDArray) -> NDArray:
    from pyflwdir.dem import fill_depressions  # slow to import, and needed for DEMs alone

    blank = np.isnan(elevation)
    codes = fill_depressions(np.where(blank, np.float32(-99999), elevation), nodata=-99999)[1]
    return np.where(blank, np.nan, codes).astype(np.float32)


@numba.njit(cache=True)
def _link(
    pixels: NDArray, steps: NDArray, moves: NDArray, rows: int, columns: int, wraps: bool
) -> NDArray:
    """A river also ends where it leaves the raster or meets a blank."""
    position = np.full(rows * columns, -1, np.int32)
    for i in range(len(pixels)):
        position[pixels[i]] = i
    downstream = np.full(len(pixels), -1, np.int32)
    for i in range(len(pixels)):
        row = pixels[i] // columns + steps[moves[i], 0]
        column = pixels[i] % columns + steps[moves[i], 1]
        column = column % columns if wraps else column
        if moves[i] != _SINK and 0 <= row < rows and 0 <= column < columns:
            downstream[i] = position[row * columns + column]
    return downstream


@numba.njit(cache=True)
def upstream_first(downstream: NDArray) -> NDArray:
    """An order in which every node follows all that drain into it. Nodes on loops are left out."""
    waiting = np.zeros(len(downstream), np.int32)
    for below in downstream:
        if below >= 0:
            waiting[below] += 1
    order, count = np.empty(len(downstream), np.int32), 0
    for source in range(len(downstream)):
        node = source
        while node >= 0 and waiting[node] == 0:
            order[count], waiting[node] = node, -1
            count += 1
            node = downstream[node]
            if node >= 0:
                waiting[node] -= 1
    return order[:count]
