"""Whether flow directions make a plausible network, and which encoding fits them best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.grids.rivers.flow_codes import ENCODINGS, SINK, UNKNOWN, moves_of
from tracescape.grids.rivers.flow_links import link_pixels
from tracescape.grids.settings import Flow, FlowEncoding

_SAMPLE_SIDE = 1000  # encodings are compared on a window of so many pixels a side
_MOST_CROSSING = 0.05  # the share of pixels whose flow may cross a neighbour's
_FEWEST_FAULTS = 5  # real networks have a stray crossing or sharp turn
_FEWEST_TO_JUDGE = 16  # pixels


@dataclass(frozen=True)
class Plausibility:
    """How much like rivers some directions are. Wrongly read ones loop, cross and scatter."""

    flowing: int  # pixels
    crossing: int  # pixels whose diagonal step crosses a neighbour's
    reversing: int  # pixels below which the river turns by more than a right angle
    catchments: int  # of more than one pixel
    leaking: int  # pixels that flow off the grid or into a blank, and not to a marked outlet
    is_one_basin: bool  # all pixels drain to one outlet
    has_opposite_flows: bool
    has_loops: bool

    @property
    def faults(self) -> tuple[int, int, int]:
        """The gravest first."""
        return self.crossing, self.reversing, self.catchments

    @property
    def is_tangled(self) -> bool:
        return self.crossing >= max(_FEWEST_FAULTS, _MOST_CROSSING * self.flowing)

    def is_far_better_than(self, other: Plausibility) -> bool:
        if other.flowing < _FEWEST_TO_JUDGE:
            return False
        if self.crossing + self.reversing == 0:
            if other.crossing + other.reversing >= _FEWEST_FAULTS:
                return True
            if self.leaking == 0 and other.leaking >= _FEWEST_FAULTS:
                return True
            # A plain slope scatters its rivers in any encoding.
            return self.is_one_basin and other.has_opposite_flows and other.catchments >= 4
        return other.crossing >= max(_FEWEST_FAULTS, 5 * self.crossing)


def require_plausible(fits: dict[FlowEncoding, Plausibility], flow: Flow, label: str) -> None:
    assert flow.encoding
    own = fits[flow.encoding]
    if own.is_tangled or any(fits[name].is_far_better_than(own) for name in _others(fits, flow)):
        symptom = "cross or double back" if own.crossing or own.reversing else "do not join"
        raise UserError(
            f"{label} makes no plausible network with `encoding: {flow.encoding}`: its "
            f"rivers {symptom}. {suggest_encoding(fits, flow)}"
        )


def fits_of_encodings(
    codes: NDArray, moves: NDArray, flow: Flow
) -> dict[FlowEncoding, Plausibility]:
    """Of each encoding that knows all the codes of a window around the middle flowing pixel."""
    flows = moves < SINK
    by_row = flows.sum(axis=1).cumsum()
    row = int(np.searchsorted(by_row, by_row[-1] / 2))
    in_row = flows[row].cumsum()
    column = int(np.searchsorted(in_row, in_row[-1] / 2))
    top, left = (max(middle - _SAMPLE_SIDE // 2, 0) for middle in (row, column))
    sample = codes[top : top + _SAMPLE_SIDE, left : left + _SAMPLE_SIDE]
    present = np.unique(sample)
    return {
        name: _fit_of(moves_of(sample, name, flow.sinks))
        for name in ENCODINGS
        if UNKNOWN not in moves_of(present, name, flow.sinks)
    }


def _fit_of(moves: NDArray) -> Plausibility:
    south_east, south_west, north_west, north_east = (moves == move for move in (1, 3, 5, 7))
    falling = south_east[:-1, :-1] | north_west[1:, 1:]
    rising = south_west[:-1, 1:] | north_east[1:, :-1]
    pixels, downstream, order = link_pixels(moves, False)
    is_fed = np.zeros(len(pixels), bool)
    is_fed[downstream[downstream >= 0]] = True
    own = moves.ravel()[pixels]
    flows_on = (downstream >= 0) & (own[downstream] < SINK)
    turns = (own - own[downstream])[flows_on] % 8  # in eighths of a circle
    counts = np.bincount(moves.ravel(), minlength=SINK)[:SINK]
    return Plausibility(
        flowing=int(counts.sum()),
        crossing=2 * int(np.sum(falling & rising)),
        reversing=int(np.isin(turns, (3, 4, 5)).sum()),
        catchments=int(np.sum(is_fed & (downstream < 0))),
        leaking=int(np.sum((own < SINK) & (downstream < 0))),
        is_one_basin=bool(np.sum(downstream < 0) == 1),
        has_opposite_flows=bool(np.minimum(counts[:4], counts[4:]).any()),
        has_loops=len(order) < len(pixels),
    )


def _others(fits: dict[FlowEncoding, Plausibility], flow: Flow) -> list[FlowEncoding]:
    """The other encodings that make a plausible network, the best first."""
    names = [
        name
        for name, fit in fits.items()
        if name != flow.encoding and not fit.has_loops and not fit.is_tangled
    ]
    return sorted(names, key=lambda name: fits[name].faults)


def suggest_encoding(fits: dict[FlowEncoding, Plausibility], flow: Flow) -> str:
    if others := _others(fits, flow):
        return f"The codes fit `encoding: {others[0]}` best."
    return "No other `encoding` fits either."
