"""Which trends are tested, and how."""

from typing import Literal

from pydantic import Field

from tracescape.core.settings import Settings
from tracescape.core.time import Span

TrendMethod = Literal["original", "seasonal", "hamed_rao", "hirsch_slack"]
LEAST_TREND_YEARS = 3


class Trend(Settings):
    """How the [trends](trends.md) of the first model's maps are tested."""

    method: TrendMethod = "hirsch_slack"
    """The [variant of the Mann-Kendall test](trends.md#the-test-of-a-series). Only the default
    keeps its stated error rate when each month resembles the one before."""
    step: Literal["year"] | None = None
    """Write `year` to test annual means in place of the maps' own periods."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The accepted share of false findings among the cells with a significant trend. It also sets
    the level of the slopes' intervals, so that 0.05 gives 95% intervals."""
    periods: list[Span] = []
    """The spans to test, each as `[start, end]`. A span of two years is not tested, and gets only
    the difference between them. The default is the whole of `time`."""
    change: tuple[Span, Span] | None = None
    """Two spans, each as `[start, end]`. The study maps the difference between their means. By
    default they are the two halves of `time`."""
