"""Forest prediction for every cell and month, beside scikit-learn."""

import shutil
import subprocess
import tempfile

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.ensemble import RandomForestRegressor

from benchmarks.timing import Result, timed
from tracescape.folds.block import Block
from tracescape.grids.area import study_grid
from tracescape.grids.layer import Layer
from tracescape.models.forest import pack_trees
from tracescape.periods import periods
from tracescape.study.grids import GridSettings
from tracescape.study.time import Time

TIMES = periods(Time(start=1990, end=2013))
_RANGER = """
train <- read.table("train"); new <- setNames(read.table("new"), names(train)[-1])
forest <- ranger::ranger(V1 ~ ., train, num.trees = as.integer(commandArgs(TRUE)), mtry = 4,
                         min.node.size = 1, num.threads = 1, seed = 1, verbose = FALSE)
spent <- system.time(answer <- predict(forest, new, num.threads = 1, verbose = FALSE))
cat(spent[["user.self"]], answer$predictions)
"""


def paper_layers(grid, random):
    """The stream nitrogen paper's 17 predictors: 8 static, 4 yearly, 3 monthly, and 2 of time."""

    def fields(count, smoothness=4):
        noise = random.normal(size=(count, *grid.shape))
        smooth = gaussian_filter(noise, (0, smoothness, smoothness), mode="wrap")
        return (smooth / smooth.std() + 0.2 * noise).reshape(count, -1).T.astype(np.float32)

    season = np.cos(np.arange(len(TIMES)) * np.pi / 6, dtype=np.float32)
    drift = np.linspace(0, 0.3, 24, dtype=np.float32)
    return [
        *(Layer("static", fields(1)) for _ in range(8)),
        *(Layer("yearly", fields(1) + fields(1) * drift, "yearly", TIMES[::12]) for _ in range(4)),
        *(
            Layer("monthly", fields(1) + season + 0.4 * fields(len(TIMES)), "periodic", TIMES)
            for _ in range(3)
        ),
        Layer("month", np.arange(12, dtype=np.float32)[None], "normal"),
        Layer("count", np.arange(len(TIMES), dtype=np.float32)[None], "periodic", TIMES),
    ]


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
    random = np.random.default_rng(0)
    rows, trees = (50, 20) if quick else (250, 40)
    grid = study_grid(GridSettings(resolution=0.25, bounds=(0, 0, 67, rows / 4)))
    layers = paper_layers(grid, random)
    station = random.integers(718, size=42_794)
    cell, time = (
        random.choice(len(grid), 718, replace=False)[station],
        random.choice(TIMES, len(station)),
    )
    x = np.column_stack([layer.at(cell, time) for layer in layers])
    y = np.tanh(x[:, [0, 1, 8, 9, 12, 13]]).sum(axis=1) + random.normal(0, 0.6, 718)[station]
    y += random.normal(0, 0.5, len(y))
    peer = RandomForestRegressor(trees, max_features=4, random_state=0).fit(x, y)
    forest = pack_trees([tree.tree_ for tree in peer])
    block = Block.of_cells(layers, grid, slice(None), TIMES)

    forest.predict(block.places(slice(1)))
    ours, predicted = timed(lambda: forest.predict(block), 1)
    months, cells = np.arange(0, len(TIMES), 13), slice(0, len(grid) // 10)
    maps = [np.ascontiguousarray(block.periods(np.array([month])).table()) for month in months]
    by_map, expected = timed(lambda: np.column_stack([peer.predict(table) for table in maps]), 1)
    table = np.ascontiguousarray(block.places(cells).table())
    by_cell, in_best_order = timed(lambda: peer.predict(table), 1)
    work = f"Forest prediction, {len(grid):,} cells × 288 months, {trees} trees"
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
            by_cell * len(grid) / cells.stop,
            ours,
            np.abs(predicted[cells].ravel() - in_best_order).max(),
            "peer timed on a tenth of the cells and scaled",
        ),
    ]
    if shutil.which("Rscript"):
        seconds, theirs = by_ranger(x, y, trees, maps[0])
        note = "its own forest; peer timed on one month and scaled"
        difference = np.abs(predicted[:, 0] - theirs).max()
        results.append(Result(work, "ranger", seconds * len(TIMES), ours, difference, note))
    return results
