"""Breiman's random forest, tuned over trees, mtry and node size."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.block import Block
from tracescape.folds.samples import Samples
from tracescape.folds.schemes import assign_folds, splits
from tracescape.models.base import Model
from tracescape.models.forest import Forest
from tracescape.models.growing import Growth, bag, grow_forest
from tracescape.study.models import ForestSettings

_SKETCH_TREES = 32


class RandomForest(Model):
    def __init__(self, settings: ForestSettings) -> None:
        self.settings = settings

    def fit(self, samples: Samples, seed: int, threads: int) -> None:
        self.seed = seed
        self.errors: dict[Growth, float] = {}
        counts = sorted(set(self.settings.trees))
        mtries = self.settings.mtry or [max(1, len(samples.names) // 3)]
        shapes = [Growth(counts[-1], *shape) for shape in product(mtries, self.settings.node_size)]
        self.growth, forest = shapes[0], None
        if len(shapes) * len(counts) > 1:
            forest = self._tune(samples, shapes, counts, threads)
        self.forest = forest or grow_forest(samples.x, samples.y, self.growth, seed, threads)

    def predict(self, block: Block, threads: int) -> NDArray:
        return self.forest.predict(block, threads)

    def sketch(self) -> Model:
        chosen = replace(self.growth, trees=min(self.growth.trees, _SKETCH_TREES))
        settings = {name: [value] for name, value in asdict(chosen).items()}
        return RandomForest(self.settings.model_copy(update=settings))

    def details(self) -> dict[str, Any]:
        tuning = [{**asdict(growth), "mae": error} for growth, error in self.errors.items()]
        return {**asdict(self.growth), **({"tuning": tuning} if tuning else {})}

    def out_of_bag(self, rows: int) -> Iterator[tuple[Forest, NDArray[np.bool_]]]:
        """Each tree, and the training rows that it has not seen."""
        for tree in range(len(self.forest)):
            yield self.forest.part(tree, tree + 1), bag(self.seed, tree, rows) == 0

    def _tune(
        self, samples: Samples, shapes: list[Growth], counts: list[int], threads: int
    ) -> Forest | None:
        """One forest of each shape scores every number of trees. Out of bag, the best is kept."""
        kept = None
        for shape in shapes:
            if self.settings.tune == "oob":
                forest = grow_forest(samples.x, samples.y, shape, self.seed, threads)
                predicted = self._predict_out_of_bag(forest, samples, counts)
            else:
                forest, predicted = None, self._predict_folds(samples, shape, counts, threads)
            for count, values in zip(counts, predicted, strict=True):
                self.errors[replace(shape, trees=count)] = float(
                    np.nanmean(np.abs(values - samples.y))
                )
            self.growth = min(self.errors, key=self.errors.__getitem__)
            if forest and replace(self.growth, trees=shape.trees) == shape:
                kept = forest.part(0, self.growth.trees)
        return kept

    def _predict_out_of_bag(self, forest: Forest, samples: Samples, counts: list[int]) -> NDArray:
        totals, votes = [], []
        for start, stop in pairwise([0, *counts]):
            unseen = np.array(
                [bag(self.seed, tree, len(samples)) == 0 for tree in range(start, stop)]
            )
            totals.append(forest.part(start, stop).totals(samples.x, unseen))
            votes.append(unseen.sum(axis=0))
        voted = np.cumsum(votes, axis=0)
        return np.cumsum(totals, axis=0) / np.where(voted, voted, np.nan)

    def _predict_folds(
        self, samples: Samples, shape: Growth, counts: list[int], threads: int
    ) -> NDArray:
        predicted = np.empty((len(counts), len(samples)))
        fold_of = assign_folds(samples, self.settings.tune, self.settings.tune_folds, self.seed)
        for train, test in splits(fold_of):
            forest = grow_forest(samples.x[train], samples.y[train], shape, self.seed, threads)
            totals = [forest.part(*span).totals(samples.x[test]) for span in pairwise([0, *counts])]
            predicted[:, test] = np.cumsum(totals, axis=0) / np.array(counts)[:, None]
        return predicted
