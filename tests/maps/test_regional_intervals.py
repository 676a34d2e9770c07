"""Regional intervals and drawn maps, against synthetic truth and the cells' own intervals."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from worlds import CELLS, GRID, ZONES, world

from tracescape.core.layer import Layer
from tracescape.core.time import Time
from tracescape.grids.zones import Zone
from tracescape.maps import drawn_maps, regional_intervals
from tracescape.maps.regional_table import Population


@pytest.fixture(scope="module")
def dated():
    return world(0, "rf", "log", years=2, stations=60)


@pytest.mark.parametrize(("model", "kind"), [("auto", "none"), ("rf", "log"), ("rf", "threshold")])
def test_intervals_hold_the_truth(model, kind):
    table = pd.concat(world(seed, model, kind, km=100).table() for seed in range(8))
    assert 0.8 <= table.true_share.between(table.share_lower, table.share_upper).mean() <= 0.98
    assert 0.8 <= table.true_mean.between(table.lower, table.upper).mean() <= 0.98
    warranted = 3.29 * np.std(table.share - table.true_share)
    assert (table.share_upper - table.share_lower).mean() < 1.3 * warranted


def test_a_region_of_one_cell_has_that_cells_interval(dated):
    cells = np.arange(0, CELLS, 60)
    table = dated.table([Zone(str(cell), np.array([cell]), np.ones(1)) for cell in cells])
    for end in ("lower", "upper"):
        own = dated.intervals.summary.annual_bounds[end][:, cells].T.ravel()
        np.testing.assert_allclose(table[end], own, rtol=0.15)


def test_a_sample_of_cells_gives_the_interval_of_all(dated, monkeypatch):
    exact = dated.table()
    monkeypatch.setattr(regional_intervals, "_CELLS_IN_ALL", 30 * len(ZONES))
    sampled = dated.table()
    np.testing.assert_array_equal(sampled["mean"], exact["mean"])
    np.testing.assert_allclose(sampled.upper - sampled.lower, exact.upper - exact.lower, rtol=0.25)


def test_people_weight_a_share(dated):
    density = np.zeros((CELLS, 1), np.float32)
    density[town := ZONES[0].cells[5]] = 10
    table = dated.table(ZONES[:2], Population(Layer("people", density), is_per_km2=True))
    (chances,) = dated.intervals.summary.annual_chances.values()
    np.testing.assert_allclose(table.population_share, [*chances[:, town], np.nan, np.nan], 1e-5)
    assert table.population_upper[2] == 0 < table.population_upper[0]


def test_drawn_maps_have_the_annual_spread_whatever_the_block(dated, tmp_path, monkeypatch):
    mapped = dated.intervals.mapped
    time = Time(start=2010, end=2011, step="quarter")

    def drawn(name, *ranges):
        tiles = [drawn_maps.draw_tile(mapped, GRID, cells, 100, 0) for cells in ranges]
        drawn_maps.write_draws(tiles, GRID, time, dated.target, tmp_path / name)
        return xr.load_dataset(tmp_path / name).value

    whole = drawn("whole.nc", slice(0, CELLS))
    monkeypatch.setattr(drawn_maps, "_VALUES_AT_ONCE", 100 * 300)
    xr.testing.assert_equal(drawn("blocks.nc", slice(0, 77), slice(77, CELLS)), whole)
    spread = whole.groupby("time.year").mean().std("draw").to_numpy().reshape(2, -1)
    assert np.median(spread / dated.intervals.summary.annual_bounds["sd"]) == pytest.approx(1, 0.1)
