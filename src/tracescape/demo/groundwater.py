"""Raw files for the groundwater recipe, and the truth behind them.

The island shrinks to a basin of 80 by 60 km, so its fine cells are 250 m wide. Fields are on
those cells.
"""

from collections.abc import Mapping
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from numpy.random import Generator
from numpy.typing import NDArray
from rasterio import features
from scipy import ndimage

from tracescape.demo import files
from tracescape.demo import landscape as world
from tracescape.demo.landscape import FINE, Landscape, coarsen, enlarge, noise, refine

CRS = "EPSG:32626"
WEST, NORTH, WIDTH = 400_000, 4_760_000, 80_000  # m
URBAN, AGRICULTURAL, NATURAL = 1, 2, 3
PIEZOMETERS, BOREHOLES = 150, 420
DEEP = 100  # m; wells beyond it tap the confined aquifer
THRESHOLD, PREVALENCE = 37.5, 0.28  # mg/L as NO3, and the share of shallow boreholes to reach it
MOST_SAMPLES = 4  # in a year
BOREHOLE_SPREAD, SAMPLE_SPREAD = 0.8, 0.25  # of log nitrate, which no layer explains
ROCKS = pd.DataFrame(
    [
        ("Sand and gravel", "Sand and gravel", 60.0),
        ("Karst limestone", "Karst limestone", 95.0),
        ("Massive limestone", "Limestone", 20.0),
        ("Metamorphic/igneous", "Silt/clay", 0.3),
        ("Massive shale", "Shale", 0.05),
        ("Sand and gravel", "Silt/clay", 32.0),
        ("Massive sandstone", "Sandstone", 8.0),
    ],
    columns=["aquifer", "vadose_zone", "conductivity"],
)
SOILS = ["Clay loam", "Silty loam", "Loam", "Sandy loam", "Sand", "Gravel", "Thin or absent"]


def generate(folder: Path, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    landscape = world.make_landscape(rng)
    basin = landscape.cover > 0
    relief = 0.8 * np.nan_to_num(landscape.elevation) ** 0.7  # tames the mountains
    dem = 600 + relief
    # The water table smooths the terrain, and lies deeper under the hills.
    water_table = 594 + 0.65 * ndimage.gaussian_filter(relief, 10) + 2 * refine(noise(rng, 6))
    water_depth = np.maximum(dem - water_table, 0.5)
    wetness = 1.1 * noise(rng, 8) + landscape.height / 1200 - 0.8
    recharge = 10 + 290 / (1 + np.exp(-wetness))
    rock = _rock(rng, landscape)
    soil = _soil(rng, rock, dem)
    kinds = [landscape.cover == world.URBAN, landscape.cover == world.CROPLAND, basin]
    land_use = np.select(kinds, [URBAN, AGRICULTURAL, NATURAL], 0).astype(np.uint8)
    load = _log_nitrate(land_use, refine(recharge), rock, soil, water_depth)
    boreholes, chance = _boreholes(rng, _wells(rng, land_use, water_depth, BOREHOLES, 0.25), load)
    piezometers = _piezometers(rng, _wells(rng, land_use, water_depth, PIEZOMETERS, 0.12))

    folder.mkdir(parents=True, exist_ok=True)
    for name, values, unit, nodata in (
        ("dem", dem.round(1), "m", files.NODATA),
        ("recharge", recharge.round(1), "mm/yr", files.NODATA),
        ("land_use", land_use, "", 0),
        ("truth", _mean_inside(chance, basin), "1", files.NODATA),
    ):
        files.write_geotiff(folder / f"{name}.tif", values, unit, nodata, CRS, _transform(values))
    for name, classes, attributes in (
        ("basin.gpkg", np.zeros_like(rock), pd.DataFrame({"name": ["Synthetic basin"]})),
        ("geology.gpkg", rock, ROCKS),
        ("soils.shp", soil, pd.DataFrame({"soil": SOILS})),
    ):
        files.write_features(folder / name, _polygons(classes, basin, attributes))
    files.write_csv(folder / "piezometers.csv", piezometers)
    files.write_csv(folder / "boreholes.csv", boreholes)


def _transform(values: NDArray) -> rasterio.Affine:
    size = WIDTH / values.shape[1]
    return rasterio.Affine(size, 0, WEST, 0, -size, NORTH)


def _mean_inside(field: NDArray, basin: NDArray) -> NDArray:
    """On 500 m cells, leaving out those that are mostly outside."""
    share = coarsen(basin, 2)
    return coarsen(field * basin, 2) / np.where(share >= 0.5, share, np.nan)


def _polygons(classes: NDArray, basin: NDArray, attributes: pd.DataFrame) -> gpd.GeoDataFrame:
    """A polygon for each patch of a class, with that class's row of `attributes`."""
    classes = classes.astype(np.uint8)
    pieces, rows = zip(*features.shapes(classes, basin, transform=_transform(basin)), strict=True)
    table = attributes.iloc[np.array(rows, int)].reset_index(drop=True)
    return gpd.GeoDataFrame(table, geometry=[shapely.geometry.shape(p) for p in pieces], crs=CRS)


def _rock(rng: Generator, landscape: Landscape) -> NDArray:
    """Rows of ROCKS: alluvium along the rivers, hard rock in the hills and sediments between."""
    rivers = landscape.upstream_area > 25 * world.AREA_KM2
    height = refine(landscape.height)
    beds = enlarge(noise(rng, 3.5, (2, *world.SHAPE)), FINE)
    upland = height * np.exp(0.2 * beds[1]) > np.quantile(height[landscape.cover > 0], 0.7)
    alluvium = ndimage.gaussian_filter(refine(rivers), 2) > 0.22
    hard = [upland & (beds[0] > 0.4), upland & (beds[0] > -0.6), upland]
    return np.select([alluvium, *hard, beds[0] < -0.6, beds[1] > 0.5], range(6), 6)


def _soil(rng: Generator, rock: NDArray, dem: NDArray) -> NDArray:
    """Places in SOILS: coarser over permeable rock, and thin on the summits."""
    parent = ndimage.gaussian_filter(np.log10(ROCKS["conductivity"].to_numpy())[rock], 4)
    texture = np.digitize(0.4 * parent + refine(noise(rng, 3)), [-0.7, -0.1, 0.5, 1.2, 1.9])
    return np.where(ndimage.gaussian_filter(dem, 2) > np.quantile(dem, 0.95), 6, texture)


def _log_nitrate(
    land_use: NDArray, recharge: NDArray, rock: NDArray, soil: NDArray, water_depth: NDArray
) -> NDArray:
    """Up to a constant. DRASTIC ranks it poorly: it ignores farms, and fears recharge."""
    farmed = land_use == AGRICULTURAL
    return (
        0.6 * farmed
        + 0.7 * ndimage.gaussian_filter(farmed.astype(float), 3)  # nitrate also flows sideways
        - 0.95 * np.log(recharge)
        + 0.5 * np.log10(ROCKS["conductivity"].to_numpy())[rock]
        + 0.08 * soil
        - 0.02 * water_depth
    )


def _wells(
    rng: Generator, land_use: NDArray, water_depth: NDArray, count: int, deep_share: float
) -> pd.DataFrame:
    """Wells favour farms and towns, and all reach the water in any season."""
    appeal = (np.array([0, 2, 2, 1])[land_use] * (water_depth < 70)).ravel()
    cells = rng.choice(appeal.size, count, replace=False, p=appeal / appeal.sum())
    row, column = np.unravel_index(cells, land_use.shape) + rng.uniform(0.1, 0.9, (2, count))
    x, y = rasterio.transform.xy(_transform(land_use), row, column, offset="ul")
    water = water_depth.flat[cells]
    deep = rng.permutation(count) < deep_share * count
    depth = np.where(deep, rng.uniform(DEEP + 20, 400, count), rng.uniform(water + 12, DEEP - 2))
    whole = {name: v.round().astype(int) for name, v in {"x": x, "y": y, "depth": depth}.items()}
    return pd.DataFrame({**whole, "cell": cells, "water": water})


def _named(wells: pd.DataFrame, letter: str, columns: Mapping[str, NDArray]) -> pd.DataFrame:
    """`wells` has a row for each reading, and the well's number as its index."""
    names = [f"SYNTHETIC {letter}{number + 1:03d}" for number in wells.index]
    return wells[["x", "y"]].assign(**columns).set_axis(names).reset_index(names="station")


def _piezometers(rng: Generator, wells: pd.DataFrame) -> pd.DataFrame:
    count = len(wells)
    pumped = (wells["depth"] > DEEP) * rng.uniform(35, 70, count)  # the confined aquifer's head
    wet = np.maximum(wells["water"] + pumped + rng.normal(0, 0.4, count), 0.2)
    levels = np.column_stack([wet, wet + rng.uniform(1.5, 5, count)])
    dates = np.array(["2019-03-01", "2019-09-01"], "datetime64[D]")
    dates = dates + rng.integers(28, size=levels.shape)
    rows = wells.loc[wells.index.repeat(2)]
    readings = {"date": dates.ravel(), "depth": rows["depth"].to_numpy()}
    return _named(rows, "P", {**readings, "water_depth": levels.ravel().round(2)})


def _scatter(rng: Generator, count: int, years: int) -> NDArray:
    """Departures from `_log_nitrate` by borehole, year and quarter; NaN where none was sampled."""
    shape = (count, years, MOST_SAMPLES)
    scatter = rng.normal(0, BOREHOLE_SPREAD, (count, 1, 1)) + rng.normal(0, SAMPLE_SPREAD, shape)
    order = rng.random(shape).argsort(axis=-1)
    return np.where(order <= rng.integers(MOST_SAMPLES, size=(count, years, 1)), scatter, np.nan)


def _boreholes(rng: Generator, wells: pd.DataFrame, load: NDArray) -> tuple[pd.DataFrame, NDArray]:
    """The samples, and the chance in each cell that a shallow borehole's year reaches THRESHOLD."""
    deep = wells["depth"].to_numpy() > DEEP
    # Old, confined water is cleaner.
    level = (load.flat[wells["cell"].to_numpy()] - 2 * deep)[:, None, None]
    level = level + _scatter(rng, len(wells), 2)
    limit = np.quantile(np.nanmax(level[~deep, 1], axis=-1), 1 - PREVALENCE)
    maxima = np.sort(np.nanmax(_scatter(rng, 50_000, 1), axis=(1, 2)))
    chance = 1 - np.searchsorted(maxima, limit - load) / len(maxima)

    well, year, quarter = sampled = np.nonzero(~np.isnan(level))
    nitrate = THRESHOLD * np.exp(level[sampled] - limit)
    high = nitrate > 100
    nitrate[high] = 100 * (1 + np.log(nitrate[high] / 100))  # a lognormal's tail is too long
    text = np.where(nitrate < 1, "<1", np.char.mod("%.1f", nitrate))
    # A borehole's only sample of 2019, with a limit above the threshold, leaves it without a class.
    alone = np.bincount(well[year == 1])[well] == 1
    eligible = alone & (year == 1) & ~deep[well] & (nitrate < THRESHOLD)
    text[rng.choice(np.flatnonzero(eligible), 2, replace=False)] = "<50"
    dates = (np.datetime64("2018-01") + 12 * year + 3 * quarter).astype("datetime64[D]")
    dates += rng.integers(90, size=len(dates))
    rows = wells.loc[well]
    samples = {"depth": rows["depth"].to_numpy(), "date": dates, "nitrate": text}
    return _named(rows, "B", samples), chance
