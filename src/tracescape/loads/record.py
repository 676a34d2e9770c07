"""One river's daily flow and samples, and what a method estimates from them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.core.periods import YEAR, Dates


@dataclass(frozen=True)
class Record:
    """Methods relate concentration to the size of a day's net flow, whichever way it runs. So
    `flow` is never negative, and only what is multiplied into a load needs `net_flow`."""

    dates: Dates  # every day from the first to the last
    flow: NDArray[np.float64]  # m³/s; NaN in a long gap, and zero where the river is dry
    day: NDArray[np.int64]  # the sampled days, ascending; each has a positive flow
    value: NDArray[np.float64]  # the concentration as read (so perhaps ≤ 0), or the limit
    censored: NDArray[np.bool_]  # whether `value` is a limit that the concentration lies below
    direction: NDArray[np.float64] | float = 1.0  # by day: -1 where the net flow runs upstream

    @property
    def net_flow(self) -> NDArray[np.float64]:
        return self.flow * self.direction

    @property
    def flowing(self) -> NDArray[np.bool_]:
        """The days that need an estimate."""
        return self.flow > 0

    @property
    def years(self) -> NDArray[np.float64]:
        """The middle of each day as a decimal year."""
        year = self.dates.astype("datetime64[Y]")
        start, end = year.astype("datetime64[D]"), (year + YEAR).astype("datetime64[D]")
        share = ((self.dates - start).astype(int) + 0.5) / (end - start).astype(int)
        return year.astype(int) + 1970 + share

    @property
    def observed(self) -> NDArray[np.float64]:
        """One number a sample: half a limit, and zero for a negative reading."""
        return np.where(self.censored, self.value / 2, self.value.clip(min=0))

    @property
    def months(self) -> Dates:
        """Every calendar month that the dates touch."""
        return np.unique(self.dates.astype("datetime64[M]"))

    def monthly_means(self, daily: NDArray) -> NDArray[np.float64]:
        """The means over each month's flowing days, along the last axis. NaN if it has none."""
        first = np.searchsorted(self.dates, self.months.astype("datetime64[D]"))
        sums = np.add.reduceat(np.where(self.flowing, daily, 0), first, axis=-1, dtype=float)
        days = np.add.reduceat(self.flowing, first, dtype=float)
        return sums / np.where(days > 0, days, np.nan)

    def with_samples(self, kept: NDArray) -> Record:
        return replace(
            self, day=self.day[kept], value=self.value[kept], censored=self.censored[kept]
        )

    def for_logarithms(self) -> Record:
        """Where an instrument reads zero or less, its lowest readings are noise, whose logarithms
        would rule a fit. Those below a twentieth of the mean are then raised to it."""
        if (self.value > 0).all():
            return self
        return replace(self, value=self.value.clip(min=self.value[self.value > 0].mean() / 20))


@dataclass(frozen=True)
class Normalised:
    """What each day would have had, on average over every year's flow at that time of year.

    Only flowing days enter the average. Dry days, units, water years, bands and changes are dealt
    with afterwards. The estimates run over `Record.dates`, and may be constant within a month. Days
    that are not `flowing` are ignored.

    The replicates are replicate × `Record.months`, as `Record.monthly_means` gives them. Each row
    is one whole history that the samples allow (a posterior draw or a bootstrap fit), and is the
    same history in both arrays, since changes are taken within a row. Any number of rows will do,
    and 200 are enough. Their quantiles are used as they are, so a method removes its own bias.
    """

    concentration: NDArray[np.float64]
    flux: NDArray[np.float64]  # concentration × `Record.net_flow`, so in its unit × m³/s
    concentration_replicates: NDArray[np.float64] | None = None
    flux_replicates: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class Estimate:
    """Arrays run over `Record.dates`, and hold NaN on days that are not `flowing`.

    A method's `estimate(settings, record, seed, draws, replicates)` is asked for `replicates` of
    its flow-normalised values only in the final fit. With none, as in validation, it may leave
    `normalised` out.
    """

    concentration: NDArray[np.float64]  # the expected value, so that loads add up without bias
    draws: NDArray[np.float32] | None = None  # draw × day: what the true series might have been
    members: NDArray[np.float64] | None = None  # member × day, of an ensemble
    normalised: Normalised | None = None
    details: dict[str, Any] = field(
        default_factory=dict
    )  # plain values, and tables as lists of rows
