"""Ways of splitting rows into folds. None of them looks at the observed values."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import BaseCrossValidator

from tracescape.core.errors import UserError
from tracescape.core.estimator import seed_of
from tracescape.core.periods import period_year
from tracescape.core.samples import Samples
from tracescape.core.schema import Placed, Table
from tracescape.core.steps import Step

Split = tuple[NDArray[np.bool_], NDArray[np.bool_]]  # the training rows, and the test rows


@dataclass(frozen=True)
class Folds:
    of_row: NDArray[np.int64]  # a row of a negative fold is never held out
    names: tuple[str, ...] = ()  # of the folds, where the user gave them

    @classmethod
    def given(cls, labels: NDArray) -> Folds:
        """From each row's label. A row with an empty one is always trained on."""
        names = sorted(set(labels) - {""}, key=lambda name: (len(name), name))
        if not names:
            raise UserError("`columns.fold` is blank in every row, so nothing is held out.")
        if len(set(labels)) == 1:
            raise UserError(
                "`columns.fold` puts every row in one fold, and leaves none to train on."
            )
        return cls(pd.Index(names).get_indexer(labels), tuple(names))

    def splits(self) -> list[Split]:
        folds = np.unique(self.of_row[self.of_row >= 0])
        return [(self.of_row != fold, self.of_row == fold) for fold in folds]


@dataclass(eq=False, repr=False)
class Splitter(Placed, BaseCrossValidator):
    """Where there are too few sites or years, there are fewer folds than `n_splits`."""

    n_splits: int = 5
    _: KW_ONLY
    random_state: Any = 0
    needs_time: ClassVar[bool] = False

    def folds(self, X: Table, groups: Any = None) -> Folds:
        """`groups`, if given, say which rows are of one station."""
        if self.n_splits < 2:
            raise UserError(f"It takes at least 2 folds to hold any out, not {self.n_splits}.")
        samples = self.samples_of(X, self.needs_time)
        if groups is not None:
            samples = replace(samples, site=pd.factorize(np.asarray(groups))[0])
        return Folds(self._assign(samples))

    def split(self, X: Table, y: Any = None, groups: Any = None) -> Iterator[tuple[NDArray, ...]]:
        for train, test in self.folds(X, groups).splits():
            yield np.flatnonzero(train), np.flatnonzero(test)

    def get_n_splits(self, X: Table = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits if X is None else len(np.unique(self.folds(X, groups).of_row))

    @abstractmethod
    def _assign(self, samples: Samples) -> NDArray[np.int64]: ...

    def _dealt(self, count: int) -> NDArray[np.int64]:
        """Folds of even size for so many things, at random."""
        if count < 2:
            raise UserError("Too few stations lie in different places to hold any out.")
        return np.random.default_rng(seed_of(self.random_state)).permutation(count) % self.n_splits

    def _require_position(self, samples: Samples) -> None:
        if not samples.has_position:
            raise UserError(f'These folds need the columns "{self.lat}" and "{self.lon}".')


class StationKFold(Splitter):
    """Folds of whole stations, which say how wrong a model is at a new station.

    Rows that share a `station`, or a position in `lat` and `lon`, are always in one fold. Arguments
    of those names say what the columns are called, and `random_state` fixes the draw.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"station": list("aabbcc"), "rain": range(6)})
    >>> sorted(test.tolist() for _, test in StationKFold(3).split(X))
    [[0, 1], [2, 3], [4, 5]]
    """

    def _assign(self, samples: Samples) -> NDArray[np.int64]:
        sites, site = np.unique(samples.site, return_inverse=True)
        return self._dealt(len(sites))[site]


class RowKFold(Splitter):
    """Single rows at random."""

    def _assign(self, samples: Samples) -> NDArray[np.int64]:
        return self._dealt(len(samples))


class ClusterKFold(Splitter):
    """One compact region a fold, by k-means."""

    def _assign(self, samples: Samples) -> NDArray[np.int64]:
        from sklearn.cluster import KMeans  # slow to import, and jobs that predict make no folds

        self._require_position(samples)
        places, site = samples.sites()
        count = len(np.unique(self._dealt(len(np.unique(places, axis=0)))))
        clusters = KMeans(count, n_init=3, random_state=seed_of(self.random_state))
        return clusters.fit_predict(places)[site]


@dataclass(eq=False, repr=False)
class YearKFold(Splitter):
    """Runs of years."""

    step: Step = "month"
    needs_time = True

    def _assign(self, samples: Samples) -> NDArray[np.int64]:
        years, year = np.unique(period_year(samples.time, self.step), return_inverse=True)
        if len(years) < 2:
            raise UserError("`time` folds hold out years, and all observations are of one year.")
        return year * min(self.n_splits, len(years)) // len(years)


def station_splits(samples: Samples, folds: int, seed: int) -> list[Split]:
    return StationKFold(folds, random_state=seed).folds(samples).splits()
