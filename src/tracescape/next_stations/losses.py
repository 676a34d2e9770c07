"""What a map's errors cost, as new stations explain part of each cell's variance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import owens_t

_STEPS = 64


@dataclass(frozen=True)
class SquaredError:
    """The mean over the map, in the square of the target's unit."""

    weights: NDArray  # each cell's share of the area, times its squared unit of error
    variance: NDArray

    def now(self, explained: NDArray) -> float:
        return float(self.weights @ (self.variance - explained))

    def gains(self, explained: NDArray, further: NDArray) -> NDArray:
        """By candidate, which would explain `further[candidate, cell]`."""
        return further @ self.weights.astype(np.float32)


@dataclass(frozen=True)
class WronglyClassed:
    """The km² that the map puts on the wrong side of a limit."""

    km2: NDArray
    variance: NDArray
    margin: NDArray  # from the limit, in standard deviations

    def now(self, explained: NDArray) -> float:
        return float(self.km2 @ wrong_chance(self.margin, explained / self.variance))

    def gains(self, explained: NDArray, further: NDArray) -> NDArray:
        return self._after(explained[None]) - self._after(further + explained.astype(np.float32))

    @cached_property
    def _table(self) -> tuple[NDArray, NDArray]:
        """Each cell's wrong km² at even steps of the square root of the explained share, and the
        change to the next step. Owen's function is too slow to call for every pair of places."""
        shares = np.linspace(0, 1, _STEPS + 1) ** 2
        km2 = self.km2[:, None] * wrong_chance(self.margin[:, None], shares)
        return km2[:, :-1].astype(np.float32).ravel(), np.diff(km2).astype(np.float32).ravel()

    def _after(self, explained: NDArray) -> NDArray:
        place = np.sqrt(explained.astype(np.float32) * (_STEPS**2 / self.variance).astype("f4"))
        step = np.minimum(np.floor(place), _STEPS - 1)
        entry = step.astype(np.intp) + _STEPS * np.arange(len(self.km2))
        km2, change = (part.take(entry) for part in self._table)
        return np.sum(km2 + (place - step) * change, axis=1, dtype=float)


def wrong_chance(margin: NDArray, share: NDArray) -> NDArray:
    """The chance that a cell ends on the wrong side of the limit, if new data will explain this
    share of its error's variance. The truth and the new map are then jointly normal."""
    share = share.clip(1e-12, 1)
    return 2 * owens_t(margin, np.sqrt((1 - share) / share))


Loss = SquaredError | WronglyClassed
