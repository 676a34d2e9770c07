import json

import numpy as np
import pytest

from tracescape.io.rasters.crs import make_frame, make_grid
from tracescape.report.rounding import as_levels
from tracescape.report.thinning import block_cells, thin


def grid_with(valid):
    return make_grid(make_frame("EPSG:4326", 0, 10, 0.1, 0.1, valid.shape), np.flatnonzero(valid))


def test_a_block_shows_its_middle_cell_or_the_only_one_it_has():
    valid = np.zeros((4, 7), bool)
    valid[:3, :3] = valid[0, 5] = valid[3, 6] = True
    assert block_cells(grid_with(valid), 3).tolist() == [1 * 7 + 1, 5, 3 * 7 + 6]


@pytest.mark.parametrize("calm_periods", [0, 12])  # a calm start misleads the estimate
def test_noise_is_coarsened_to_the_budget_and_stations_keep_their_cells(calm_periods):
    noise = np.random.default_rng(0).lognormal(size=(40, 60, 90)).astype(np.float32)
    noise[:calm_periods] = 1
    grid, variables = grid_with(np.ones((60, 90), bool)), {"prediction": noise}
    assert thin(variables, grid, np.array([91]), 10**6).step == 1
    thinned = thin(variables, grid, np.array([89]), 40_000)
    assert thinned.step > 1
    assert 10_000 < len(json.dumps(thinned.packed)) <= 40_000
    assert 89 in thinned.cells
    assert (noise.reshape(40, -1)[:, thinned.cells] == thinned.values["prediction"].T).all()


@pytest.mark.parametrize(
    ("values", "digits", "texts"),
    [
        ([0.000704, 0.996, 1.04, 31.26, 0], 2, ["0.00070", "1.0", "1.0", "31.3", "0"]),
        ([7.012, 7.4449], 2, ["7.012", "7.445"]),  # a narrow range gets more digits
        ([-153.26, -0.51234, 12.345], 3, ["-153.3", "-0.512", "12.3"]),
        ([1.234e-11, 5.678e-10], 2, ["1.2e-11", "5.7e-10"]),
        ([123456, 987.6], 3, ["123,500", "988"]),
        ([0, 0], 2, ["0", "0"]),
    ],
)
def test_a_level_is_the_value_with_the_digits_that_hold(values, digits, texts):
    levels, (codes,) = as_levels([np.array([*values, np.nan, np.inf])], digits)
    assert [["", *levels][code] for code in codes] == [*texts, "", ""]


def test_even_steps_are_the_same_near_zero():
    levels, _ = as_levels([np.array([-12.34, -0.004, 0.26])], 2, evenly=True)
    assert levels == ["-12.3", "0.0", "0.3"]
