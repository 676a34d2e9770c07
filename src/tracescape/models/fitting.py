"""The one way a model is fitted, for the map and in every fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.block import Block
from tracescape.folds.samples import Samples
from tracescape.folds.schemes import assign_folds, splits
from tracescape.models.base import Model
from tracescape.models.calibration import Calibration
from tracescape.models.encoding import ClassMeans
from tracescape.models.registry import create_model
from tracescape.models.transform import Transform
from tracescape.seeds import derive_seed
from tracescape.study.models import ModelSettings
from tracescape.study.target import Target

_CALIBRATION_FOLDS = 5


@dataclass(frozen=True)
class Scorer:
    """A fitted model that takes predictors as the layers hold them, and gives model-scale
    scores."""

    model: Model
    classes: ClassMeans
    transform: Transform

    @classmethod
    def fit(
        cls, model: Model, transform: Transform, samples: Samples, seed: int, threads: int
    ) -> "Scorer":
        samples = replace(samples, y=transform.forward(samples.y))
        classes = ClassMeans.fit(samples)
        model.fit(classes.encode_samples(samples), seed, threads)
        return cls(model, classes, transform)

    def scores(self, block: Block, threads: int) -> NDArray[np.float32]:
        return self.model.predict(self.classes.encode_block(block), threads).astype(np.float32)

    def errors(self, samples: Samples, threads: int) -> NDArray:
        return self.transform.forward(samples.y) - self.scores(samples.block(), threads)[:, 0]

    def sketch(self, samples: Samples, seed: int, threads: int) -> "Scorer":
        """A cheap likeness, fitted to other samples."""
        return Scorer.fit(self.model.sketch(), self.transform, samples, seed, threads)

    def held_out(
        self, samples: Samples, folds: int, seed: int, threads: int
    ) -> Iterator[tuple["Scorer", Samples]]:
        """For each fold of stations, a sketch that has not seen it."""
        for fold, (train, test) in enumerate(splits(assign_folds(samples, "station", folds, seed))):
            yield self.sketch(samples[train], derive_seed(seed, fold), threads), samples[test]


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    calibration: Calibration


def fit_model(
    settings: ModelSettings, target: Target, samples: Samples, seed: int, threads: int
) -> Fitted:
    """Everything that is learned from the target is learned here, from these samples alone."""
    transform = Transform.fit(target.transform, samples.y)
    scorer = Scorer.fit(create_model(settings), transform, samples, seed, threads)
    sketches = scorer.held_out(
        samples, _CALIBRATION_FOLDS, derive_seed(seed, "calibration"), threads
    )
    errors = np.concatenate([sketch.errors(unseen, threads) for sketch, unseen in sketches])
    return Fitted(scorer, Calibration.of(transform, errors))
