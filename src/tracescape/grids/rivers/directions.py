"""D8 flow directions. Every encoding becomes one form: the index of each pixel's downstream
pixel."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Frame
from tracescape.core.kernels import kernel
from tracescape.grids.rivers.flow_codes import D8_OFFSETS, ENCODINGS, SINK, UNKNOWN, moves_of
from tracescape.grids.rivers.flow_fit import fits_of_encodings, require_plausible, suggest_encoding
from tracescape.grids.rivers.flow_links import link_pixels
from tracescape.grids.settings import Flow, FlowEncoding
from tracescape.io.rasters.blanks import is_any
from tracescape.io.rasters.crs import centres
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import Raster

MAX_PIXELS = 250_000_000


@dataclass(frozen=True)
class Directions:
    frame: Frame
    pixels: NDArray[np.int64]  # flat indices of the valid pixels
    downstream: NDArray[np.int32]  # among those; -1 where a river ends
    order: NDArray[np.int32]  # each pixel comes before its downstream one


def read_directions(flow: Flow) -> Directions:
    # The `nodata` of directions is applied later, since it may also be an outlet's code.
    settings = flow.dem or flow.model_copy(update={"nodata": None})
    raster = open_raster(settings, first_layer=True)
    frame = raster.frame
    if frame.shape[0] * frame.shape[1] > MAX_PIXELS:
        raise UserError(
            f"{raster.label} has over {MAX_PIXELS:,} pixels. Clip it to the study's catchments."
        )
    if flow.dem:
        moves = moves_of(_from_elevation(raster.read_whole()), "esri", flow.sinks)
        return Directions(frame, *link_pixels(moves, frame.circles_globe))

    assert flow.encoding
    codes, sink_is_blank = _read_codes(raster, flow, flow.encoding)
    moves = moves_of(codes, flow.encoding, flow.sinks)
    fits = fits_of_encodings(codes, moves, flow)
    if (moves == UNKNOWN).any():
        unknown = ", ".join(f"{code:g}" for code in np.unique(codes[moves == UNKNOWN])[:10])
        raise UserError(
            f"{raster.label} has codes that `encoding: {flow.encoding}` lacks: {unknown}. "
            f"{suggest_encoding(fits, flow)} List codes that end a river in `sinks`, and one for "
            "blanks as `nodata`."
        )
    if sink_is_blank is not None:
        _restore_outlets(moves, sink_is_blank, D8_OFFSETS, frame.circles_globe)
    pixels, downstream, order = link_pixels(moves, frame.circles_globe)
    if len(order) < len(pixels):
        lon, lat = centres(frame, np.delete(pixels, order)[:1])
        raise UserError(
            f"{raster.label}: {len(pixels) - len(order):,} cells flow in loops, as at latitude "
            f"{lat[0]:.4f}, longitude {lon[0]:.4f}. {suggest_encoding(fits, flow)}"
        )
    require_plausible(fits, flow, raster.label)
    return Directions(frame, pixels, downstream, order)


def _read_codes(raster: Raster, flow: Flow, name: FlowEncoding) -> tuple[NDArray, NDArray | None]:
    """The codes, and the blanks that may be outlets because one number marks both."""
    codes = raster.read_whole()
    maybe_outlet = None
    declared = np.isnan(codes)
    for mark in raster.blank_marks:
        move = moves_of(np.array([mark]), name, flow.sinks)[0]
        if move == SINK:
            maybe_outlet = declared
        elif move < SINK and mark != flow.nodata and declared.any():
            has_other_blanks = np.isin(codes, ENCODINGS[name].blanks).any()
            if flow.nodata is None and not has_other_blanks:
                raise UserError(
                    f"{raster.label} declares {mark:g} as blank, which with `encoding: {name}` is "
                    f"also a direction. Set `nodata: .nan` if those cells flow, or `nodata: "
                    f"{mark:g}` if they are blank."
                )
            codes[declared] = mark
    stated = is_any(codes, [flow.nodata])
    if stated.any() and moves_of(np.array([flow.nodata]), name, flow.sinks)[0] == SINK:
        maybe_outlet = stated if maybe_outlet is None else stated | maybe_outlet
    codes[stated] = np.nan
    return codes, maybe_outlet


def _from_elevation(elevation: NDArray) -> NDArray:
    from pyflwdir.dem import fill_depressions  # slow to import, and needed for DEMs alone

    blank = np.isnan(elevation)
    codes = fill_depressions(np.where(blank, np.float32(-99999), elevation), nodata=-99999)[1]
    return np.where(blank, np.nan, codes).astype(np.float32)


@kernel()
def _restore_outlets(moves: NDArray, maybe_outlet: NDArray, offsets: NDArray, wraps: bool) -> None:
    """Such a blank is an outlet if a river flows into it. The others are sea."""
    rows, columns = moves.shape
    for row in range(rows):
        for column in range(columns):
            if moves[row, column] < SINK:
                down, across = offsets[moves[row, column]]
                to_row, to_column = row + down, column + across
                to_column = to_column % columns if wraps else to_column
                inside = 0 <= to_row < rows and 0 <= to_column < columns
                if inside and maybe_outlet[to_row, to_column]:
                    moves[to_row, to_column] = SINK
