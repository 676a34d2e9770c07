"""The area of applicability (Meyer & Pebesma 2021): where predictors resemble those of training."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.model_selection import check_cv

from tracescape.core.block import Block, Column
from tracescape.core.errors import UserError, suggest
from tracescape.core.estimator import Estimator
from tracescape.core.samples import Samples
from tracescape.core.schema import Table
from tracescape.core.sphere import to_xyz
from tracescape.uncertainty.nearest_row import nearest_rows

_MOST_PAIRED = 3000  # rows whose mean distance stands for all


@dataclass(frozen=True)
class Axis:
    """A predictor, or membership of one of its classes, standardised and weighted."""

    column: int
    centre: float
    factor: float
    is_class: bool = False  # then `centre` is its code

    def of(self, block: Block) -> Column:
        own = block.columns[self.column]
        values = own.values == self.centre if self.is_class else own.values - self.centre
        return Column(np.nan_to_num(values * self.factor).astype(np.float32), own.steps)


@dataclass(frozen=True)
class PositionAxis:
    """One of the three axes through the Earth's centre, in km from the stations' middle."""

    axis: int
    centre: float

    def of(self, block: Block) -> Column:
        return block.column_of(to_xyz(block.lat, block.lon)[:, [self.axis]] - self.centre)


@dataclass(eq=False, repr=False)
class AreaOfApplicability(Estimator):
    """Says where a model's predictors are like those it learned from, as the R package CAST does.

    A row's dissimilarity is its distance to the nearest training row, over the mean distance
    between training rows. A row is applicable up to `threshold_`, the upper whisker of the
    training rows' own dissimilarity. The columns that place a row are no predictors. Without
    any predictor, the distance is that on the ground.

    Parameters
    ----------
    weights : mapping, sequence or None
        The importance of each predictor, by name or in order. By default all count alike.
    cv : splitter, number of folds or None
        The folds that the model was validated with. A training row is compared with the other
        folds, and by default with all other stations.

    Examples
    --------
    >>> import pandas as pd
    >>> area = AreaOfApplicability().fit(pd.DataFrame({"rain": [400, 500, 600, 700]}))
    >>> new = pd.DataFrame({"rain": [550, 2000]})
    >>> area.dissimilarity(new).round(1)
    array([0.3, 7.8])
    >>> area.predict(new)
    array([ True, False])
    """

    weights: Any = None
    cv: Any = None

    def fit(self, X: Table, y: Any = None) -> Self:
        """Learns the training rows, and the `threshold_` up to which a row is applicable."""
        samples = self._begin_fit(X)
        if not (samples.names or samples.has_position) or not np.ptp(samples.site):
            raise UserError(
                f"X has {len(samples)} sample(s) and {len(samples.names)} predictors. It takes a "
                "predictor or positions, and two places to compare."
            )
        if samples.names and hasattr(self, "schema_"):  # new rows need only the predictors
            self.schema_ = replace(self.schema_, lat=None, lon=None, time=None)
        self.axes_ = list(_axes(samples, self._weights(samples.names)))
        block = samples.block()
        rows = np.hstack([axis.of(block).values for axis in self.axes_])
        some = np.random.default_rng(0).permutation(len(rows))[:_MOST_PAIRED]
        self.mean_distance_ = float(pdist(rows[some]).mean()) or 1.0
        if self.cv is None:
            splits: Iterable = _parting_sites(samples.site)
        else:
            splits = check_cv(self.cv).split(X, y)
        nearest = np.full(len(rows), np.inf)
        for train, test in splits:
            nearest[test] = np.minimum(nearest[test], KDTree(rows[train]).query(rows[test])[0])
        index = nearest[np.isfinite(nearest)] / self.mean_distance_
        low, high = np.quantile(index, [0.25, 0.75])
        # In single precision, as the dissimilarities are, so that the largest is within it.
        self.threshold_ = float(np.float32(min(high + 1.5 * (high - low), index.max())))
        by_site = np.argsort(samples.site, kind="stable")
        self.rows_, self.site_ = rows[by_site], samples.site[by_site]
        return self

    def dissimilarity(self, X: Table) -> NDArray:
        """How unlike the training rows each row is. It is 0 for a row that equals one of them."""
        return self.dissimilarity_of_block(self._rows(X).block())[:, 0].astype(float)

    def predict(self, X: Table) -> NDArray[np.bool_]:
        """Whether each row is within the area."""
        return self.dissimilarity(X) <= self.threshold_

    def dissimilarity_of_block(self, block: Block) -> NDArray[np.float32]:
        """`[place, period]`."""
        used = Block([axis.of(block) for axis in self.axes_], block.lat, block.lon, block.times)
        used, position = used.distinct_periods()
        if used.shape[1] == 1:
            distances = KDTree(np.array(self.rows_)).query(used.table())[0][:, None]
        else:
            distances = nearest_rows(used, self.rows_, self.site_)
        return (distances / self.mean_distance_).astype(np.float32)[:, position]

    def _weights(self, names: tuple[str, ...]) -> NDArray:
        """A predictor that does harm counts for nothing. Where none has any weight, all count."""
        if self.weights is None:
            return np.ones(len(names))
        if isinstance(self.weights, Mapping) or hasattr(self.weights, "keys"):
            by_name = {str(name): weight for name, weight in dict(self.weights).items()}
            for name in by_name.keys() - {*names, self.lat, self.lon, self.time, self.station}:
                raise UserError(f'`weights`: "{name}" is no predictor. {suggest(name, names)}')
            given = np.array([by_name.get(name, 0) for name in names], float)
        elif len(self.weights) == len(getattr(self, "feature_names_in_", ())):
            given = pd.Series(list(self.weights), self.feature_names_in_)[list(names)].to_numpy(
                float
            )
        elif len(given := np.array(self.weights, float)) != len(names):
            raise UserError(f"`weights` needs one for each of {', '.join(names)}.")
        given = np.nan_to_num(given).clip(min=0)
        return given / given.max() if given.any() else np.ones(len(names))


def _parting_sites(site: NDArray) -> Iterator[tuple[NDArray, NDArray]]:
    """Splits that part every two sites at least once, since their numbers differ in some bit."""
    number = np.unique(site, return_inverse=True)[1]
    for bit in range(int(number.max()).bit_length()):
        is_set = (number >> bit) & 1 == 1
        yield is_set, ~is_set
        yield ~is_set, is_set


def _axes(samples: Samples, weights: NDArray) -> Iterator[Axis | PositionAxis]:
    if not samples.names:
        middle = to_xyz(samples.lat, samples.lon).mean(axis=0)
        yield from (PositionAxis(axis, centre) for axis, centre in enumerate(middle))
    for column in np.flatnonzero(weights).tolist():
        values, weight = samples.x[:, column].astype(float), weights[column]
        if column in samples.columns_of("categorical"):
            for code in np.unique(values):
                yield Axis(column, code, weight / (np.std(values == code, ddof=1) or 1), True)
        elif not np.isnan(values).all():
            spread = np.nanstd(values, ddof=1) or 1
            yield Axis(column, float(np.nanmean(values)), weight / spread)
