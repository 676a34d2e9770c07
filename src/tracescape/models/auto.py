"""The default model: regression kriging, blended with two sets of extra trees that build on it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from tracescape.core.block import Block
from tracescape.core.parallel import map_threads
from tracescape.core.samples import Response, Samples
from tracescape.core.seeds import derive_seed
from tracescape.core.sphere import to_xyz
from tracescape.core.transform import Transform
from tracescape.model_selection.splitters import StationKFold
from tracescape.models.base import Model
from tracescape.models.kriging import SURROGATE_LIKELIHOOD_ROWS, Kriging
from tracescape.models.spatial.regression_kriging import Parts
from tracescape.models.trees.forest import Forest
from tracescape.models.trees.growing import grow_extra_trees

TREES = 160
_FOLDS, _SURROGATE_TREES = 5, 12
_MOST_LEAF_ROWS, _SHARE_TRIED = 5, 1 / 4
_MOST_ROWS, _SURROGATE_ROWS = 30_000, 8000  # for one batch of trees; each draws its own
_PARTS_WITH_OFFSET = 3  # the last of the trees' columns
_TRUST_IN_USUAL_WEIGHTS = 5
_MOST_TIES = 0.1


@dataclass(eq=False, repr=False, kw_only=True)
class Auto(Kriging):
    """Its three members are kriging, the period's departure with trees, and that and the trend
    with trees. The first trees do not see the kriged offset, so that the members differ."""

    trees: int = TREES
    tree_rows: int = _MOST_ROWS

    def _fit(self, samples: Samples) -> None:
        self.scale_ = _gentle_scale(samples)
        y, site = self.scale_.forward(samples.y), np.unique(samples.site, return_inverse=True)[1]
        block, parts = self._fit_kriging(samples, y)
        x = self._for_trees(block, Parts(*(part[:, None] for part in parts))).table()
        # A long record says more than a short one, but not in proportion to its length.
        weights = np.bincount(site)[site] ** -0.5
        errors, self.forests_ = [y - sum(parts)], []
        for member, base in enumerate(_bases(parts)):
            seen = x[:, :-_PARTS_WITH_OFFSET] if member == 0 else x
            forest, unseen = self._grow(samples, seen, y - base, weights, member)
            self.forests_.append(forest)
            if unseen is not None:
                errors.append(y - base - unseen)
        self.weights_ = _usual_weights(len(y), has_predictors=bool(samples.names))
        typical = errors[0]
        if len(errors) > 1:
            # The trend has seen each site, which flatters kriging by about the site's leverage.
            sites = int(site.max()) + 1
            leverage = min(self.kriging_.freedom / sites, 0.5)
            means = np.bincount(site, errors[0]) / np.bincount(site)
            fair = [errors[0] + means[site] * leverage / (1 - leverage), *errors[1:]]
            self.weights_ = _blend(np.array(fair), weights, self.weights_, sites)
            typical = np.einsum("m,mr->r", self.weights_, errors)
        self.smeared_ = self.scale_.smeared(np.quantile(typical, (np.arange(50) + 0.5) / 50))

    def predict_block(self, block: Block, threads: int = 1) -> NDArray:
        block = self._extended(block)
        parts = self.kriging_.predict(block, threads)
        scores, block = self.weights_[0] * sum(parts), self._for_trees(block, parts)
        for weight, base, forest in zip(
            self.weights_[1:], _bases(parts), self.forests_, strict=True
        ):
            scores = scores + weight * (base + forest.predict(block, threads))
        return scores if self.scale_.power is None else np.interp(scores, *self.smeared_)

    def surrogate(self) -> Model:
        trees = min(self.trees, _SURROGATE_TREES)
        return self._with(
            trees=trees, tree_rows=_SURROGATE_ROWS, likelihood_rows=SURROGATE_LIKELIHOOD_ROWS
        )

    def details(self) -> dict[str, Any]:
        return {
            "trees": sum(map(len, self.forests_)),
            "inner_power": self.scale_.power,
            "kriging_weight": float(self.weights_[0]),
            **super().details(),
        }

    def _for_trees(self, block: Block, parts: Parts) -> Block:
        added = []
        if self.has_position_:
            x, y, z = to_xyz(block.lat, block.lon).T[:, :, None]
            # Diagonals too, or trees would cut the map into boxes.
            added = [x, y, z, x + y, x - y, x + z, x - z, y + z, y - z]
        trend, offset, departure = parts
        added += [trend, departure, offset, trend + offset, trend + offset + departure]
        return replace(block, columns=block.columns + [block.column_of(own) for own in added])

    def _grow(
        self, samples: Samples, x: NDArray, target: NDArray, weights: NDArray, member: int
    ) -> tuple[Forest, NDArray | None]:
        """One member's trees. If there are enough, each batch leaves out a fold of stations, and
        its predictions for that fold are given too."""
        fold, folds = np.zeros(len(x), int), [-1]
        if self.trees > _SURROGATE_TREES and np.ptp(samples.site):
            fold = StationKFold(_FOLDS, random_state=self.seed_).folds(samples).of_row
            folds = np.unique(fold).tolist()
        leaf_rows = int(np.clip(np.sqrt(len(x)) / 10, 1, _MOST_LEAF_ROWS))
        if samples.response is Response.CLASS:  # a yes or no says less than a value
            leaf_rows *= 2

        def grow(left_out: int) -> Forest:
            seed, rows = derive_seed(self.seed_, member, left_out), np.flatnonzero(fold != left_out)
            if len(rows) > self.tree_rows:
                rows = np.sort(
                    np.random.default_rng(seed).choice(rows, self.tree_rows, replace=False)
                )
            count = max(self.trees // 2 // len(folds), 1)
            shape = {"min_samples_leaf": leaf_rows, "max_features": _SHARE_TRIED}
            return grow_extra_trees(x[rows], target[rows], weights[rows], count, shape, seed)

        batches = map_threads(grow, folds, self.threads)
        if len(batches) == 1:
            return batches[0], None
        unseen = np.empty(len(x))
        for left_out, batch in zip(folds, batches, strict=True):
            unseen[fold == left_out] = batch.totals(x[fold == left_out]) / len(batch)
        return sum(batches, Forest([])), unseen


def _bases(parts: Parts) -> tuple[NDArray, NDArray]:
    """What each member's trees add to."""
    return parts.departure, parts.departure + parts.trend


def _usual_weights(rows: int, has_predictors: bool) -> NDArray:
    """Trees need many rows, most of all those without the kriged offset. With nothing but
    positions they add little but noise."""
    if not has_predictors:
        return np.array([0.8, 0.1, 0.1])
    without_offset = rows / (rows + 300) * 0.3
    return np.array([2 / 3 - without_offset, without_offset, 1 / 3])


def _blend(errors: NDArray, weights: NDArray, usual: NDArray, sites: int) -> NDArray:
    """The members' weights with the least squared error, drawn towards the `usual` ones. Their
    errors are so alike that it takes many sites to tell them apart."""
    products = np.einsum("mr,nr->mn", errors * weights, errors)
    products = products / (products.diagonal().min() or 1) + 1e-9 * np.eye(len(usual))
    trust, sum_to_one = np.sqrt(_TRUST_IN_USUAL_WEIGHTS / np.sqrt(sites)), 1e3
    system = [
        np.linalg.cholesky(products).T,
        trust * np.eye(len(usual)),
        [[sum_to_one] * len(usual)],
    ]
    found = nnls(np.vstack(system), np.concatenate([0 * usual, trust * usual, [sum_to_one]]))[0]
    return found / found.sum()


def _gentle_scale(samples: Samples) -> Transform:
    """A root of skewed amounts, so that a few high values do not steer the fit. Many exact zeros,
    as of daily rain, stay a spike on any scale, and are better fitted as they are."""
    y = samples.y
    if samples.is_amount and np.mean(y <= max(y.min(), 0)) <= _MOST_TIES:
        scale = Transform.fit("boxcox", y)
        if scale.power is not None and scale.power < 0.75:
            return replace(scale, power=max(scale.power, 0.25))
    return Transform.fit("none", y)
