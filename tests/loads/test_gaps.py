import numpy as np

from tracescape.loads.gaps import flow_factors


def test_a_gap_is_as_uncertain_as_the_measured_days_are_rough():
    filled = np.isin(np.arange(200), [50, 120, 121])
    recession = 100 * 0.97 ** np.arange(200)
    np.testing.assert_allclose(flow_factors(recession, filled, 50, 0), 1, rtol=1e-6)
    factors = flow_factors(np.tile([1.0, 4], 100), filled, 50, 0)
    assert set(factors[:, 50].round(3)) == {0.25, 4}
    assert (factors[:, ~filled] == 1).all()
