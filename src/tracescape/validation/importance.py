"""Permutation importance: how much the squared error grows when a predictor, or a group, is
shuffled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.folds.samples import Samples
from tracescape.models.fitting import Scorer
from tracescape.models.forest import Forest
from tracescape.models.random_forest import RandomForest
from tracescape.seeds import derive_seed
from tracescape.study.analysis import ImportanceMethod

_FOLDS, _SHUFFLES = 5, 3
# Some rows that a model has not seen, and its errors on any version of them.
Trial = tuple[Samples, Callable[[Samples], NDArray]]


def permutation_importance(
    scorer: Scorer,
    samples: Samples,
    groups: Mapping[str, Sequence[str]],
    method: ImportanceMethod,
    seed: int,
    threads: int,
) -> pd.DataFrame:
    """A group's predictors are shuffled together. `sd` is the spread over folds, or over trees."""
    subjects = {("predictor", name): [name] for name in samples.names}
    subjects |= {("group", group): list(members) for group, members in groups.items()}
    columns = [[samples.names.index(name) for name in members] for members in subjects.values()]
    trials = (
        _out_of_bag(scorer, samples)
        if method == "oob"
        else _held_out(scorer, samples, seed, threads)
    )
    random = np.random.default_rng(derive_seed(seed, "shuffles"))
    growth = []
    for unseen, errors in trials:
        plain = np.mean(errors(unseen) ** 2)
        growth.append([np.mean(errors(_shuffled(unseen, c, random)) ** 2) - plain for c in columns])
    table = pd.DataFrame(list(subjects), columns=["level", "name"])
    table = table.assign(importance=np.mean(growth, axis=0), sd=np.std(growth, axis=0))
    positive = table.importance.clip(lower=0)
    table["percent"] = 100 * positive / positive.groupby(table.level).transform("sum")
    table.insert(0, "method", method)
    return table.sort_values(["level", "importance"], ascending=False, kind="stable")


def _shuffled(samples: Samples, columns: list[int], random: np.random.Generator) -> Samples:
    x = np.array(samples.x)
    x[:, columns] = x[:, columns][random.permutation(len(x))]
    return replace(samples, x=x)


def _held_out(scorer: Scorer, samples: Samples, seed: int, threads: int) -> Iterator[Trial]:
    for sketch, unseen in scorer.held_out(samples, _FOLDS, seed, threads):
        yield from [(unseen, partial(sketch.errors, threads=threads))] * _SHUFFLES


def _out_of_bag(scorer: Scorer, samples: Samples) -> Iterator[Trial]:
    if not isinstance(scorer.model, RandomForest):
        raise UserError(
            "`importance.methods`: `oob` needs a pooled random forest as the first model."
        )
    encoded = scorer.classes.encode_samples(replace(samples, y=scorer.transform.forward(samples.y)))
    for tree, unseen in scorer.model.out_of_bag(len(samples)):
        if unseen.any():
            yield encoded[unseen], partial(_tree_errors, tree)


def _tree_errors(tree: Forest, samples: Samples) -> NDArray:
    return samples.y - tree.totals(samples.x)
