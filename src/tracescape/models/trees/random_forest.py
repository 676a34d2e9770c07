"""Breiman's random forest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import add

import numpy as np
from numpy.typing import NDArray

from tracescape.core.parallel import chunks
from tracescape.core.samples import Samples
from tracescape.models.base import Model
from tracescape.models.trees.forest import Forest
from tracescape.models.trees.growing import Grower, bags, grow_forests
from tracescape.models.trees.tuning import Choice, TreeModel, Trial, losses, middle, staged_totals

SURROGATE_TREES = 32
_SURROGATE_TREES_A_PERIOD = 12


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForest(TreeModel):
    mtry: Sequence[float] = (1 / 3,)  # predictors tried at a split: a number, or below 1 a share
    node_size: Sequence[int] = (5,)
    grower: Grower = "sklearn"
    per_period: bool = False  # one of hundreds, whose surrogates must be smaller still

    def _shapes(self, predictors: int) -> list[list[Choice]]:
        counts = (m * predictors + 1e-9 if m < 1 else m for m in self.mtry)
        mtries = dict.fromkeys(min(max(int(count), 1), predictors) for count in counts)
        return [[{"mtry": mtry, "node_size": size} for size in self.node_size] for mtry in mtries]

    def _grow(
        self, shapes: list[Choice], trees: int, x: NDArray, y: NDArray, first: int = 0
    ) -> list[Forest]:
        mtry, sizes = shapes[0]["mtry"], [shape["node_size"] for shape in shapes]
        wanted = range(first, trees)
        return grow_forests(x, y, wanted, mtry, sizes, self.seed_, self.threads, self.grower)

    def _of_total(self, total: NDArray, trees: int) -> NDArray:
        return total / trees

    def _trials(
        self, samples: Samples, groups: list[list[Choice]], counts: list[int]
    ) -> Iterator[Trial]:
        """Out of bag, an mtry that is clearly behind with the fewest trees gets no more."""
        if self.tune != "oob":
            yield from super()._trials(samples, groups, counts)
            return
        x, y, unseen = samples.x, samples.y, self.out_of_bag(counts[-1], len(samples))
        votes = np.array([unseen[:count].sum(axis=0) for count in counts])

        def means(forest: Forest, stages: list[int]) -> NDArray:
            voters = votes[: len(stages)]
            return staged_totals(forest, stages, x, unseen) / np.where(voters, voters, np.nan)

        first = counts[0] if counts[1:] and groups[1:] else 0
        starts, behind = [self._grow(g, first, x, y) for g in groups], [False] * len(groups)
        if first:
            behind = _clearly_behind(
                np.array(
                    [[losses(means(f, [first])[0], samples) for f in start] for start in starts]
                )
            )
        for shapes, start, is_behind in zip(groups, starts, behind, strict=True):
            stages = counts[:1] if is_behind else counts
            rest = self._grow(shapes, stages[-1], x, y, first)
            for shape, forest in zip(shapes, map(add, start, rest, strict=True), strict=True):
                for count, mean in zip(stages, means(forest, stages), strict=True):
                    yield {"trees": count, **shape}, mean, forest.part(0, count)

    def out_of_bag(self, trees: int, rows: int) -> NDArray[np.bool_]:
        """`[tree, row]`: the training rows that each tree has not seen."""
        return np.vstack(
            [bags(self.seed_, range(trees)[part], rows) == 0 for part in chunks(trees, 100)]
        )

    def surrogate(self) -> Model:
        most = _SURROGATE_TREES_A_PERIOD if self.per_period else SURROGATE_TREES
        return self._with(
            trees=[min(max(self.trees), most)],
            mtry=[middle(self.mtry)],
            node_size=[middle(self.node_size)],
        )

    def impurity(self) -> dict[str, float]:
        return dict(zip(self.names_, np.asarray(self.forest_.gains).tolist(), strict=True))


def _clearly_behind(by_row: NDArray) -> list[bool]:
    """Racing (Maron & Moore 1994) on the losses `[group, shape, row]`. Each shape of such a group
    trails the best by three standard errors, and by 1% more, which further trees might make up."""
    mean = np.nanmean(by_row, axis=2)
    gaps = by_row - by_row[np.unravel_index(mean.argmin(), mean.shape)]
    error = np.nanstd(gaps, axis=2) / np.sqrt((~np.isnan(gaps)).sum(axis=2))
    return (mean > 1.01 * mean.min() + 3 * error).all(axis=1).tolist()
