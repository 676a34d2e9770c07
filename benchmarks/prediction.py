"""Forest prediction for every cell and month, beside scikit-learn."""

import shutil
import subprocess
import tempfile

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.synthetic import TIMES, world
from benchmarks.timing import Result, timed
from tracescape.core.block import Block
from tracescape.core.parallel import chunks
from tracescape.models.trees.forest import Forest, pack_trees

_RANGER_TREES = 40
_RANGER = """
train <- read.table("train"); new <- setNames(read.table("new"), names(train)[-1])
forest <- ranger::ranger(V1 ~ ., train, num.trees = as.integer(commandArgs(TRUE)), mtry = 4,
                         min.node.size = 1, num.threads = 1, seed = 1, verbose = FALSE)
spent <- system.time(answer <- predict(forest, new, num.threads = 1, verbose = FALSE))
cat(spent[["user.self"]], answer$predictions)
"""


def by_ranger(x, y, trees, table):
    """The CPU seconds that R's ranger takes to predict a table, and its answer."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/train", np.column_stack([y, x]), "%.6g")
        np.savetxt(f"{folder}/new", table, "%.6g")
        command = ["Rscript", "-e", _RANGER, str(trees)]
        printed = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    seconds, *values = map(float, printed.split())
    return seconds, np.array(values)


def run(quick):
    cells, trees = (1340, 5) if quick else (13_400, 200)
    _, grid, layers, samples = world(cells, rows=2000 if quick else 42_794)
    peer = RandomForestRegressor(trees, max_features=4, random_state=0)
    peer.fit(samples.x, samples.y)
    batches = (pack_trees([tree.tree_ for tree in peer[part]]) for part in chunks(trees, 50))
    forest, block = sum(batches, Forest([])), Block.of_cells(layers, grid, slice(None), TIMES)

    forest.predict(block.places(slice(1)))
    ours, predicted = timed(lambda: forest.predict(block), 1)
    months, some = np.array([0, 100, 200]), slice(1000)
    maps = [np.ascontiguousarray(block.periods(np.array([month])).table()) for month in months]
    by_map, expected = timed(lambda: np.column_stack([peer.predict(table) for table in maps]), 1)
    table = np.ascontiguousarray(block.places(some).table())
    by_cell, in_best_order = timed(lambda: peer.predict(table), 1)
    work = f"Forest prediction, {cells:,} cells × 288 months, {trees:,} trees"
    results = [
        Result(
            work,
            "scikit-learn, map by map",
            by_map * len(TIMES) / len(months),
            ours,
            np.abs(predicted[:, months] - expected).max(),
            f"peer timed on {len(months)} months and scaled",
        ),
        Result(
            work,
            "scikit-learn, cell by cell",
            by_cell * cells / some.stop,
            ours,
            np.abs(predicted[some].ravel() - in_best_order).max(),
            f"peer timed on {some.stop:,} cells and scaled",
        ),
    ]
    if shutil.which("Rscript"):
        seconds, theirs = by_ranger(samples.x, samples.y, _RANGER_TREES, maps[0])
        seconds *= len(TIMES) * trees / _RANGER_TREES
        r = np.corrcoef(predicted[:, 0], theirs)[0, 1]
        note = (
            f"its own forest, so r = {r:.2f}; timed on {_RANGER_TREES} trees and a month, and "
            "scaled"
        )
        difference = np.abs(predicted[:, 0] - theirs).max()
        results.append(Result(work, "ranger", seconds, ours, difference, note, r > 0.9))
    return results
