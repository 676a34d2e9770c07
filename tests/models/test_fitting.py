from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from builders import calibration_of, samples_of
from learners import fit_model, learner
from scipy import stats

from tracescape.core.errors import UserError
from tracescape.core.transform import Transform
from tracescape.models.encoding import TargetEncoded


@pytest.mark.parametrize("shape", [0.3, 2, 20])
def test_box_cox_equals_scipy_and_inverts(shape):
    values = np.random.default_rng(0).gamma(shape, 3, 2000)
    transform = Transform.fit("boxcox", values)
    expected, power = stats.boxcox(values)
    assert transform.power == pytest.approx(power, abs=1e-4)
    np.testing.assert_allclose(replace(transform, unit=1).forward(values), expected, atol=2e-3)
    np.testing.assert_allclose(transform.inverse(transform.forward(values)), values, rtol=1e-8)


def test_zeros_are_floored_and_signed_targets_are_refused():
    transform = Transform.fit("log", np.array([0, 0.2, 1, 5]))
    assert transform.inverse(transform.forward(np.array([0.0]))) == pytest.approx([0.1])
    with pytest.raises(UserError, match="transform: none"):
        Transform.fit("boxcox", np.array([-80, -60, 3.0]))


def test_the_mean_and_interval_of_a_lognormal():
    errors = np.random.default_rng(0).normal(0, 0.8, 200_000)
    calibration = calibration_of(Transform(0, 1e-3, 1e3), errors)
    median = np.array([2.0])
    assert calibration.mean(median) == pytest.approx(2 * np.exp(0.32), rel=0.01)
    for field, side in (("lower", -1), ("upper", 1)):
        bound = calibration.values(median, field, np.ones(1))
        assert bound == pytest.approx(2 * np.exp(side * 1.645 * 0.8), rel=0.01)


def test_a_common_class_has_one_number_and_a_rare_one_hides_its_own_value():
    codes, y = np.append(np.zeros(99), 1), np.append(np.arange(99.0), 1049)
    encoded = TargetEncoded(Mock())
    encoded.seed_ = 0
    x = encoded._prepare(samples_of(codes[:, None], y, categorical=[0])).x[:, 0]
    overall = 59
    np.testing.assert_allclose(x, [(99 * 49 + overall) / 100] * 99 + [overall], rtol=1e-6)


def test_the_order_of_class_codes_means_nothing():
    random = np.random.default_rng(0)
    member = random.integers(8, size=300)
    y, predictions = random.normal(size=8)[member] + random.normal(0, 0.1, 300), []
    for codes in (np.arange(8), random.permutation(8) * 10):
        samples = samples_of(codes[member, None], y, categorical=[0])
        predictions.append(
            fit_model(learner("rf", samples, {"trees": 10}, "none")).predict(samples)
        )
    np.testing.assert_array_equal(*predictions)
