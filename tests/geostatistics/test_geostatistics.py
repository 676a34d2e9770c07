"""Kriging, likelihood and simulation, against dense linear algebra and scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from tracescape.core.sphere import to_xyz
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.geostatistics.kriging import Kriging, kriging_weights
from tracescape.geostatistics.likelihood import Candidate, Likelihood
from tracescape.geostatistics.neighbours import nearest, nearest_earlier
from tracescape.geostatistics.simulation import simulate_field, white_noise
from tracescape.geostatistics.two_scales import fit_covariance

COVARIANCE = Covariance((Structure(1, 60), Structure(2, 400, smoothness=1)), nugget=0.3)


def places(count, seed=0):
    """Around the date line."""
    return to_xyz(*np.random.default_rng(seed).uniform([55, 172], [65, 188], (count, 2)).T)


def theirs(sites, values, noise):
    kernel = 1 * Matern(60, nu=0.5) + 2 * Matern(400 * 3**0.5, nu=1.5)
    return GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(sites, values)


def test_kriging_equals_scikit_learns_gaussian_process():
    random, sites, points = np.random.default_rng(0), places(30), places(70, 1)
    values, noise = random.normal(size=30), random.uniform(0.1, 1, 30)
    weights = Kriging(COVARIANCE, sites, noise, 30).weights(points)
    mean, sd = theirs(sites, values, noise).predict(points, return_std=True)
    np.testing.assert_allclose(weights.apply(values), mean, atol=1e-5)
    np.testing.assert_allclose(weights.variance, sd**2, atol=1e-5)


def test_a_point_has_neighbours_of_its_own_group_only():
    sites, groups = places(6), np.array([0, 0, 0, 0, 1, 1])
    found = nearest(sites, sites[:2], 3, (groups, np.array([1, 2])))
    assert [sorted(row) for row in found.tolist()] == [[-1, 4, 5], [-1, -1, -1]]
    weights = kriging_weights(COVARIANCE, sites, np.ones(6), sites[:2], found)
    expected = theirs(sites[4:], [1, 2], 1).predict(sites[:1])[0]
    assert weights.apply(np.array([9.0, 9, 9, 9, 1, 2])) == pytest.approx([expected, 0], abs=1e-5)
    assert weights.variance[1] == 3


def test_with_all_earlier_neighbours_the_likelihood_is_exact():
    sites, values = places(20), np.random.default_rng(0).normal(size=20)
    earlier = nearest_earlier(sites, np.arange(20), 19)
    weights = kriging_weights(COVARIANCE, sites, np.full(20, 0.3), sites, earlier)
    errors, variances = values - weights.apply(values), weights.variance + 0.3
    found = -np.sum(errors**2 / variances + np.log(2 * np.pi * variances)) / 2
    dense = COVARIANCE.at(cdist(sites, sites)) + 0.3 * np.eye(20)
    assert found == pytest.approx(multivariate_normal(cov=dense).logpdf(values), abs=1e-4)


def test_the_likelihood_finds_a_known_variogram():
    sites, periods = places(150), 40
    dense = COVARIANCE.at(cdist(sites, sites)) + 0.3 * np.eye(150)
    values = np.random.default_rng(0).multivariate_normal(np.zeros(150), dense, periods)
    groups = np.repeat(np.arange(periods), 150)
    found = fit_covariance(np.tile(sites, (periods, 1)), values.ravel(), groups=groups)
    km = np.array([20, 60, 200, 500])
    ours, truth = (c.nugget + c.sill - c.at(km) for c in (found, COVARIANCE))
    np.testing.assert_allclose(ours, truth, rtol=0.12)


def test_simulated_fields_have_the_covariance_and_ignore_the_block():
    points = places(40)
    field = simulate_field(COVARIANCE, points, 8000, 0)
    np.testing.assert_allclose(np.cov(field), COVARIANCE.at(cdist(points, points)), atol=0.17)
    np.testing.assert_array_equal(simulate_field(COVARIANCE, points[7:10], 8000, 0), field[7:10])
    noise = white_noise(np.arange(5), 20_000, 1)
    np.testing.assert_allclose(np.cov(noise), np.eye(5), atol=0.04)
    assert np.mean(noise > 1.645) == pytest.approx(0.05, abs=0.003)


def test_simulated_errors_have_the_posterior_covariance():
    sites, points, noise = places(25), places(30, 1), np.full(25, 0.3)
    kriging = Kriging(COVARIANCE, sites, noise, 25)
    errors = kriging.simulate_errors(points, 8000, 0)
    expected = theirs(sites, np.zeros(25), noise).predict(points, return_cov=True)[1]
    np.testing.assert_allclose(np.cov(errors), expected, atol=0.08)
    assert errors.mean(axis=0).var() == pytest.approx(expected.mean(), rel=0.08)
    np.testing.assert_array_equal(kriging.simulate_errors(points[3:5], 8000, 0), errors[3:5])


def test_the_likelihoods_derivatives_equal_its_differences():
    random, rows = np.random.default_rng(0), np.arange(40)
    sites = np.column_stack([places(50), random.uniform(size=50)])
    sites[1] = sites[0]
    neighbours = nearest_earlier(sites, rows, 6)
    neighbours[:, -1] = random.integers(40, 50, 40)
    values, noise = random.normal(size=50), random.uniform(0, 0.2, 50)
    likelihood = Likelihood.of(sites, values, noise, rows, neighbours, np.arange(50) >= 40)

    def candidate(p):
        structures = (Structure(*p[:3]), Structure(*p[3:6]))
        mapping = np.array([[1, p[9], 0, 0], [0, 1, 0, 0], [p[10], 0, 1, 0], [0, 0, 0, p[11]]])
        return Candidate(Covariance(structures, p[6], p[7]), mapping, p[8])

    def conditionals(p):
        return np.array(likelihood.conditionals(candidate(p))[:2])

    p = np.array([1, 60, 0.3, 2, 400, 0.8, 0.3, 0.5, 0.7, 0.2, -0.1, 90])
    expected = [(conditionals(p + d) - conditionals(p - d)) / 2e-4 for d in 1e-4 * np.eye(12)]
    found = likelihood.by_parameters(candidate, p, likelihood.conditionals(candidate(p)))
    np.testing.assert_allclose(found, np.swapaxes(expected, 0, 1), rtol=1e-3, atol=1e-6)
