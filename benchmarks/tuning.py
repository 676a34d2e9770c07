"""The stream nitrogen paper's grid of trees and mtry, beside a cross-validated search."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold

from benchmarks.timing import Result, timed
from tracescape.core.samples import Samples
from tracescape.models.trees.random_forest import RandomForest

TREES, MTRY = [200, 500, 1000], [2, 4, 6, 8]


def run(quick):
    """The peer's time is in proportion to its trees, so it grows a tenth of them."""
    random, rows = np.random.default_rng(0), 300 if quick else 3000
    x = random.normal(size=(rows, 17)).astype(np.float32)
    y = np.tanh(x[:, :5]).sum(axis=1) + random.normal(0, 0.5, rows)
    site, time = np.arange(rows), np.full(rows, "NaT", "datetime64[D]")
    names, label = tuple(map(str, range(17))), site.astype(str)
    samples = Samples(names, {}, x, y, label, site, x[:, 0], x[:, 1], time, label)
    forest = RandomForest(trees=TREES, mtry=MTRY, tune="oob")
    search = GridSearchCV(
        RandomForestRegressor(min_samples_split=5, random_state=0),
        {"n_estimators": [trees // 10 for trees in TREES], "max_features": MTRY},
        scoring="neg_mean_absolute_error",
        cv=KFold(10),
    )
    forest.surrogate().fit(samples)
    ours, _ = timed(lambda: forest.fit(samples), 1)
    peer, _ = timed(lambda: search.fit(x, y), 1)
    difference = abs(min(row["mae"] for row in forest.tuning_) + search.best_score_)
    note = (
        f"mtry {forest.choice_['mtry']} out of bag, {search.best_params_['max_features']} by "
        "folds; "
        "peer timed on a tenth of the trees and scaled"
    )
    work, agrees = (
        f"The paper's tuning grid, {rows:,} rows",
        difference < -0.05 * search.best_score_,
    )
    return [Result(work, "`GridSearchCV`, 10 folds", 10 * peer, ours, difference, note, agrees)]
