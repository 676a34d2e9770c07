"""The quantity that is mapped."""

import re
from typing import Literal

from tracescape.study.base import Settings

TransformName = Literal["none", "log", "boxcox"]


class Target(Settings):
    """The quantity that is mapped."""

    name: str
    """Its name in figures and files."""
    unit: str
    """The unit of all results, such as `mg/L as N`. Observations are converted to it."""
    transform: TransformName = "none"
    """The scale that models are fitted on. With a transform, `prediction` is a median, and maps
    also hold a `mean`."""

    @property
    def is_delta(self) -> bool:
        """Whether it is an isotope ratio, as a difference from a standard."""
        return bool(re.match(r"(?i)‰|per ?mil", self.unit))
