"""Raw files for the stream nitrogen recipe, and the truth behind them."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from tracescape.core.periods import Dates, month_of, year_of
from tracescape.demo import files, published
from tracescape.demo import landscape as world
from tracescape.demo.landscape import LAT, LON, SHAPE, Landscape, coarsen, noise

MONTHS = np.arange("2003-01", "2015-01", dtype="datetime64[M]")
YEARS = np.arange("2003", "2015", dtype="datetime64[Y]")
CENSUSES = np.array(["2000", "2005", "2010", "2015"], "datetime64[Y]")
RIVER_STATIONS = 120
OTHER_STATIONS = ["Lake station"] * 4 + ["Groundwater station"] * 3
DETECTION_LIMIT = 0.05  # mg/L as N


def generate(folder: Path, seed: int = 0, trend: float = 0.06) -> None:
    """Write the world. `trend` is the relative change a year in the two regions that change."""
    rng = np.random.default_rng(seed)
    landscape = world.make_landscape(rng)
    climate = world.make_climate(rng, landscape, MONTHS)
    cells = world.site_stations(rng, landscape, RIVER_STATIONS, river_bias=0.45)
    rate = trend * _changing_regions(landscape, cells)
    cropland, grassland = landscape.share(world.CROPLAND), landscape.share(world.GRASSLAND)
    fertilizer = (3 + 120 * cropland) * np.exp(0.35 * noise(rng, 3))
    fertilizer = fertilizer * np.exp(0.04 * world.wobble(rng, 6, (len(YEARS), *SHAPE)))
    manure = (2 + 45 * grassland + 15 * cropland) * np.exp(0.5 * noise(rng, 3))

    # The trend multiplies a steady state, so the planted rate is exact in every cell.
    steady = _steady_concentration(rng, landscape, fertilizer, manure, climate["runoff"])
    concentration = steady * _growth(rate, MONTHS)
    fertilizer = fertilizer * _growth(1.5 * rate, YEARS)
    population = landscape.people * world.AREA_KM2 * _growth(0.2 * rate, CENSUSES)

    def on_land(values: NDArray) -> NDArray:
        return np.where(landscape.land, values, np.nan)

    folder.mkdir(parents=True, exist_ok=True)
    _write_gemstat(folder / "gemstat.zip", rng, landscape, cells, concentration)
    files.write_basins(folder / "basins.geojson", landscape.rivers)
    files.write_geotiff(folder / "flow_direction.tif", landscape.rivers.d8(), "", world.D8_SEA)
    files.write_geotiff(folder / "elevation.tif", landscape.elevation.round(1), "m")
    holes = noise(rng, 1) > 2.4
    files.write_ascii_grid(folder / "manure.asc", on_land(np.where(holes, np.nan, manure)))
    (folder / "fertilizer").mkdir(exist_ok=True)
    for year, kg_a_hectare in zip(YEARS, fertilizer, strict=True):
        files.write_ascii_grid(folder / f"fertilizer/nfery{year}.asc", on_land(kg_a_hectare / 10))
    for name, kind in (
        ("cropland", world.CROPLAND),
        ("forest", world.FOREST),
        ("urban", world.URBAN),
    ):
        files.write_geotiff(folder / f"{name}.tif", on_land(landscape.share(kind)), "1")
    produced = on_land(55e-6 * landscape.people * world.AREA_KM2 * np.exp(0.3 * noise(rng, 3)))
    treated = produced * np.clip(0.6 + 0.2 * noise(rng, 5), 0, 1)
    published.write_wastewater(folder / "wastewater.nc", produced, treated)
    files.write_netcdf(
        folder / "population.nc",
        CENSUSES,
        population=(on_land(population.round()), "1", "people per cell"),
    )
    has_land = coarsen(landscape.land, 2) > 0
    climate = {name: np.where(has_land, values, np.nan) for name, values in climate.items()}
    published.write_willmott_matsuura(folder / "climate/air_temp", MONTHS, climate["temperature"])
    published.write_willmott_matsuura(folder / "climate/precip", MONTHS, climate["precipitation"])
    published.write_grun(folder / "GRUN.nc", MONTHS, climate["runoff"])
    files.write_netcdf(
        folder / "truth.nc",
        MONTHS,
        concentration=(on_land(concentration), "mg/L", "true median nitrate and nitrite, as N"),
        trend=(on_land(rate), "yr-1", "planted relative change per year"),
        upstream_area=(on_land(landscape.upstream_area), "km2", "upstream area"),
    )


def _changing_regions(landscape: Landscape, cells: NDArray) -> NDArray:
    """1 in the best-sampled basin and -1 in the next, each with its neighbours, and 0 elsewhere.

    Whole basins change, so no river carries a trend out of its region.
    """
    outlets = landscape.rivers.outlets()
    regions = np.zeros(SHAPE)
    for sign in (1, -1):
        free = landscape.land & (regions == 0)
        core = outlets == np.bincount(outlets.flat[cells[free.flat[cells]]]).argmax()
        basins = np.unique(outlets[free])
        distance = ndimage.mean(ndimage.distance_transform_edt(~core), outlets, basins)
        for basin in basins[np.argsort(distance, kind="stable")]:
            regions[outlets == basin] = sign
            if (regions == sign).sum() > 0.18 * landscape.land.sum():
                break
    return regions


def _growth(rate: NDArray, times: Dates) -> NDArray:
    """The factor that a yearly rate has built up at each time, since the start of 2010."""
    years = year_of(times) + (month_of(times) - 1) / 12 - 2010
    return (1 + rate) ** years[:, None, None]


def _steady_concentration(
    rng: Generator, landscape: Landscape, fertilizer: NDArray, manure: NDArray, runoff: NDArray
) -> NDArray:
    upstream = landscape.rivers.upstream_mean
    flow = np.log(upstream(runoff.repeat(2, axis=1).repeat(2, axis=2)))
    late_winter = np.cos(2 * np.pi * (month_of(MONTHS) - 2) / 12)[:, None, None]
    return np.exp(
        -2.9
        + 0.35 * np.log(upstream(fertilizer)).repeat(12, axis=0)
        + 0.25 * np.log(upstream(manure))
        + 0.2 * np.log1p(upstream(landscape.people))
        + 0.3 * upstream(landscape.share(world.CROPLAND))
        - 0.4 * upstream(landscape.share(world.FOREST))
        + 0.2 * late_winter
        + 0.15 * (flow - flow.mean(axis=0))  # wet months flush the soil
        + 0.2 * upstream(noise(rng, 4))  # geology, say: no predictor shows it
    )


def _write_gemstat(
    path: Path, rng: Generator, landscape: Landscape, rivers: NDArray, concentration: NDArray
) -> None:
    # The last station has samples but no metadata.
    others = world.site_stations(rng, landscape, len(OTHER_STATIONS) + 1, river_bias=0)
    cells = np.concatenate([rivers, others])
    ids = [f"SYN{number:05d}" for number in range(1, len(cells) + 1)]
    series = concentration.reshape(len(MONTHS), -1)[:, cells].T
    series[RIVER_STATIONS:] *= 4  # so that letting them into a river model would show
    records = [_record(rng, *station) for station in zip(ids, series, strict=True)]
    records[-1] = records[-1].head(6)
    tables = {
        "Oxidized_Nitrogen.csv": _add_mess(rng, pd.concat(records, ignore_index=True)),
        "GEMStat_station_metadata.csv": _metadata(rng, landscape, ids[:-1], cells[:-1]),
    }
    files.write_zip(path, tables)


def _metadata(rng: Generator, landscape: Landscape, ids: list[str], cells: NDArray) -> pd.DataFrame:
    count = len(cells)
    shift = rng.uniform(-0.4, 0.4, (2, count)) * world.CELL_DEGREES
    area = landscape.upstream_area.flat[cells] * rng.lognormal(0, 0.04, count)
    has_area = (rng.random(count) < 0.85) & (np.arange(count) < RIVER_STATIONS)
    return pd.DataFrame(
        {
            "GEMS Station Number": ids,
            "Local Station Number": np.arange(1001, 1001 + count),
            "Country Name": "Synthetic Island",
            "Water Type": ["River station"] * RIVER_STATIONS + OTHER_STATIONS,
            "Station Identifier": [f"Synthetic station {number + 1}" for number in range(count)],
            "Upstream Basin Area": np.where(has_area, area.round(), np.nan),
            "Elevation": landscape.height.flat[cells].round(),
            "Monitoring Type": "TREND",
            "Responsible Collection Agency": "Tracescape demo (synthetic)",
            "Latitude": (LAT.flat[cells] + shift[0]).round(4),
            "Longitude": (LON.flat[cells] + shift[1]).round(4),
        }
    )


def _record(rng: Generator, station: str, truth: NDArray) -> pd.DataFrame:
    """One station's samples: it may open late, close early, pause, and miss or repeat visits."""
    opens = rng.integers(60) if rng.random() < 0.35 else 0
    closes = len(MONTHS) - (rng.integers(48) if rng.random() < 0.3 else 0)
    interval = int(rng.choice([1, 2, 3], p=[0.22, 0.33, 0.45]))
    visits = np.arange(opens + rng.integers(interval), closes, interval)
    pause = rng.integers(len(MONTHS))
    visits = visits[(visits < pause) | (visits >= pause + rng.integers(15))]
    visits = visits.repeat(rng.choice(3, len(visits), p=[0.1, 0.82, 0.08]))
    count = len(visits)
    return pd.DataFrame(
        {
            "GEMS Station Number": station,
            "Sample Date": (MONTHS[visits] + rng.integers(28, size=count).astype("m8[D]")).astype(
                str
            ),
            "Sample Time": [f"{hour:02d}:00" for hour in rng.integers(8, 17, count)],
            "Depth": 0.3,
            "Parameter Code": "NOxN",
            "Analysis Method Code": "SYNTHETIC",
            "Value Flags": "",
            "Value": truth[visits] * rng.lognormal(rng.normal(0, 0.3), 0.35, count),
            "Unit": "µg/l" if rng.random() < 0.1 else "mg/l",
            "Data Quality": rng.choice(["Good", "Fair", "Unknown"], p=[0.4, 0.5, 0.1]),
        }
    )


def _add_mess(rng: Generator, samples: pd.DataFrame) -> pd.DataFrame:
    """Add what a real download holds besides clean values. They arrive here in mg/L."""
    nitrite = samples.sample(frac=0.05, random_state=rng)
    nitrite = nitrite.assign(**{"Parameter Code": "NO2N", "Value": 0.03 * nitrite["Value"]})
    bad = samples.sample(40, random_state=rng).index
    samples.loc[bad, "Data Quality"] = rng.choice(["Suspect", "Poor"], len(bad))
    samples.loc[bad, "Value"] *= 10
    below = samples["Value"] < DETECTION_LIMIT
    samples.loc[below, ["Value Flags", "Value"]] = ["<", DETECTION_LIMIT]
    samples = pd.concat([samples, nitrite, samples.sample(30, random_state=rng)], ignore_index=True)
    scale = np.where(samples["Unit"] == "µg/l", 1000, 1)
    samples["Value"] = [float(f"{value:.3g}") for value in samples["Value"] * scale]
    return samples.sort_values(["GEMS Station Number", "Sample Date"], kind="stable")
