"""Why rows were rejected, in few words."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.time import Time
from tracescape.observations.sources import Reading
from tracescape.observations.tally import Tally

# Gives each row of a table of stations its cell in the study grid, or -1.
Locator = Callable[[pd.DataFrame], NDArray[np.int64]]
OUTSIDE = "outside the study area"
_QUOTED = re.compile(r'(?<!\S)".*?"(?=[\s,:;.)]|$)', re.S)
_MOST_OF_A_KIND = 6

FINER_DATES = (
    "Name the rest of the date in `columns.month` or `columns.quarter`, and set `time.step` to "
    "what the dates give, such as `quarter` or `year`."
)


def count_reasons(rejected: pd.DataFrame) -> dict[str, int]:
    """Rows by reason, the commonest first. Reasons of a kind differ only in what they quote."""
    counts = rejected.reason.value_counts()
    kinds: dict[str, dict[str, int]] = {}
    for reason, rows in _commonest_first(counts[counts > 0].to_dict()).items():
        kinds.setdefault(_QUOTED.sub('"…"', reason), {})[reason] = int(rows)
    totals: dict[str, int] = {}
    for kind, reasons in kinds.items():
        totals |= reasons if len(reasons) <= _MOST_OF_A_KIND else _shortened(kind, reasons)
    return _commonest_first(totals)


def _shortened(kind: str, reasons: dict[str, int]) -> dict[str, int]:
    """A fault may quote thousands of texts. Those of one pattern, as dates are, share a line, and
    the rarest patterns share one that names none of them."""
    patterns: dict[str, list[str]] = {}
    for reason in reasons:
        patterns.setdefault(re.sub(r"\d+", "0", reason), []).append(reason)
    by_size = sorted(patterns.values(), key=lambda alike: -sum(reasons[r] for r in alike))
    shown = by_size if len(by_size) <= _MOST_OF_A_KIND else by_size[: _MOST_OF_A_KIND - 1]
    totals = {}
    for first, *others in shown:
        label = f"{first} (and {len(others):,} more with other digits)" if others else first
        totals[label] = sum(reasons[reason] for reason in (first, *others))
    if rare := [reason for alike in by_size[len(shown) :] for reason in alike]:
        totals[f"{kind} ({len(rare):,} rarer texts)"] = sum(reasons[reason] for reason in rare)
    return totals


def _commonest_first(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def check_not_swapped(stations: pd.DataFrame, locate: Locator) -> None:
    if stations.empty or stations.lon.abs().max() > 90:
        return
    inside = int(stations.cell.ge(0).sum())
    swapped = int((locate(stations.assign(lat=stations.lon, lon=stations.lat)) >= 0).sum())
    if swapped > max(4 * inside, 0.5 * len(stations)):
        raise UserError(
            f"{inside} of {len(stations)} stations fall on the grid, but {swapped} would with "
            "latitude and longitude swapped. Check `lat` and `lon` in `columns`."
        )


def nothing_left(
    rejected: pd.DataFrame, readings: Sequence[Reading], stations: pd.DataFrame, time: Time | None
) -> str:
    reasons = count_reasons(rejected)
    dates = pd.concat([reading.samples.date for reading in readings]).dropna()
    if OUTSIDE in reasons:
        cause = (
            f"No station falls on the grid. They lie at latitudes {stations.lat.min():g} to "
            f"{stations.lat.max():g} and longitudes {stations.lon.min():g} to "
            f"{stations.lon.max():g}. Check `grid`, and the signs of the coordinates."
        )
    elif time and len(dates) and not dates.between(str(time.start), str(time.end)).any():
        cause = (
            f"No sample falls in the study period, {time.start} to {time.end}. They date from "
            f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}. Check `time`."
        )
    else:
        example = rejected.iloc[0]
        cause = f"No row can be used. {example.file}, row {example.row}: {example.reason}."
        if time and f"gives no {time.step}" in example.reason:
            cause += f" {FINER_DATES}"
    return "\n".join([cause, *(f"  {count:,} rows: {why}" for why, count in reasons.items())])


def used_positions(readings: Sequence[Reading]) -> tuple[NDArray, NDArray]:
    """The latitudes and longitudes of the places that have a usable sample."""
    places = pd.concat(
        r.places.iloc[r.samples.place[r.samples.reason.isna()].unique()] for r in readings
    )
    if places.empty:
        rejected = pd.concat(reading.samples[["file", "row", "reason"]] for reading in readings)
        raise UserError(nothing_left(rejected, readings, places, None))
    return places.lat.to_numpy(), places.lon.to_numpy()


def tally(used_rows: int, rejected: pd.DataFrame, cautions: list[str]) -> Tally:
    return Tally(int(used_rows), count_reasons(rejected), cautions)
