"""Five kinds of tree classifier, each tuned by randomised search. The best are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.model_selection import ParameterGrid, ParameterSampler

from tracescape.core.block import Block
from tracescape.core.parallel import map_threads
from tracescape.core.samples import Samples
from tracescape.model_selection.metrics import class_scores, roc_points
from tracescape.model_selection.splitters import station_splits
from tracescape.models.base import Model
from tracescape.models.platt import platt_line
from tracescape.models.selection import Uncorrelated
from tracescape.models.trees.forest import Forest, pack_trees
from tracescape.models.trees.growing import grow_bagged_trees, grow_extra_trees
from tracescape.models.trees.random_forest import SURROGATE_TREES

_LEAVES = [1, 2, 4, 8, 16]
_SEARCHED: dict[str, dict[str, list]] = {
    "decision_tree": {"max_depth": [3, 5, 8, 12], "min_samples_leaf": [2, 5, 10, 20, 40]},
    "random_forest": {"max_features": [0.2, 0.35, 0.6], "min_samples_leaf": _LEAVES},
    "extra_trees": {"max_features": [0.35, 0.6, 1.0], "min_samples_leaf": _LEAVES},
    "gradient_boosting": {
        "n_estimators": [50, 100],
        "max_depth": [2, 3, 5],
        "learning_rate": [0.05, 0.1, 0.2],
    },
    "adaboost": {"n_estimators": [25, 50], "max_depth": [1, 2, 3], "learning_rate": [0.3, 1.0]},
}
_SEARCH_TREES = 40  # enough to rank a forest's settings


@dataclass(frozen=True)
class Classifier:
    """scikit-learn's trees, packed. A boosted one's probability is the logistic of their sum."""

    forest: Forest
    start: float | None = None
    slope: float = 1.0

    def probability(self, mean: NDArray) -> NDArray:
        if self.start is None:
            return mean
        return expit(self.start + self.slope * len(self.forest) * mean)


def fit_estimator(family: str, params: dict[str, Any], x: NDArray, y: NDArray, seed: int) -> Any:
    from sklearn import ensemble, tree  # slow to import, and jobs that predict do not fit

    given = {**params, "random_state": seed}
    if family == "adaboost":
        model = ensemble.AdaBoostClassifier(
            tree.DecisionTreeClassifier(max_depth=given.pop("max_depth")), **given
        )
    elif family == "gradient_boosting":
        model = ensemble.GradientBoostingClassifier(subsample=0.6, max_features="sqrt", **given)
    else:
        model = tree.DecisionTreeClassifier(**given)
    with config_context(skip_parameter_validation=True):
        return model.fit(x, y)


def pack_classifier(family: str, model: Any, y: NDArray) -> Classifier:
    if family == "decision_tree":
        return Classifier(pack_trees([model.tree_]))
    forest = pack_trees([member.tree_ for member in np.array(model.estimators_, object).flat])
    ((nodes, roots),) = forest.batches
    leaf = nodes["right"] == 0
    if family == "gradient_boosting":
        nodes["value"][leaf] *= model.learning_rate
        return Classifier(forest, float(np.log(y.mean() / (1 - y.mean()))))
    votes = np.repeat(model.estimator_weights_[: len(roots)], np.diff(roots, append=len(nodes)))
    nodes["value"][leaf] = (
        np.where(nodes["value"] > 0.5, 2, -2) * votes / model.estimator_weights_.sum()
    )[leaf]
    return Classifier(forest, 0.0)


def tree_ensemble(max_correlation: float, **ensemble: Any) -> Model:
    return Uncorrelated(TreeEnsemble(**ensemble), max_correlation)


@dataclass(eq=False, repr=False, kw_only=True)
class TreeEnsemble(Model):
    families: Sequence[str] = tuple(_SEARCHED)
    candidates: int = 5
    keep: int = 2
    trees: int = 200
    tune_folds: int = 3

    def _fit(self, samples: Samples) -> None:
        self.names_ = samples.names
        # The boosters take no blanks.
        medians = np.ma.median(np.ma.masked_invalid(samples.x), axis=0)
        self.medians_ = medians.filled(0).astype(np.float32)
        x = np.where(np.isnan(samples.x), self.medians_, samples.x)
        self.ranking_: list[dict[str, Any]] = []
        self.curves_: dict[str, list[list[float]]] = {}
        self.members_: dict[str, Classifier] = {}
        for family, (params, unseen) in self._search(x, samples).items():
            member = grow_classifier(family, params, self.trees, x, samples.y, self.seed_)
            if family == "adaboost" and member.start is not None:
                member = _as_probabilities(member, unseen, samples.y)
            self.members_[family] = member

    def predict_block(self, block: Block, threads: int = 1) -> NDArray:
        columns = [
            replace(column, values=np.nan_to_num(column.values, nan=median))
            for column, median in zip(block.columns, self.medians_, strict=True)
        ]
        filled = replace(block, columns=columns)
        members = self.members_.values()
        return np.mean([m.probability(m.forest.predict(filled, threads)) for m in members], axis=0)

    def surrogate(self) -> Model:
        """It still chooses among the families, which differ in how sure of themselves they are."""
        return self._with(trees=min(self.trees, SURROGATE_TREES), candidates=1, tune_folds=2)

    def impurity(self) -> dict[str, float]:
        return dict(
            zip(self.names_, np.mean(list(self._shares().values()), axis=0).tolist(), strict=True)
        )

    def details(self) -> dict[str, Any]:
        shares = self._shares()
        weights = [
            {"predictor": name, **{family: float(s[i]) for family, s in shares.items()}}
            for i, name in enumerate(self.names_)
        ]
        return {
            "averaged": ", ".join(self.members_),
            "members": self.ranking_,
            "weights": weights,
            "roc": self.curves_,
        }

    def _shares(self) -> dict[str, NDArray]:
        gains = {
            family: np.asarray(member.forest.gains).clip(min=0)
            for family, member in self.members_.items()
        }
        return {family: gain / (gain.sum() or 1) for family, gain in gains.items()}

    def _search(self, x: NDArray, samples: Samples) -> dict[str, tuple[dict, NDArray]]:
        """Each family's best settings by AUC at held-out stations, then the best families by their
        mean rank in AUC and F1. Each comes with its held-out scores."""
        seed, y = self.seed_, samples.y
        folds = station_splits(samples, self.tune_folds, seed)

        def trial(candidate: tuple[str, dict]) -> tuple[dict[str, float], NDArray]:
            unseen = np.empty(len(y))
            for train, test in folds:
                member = grow_classifier(
                    *candidate, min(self.trees, _SEARCH_TREES), x[train], y[train], seed
                )
                unseen[test] = member.probability(
                    member.forest.totals(x[test]) / len(member.forest)
                )
            return class_scores(y > 0, unseen), unseen

        best = {}
        for family in self.families:
            count = min(self.candidates, len(ParameterGrid(_SEARCHED[family])))
            candidates = [
                (family, params)
                for params in ParameterSampler(_SEARCHED[family], count, random_state=seed)
            ]
            scored = zip(map_threads(trial, candidates, self.threads), candidates, strict=True)
            (scores, unseen), (_, params) = max(
                scored, key=lambda pair: np.nan_to_num(pair[0][0]["auc"])
            )
            best[family] = params, unseen
            if y.min() < y.max():
                self.curves_[family] = roc_points(y > 0, unseen)
            described = ", ".join(f"{key} {value}" for key, value in params.items())
            self.ranking_.append(
                {"member": family, "auc": scores["auc"], "f1": scores["f1"], "settings": described}
            )
        auc, f1 = (
            rankdata(np.nan_to_num([row[key] for row in self.ranking_])) for key in ("auc", "f1")
        )
        kept = np.lexsort((-auc, -auc - f1))[: self.keep]
        return {family: best[family] for family in np.array(list(best), object)[kept]}


def _as_probabilities(adaboost: Classifier, unseen: NDArray, y: NDArray) -> Classifier:
    """AdaBoost's scores crowd around a half, whatever the chance. Left so, they would put the mean
    on another scale than that of the surrogates from which it is calibrated."""
    start, slope = platt_line(logit(unseen.clip(0.01, 0.99)), y, np.ones(len(y)), trust=0.1)
    return replace(adaboost, start=start, slope=slope)


def grow_classifier(
    family: str, params: dict, trees: int, x: NDArray, y: NDArray, seed: int
) -> Classifier:
    if y.min() == y.max():  # a fold of a rare class may have none of it
        return Classifier(grow_bagged_trees(x, y, 1, {}, seed))
    # On 0 and 1, regression trees split as the Gini index does. Grown one by one, they are spared
    # the checks that take most of the time of scikit-learn's forests of classifiers.
    if family == "random_forest":
        return Classifier(grow_bagged_trees(x, y, trees, params, seed))
    if family == "extra_trees":
        return Classifier(grow_extra_trees(x, y, None, trees, params, seed))
    return pack_classifier(family, fit_estimator(family, params, x, y, seed), y)
