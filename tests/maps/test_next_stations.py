"""The next stations, against matrix algebra, simulation and worlds whose gaps are known."""

import numpy as np
import pandas as pd
import pytest
from builders import grid_of, text_file

from tracescape import AreaOfApplicability, KrigingRegressor
from tracescape.core.sphere import to_xyz
from tracescape.geostatistics.covariance import Covariance, Structure
from tracescape.io.tables.settings import TableFile
from tracescape.next_stations import ranking
from tracescape.next_stations.candidates import on_a_lattice, read_candidates
from tracescape.next_stations.covariance import ErrorCovariance, Prior
from tracescape.next_stations.losses import SquaredError, WronglyClassed, wrong_chance
from tracescape.next_stations.places import Places
from tracescape.next_stations.ranking import MapSample, Search, rank_sites

LAT, LON = (axis.ravel() for axis in np.mgrid[0.1:4:0.2, 0.1:4:0.2])
CELLS = pd.DataFrame({"lat": LAT, "lon": LON})
WAVES = np.sin(2 * LAT) + np.cos(2 * LON)


def ranked(cells, truth, has_station, count, **options):
    noise = np.random.default_rng(0).normal(0, 0.05, has_station.sum())
    model = KrigingRegressor(signed=True).fit(cells[has_station], truth[has_station] + noise)
    rows = model.schema_.samples(cells, truth)
    area = MapSample(rows.block(), np.ones(len(rows)), model.predict(cells), rows.time[:1])
    training = rows[has_station]
    known = AreaOfApplicability().fit(training)
    table = rank_sites(model.errors_, training, known, area, rows.block(), count, **options)
    return table.join(cells, on="candidate")


def some(chosen, share=0.5):
    return chosen & (np.random.default_rng(1).random(len(chosen)) < share)


def test_gains_are_those_of_kriging_again_with_each_candidate():
    random = np.random.default_rng(0)
    places = Places(random.uniform(0, 100, (60, 3)), random.normal(size=(60, 2)))
    prior = Prior(
        Covariance((Structure(1, 20),), constant=0.2), Structure(2, 60), Structure(1, 2, 1)
    )
    whole, noise = prior.between(places, places), 0.3 + 1e-4 * prior.sill

    def mean_variance(known):
        own = whole[np.ix_(known, known)] + noise * np.eye(len(known))
        return np.diag(whole - whole[:, known] @ np.linalg.solve(own, whole[known])).mean()

    search = Search(ErrorCovariance(prior, places[:5], np.full(5, 0.3)), places, places, 0.3)
    loss, known = SquaredError(np.full(60, 1 / 60), search.of_cells), [0, 1, 2, 3, 4]
    for new in (10, 20, 30):
        assert loss.now(search.explained) == pytest.approx(mean_variance(known), rel=1e-4)
        gains = [mean_variance(known) - mean_variance([*known, other]) for other in range(60)]
        np.testing.assert_allclose(search.gains(loss), gains, rtol=1e-3)
        search.add(new)
        known.append(new)


@pytest.mark.parametrize(("margin", "share"), [(0, 0.5), (0.7, 0), (-0.7, 0.3), (1.5, 0.9)])
def test_the_chance_of_a_wrong_class_is_that_of_a_simulation(margin, share):
    learned, rest = np.random.default_rng(0).normal(size=(2, 200_000))
    new_map = margin + share**0.5 * learned
    truth = new_map + (1 - share) ** 0.5 * rest
    simulated = np.mean((new_map > 0) != (truth > 0))
    assert wrong_chance(np.array(margin), np.array(share)) == pytest.approx(simulated, abs=0.003)
    loss = WronglyClassed(np.array([10.0]), np.array([4.0]), np.array([margin]))
    gain = loss.gains(np.zeros(1), np.array([[4 * share]], np.float32))[0]
    assert loss.now(np.zeros(1)) - gain == pytest.approx(10 * simulated, abs=0.03)


@pytest.mark.parametrize("most_stations", [2000, 40])
def test_new_stations_fill_the_gap_and_keep_their_distance(most_stations, monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_STATIONS", most_stations)
    sites = ranked(CELLS, WAVES, some(LON < 2), 4, min_distance_km=120)
    assert (sites.lon > 2.2).all()
    places = to_xyz(sites.lat, sites.lon)
    assert np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(4, 1)].min() > 120
    assert (sites.gain > 0).all()
    assert sites.expected_error.is_monotonic_decreasing


def test_unfamiliar_predictor_values_come_before_a_larger_gap():
    on_peat, in_gap = np.hypot(LAT - 1, LON - 1) < 0.4, np.hypot(LAT - 3, LON - 3) < 0.6
    carbon = np.random.default_rng(2).normal(size=len(LAT))
    has_station, truth = some(~on_peat & ~in_gap), WAVES / 2 + carbon
    familiar = ranked(CELLS.assign(carbon=carbon), truth, has_station, 1)
    unfamiliar = ranked(CELLS.assign(carbon=carbon + 6 * on_peat), truth, has_station, 1)
    assert not on_peat[familiar.candidate[0]]
    assert on_peat[unfamiliar.candidate[0]]


def test_with_a_limit_stations_go_where_the_class_is_in_doubt():
    truth, has_station = 3 * LAT + WAVES / 2, some(LAT > 0, 0.15)
    for limit in (3, 9):
        sites = ranked(CELLS, truth, has_station, 3, limit=limit)
        assert np.abs(truth[sites.candidate] - limit).max() < 1
        assert sites.wrongly_classed_km2.is_monotonic_decreasing


def test_a_lattice_is_even_and_misses_no_thin_line():
    grid = grid_of((0, 0, 10, 10), 0.1)
    cells = on_a_lattice(grid, np.arange(len(grid)), 400)
    assert np.histogram2d(grid.lat[cells], grid.lon[cells], 4)[0].tolist() == [[25] * 4] * 4
    assert 10 < len(on_a_lattice(grid, np.arange(100), 20)) <= 20


def test_candidates_may_be_in_metres(tmp_path):
    path = text_file(tmp_path / "c.csv", "Name;Easting;Northing\n007;500000;0\nlost;;\n")
    rows = read_candidates(TableFile(path=str(path), crs="EPSG:32631"))
    assert (rows.station[0], rows.lat[0], rows.lon[0]) == ("007", 0, pytest.approx(3))
    assert rows.reason.tolist() == ["", "no valid position"]
