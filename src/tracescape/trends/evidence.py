"""The stations' evidence for a map's slopes, in the target's unit."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from tracescape.core.periods import counted_day, period_year, periods, within
from tracescape.core.samples import Samples
from tracescape.core.time import Time
from tracescape.trends.settings import LEAST_TREND_YEARS
from tracescape.trends.site_slopes import site_slopes
from tracescape.trends.slope_field import Estimate, SlopeField

Span = tuple[date, date]


@dataclass(frozen=True)
class MappedSlopes:
    """Of some of a map's series."""

    slope: NDArray  # Sen's, by the study's method
    level: NDArray  # the mean over the span
    relative: NDArray  # the least-squares slope of the logarithms, as the stations' slopes are

    def level_for_slopes(self, least: NDArray) -> NDArray:
        """What turns a relative slope into Sen's. That is the mean, unless the series bends or its
        seasons differ. The map's own two slopes show how much, if they are well above `least`."""
        sen = np.nan_to_num(self.slope) / np.maximum(self.level, 1e-100)
        factor = (sen * self.relative + least**2) / (self.relative**2 + least**2)
        return self.level * factor.clip(1 / 2, 2)


@dataclass(frozen=True)
class Evidence:
    samples: Samples  # of the span
    field: SlopeField | None  # none with too few long records
    seed: int

    @classmethod
    def of(cls, samples: Samples, time: Time, span: Span, is_transformed: bool, seed: int) -> Self:
        samples = samples[within(counted_day(samples.time, time.step), span)]
        if samples.is_selected is not None:
            samples = samples[~samples.is_selected]
        sites = site_slopes(samples, time.step, is_transformed) if is_testable(span) else None
        if not sites:
            return cls(samples, None, seed)
        times = periods(time)
        years = period_year(times[within(counted_day(times, time.step), span)], time.step)
        return cls(samples, SlopeField.fit(sites, (years[0], years[-1]), seed), seed)

    @property
    def is_relative(self) -> bool:
        return bool(self.field and self.field.sites.is_relative)

    def judge(
        self,
        estimate: Estimate | None,
        mapped: MappedSlopes,
        doubt: NDArray,
        alpha: float,
    ) -> dict[str, NDArray]:
        """The map's slopes beside the stations' `estimate`. Relative slopes are multiplied by the
        map's level, whose logarithm has the standard deviation `doubt`."""
        slope = mapped.slope
        if estimate is None:
            names = ("slope_lower", "slope_upper", "chance_rising")
            blanks = {name: np.full(len(slope), np.nan) for name in names}
            return blanks | {"stable": np.zeros(len(slope), bool)}
        size, reach = np.abs(estimate.slope) + 1e-100, estimate.reach(alpha)
        inner, outer = size - reach, size + reach
        if self.is_relative:
            level = mapped.level_for_slopes(reach)
            # The errors of the two factors add in squares, as logarithms.
            spread = -ndtri(alpha / 2) * doubt
            shrunk = size * np.exp(-np.hypot(np.log((inner / size).clip(min=1e-100)), spread))
            inner = level * np.where(inner > 0, shrunk, inner * np.hypot(1, doubt))
            outer = level * size * np.exp(np.hypot(np.log(outer / size), spread))
        rises = estimate.slope > 0
        return {
            "slope_lower": np.where(rises, inner, -outer),
            "slope_upper": np.where(rises, outer, -inner),
            "chance_rising": estimate.chance_rising,
            "stable": (size > reach) & (estimate.slope * slope > 0),
        }


def is_testable(span: Span) -> bool:
    """Two years can be compared, but they are no trend."""
    return span[1].year - span[0].year + 1 >= LEAST_TREND_YEARS
