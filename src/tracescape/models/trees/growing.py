"""Growing a forest with scikit-learn, a few trees at a time so that only packed trees are kept."""

import threading
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import sklearn
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.parallel import chunks, map_threads
from tracescape.core.seeds import derive_seed
from tracescape.models.trees.forest import Forest, pack_trees

Grower = Literal["sklearn", "intelex"]
_BATCH = 50


def bags(seed: int, trees: range, rows: int) -> NDArray:
    """How often each row is drawn for each tree. They can be drawn again, so they are never
    stored."""
    draws = (np.random.default_rng([seed, tree]).integers(rows, size=rows) for tree in trees)
    return np.array([np.bincount(drawn, minlength=rows) for drawn in draws], float)


def grow_forests(
    x: NDArray,
    y: NDArray,
    trees: range,
    mtry: int,
    node_sizes: Sequence[int],
    seed: int,
    threads: int,
    grower: Grower = "sklearn",
) -> list[Forest]:
    """A forest for each node size: the larger sizes cut the same trees shorter."""
    if grower == "intelex" and node_sizes[1:]:  # only its leaves have values, so it cannot be cut
        sizes = ([size] for size in node_sizes)
        return [grow_forests(x, y, trees, mtry, one, seed, threads, grower)[0] for one in sizes]
    x, y = np.asfortranarray(x, np.float32), np.array(y, float)
    shape = {"max_features": mtry, "min_samples_split": max(min(node_sizes), 2)}
    grow = _by_intelex if grower == "intelex" else _by_sklearn
    forests = [Forest([]) for _ in node_sizes]
    for batch in chunks(len(trees), _BATCH):
        grown = grow(x, y, trees[batch], shape, seed, threads)
        forests = [
            forest + pack_trees(grown, size if node_sizes[1:] else 2)
            for forest, size in zip(forests, node_sizes, strict=True)
        ]
    return forests


def grow_bagged_trees(x: NDArray, y: NDArray, count: int, shape: dict, seed: int) -> Forest:
    """A random forest whose `shape` is in the terms of scikit-learn's trees."""
    x = np.asfortranarray(x, np.float32)
    return pack_trees(_by_sklearn(x, y, range(count), shape, seed, threads=1))


def grow_extra_trees(
    x: NDArray, y: NDArray, weights: NDArray | None, count: int, shape: dict, seed: int
) -> Forest:
    """One by one, since scikit-learn's ensembles reset the warning filters of other threads."""
    from sklearn.tree import ExtraTreeRegressor  # slow to import, and only fits need it

    x, random = np.asfortranarray(x, np.float32), np.random.RandomState(seed)  # splits read columns
    has_blanks = bool(np.isnan(x).any())  # only checked input may have blanks
    trees = [ExtraTreeRegressor(**shape, random_state=random) for _ in range(count)]
    with sklearn.config_context(skip_parameter_validation=True):
        grown = [tree.fit(x, y, weights, check_input=has_blanks).tree_ for tree in trees]
    return pack_trees(grown)


def _by_sklearn(x: NDArray, y: NDArray, trees: range, shape: dict, seed: int, threads: int) -> list:
    """A tree depends on the seed and its own number alone, so a forest can be grown further."""
    from sklearn.tree import DecisionTreeRegressor  # slow to import, and only fits need it

    has_blanks = bool(np.isnan(x).any())  # only checked input may have blanks
    own = threading.local()

    def grow(numbered: tuple[int, NDArray]) -> Any:
        # Making a random state takes longer than growing a small tree; seeding one does not.
        own.random = getattr(own, "random", None) or np.random.RandomState()
        own.random.seed(seed + numbered[0])
        tree = DecisionTreeRegressor(**shape, random_state=own.random)
        with sklearn.config_context(skip_parameter_validation=True):
            return tree.fit(x, y, numbered[1], check_input=has_blanks).tree_

    return map_threads(grow, zip(trees, bags(seed, trees, len(y)), strict=True), threads)


def _by_intelex(x: NDArray, y: NDArray, trees: range, shape: dict, seed: int, threads: int) -> list:
    """It splits on histograms, and draws bags of its own that it does not tell."""
    try:
        from sklearnex.ensemble import RandomForestRegressor
    except ImportError:
        raise UserError(
            "`grower: intelex` needs scikit-learn-intelex, which the extra `intelex` installs."
        ) from None
    forest = RandomForestRegressor(
        len(trees), **shape, random_state=derive_seed(seed, trees.start), n_jobs=threads
    )
    return [tree.tree_ for tree in forest.fit(x, y).estimators_]
