"""What a reader should know of the record as a whole: empty seasons, and limits that changed."""

import calendar

import numpy as np
import pandas as pd

from tracescape.core.detection import DETECTION_COLUMNS, Detection
from tracescape.core.periods import month_of, periods, within
from tracescape.core.time import Time

_NOTABLE_SHARE = 0.05


def record_cautions(values: pd.DataFrame, time: Time | None) -> list[str]:
    if not time:
        return []
    values = values[within(values.time.to_numpy("datetime64[D]"), (time.start, time.end))]
    return [] if values.empty else _empty_seasons(values, time) + _changed_limits(values)


def detection_of(values: pd.DataFrame) -> Detection | None:
    """None where every sample was detected."""
    if DETECTION_COLUMNS[0] not in values or not values.censored.any():
        return None
    return Detection(*values[DETECTION_COLUMNS].to_numpy(float).T)


def _empty_seasons(values: pd.DataFrame, time: Time) -> list[str]:
    empty = np.setdiff1d(month_of(periods(time)), month_of(values.time.to_numpy("datetime64[D]")))
    if not len(empty):
        return []
    names = ", ".join(calendar.month_abbr[month] for month in empty.tolist())
    when = f"in {names}" if time.step in ("day", "month") else f"for the {time.step} from {names}"
    note = (
        f"No year has an observation {when}. Those periods are mapped, but take no part in means "
        "or trends."
    )
    if time.step == "month" and len(empty) == 8:
        note += " If the values are quarterly, set `time.step: quarter`."
    return [note]


def _changed_limits(values: pd.DataFrame) -> list[str]:
    found = detection_of(values)
    if not found or values.censored.sum() < _NOTABLE_SHARE * values.n_samples.sum():
        return []
    limits = pd.Series(found.limit, values.index)[found.below > 0]
    by_year = limits.groupby(values.time.dt.year).median()
    if by_year.max() < 1.5 * by_year.min():
        return []
    first, second = sorted([by_year.idxmax(), by_year.idxmin()])
    return [
        f"The usual detection limit changed from {by_year[first]:.3g} in {first} to "
        f"{by_year[second]:.3g} in {second}, so the values in observations.csv may show a trend "
        "that is not real."
    ]
