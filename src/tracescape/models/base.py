"""The base of every model, and of those that wrap another."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray
from sklearn.base import RegressorMixin, clone
from sklearn.utils import check_array

from tracescape.core.block import Block
from tracescape.core.estimator import Estimator
from tracescape.core.samples import Samples
from tracescape.core.schema import Table


class Model(RegressorMixin, Estimator, ABC):
    """A regressor that can also predict a whole block of cells × periods. For classes, it predicts
    a score between about 0 and 1."""

    def fit(self, X: Table, y: Any = None) -> Self:
        values = None if isinstance(X, Samples) else check_array(y, ensure_2d=False, dtype=float)
        self._fit(self._begin_fit(X, values))
        return self

    def predict(self, X: Table) -> NDArray:
        return self.predict_block(self._rows(X).block(), self.threads)[:, 0]

    @abstractmethod
    def _fit(self, samples: Samples) -> None:
        """Learn from these samples alone, tuning included, into attributes that end in `_`."""

    @abstractmethod
    def predict_block(self, block: Block, threads: int = 1) -> NDArray:
        """`[place, period]`. A value must not depend on what else is in the block."""

    def surrogate(self) -> Model:
        """An unfitted model like this one, but cheap enough to fit in many folds.

        It follows from the constructor's arguments alone. Anything that a fit had chosen would
        have seen the rows on which the surrogate is tested.
        """
        return self._with()

    def impurity(self) -> dict[str, float]:
        """How much each predictor's splits lowered the squared error, if it has any."""
        return {}

    def details(self) -> dict[str, Any]:
        """What fitting chose, for the report: plain values, and tables as lists of rows."""
        return {}

    def summary(self) -> dict[str, Any]:
        """The content of `models/<name>.json`."""
        return {**self.details(), "impurity": self.impurity()}

    def _with(self, **changes: Any) -> Self:
        return clone(self).set_params(**changes)


@dataclass(eq=False, repr=False)
class Wrapper(Model):
    """A model that prepares the predictors or the target, and leaves the rest to `model`."""

    model: Model

    def _fit(self, samples: Samples) -> None:
        self.model_ = self._fitted(self.model, self._prepare(samples))

    def predict_block(self, block: Block, threads: int = 1) -> NDArray:
        return self.model_.predict_block(self.adapt(block), threads)

    @abstractmethod
    def _prepare(self, samples: Samples) -> Samples:
        """Learn what `adapt` needs, and give the samples that the inner model is fitted to."""

    def adapt(self, block: Block) -> Block:
        """The block with the predictors that the inner model knows."""
        return block

    def surrogate(self) -> Model:
        return self._with(model=self.model.surrogate())

    def impurity(self) -> dict[str, float]:
        return self.model_.impurity()

    def details(self) -> dict[str, Any]:
        return self.model_.details()
