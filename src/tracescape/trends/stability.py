"""Whether a map's trend holds up when the stations are resampled.

Every cell of a modelled map repeats the same fitted noise, so a test on its series is no evidence
alone. Sketches of the model are fitted to complementary halves of the stations. Half the difference
of a pair's slopes has about the variance of the full model's slope (McCarthy 1969).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from tracescape.maps.summaries import weighted_means, yearly_weights
from tracescape.models.transform import Transform
from tracescape.periods import Dates, month_of


@dataclass(frozen=True)
class Halves:
    """On the model's scale, where doubt about a cell's level is no doubt about its trend."""

    transform: Transform
    differences: NDArray[np.float32]  # pair × year × cell: half the difference of annual anomalies


def annual_anomalies(values: NDArray, times: Dates) -> NDArray[np.float32]:
    """`[year, cell]` of `values[period, cell]`, without the seasons, which a part year would
    keep."""
    month = np.unique(month_of(times), return_inverse=True)[1]
    member = np.arange(month.max() + 1)[:, None] == month
    normals = weighted_means(member / member.sum(axis=1, keepdims=True), values)
    return weighted_means(yearly_weights(times)[1], values - normals[month])


def holds_up(
    slope: NDArray, annual: NDArray, half_differences: NDArray, alpha: float
) -> NDArray[np.bool_]:
    """A t test on the least-squares slope of `annual[year, cell]`, which must share `slope`'s sign.

    `half_differences` is `[pair, year, cell]`.
    """
    centred = (np.arange(len(annual)) - (len(annual) - 1) / 2)[None]
    own = weighted_means(centred, annual)[0]
    error = np.sqrt(
        np.mean([weighted_means(centred, pair)[0] ** 2 for pair in half_differences], axis=0)
    )
    return np.sign(slope) * own > stdtrit(len(half_differences), 1 - alpha / 2) * error
