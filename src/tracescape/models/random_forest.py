"""Breiman's random forest."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tracescape.folds.samples import Samples
from tracescape.models.base import Model
from tracescape.models.forest import Forest
from tracescape.models.growing import bags, grow_forests
from tracescape.models.trees import Choice, TreeModel, staged_totals
from tracescape.parallel import chunks
from tracescape.study.models import ForestSettings

SKETCH_TREES, _FAR_TREES = 32, 10


class RandomForest(TreeModel):
    settings: ForestSettings
    averages = True

    def __init__(self, settings: ForestSettings) -> None:
        self.settings = settings
        self._errors: NDArray | None = None
        self.always_scores = settings.tune == "oob"  # it costs little, and can spare the sketches

    def shapes(self, predictors: int) -> list[list[Choice]]:
        counts = (m * predictors + 1e-9 if m < 1 else m for m in self.settings.mtry)
        mtries = dict.fromkeys(min(max(int(count), 1), predictors) for count in counts)
        return [
            [{"mtry": mtry, "node_size": size} for size in self.settings.node_size]
            for mtry in mtries
        ]

    def grow(
        self, shapes: list[Choice], trees: int, x: NDArray, y: NDArray, threads: int
    ) -> list[Forest]:
        sizes = [shape["node_size"] for shape in shapes]
        return grow_forests(x, y, trees, shapes[0]["mtry"], sizes, self.seed, threads)

    def fit(self, samples: Samples, seed: int, threads: int) -> None:
        super().fit(samples, seed, threads)
        # Out of bag is as good as a held-out station where nearly every site is one row.
        is_honest = self.settings.tune == "oob" and len(np.unique(samples.site)) > 0.9 * len(
            samples
        )
        self._errors = samples.y - self.unseen if is_honest and self.unseen is not None else None

    def trials(
        self, samples: Samples, shapes: list[Choice], counts: list[int], threads: int
    ) -> Iterator[tuple[Choice, NDArray, Forest | None]]:
        if self.settings.tune != "oob":
            yield from super().trials(samples, shapes, counts, threads)
            return
        unseen = self.out_of_bag(counts[-1], len(samples))
        votes = np.array([unseen[:count].sum(axis=0) for count in counts])
        for shape, forest in zip(
            shapes, self.grow(shapes, counts[-1], samples.x, samples.y, threads), strict=True
        ):
            means = staged_totals(forest, counts, samples.x, unseen) / np.where(
                votes, votes, np.nan
            )
            for count, mean in zip(counts, means, strict=True):
                yield {"trees": count, **shape}, mean, forest.part(0, count)

    def out_of_bag(self, trees: int, rows: int) -> NDArray[np.bool_]:
        """`[tree, row]`: the training rows that each tree has not seen."""
        return np.vstack([bags(self.seed, part, rows) == 0 for part in chunks(trees, 100)])

    def sketch(self) -> Model:
        # A period's fitted forest has its errors out of bag, and is sketched only for far ones.
        most = _FAR_TREES if self.settings.per_period and self._errors is not None else SKETCH_TREES
        return RandomForest(
            self.settled(trees=min(max(self.settings.trees), most)).model_copy(
                update={"tune": "station"}
            )
        )

    def unseen_errors(self) -> NDArray | None:
        return self._errors

    def impurity(self) -> dict[str, float]:
        return dict(zip(self.names, np.asarray(self.forest.gains).tolist(), strict=True))
