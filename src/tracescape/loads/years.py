"""Water years, and their quarters and months."""

import calendar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.periods import MONTH, Dates, year_of

MONTHS_IN = {"annual": 12, "seasonal": 3, "monthly": 1}


def spans_of(dates: Dates, months: int, year_start: int) -> Dates:
    """The first month of the span of so many months that each date lies in."""
    offset = year_start - 1
    count = dates.astype("datetime64[M]").astype(int)
    return ((count - offset) // months * months + offset).astype("datetime64[M]")


def water_years(dates: Dates, year_start: int) -> NDArray[np.int64]:
    """Each is named after the year that it ends in."""
    return year_of(spans_of(dates, 12, year_start) + 11 * MONTH)


def span_labels(starts: Dates, months: int, year_start: int) -> pd.DataFrame:
    labels = pd.DataFrame({"water_year": water_years(starts, year_start)})
    if months == 1:
        labels["month"] = starts.astype(str)
    elif months < 12:
        names = np.array(calendar.month_abbr[1:], object)
        labels["season"] = (
            names[starts.astype(int) % 12] + "-" + names[(starts.astype(int) + months - 1) % 12]
        )
    return labels
