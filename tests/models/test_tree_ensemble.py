import numpy as np
import pytest
from builders import samples_of
from learners import fit_model, learner
from sklearn import ensemble, metrics

from tracescape.core.estimator import fit_copy
from tracescape.model_selection.metrics import class_scores
from tracescape.models.trees.tree_ensemble import (
    TreeEnsemble,
    fit_estimator,
    grow_classifier,
    pack_classifier,
)


def wells(rows=400):
    random = np.random.default_rng(0)
    x = random.random((rows, 4)).astype(np.float32)
    return x, (random.random(rows) < 1 / (1 + np.exp(5 - 8 * x[:, 0]))).astype(float)


@pytest.mark.parametrize("family", ["decision_tree", "gradient_boosting", "adaboost"])
def test_packed_classifiers_equal_scikit_learn(family):
    x, y = wells()
    model = fit_estimator(family, {"max_depth": 3}, x, y, 0)
    packed = pack_classifier(family, model, y)
    np.testing.assert_allclose(
        packed.probability(packed.forest.totals(x) / len(packed.forest)),
        model.predict_proba(x)[:, 1],
        atol=1e-6,
    )


@pytest.mark.parametrize(
    ("family", "peer"),
    [
        ("random_forest", ensemble.RandomForestClassifier),
        ("extra_trees", ensemble.ExtraTreesClassifier),
    ],
)
def test_forests_differ_from_scikit_learns_no_more_than_its_seeds_do(family, peer):
    x, y = wells()
    shape = {"max_features": 0.6, "min_samples_leaf": 4}
    ours = grow_classifier(family, shape, 300, x, y, 0).forest.totals(x) / 300
    first, second = (
        peer(300, **shape, random_state=seed).fit(x, y).predict_proba(x)[:, 1] for seed in (1, 2)
    )
    assert abs(ours - first).mean() < 1.2 * abs(second - first).mean()


def test_adaboost_gives_probabilities():
    x, y = wells(1500)
    model = TreeEnsemble(families=["adaboost"], candidates=3, trees=40)
    found = fit_copy(model, samples_of(x, y), seed=0).predict(samples_of(x, y))
    truth = 1 / (1 + np.exp(5 - 8 * x[:, 0]))
    for rows in (truth < 0.1, truth > 0.8):
        assert found[rows].mean() == pytest.approx(truth[rows].mean(), abs=0.07)


def test_collinear_predictors_go_and_the_best_families_are_averaged():
    x, y = wells()
    x[:, 3] = np.exp(-x[:, 0])
    settings = {"candidates": 2, "trees": 20}
    model = fit_model(learner("tree_ensemble", samples_of(x, y), settings, threshold=0.5))
    details = model.details()
    assert details["collinear"] == "x3"
    kept = [row for row in details["members"] if row["member"] in details["averaged"]]
    dropped = [row for row in details["members"] if row not in kept]
    assert len(kept) == 2
    assert not any(d["auc"] > k["auc"] and d["f1"] > k["f1"] for d in dropped for k in kept)
    assert max(model.impurity(), key=model.impurity().get) == "x0"


def test_scores_equal_scikit_learn():
    x, y = wells()
    probability = x[:, 0].round(1).astype(float)
    ours, says = class_scores(y > 0, probability), probability >= 0.5
    expected = {
        "auc": metrics.roc_auc_score(y, probability),
        "accuracy": metrics.accuracy_score(y, says),
        "brier": metrics.brier_score_loss(y, probability),
    }
    for name, (below, exceeding) in zip(
        ("precision", "recall", "f1"),
        metrics.precision_recall_fscore_support(y, says, average=None),
        strict=False,
    ):
        expected |= {name: exceeding, f"{name}_below": below}
    assert ours == pytest.approx(expected)
