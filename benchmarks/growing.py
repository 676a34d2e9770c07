"""Growing a forest with each grower, beside the other libraries' own forests."""

from importlib.util import find_spec

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRFRegressor

from benchmarks.synthetic import world
from benchmarks.timing import Result, timed
from tracescape.models.trees.growing import grow_forests


def run(quick):
    samples, trees = world(13_400)[3], 3 if quick else 40
    train, test = samples[samples.site % 5 > 0], samples[samples.site % 5 == 0]

    def compared(grower, name, peer):
        def grow(count):
            return grow_forests(train.x, train.y, range(count), 4, [5], 0, 1, grower)[0]

        grow(1)
        ours, forest = timed(lambda: grow(trees), 1)
        seconds, _ = timed(lambda: peer.fit(train.x, train.y), 1)
        answers = forest.totals(test.x) / trees, peer.predict(test.x)
        errors = [np.sqrt(np.mean((answer - test.y) ** 2)) for answer in answers]
        work = f"Growing {trees} trees on {len(train):,} rows, `grower: {grower}`"
        note = f"held-out RMSE {errors[0]:.3f} against {errors[1]:.3f}"
        difference = np.abs(answers[0] - answers[1]).max()
        return Result(work, name, seconds, ours, difference, note, errors[0] < 1.05 * errors[1])

    full_depth = {
        "max_depth": 0,
        "grow_policy": "lossguide",
        "min_child_weight": 2,
        "reg_lambda": 0,
    }
    xgboost = XGBRFRegressor(
        n_estimators=trees, colsample_bynode=4 / 17, subsample=0.632, n_jobs=1, **full_depth
    )
    results = [compared("sklearn", "XGBoost's forest mode", xgboost)]
    if find_spec("sklearnex"):
        peer = RandomForestRegressor(trees, max_features=4, min_samples_split=5, random_state=0)
        results.append(compared("intelex", "scikit-learn", peer))
    return results
