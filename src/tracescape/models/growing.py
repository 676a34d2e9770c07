"""Growing a forest with scikit-learn, a few trees at a time so that only packed trees are kept."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.models.forest import Forest, pack_trees
from tracescape.parallel import chunks, map_threads

_BATCH = 50


def bags(seed: int, trees: slice, rows: int) -> NDArray:
    """How often each row is drawn for each tree. They can be drawn again, so they are never
    stored."""
    draws = (
        np.random.default_rng([seed, tree]).integers(rows, size=rows)
        for tree in range(trees.stop)[trees]
    )
    return np.array([np.bincount(drawn, minlength=rows) for drawn in draws], float)


def grow_forests(
    x: NDArray,
    y: NDArray,
    trees: int,
    mtry: int,
    node_sizes: Sequence[int],
    seed: int,
    threads: int,
) -> list[Forest]:
    """A forest for each node size: the larger sizes cut the same trees shorter.

    A tree depends on the seed and its own number alone, so a smaller forest is a larger one's
    start.
    """
    import sklearn  # slow to import, and jobs that predict do not grow
    from sklearn.tree import DecisionTreeRegressor

    x, y = np.asfortranarray(x, np.float32), np.array(y, float)
    has_blanks = bool(np.isnan(x).any())  # only checked input may have blanks
    own = threading.local()

    def grow(numbered: tuple[int, NDArray]) -> Any:
        # Making a random state takes longer than growing a small tree; seeding one does not.
        own.random = getattr(own, "random", None) or np.random.RandomState()
        own.random.seed(seed + numbered[0])
        tree = DecisionTreeRegressor(
            max_features=mtry, min_samples_split=max(min(node_sizes), 2), random_state=own.random
        )
        with sklearn.config_context(skip_parameter_validation=True):
            return tree.fit(x, y, numbered[1], check_input=has_blanks).tree_

    forests = [Forest([]) for _ in node_sizes]
    for batch in chunks(trees, _BATCH):
        grown = map_threads(grow, enumerate(bags(seed, batch, len(y)), batch.start), threads)
        forests = [
            forest + pack_trees(grown, size)
            for forest, size in zip(forests, node_sizes, strict=True)
        ]
    return forests
