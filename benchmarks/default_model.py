"""`auto` and the area of applicability at the stream nitrogen paper's size, beside its forest."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.ensemble import RandomForestRegressor

from benchmarks.synthetic import TIMES, world
from benchmarks.timing import Result, timed
from tracescape import AreaOfApplicability, AutoRegressor, StationKFold
from tracescape.core.block import Block

TREES, TIMED_TREES = 1000, 20


def run(quick):
    _, grid, layers, samples = world(2680, rows=8000) if quick else world(67_000)
    is_held = samples.site % 5 == 0
    train, test = samples[~is_held], samples[is_held]
    some = slice(len(grid) // 10)
    block = Block.of_cells(layers, grid, some, TIMES)
    return [
        against_forest(train, test, block, len(grid)),
        applicability(samples, block, len(grid)),
    ]


def against_forest(train, test, block, cells):
    AutoRegressor().fit(train[:300]).predict_block(block.places(slice(2)), ["prediction"])
    fitting, fitted = timed(lambda: AutoRegressor().fit(train), 1)
    mapping, _ = timed(lambda: fitted.predict_block(block, ["prediction"]), 1)
    forest = RandomForestRegressor(TIMED_TREES, max_features=4, min_samples_split=5, random_state=0)
    growing, _ = timed(lambda: forest.fit(train.x, train.y), 1)
    tables = [block.periods(np.array([month])).table() for month in range(0, 288, 12)]
    predicting, _ = timed(lambda: [forest.predict(table) for table in tables], 1)
    ours, theirs = fitted.predict(test), forest.predict(test.x)
    errors = [np.sqrt(np.mean((values - test.y) ** 2)) for values in (ours, theirs)]
    return Result(
        f"`auto`, fitted to {len(train):,} rows and mapped on {cells:,} cells × 288 months",
        "the paper's 1,000 trees in scikit-learn",
        (growing + 120 * predicting) * TREES / TIMED_TREES,
        fitting + 10 * mapping,
        np.abs(ours - theirs).max(),
        f"held-out RMSE {errors[0]:.2f} against {errors[1]:.2f}; scaled from a tenth of the cells, "
        f"and the peer from {TIMED_TREES} trees and 24 months",
        errors[0] < errors[1],
    )


def applicability(samples, block, cells):
    weights = dict.fromkeys(samples.names, 0.1) | {f"x{i}": 1 for i in (0, 1, 8, 9, 12, 13)}
    area = AreaOfApplicability(weights, StationKFold()).fit(samples)
    area.dissimilarity_of_block(block.places(slice(2)))
    ours, index = timed(lambda: area.dissimilarity_of_block(block), 1)
    few = block.places(slice(200))
    table = np.column_stack([axis.of(few).by_period().ravel() for axis in area.axes_])
    peer, distances = timed(lambda: KDTree(area.rows_).query(table)[0], 1)
    return Result(
        f"Dissimilarity to {len(samples):,} rows, {cells:,} cells × 288 months",
        "SciPy's k-d tree",
        peer * cells / 200,
        10 * ours,
        np.abs(index[:200].ravel() - distances / area.mean_distance_).max(),
        "scaled from a tenth of the cells, and the peer from 200",
    )
