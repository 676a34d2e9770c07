"""What all of Tracescape's scikit-learn estimators share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from tracescape.core.errors import UserError
from tracescape.core.samples import Samples
from tracescape.core.schema import Placed, Schema, Table, as_frame


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(Placed, BaseEstimator):
    """`X` is a DataFrame, an array of predictors, or the workflow's `Samples`, which hold `y`."""

    elevation: str = "elevation"
    random_state: Any = 0
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def threads(self) -> int:
        return int(effective_n_jobs(self.n_jobs))

    def _begin_fit(self, X: Table, y: NDArray | None = None) -> Samples:
        """Forget any earlier fit, and read the training table."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        self.seed_ = seed_of(self.random_state)
        if isinstance(X, Samples):
            return X
        table = as_frame(X)
        validate_data(self, table, skip_check_array=True)
        self.knows_names_ = isinstance(X, pd.DataFrame)
        self.schema_ = Schema.of(table, self, self.elevation)
        return self.schema_.samples(table, y)

    def _rows(self, X: Table) -> Samples:
        """Rows to predict. A DataFrame's columns are found by name, and it may have others."""
        check_is_fitted(self)
        if isinstance(X, Samples):
            return X
        if not (isinstance(X, pd.DataFrame) and self.knows_names_):
            X = as_frame(X).to_numpy()
            validate_data(self, X, reset=False, skip_check_array=True)
        if not len(X):
            raise UserError("X has no rows.")
        return self.schema_.samples(X)

    def _fitted[Inner: Estimator](
        self, template: Inner, samples: Samples, seed: int | None = None
    ) -> Inner:
        """A fresh copy of an inner estimator, fitted with this one's seed and threads."""
        return fit_copy(template, samples, self.seed_ if seed is None else seed, self.threads)


def fit_copy[Inner: Estimator](
    template: Inner, samples: Samples, seed: int, threads: int = 1
) -> Inner:
    estimator = clone(template)
    estimator.random_state, estimator.n_jobs = seed, threads
    return estimator.fit(samples)
