"""The stream nitrogen paper's grid of trees and mtry, beside a cross-validated search."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold

from benchmarks.timing import Result, timed
from tracescape.folds.samples import Samples
from tracescape.models.random_forest import RandomForest
from tracescape.study.models import ForestSettings

MTRY = [2, 4, 6, 8]


def run(quick):
    """Both sides' time is in proportion to the trees, so a twentieth of the paper's are grown."""
    random, rows, trees = np.random.default_rng(0), 500 if quick else 3000, [10, 25, 50]
    x = random.normal(size=(rows, 17)).astype(np.float32)
    y = np.tanh(x[:, :5]).sum(axis=1) + random.normal(0, 0.5, rows)
    site, time = np.arange(rows), np.full(rows, "NaT", "datetime64[D]")
    names, label = tuple(map(str, range(17))), site.astype(str)
    samples = Samples(names, {}, x, y, label, site, x[:, 0], x[:, 1], time, label)
    forest = RandomForest(ForestSettings(trees=trees, mtry=MTRY, tune="oob"))
    search = GridSearchCV(
        RandomForestRegressor(min_samples_split=5, random_state=0),
        {"n_estimators": trees, "max_features": MTRY},
        scoring="neg_mean_absolute_error",
        cv=KFold(10),
    )
    ours, _ = timed(lambda: forest.fit(samples, 0, 1), 2)
    peer, _ = timed(lambda: search.fit(x, y), 1)
    difference = abs(min(row["mae"] for row in forest.tuning) + search.best_score_)
    note = (
        f"mtry {forest.choice['mtry']} out of bag, {search.best_params_['max_features']} by folds"
    )
    work = f"The paper's tuning grid, with a twentieth of its trees, {rows:,} rows"
    return [Result(work, "`GridSearchCV`, 10 folds", peer, ours, difference, note)]
