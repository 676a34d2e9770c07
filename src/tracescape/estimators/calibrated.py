"""Any model, with intervals or probabilities that hold at stations it has not seen."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from tracescape.core.block import Block
from tracescape.core.errors import UserError
from tracescape.core.estimator import Estimator, seed_of
from tracescape.core.samples import Response, Samples
from tracescape.core.schema import Table
from tracescape.core.signs import Quantity
from tracescape.core.sphere import to_xyz
from tracescape.core.target import TransformName
from tracescape.estimators.grids import predict_dataset
from tracescape.models.base import Model
from tracescape.uncertainty.calibration import LEVEL, Field
from tracescape.uncertainty.draws import ErrorDraws
from tracescape.uncertainty.errors import ErrorModel

if TYPE_CHECKING:
    import xarray as xr

_LEAST_SITES = 2


class Calibrated(Estimator, ABC):
    @abstractmethod
    def _model(self) -> Model:
        """Unfitted. It predicts in the target's unit."""

    def _fit(self, samples: Samples, scale: TransformName) -> Self:
        if len(np.unique(samples.site)) < _LEAST_SITES:
            raise UserError(
                f"X has {len(samples)} sample(s) in one place, and errors can be measured only by "
                "holding out places."
            )
        self.had_blanks_ = np.isnan(samples.x).sum(axis=0) > 0
        self.model_ = self._fitted(self._model(), samples)
        self.errors_ = ErrorModel.fit(self._model(), samples, scale, self.seed_, self.threads)
        return self

    def predict_block(self, block: Block, fields: Sequence[Field], level: float = LEVEL) -> NDArray:
        """`[field, place, period]`."""
        if not 0 < level < 1:
            raise UserError(f"`level` must lie between 0 and 1, such as 0.9, and is {level}.")
        predicted = self.model_.predict_block(block, self.threads)
        return self.errors_.of_block(predicted, block, fields, level)

    def predict_interval(self, X: Table, level: float = LEVEL) -> NDArray:
        """The lower and the upper bound of each row, of shape (rows, 2)."""
        return self._predict_rows(X, ("lower", "upper"), level).T

    def _predict_rows(self, X: Table, fields: Sequence[Field], level: float = LEVEL) -> NDArray:
        return self.predict_block(self._rows(X).block(), fields, level)[:, :, 0].astype(float)

    def _predict_grid(
        self, dataset: xr.Dataset, fields: Sequence[Field], level: float
    ) -> xr.Dataset:
        check_is_fitted(self)
        return predict_dataset(
            dataset,
            self.schema_,
            self.had_blanks_,
            list(map(str, fields)),
            lambda block: self.predict_block(block, fields, level),
        )

    def _target(self, X: Table, y: Any, dtype: type | None) -> NDArray:
        if y is None:
            raise UserError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        check_consistent_length(X, y)
        return y


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(RegressorMixin, Calibrated):
    target_transform: TransformName = "none"
    signed: bool | None = None

    def fit(self, X: Table, y: Any = None) -> Self:
        """Fits the model, and measures its errors at held-out stations for the intervals."""
        if self.target_transform not in ("none", "log", "boxcox"):
            raise UserError('`target_transform` is "none", "log" or "boxcox".')
        if isinstance(X, Samples):
            return self._fit(self._begin_fit(X), self.target_transform)
        samples = self._begin_fit(X, self._target(X, y, float))
        if Quantity("", self.signed).is_amount(samples.y):
            samples = replace(samples, response=Response.AMOUNT)
        return self._fit(samples, self.target_transform)

    def predict(self, X: Table) -> NDArray:
        """With a `target_transform`, this is the median."""
        return self._predict_rows(X, ["prediction"])[0]

    def sample(self, X: Table, n: int, random_state: Any = None) -> NDArray:
        """`n` equally likely sets of values that might be observed, of shape (rows, n).

        Each column is drawn jointly, so near places err together. Any figure that is computed on
        each column, such as a mean or a share above a limit, then has an honest spread.
        """
        rows = self._rows(X)
        block, seed = rows.block(), self.seed_ if random_state is None else seed_of(random_state)
        predicted = self.model_.predict_block(block, self.threads)[:, 0]
        places, sizes = to_xyz(rows.lat, rows.lon), self.errors_.sizes(block)
        draws, values = ErrorDraws(self.errors_, places, sizes, n, seed), np.empty((len(rows), n))
        times, period = np.unique(rows.time, return_inverse=True)
        for number, time in enumerate(times):
            own = np.flatnonzero(period == number)
            values[own] = draws.values(predicted[own], time, own)
        return values

    def predict_grid(self, dataset: xr.Dataset, level: float = LEVEL) -> xr.Dataset:
        """Maps of `prediction`, `lower`, `upper` and `mean`, from a variable for each predictor.

        A cell is blank where a predictor is, unless that predictor had blanks in training too.
        """
        return self._predict_grid(dataset, ("prediction", "lower", "upper", "mean"), level)


class Classifier(ClassifierMixin, Calibrated):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Table, y: Any = None) -> Self:
        """Fits the model, and calibrates its probabilities at held-out stations."""
        if isinstance(X, Samples):
            samples, classes = self._begin_fit(X), np.array([0, 1])
        else:
            if isinstance(getattr(y, "dtype", None), pd.BooleanDtype) and not y.isna().any():
                y = y.astype(bool)  # scikit-learn would make numbers of it
            labels = self._target(X, y, None)
            check_classification_targets(labels)
            classes, member = np.unique(labels, return_inverse=True)
            if len(classes) != 2:
                found = "1 class" if len(classes) == 1 else f"{len(classes)} classes"
                raise UserError(f"Only binary classification is supported. The target has {found}.")
            samples = self._begin_fit(X, member.astype(float))
        self.classes_ = classes
        return self._fit(replace(samples, response=Response.CLASS), "none")

    def predict_proba(self, X: Table) -> NDArray:
        """The probability of each of `classes_`, of shape (rows, 2)."""
        probability = self._predict_rows(X, ["prediction"])[0]
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Table) -> NDArray:
        """The more likely class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def predict_grid(self, dataset: xr.Dataset, level: float = LEVEL) -> xr.Dataset:
        """Maps of the probability of `classes_[1]` as `prediction`, with `lower` and `upper`."""
        return self._predict_grid(dataset, ("prediction", "lower", "upper"), level)


@dataclass(eq=False, repr=False)
class CalibratedRegressor(Regressor):
    model: Model

    def _model(self) -> Model:
        return self.model


@dataclass(eq=False, repr=False)
class CalibratedClassifier(Classifier):
    model: Model

    def _model(self) -> Model:
        return self.model
