"""Assignments, against hand calculations and worlds whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from builders import features
from scipy import stats
from shapely import box

from tracescape import assign_origin
from tracescape.core.errors import UserError
from tracescape.origin.lines import fit_line, fit_ordinary_line

LAT, LON = np.meshgrid(np.arange(69.5, 20, -1), np.arange(0.5, 40), indexing="ij")
AREA = np.cos(np.radians(LAT))
HYDROGEN = -2 * LAT + 6 * np.sin(LON / 5)
OXYGEN = HYDROGEN / 8 + LON / 20


def raster(values):
    return xr.DataArray(values, {"lat": LAT[:, 0], "lon": LON[0]})


def shares(weights):
    return weights / weights.sum()


def birds(random, sites, each, site_sd=6.0, own_sd=4.0, correlation=0.0):
    """The isoscapes' own errors are 3 and 0.3."""
    cell = random.choice(LAT.size, sites, replace=False, p=shares(AREA).ravel()).repeat(each)
    linked = [[1, correlation], [correlation, 1]]
    errors = random.multivariate_normal([0, 0], linked, sites).repeat(each, axis=0)
    errors *= np.hypot(0.8 * 3, site_sd)
    errors += own_sd * random.multivariate_normal([0, 0], linked, len(cell))
    return pd.DataFrame(
        {
            "sample": range(len(cell)),
            "lat": LAT.flat[cell],
            "lon": LON.flat[cell],
            "d2H": -20 + 0.8 * HYDROGEN.flat[cell] + errors[:, 0],
            "d18O": 15 + 0.8 * OXYGEN.flat[cell] + errors[:, 1] / 10,
        }
    )


ONE = {"d2H": {"mean": raster(HYDROGEN), "sd": 3}}
TWO = ONE | {"d18O": {"mean": raster(OXYGEN), "sd": 0.3}}
WATER = pd.DataFrame({"sample": ["a"], "d2H": [-90.0], "d18O": [-10.2]})


def test_the_posterior_is_likelihood_times_prior_times_area(tmp_path):
    sd, prior, inside = 2 + LON / 10, np.where(LON < 3, np.nan, LON), LAT > 30
    features(tmp_path / "r.gpkg", [box(0, 0, 10.5, 80), box(10.5, 0, 40, 80)], name=["W", "E"])
    line = {"slope": 0.9, "intercept": -5, "sd": 4}
    found = assign_origin(
        WATER,
        {"d2H": {"mean": raster(HYDROGEN), "sd": raster(sd), "calibration": line}},
        prior=raster(prior),
        mask=raster(inside),
        regions={"path": tmp_path / "r.gpkg", "name": "name"},
    )
    before = shares(np.nan_to_num(prior) * inside * AREA)
    expected = shares(before * stats.norm.pdf(-90, 0.9 * HYDROGEN - 5, np.hypot(0.9 * sd, 4)))
    maps = found.maps().sel(sample="a")
    np.testing.assert_allclose(maps.posterior.fillna(0), expected, rtol=0.01, atol=1e-9)
    assert (maps.posterior.isnull() == ~inside).all()
    for level in (50, 90):
        region, density = maps[f"region_{level}"].to_numpy(), expected / AREA
        assert 100 * expected[region].sum() == pytest.approx(level + 0.4, abs=0.6)
        assert density[region].min() > 0.99 * density[~region].max()
        share = found.assignments[f"share_of_area_{level}"][0]
        assert share == pytest.approx(AREA[region].sum() / AREA[inside].sum(), rel=0.01)
    west = found.regions.set_index("region").loc["W"]
    chance, at_first = (np.sum(own * (11 - LON).clip(0, 1)) for own in (expected, before))
    assert west.probability == pytest.approx(chance, rel=0.005)
    ratio = chance / (1 - chance) / (at_first / (1 - at_first))
    assert west.odds_ratio == pytest.approx(ratio, rel=0.005)
    assert found.assignments.region[0] == "E"


def test_two_tracers_combine_with_their_correlation_and_either_will_do():
    samples = pd.concat([WATER, WATER.assign(sample="b", d18O=np.nan)])
    maps = assign_origin(samples, TWO, correlations={"d18O": {"d2H": 0.7}}).maps()
    errors = np.dstack([-90 - HYDROGEN, -10.2 - OXYGEN])
    both = stats.multivariate_normal(cov=[[9, 0.63], [0.63, 0.09]]).pdf(errors)
    for name, likelihood in (("a", both), ("b", stats.norm.pdf(-90, HYDROGEN, 3))):
        found = maps.posterior.sel(sample=name)
        np.testing.assert_allclose(found, shares(likelihood * AREA), rtol=0.01, atol=1e-9)


def test_without_known_samples_the_maps_detail_gives_the_correlation():
    detail = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], LAT.shape)
    maps = {n: {"mean": raster(detail[..., i] - LAT), "sd": 1} for i, n in enumerate(TWO)}
    assert assign_origin(WATER, maps).calibration.correlation_d18O[0] == pytest.approx(
        0.6, abs=0.05
    )


def test_a_sample_that_fits_nowhere_is_said_to():
    # The second's values are each on the map, but never in one place.
    odd = pd.DataFrame({"sample": ["b", "c"], "d2H": [400, -130], "d18O": [np.nan, -5]})
    found = assign_origin(pd.concat([WATER, odd]), TWO)
    assert found.assignments.fits.tolist() == [True, False, False]
    np.testing.assert_allclose(found.maps().posterior.sum(["lat", "lon"]), 1, rtol=1e-5)


def test_a_balanced_line_is_that_of_the_analysis_of_variance():
    random = np.random.default_rng(0)
    x, site = np.arange(12.0), np.arange(12).repeat(5)
    y = (2 * x + random.normal(0, 3, 12))[:, None] + random.normal(0, 1, (12, 5))
    line = fit_line(y.ravel(), x[site], np.full(60, 0.5), site)
    of_means, within = stats.linregress(x, y.mean(axis=1)), y.var(axis=1, ddof=1).mean()
    assert (line.slope, line.intercept) == pytest.approx((of_means.slope, of_means.intercept))
    assert line.covariance[1, 1] ** 0.5 == pytest.approx(of_means.stderr, rel=1e-3)
    between = of_means.stderr**2 * 12 * x.var() - within / 5 - (0.5 * line.slope) ** 2
    assert (line.site_variance, line.own_variance) == pytest.approx((between, within), rel=1e-3)


def test_an_overstated_sd_is_cut_to_what_the_sites_show_but_remoter_cells_keep_their_excess():
    random = np.random.default_rng(0)
    site = np.arange(400).repeat(3)
    y = site + random.normal(0, 2, 400)[site] + random.normal(0, 1, 1200)
    line = fit_line(y, site * 1.0, np.full(1200, 5.0), site)
    as_tried, remote = line.variance(np.full(2, 200.0), np.array([5.0, 10.0]))
    assert as_tried == pytest.approx(2**2 + 1, rel=0.15)
    assert remote - as_tried == pytest.approx(10**2 - 5**2, rel=0.01)


def test_a_site_with_many_samples_does_not_rule_the_line():
    random = np.random.default_rng(0)
    site = np.append(np.arange(30).repeat(2), np.full(300, 29))
    effects = np.append(random.normal(0, 2, 29), 5)
    y, x, sd = site + effects[site] + random.normal(0, 1, 360), site * 1.0, np.zeros(360)
    assert fit_ordinary_line(y, x, sd).slope == pytest.approx(np.polyfit(x, y, 1)[0])
    of_sites = np.polyfit(np.arange(30), np.arange(30) + effects, 1)[0]
    assert fit_line(y, x, sd, site).slope == pytest.approx(of_sites, abs=0.03)
    assert fit_ordinary_line(y, x, sd).slope > of_sites + 0.1


@pytest.mark.parametrize("isoscapes", [ONE, TWO], ids=len)
def test_regions_hold_the_true_place_as_often_as_they_say(isoscapes):
    random = np.random.default_rng(1)
    known, new = birds(random, 150, 4, correlation=0.7), birds(random, 500, 1, correlation=0.7)
    found = assign_origin(new, isoscapes, known)
    at_home = found.maps().sel(
        {name: xr.DataArray(new[name].to_numpy(), dims="sample") for name in ("lat", "lon")}
    )
    scores = found.validation.set_index("level")
    assert scores.n_sites[0.9] == 150
    for level in (0.5, 0.9):
        assert at_home[f"region_{100 * level:.0f}"].mean() == pytest.approx(level, abs=0.05)
        assert scores.covered[level] == pytest.approx(level, abs=0.05)
    if "d18O" in isoscapes:
        assert found.calibration.correlation_d18O[0] == pytest.approx(0.7, abs=0.07)


def test_validation_holds_out_all_of_a_station():
    """Its samples scatter about its position, and its values are far from the others' line."""
    known = birds(np.random.default_rng(0), 5, 1, site_sd=0).assign(station=list("abcde"))
    steps = np.arange(95) / 1000
    odd = pd.DataFrame({"station": "odd", "lat": 20.5 + steps, "lon": 0.5, "d2H": steps - 110})
    found = assign_origin(WATER, ONE, pd.concat([known, odd]))
    scores = found.validation.set_index("level").loc[0.9]
    assert (scores.n_sites, scores.n_samples) == (6, 100)
    assert scores.covered <= 0.05


def test_validation_gives_the_area_that_those_samples_regions_take():
    known = birds(np.random.default_rng(0), 20, 1)
    given = {"d2H": ONE["d2H"] | {"calibration": {"slope": 0.8, "intercept": -20, "sd": 7}}}
    found = assign_origin(known, given, known)
    share = found.validation.set_index("level").share_of_area[0.9]
    assert share == pytest.approx(found.assignments.share_of_area_90.mean())


def test_each_row_is_used_or_listed(tmp_path):
    (tmp_path / "u.csv").write_text(
        "Feathers\nSample ID;δ²H (‰)\n007;−90,5\n007;−90,5\nb;n.d.\nc;<-150\n;-70\nMean;-80\n",
        "utf-8",
    )
    known = birds(np.random.default_rng(0), 8, 1)
    known.loc[0, "lon"], known.loc[1, "lat"] = 100, np.nan
    found = assign_origin(tmp_path / "u.csv", ONE, known)
    assert found.assignments.set_index("sample").d2H.to_dict() == {"007": -90.5, "row 7": -70}
    assert found.rejected.reason.tolist() == [
        "the isoscape has no value there",
        "no valid position",
        "repeats an earlier row",
        "no tracer has a measured value",
        "d2H is not a plain number",
        "sums up other rows",
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"unknown": pd.concat([WATER, WATER.assign(d2H=-80)])}, '"a" is listed again'),
        ({"unknown": WATER.assign(d2H=-9999)}, "code for a missing value"),
        ({"unknown": WATER[:0]}, "only a header"),
        ({"known": birds(np.random.default_rng(0), 2, 9)}, "a line needs 3 sites"),
        ({"known": WATER.assign(lat=-50, lon=5)}, "No `known` sample lies on the isoscapes"),
        ({"prior": raster(0 * LAT)}, "`prior` is zero"),
        ({"isoscapes": {"d2H": {"mean": raster(LAT), "sd": raster(HYDROGEN)}}}, "negative"),
    ],
)
def test_a_fault_is_named(changes, message):
    with pytest.raises(UserError, match=message):
        assign_origin(**{"unknown": WATER, "isoscapes": ONE} | changes)


def test_shrikes_match_assignr_and_lie_in_their_regions(data):
    from benchmarks.origin import by_assignr, by_tracescape

    ordinary = by_tracescape(data / "origin", "ordinary").calibration.iloc[0]
    assert ordinary.n_samples == 524
    assert ordinary.slope == pytest.approx(1.126, abs=0.01)
    ours = by_tracescape(data / "origin", "sites").validation.set_index("level").loc[0.9]
    assert 0.85 <= ours.covered <= 0.95
    assert ours.share_of_area <= by_assignr(data / "origin")[1].share_of_area[0.9]


def test_a_known_value_that_lost_its_sign_is_named_and_tilts_no_line():
    known = birds(np.random.default_rng(0), 15, 3)
    mistyped = known.assign(d2H=known.d2H.mask(known["sample"] == 7, -known.d2H))
    with pytest.warns(UserWarning, match=r"these known samples: 7\."):
        found = assign_origin(WATER, ONE, mistyped)
    without_it = assign_origin(WATER, ONE, known.drop(index=7))
    pd.testing.assert_frame_equal(found.calibration, without_it.calibration)
    assert found.validation.n_samples[0] == 45


def test_a_sample_from_outside_the_regions_is_given_to_none(tmp_path):
    features(tmp_path / "r.gpkg", [box(0, 20, 40, 30), box(0, 30, 40, 40)], name=["S", "N"])
    samples = pd.DataFrame({"sample": ["at 35°", "at 60°"], "d2H": [-70, -120]})
    found = assign_origin(samples, ONE, regions={"path": tmp_path / "r.gpkg", "name": "name"})
    assert found.assignments.region.tolist() == ["N", ""]
    assert found.assignments.note.tolist() == ["", "probably from outside the regions"]
