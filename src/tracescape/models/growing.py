"""Growing a forest with scikit-learn, a few trees at a time so that only packed trees are kept."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracescape.models.forest import Forest, pack_tree
from tracescape.parallel import chunks, map_threads

_BATCH = 50


@dataclass(frozen=True)
class Growth:
    trees: int
    mtry: int
    node_size: int


def bag(seed: int, tree: int, rows: int) -> NDArray[np.int64]:
    """How often each row is drawn for a tree. It can be drawn again, so it is never stored."""
    return np.bincount(
        np.random.default_rng([seed, tree]).integers(rows, size=rows), minlength=rows
    )


def grow_forest(x: NDArray, y: NDArray, growth: Growth, seed: int, threads: int) -> Forest:
    """A tree depends on the seed and its own number alone, so a smaller forest is a larger one's
    start."""
    import sklearn  # slow to import, and jobs that predict do not grow
    from sklearn.tree import DecisionTreeRegressor

    x, y = np.asfortranarray(x, np.float32), np.array(y, float)
    has_blanks = bool(np.isnan(x).any())  # only checked input may have blanks

    def grow(number: int) -> NDArray:
        tree = DecisionTreeRegressor(
            max_features=growth.mtry,
            min_samples_split=max(growth.node_size, 2),
            random_state=seed + number,
        )
        with sklearn.config_context(skip_parameter_validation=True):
            tree.fit(x, y, bag(seed, number, len(y)).astype(float), check_input=has_blanks)
        return pack_tree(tree.tree_)

    numbers = range(growth.trees)
    batches = (
        Forest.of(map_threads(grow, numbers[part], threads))
        for part in chunks(growth.trees, _BATCH)
    )
    return sum(batches, Forest([]))
