"""Permutation importance: how much the squared error grows when a predictor, or a group, is
shuffled."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.estimator import fit_copy
from tracescape.core.samples import Samples
from tracescape.core.seeds import derive_seed
from tracescape.core.target import TransformName
from tracescape.core.transform import Transform
from tracescape.model_selection.splitters import station_splits
from tracescape.models.base import Model, Wrapper
from tracescape.models.per_period import YearByYear
from tracescape.models.trees.forest import Forest
from tracescape.models.trees.random_forest import RandomForest
from tracescape.models.wrappers import TransformedTarget

_FOLDS, _SHUFFLES = 5, 3
_ENOUGH_ROWS = 30_000  # shuffled in all, beyond which another shuffle adds little
Groups = Mapping[str, Sequence[str]]
# Some rows that a model has not seen, and its errors on any version of them.
Trial = tuple[Samples, Callable[[Samples], NDArray]]


def at_held_out_stations(
    model: Model, samples: Samples, scale: TransformName, groups: Groups, seed: int, threads: int
) -> pd.DataFrame:
    """Of the model's surrogate, with errors measured on the `scale`."""
    forward = Transform.fit(scale, samples.y, samples.is_amount).forward
    # Each period's own model is already another trial.
    shuffles = 1 if isinstance(model, YearByYear) else _SHUFFLES
    shuffles = min(shuffles, math.ceil(_ENOUGH_ROWS / len(samples)))

    def errors(fitted: Model, rows: Samples) -> NDArray:
        return forward(rows.y) - forward(fitted.predict(rows))

    def trials() -> Iterator[Trial]:
        for fold, (train, test) in enumerate(station_splits(samples, _FOLDS, seed)):
            fitted = fit_copy(model.surrogate(), samples[train], derive_seed(seed, fold), threads)
            for _ in range(shuffles):
                yield samples[test], partial(errors, fitted)

    return _permuted("station", trials(), samples, groups, seed)


def out_of_bag(fitted: Model | None, samples: Samples, groups: Groups, seed: int) -> pd.DataFrame:
    """Tree by tree. `samples` are those that the forest was trained on."""
    assert isinstance(fitted, TransformedTarget)
    block, y = samples.block(), fitted.transform_.forward(samples.y)
    model: Model = fitted
    while isinstance(model, Wrapper):
        block, model = model.adapt(block), model.model_
    assert isinstance(model, RandomForest)
    encoded, forest = replace(samples, x=block.table(), y=y), model.forest_

    def errors(tree: Forest, rows: Samples) -> NDArray:
        return rows.y - tree.totals(rows.x)

    trials = (
        (encoded[rows], partial(errors, forest.part(tree, tree + 1)))
        for tree, rows in enumerate(model.out_of_bag(len(forest), len(samples)))
        if rows.any()
    )
    return _permuted("oob", trials, samples, groups, seed)


def from_impurity(gains: Mapping[str, float], groups: Groups) -> pd.DataFrame:
    rows = [("predictor", name, gain) for name, gain in gains.items()]
    rows += [
        ("group", group, sum(gains.get(name, 0) for name in members))
        for group, members in groups.items()
    ]
    return _ranked(
        "impurity", pd.DataFrame(rows, columns=["level", "name", "importance"]).assign(sd=np.nan)
    )


def _permuted(
    method: str, trials: Iterator[Trial], samples: Samples, groups: Groups, seed: int
) -> pd.DataFrame:
    """A group's predictors are shuffled together. `sd` is the spread over folds, or over trees."""
    subjects = {("predictor", name): [name] for name in samples.names}
    subjects |= {("group", group): list(members) for group, members in groups.items()}
    columns = [[samples.names.index(name) for name in members] for members in subjects.values()]
    random, growth = np.random.default_rng(derive_seed(seed, "shuffles")), []
    for unseen, errors in trials:
        plain = np.mean(errors(unseen) ** 2)
        growth.append([np.mean(errors(_shuffled(unseen, c, random)) ** 2) - plain for c in columns])
    table = pd.DataFrame(list(subjects), columns=["level", "name"])
    return _ranked(
        method, table.assign(importance=np.mean(growth, axis=0), sd=np.std(growth, axis=0))
    )


def _ranked(method: str, table: pd.DataFrame) -> pd.DataFrame:
    positive = table.importance.clip(lower=0)
    table["percent"] = 100 * positive / positive.groupby(table.level).transform("sum")
    table.insert(0, "method", method)
    return table.sort_values(["level", "importance"], ascending=False, kind="stable")


def _shuffled(samples: Samples, columns: list[int], random: np.random.Generator) -> Samples:
    order, names = random.permutation(len(samples)), [samples.names[i] for i in columns]

    def mixed(table: NDArray, of: tuple[str, ...]) -> NDArray:
        return np.where(np.isin(of, names), table[order], table)

    normals = None if samples.normal_x is None else mixed(samples.normal_x, samples.normal_names)
    return replace(samples, x=mixed(samples.x, samples.names), normal_x=normals)
