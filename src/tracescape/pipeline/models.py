"""From a study's settings to the library's estimators."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.periods import Dates
from tracescape.core.samples import Samples
from tracescape.core.target import Exceedance, Target
from tracescape.estimators.calibrated import Calibrated, CalibratedClassifier, CalibratedRegressor
from tracescape.grids.settings import TIME_DERIVATIONS
from tracescape.io import store
from tracescape.maps.classes import require_both_classes
from tracescape.model_selection.splitters import Split
from tracescape.models.base import Model
from tracescape.models.encoding import TargetEncoded
from tracescape.models.per_period import FittedByPeriod, PeriodFit, PerPeriod, YearByYear
from tracescape.models.selection import BackwardSelection
from tracescape.models.wrappers import CensoredTarget, TransformedTarget, WithCalendar, Without
from tracescape.study.models import CommonSettings
from tracescape.validation.baseline import baseline_held_out
from tracescape.validation.cross import predict_held_out


@dataclass(frozen=True)
class StudyModel:
    """One of a study's models, before it is fitted."""

    settings: CommonSettings
    target: Target
    samples: Samples  # of all networks, as they were measured

    @cached_property
    def outcomes(self) -> Samples:
        """The samples with what a model learns of them."""
        return self.samples.as_outcome(self.target.outcome)

    @property
    def may_train(self) -> NDArray[np.bool_]:
        if not (networks := self.settings.train_on):
            return np.ones(len(self.samples), bool)
        rows = np.isin(self.samples.network, networks)
        if not rows.any():
            raise UserError(f"No training station belongs to {' or '.join(networks)}.")
        require_both_classes(self.samples[rows], self.target.outcome)
        return rows

    @property
    def training(self) -> Samples:
        return self.outcomes[self.may_train]

    def pooled(self) -> Model:
        """The model of all periods. For a per-period model, that is its fallback."""
        settings = self.settings.pooled() if self._is_per_period else self.settings
        model: Model = TargetEncoded(_selected(settings))
        has_time_predictor = bool(self.samples.columns_of(*TIME_DERIVATIONS))
        if self.samples.is_dated and self.settings.needs_calendar(has_time_predictor):
            model = Without(WithCalendar(model), ("month", "year"))
        return CensoredTarget(model, self.target.transform)

    def year_by_year(self, periods: Dates) -> YearByYear:
        of_year = TargetEncoded(Without(PerPeriod(_selected(self.settings)), TIME_DERIVATIONS))
        yearly = TransformedTarget(of_year, self.target.transform)
        return YearByYear(
            yearly,
            self.pooled(),
            periods,
            self.settings.min_stations,
            self.target.transform != "none",
        )

    def model(self, periods: Dates | None = None) -> Model:
        """For predicting these `periods`, by default those of the samples."""
        if not self._is_per_period:
            return self.pooled()
        return self.year_by_year(np.unique(self.samples.time) if periods is None else periods)

    def estimator(self, periods: Dates | None = None) -> Calibrated:
        if isinstance(self.target.outcome, Exceedance):
            return CalibratedClassifier(self.model(periods))
        return CalibratedRegressor(self.model(periods), target_transform=self.target.transform)

    def predict_held_out(
        self,
        splits: list[Split],
        seed: int,
        threads: int,
        limits: Sequence[float] = (),
        intervals: bool = True,
    ) -> pd.DataFrame:
        """Stations of every network are scored, also those that the model may not train on."""
        splits = [(train & self.may_train, test) for train, test in splits]
        measured = self.samples.y if isinstance(self.target.outcome, Exceedance) else None
        # A probability is itself the outcome of calibration.
        estimator = self.estimator() if intervals or measured is not None else self.model()
        table = predict_held_out(estimator, self.outcomes, splits, seed, threads, measured, limits)
        baseline = baseline_held_out(self.outcomes, splits, self.target.transform)
        return table.assign(baseline=baseline)

    @property
    def _is_per_period(self) -> bool:
        return self.settings.per_period and self.samples.is_dated


def load_fitted(years: Iterable[Path], pooled: Path | None) -> FittedByPeriod:
    return FittedByPeriod(store.load_all(PeriodFit, years), load_pooled(pooled))


def load_pooled(path: Path | None) -> Model | None:
    return store.load(TransformedTarget, path) if path else None


def _selected(settings: CommonSettings) -> Model:
    return BackwardSelection(_made(settings)) if settings.select else _made(settings)


def _made(settings: Any) -> Any:
    """Settings may hold those of further models, as a stack's do."""
    if isinstance(settings, dict):
        return {key: _made(value) for key, value in settings.items()}
    if not isinstance(settings, CommonSettings):
        return settings
    module, _, maker = settings.maker.rpartition(".")
    make = getattr(import_module(f"tracescape.models.{module}"), maker)
    return make(**_made(settings.arguments()))
