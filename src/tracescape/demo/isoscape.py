"""Raw files for the isoscape recipe, and the truth behind them."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from tracescape.core.periods import month_of
from tracescape.demo import feathers, files
from tracescape.demo import landscape as world
from tracescape.demo.landscape import LAT, LON, SHAPE, Landscape, coarsen, enlarge, noise

MONTHS = np.arange("2015-01", "2018-01", dtype="datetime64[M]")
GNIP_SITES, MOUNTAIN_SITES, TWINS = 35, 18, 2
EARLY_SITES, EARLY_MONTHS = 8, 2  # too few sites for a forest of their own in these months
PERMIL_PER_METRE = -0.0022
CRU_FILL = 9.96921e36
CRU_LABELS = {
    "tmp": ("degrees Celsius", "near-surface temperature"),
    "pre": ("mm/month", "precipitation"),
    "vap": ("hPa", "vapour pressure"),
    "dtr": ("degrees Celsius", "diurnal temperature range"),
}


def generate(folder: Path, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    landscape = world.make_landscape(rng)
    inland = ndimage.distance_transform_edt(landscape.land)  # in cells
    climate = _climate(rng, landscape, coarsen(inland, 2))
    truth = _oxygen_18(rng, landscape, inland, climate)
    samples = _samples(rng, _sites(rng, landscape), truth, climate)
    coarse_land = coarsen(landscape.land, 2) > 0
    rival = ndimage.gaussian_filter(coarsen(truth, 2), (0.6, 1.5, 1.5))
    rival += 0.5 + 0.3 * noise(rng, 5, rival.shape)

    folder.mkdir(parents=True, exist_ok=True)
    files.write_csv(folder / "gnip.csv", _gnip(rng, samples))
    files.write_workbook(folder / "national.xlsx", {"Synthetic": _national(rng, samples)})
    for name, values in climate.items():
        _write_cru(folder / f"cru_{name}.nc", name, np.where(coarse_land, values, np.nan))
    files.write_geotiff(folder / "elevation.tif", landscape.elevation.round(1), "m")
    _write_koeppen(folder / "koeppen.txt", climate, coarse_land)
    for name, values, land, label in (
        ("other_product.nc", rival, coarse_land, "a rival map of d18O in precipitation"),
        ("truth.nc", truth, landscape.land, "true d18O in precipitation"),
    ):
        field = np.where(land, values, np.nan)
        files.write_netcdf(folder / name, MONTHS, d18O=(field, "permil", label))
    growing = np.isin(month_of(MONTHS), range(4, 10))
    rain = np.average(truth[growing], axis=0, weights=enlarge(climate["pre"], 2)[growing])
    feathers.generate(folder, rng, landscape.land, rain)


def _climate(rng: Generator, landscape: Landscape, inland: NDArray) -> dict[str, NDArray]:
    climate = world.make_climate(rng, landscape, MONTHS)
    # Far from the sea, seasons and days swing more.
    tmp = climate["temperature"] - 0.12 * inland * world.winter(MONTHS)
    pre = climate["precipitation"]
    wet = np.log(pre / 70) + 0.2 * noise(rng, 3, pre.shape)
    humidity = np.clip(0.8 - 0.006 * inland + 0.08 * wet, 0.4, 0.98)
    vap = humidity * 6.1078 * np.exp(17.27 * tmp / (tmp + 237.3))
    dtr = np.maximum(7 + 0.2 * inland - 1.5 * world.winter(MONTHS) - 1.5 * wet, 2)
    return {"tmp": tmp, "pre": pre, "vap": vap, "dtr": dtr}


def _oxygen_18(
    rng: Generator, landscape: Landscape, inland: NDArray, climate: dict[str, NDArray]
) -> NDArray:
    warmth = enlarge(climate["tmp"] - climate["tmp"].mean(axis=0), 2)
    shape = (len(MONTHS), *SHAPE)
    return (
        -5.5
        + PERMIL_PER_METRE * landscape.height
        - 0.25 * (LAT - 42)
        + 0.28 * warmth
        - (0.08 * inland + 0.06 * (LON + 30))  # the westerlies rain out as they cross the land
        - 0.9 * np.log(enlarge(climate["pre"], 2) / 70)
        # Where each month's vapour came from: no predictor shows it, but neighbours share it.
        + 0.8 * noise(rng, 12, shape)
        + rng.normal(0, 0.6, (len(MONTHS), 1, 1))
    )


def _sites(rng: Generator, landscape: Landscape) -> pd.DataFrame:
    """GNIP's sites from the lowest up, then the national network's own."""
    gnip = world.site_stations(rng, landscape, GNIP_SITES, river_bias=0)
    gnip = gnip[np.argsort(landscape.height.flat[gnip], kind="stable")]
    highland = landscape.height > np.quantile(landscape.height[landscape.land], 0.8)
    mountains = rng.choice(np.setdiff1d(np.flatnonzero(highland), gnip), MOUNTAIN_SITES, False)
    cells = np.concatenate([gnip, mountains])
    ground = landscape.height.flat[cells]
    offset = ground * rng.normal(0, 0.08, len(cells))
    offset[-4:] = [450, 520, 600, -0.45 * ground[-1]]  # three summits and a valley floor
    lat, lon = world.locate(rng, cells)
    names = [f"SYNTHETIC {number + 1:02d}" for number in range(GNIP_SITES)]
    names += [f"NATIONAL {number + 1:02d}" for number in range(MOUNTAIN_SITES)]
    place = {"Latitude": lat, "Longitude": lon, "Altitude": (ground + offset).round().astype(int)}
    return pd.DataFrame({"Site": names, **place, "cell": cells, "offset": offset})


def _samples(
    rng: Generator, sites: pd.DataFrame, truth: NDArray, climate: dict[str, NDArray]
) -> pd.DataFrame:
    """Clean monthly samples with gaps. `number` is the site's row."""
    cells, offset = sites["cell"].to_numpy(), sites["offset"].to_numpy()[:, None]
    shape = (len(sites), len(MONTHS))
    local = {name: world.series_at(enlarge(field, 2), cells) for name, field in climate.items()}
    oxygen = world.series_at(truth, cells) + PERMIL_PER_METRE * offset
    oxygen += rng.normal(0, 0.2, offset.shape) + rng.normal(0, 0.55, shape)
    excess = 10 + 2 * world.winter(MONTHS).ravel() + rng.normal(0, 1.8, shape)
    measured = {
        "O18": oxygen.round(2),
        "H2": (8 * oxygen + excess).round(1),
        "Precipitation": (local["pre"] * rng.lognormal(0, 0.15, shape)).round(1),
        "Air Temperature": (local["tmp"] - 0.0065 * offset + rng.normal(0, 0.3, shape)).round(1),
        "Vapour Pressure": (local["vap"] * rng.lognormal(0, 0.04, shape)).round(1),
    }
    number, month = np.indices(shape)
    pause = rng.integers(len(MONTHS), size=offset.shape)
    paused = (month >= pause) & (month < pause + rng.choice([0, 0, 3, 12], offset.shape))
    reports = ~paused & (rng.random(shape) > 0.06)
    reports[:, :EARLY_MONTHS] = False
    reports[rng.choice(np.arange(1, GNIP_SITES - TWINS), EARLY_SITES, False), :EARLY_MONTHS] = True
    columns = {"number": number, "Date": _mid_months()[month], **measured}
    samples = pd.DataFrame({name: values[reports] for name, values in columns.items()})
    return samples.join(sites, on="number")


def _mid_months() -> NDArray:
    return MONTHS + np.timedelta64(14, "D")


def _gnip(rng: Generator, samples: pd.DataFrame) -> pd.DataFrame:
    rows = samples[samples["number"] < GNIP_SITES].copy()
    # Faults stay clear of the sites that appear twice, so that their copies agree.
    single = rows["number"].between(1, GNIP_SITES - TWINS - 1)
    faulty = rows[single & rows["Date"].dt.month.between(6, 8)].sample(6, random_state=rng).index
    rows.loc[faulty[1:], ["O18", "H2"]] += [6.0, 21.0]  # evaporation has a slope of 3.5, not 8
    rows.loc[faulty[0], ["O18", "H2"]] -= [12.0, 96.0]  # on the line: only neighbours expose it
    again = rows[rows["number"] == 0].assign(Site="SYNTHETIC 01 (OBSERVATORY)", number=GNIP_SITES)
    rows = pd.concat([rows, again]).round({"O18": 2, "H2": 1})
    month = rows["Date"].dt.to_period("M")
    table = {
        "Group": "GNIP",
        "Project": "GNIP/M/XX/01",
        "Site": rows["Site"],
        "Country": "XX",
        "WMO Code": 9990100 + 100 * rows["number"],
        **rows[["Latitude", "Longitude", "Altitude"]],
        "Type of Site": "Precipitation collectors - unknown",
        "Source of Information": "Tracescape demo (synthetic)",
        "Sample Name": month.dt.strftime("%Y%m"),
        "Media Type": "Water - Precipitation - rain",
        "Date": rows["Date"],
        "Begin of Period": month.dt.strftime("%Y-%m-01"),
        "End of Period": month.dt.end_time.dt.date,
        **rows[["O18", "H2", "Precipitation", "Air Temperature", "Vapour Pressure"]],
    }
    return pd.DataFrame(table)


def _national(rng: Generator, samples: pd.DataFrame) -> pd.DataFrame:
    """The mountain sites, and GNIP's highest ones under this network's names and positions."""
    twins = samples[samples["number"].between(GNIP_SITES - TWINS, GNIP_SITES - 1)].copy()
    twins["Site"] = [f"NATIONAL {MOUNTAIN_SITES + GNIP_SITES - n:02d}" for n in twins["number"]]
    twins["Latitude"] += 0.009
    twins["O18"] += rng.choice([-0.01, 0, 0.01], len(twins))
    rows = pd.concat([samples[samples["number"] >= GNIP_SITES], twins]).round(
        {"Latitude": 4, "O18": 2}
    )
    columns = ["Site", "Latitude", "Longitude", "Altitude", "Date", "O18", "H2"]
    return rows.assign(Date=rows["Date"].dt.date)[columns].sort_values(["Site", "Date"])


def _write_cru(path: Path, name: str, values: NDArray) -> None:
    """As CRU TS is published: south up, stamped mid-month, with a count of stations beside it."""
    unit, long_name = CRU_LABELS[name]
    lat, lon = world.centres(values.shape)
    values = values[:, ::-1].round(1).astype(np.float32)
    days = (_mid_months() - np.datetime64("1900-01-01")).astype(np.float32) + 1
    axes = ("time", "lat", "lon")
    stations = np.where(np.isnan(values), -999, 8).astype(np.int32)
    dataset = xr.Dataset(
        {
            name: (axes, values, {"long_name": long_name, "units": unit}),
            "stn": (axes, stations, {"description": "number of stations contributing"}),
        },
        {
            "lon": ("lon", lon.astype(np.float32), {"units": "degrees_east"}),
            "lat": ("lat", lat[::-1].astype(np.float32), {"units": "degrees_north"}),
            "time": ("time", days, {"units": "days since 1900-1-1", "calendar": "gregorian"}),
        },
        {"Conventions": "CF-1.4", "comment": files.NOTICE},
    )
    encoding: dict[str, dict] = {axis: {"_FillValue": None} for axis in axes}
    encoding[name] = {"_FillValue": CRU_FILL, "missing_value": CRU_FILL, "zlib": True}
    encoding["stn"] = {"_FillValue": -999, "zlib": True}
    dataset.to_netcdf(path, engine="netcdf4", encoding=encoding)


def _write_koeppen(path: Path, climate: dict[str, NDArray], land: NDArray) -> None:
    """The Köppen-Geiger rules that matter on a wet island. The format has no room for a label."""
    tmp, pre = (
        climate[name].reshape(-1, 12, *land.shape).mean(axis=0)[:, land] for name in ("tmp", "pre")
    )
    driest = pre[3:9].min(axis=0)
    classes = (
        np.where(tmp.min(axis=0) > -3, "C", "D")
        + np.where((driest < 40) & (3 * driest < pre.max(axis=0)), "s", "f")
        + np.select([tmp.max(axis=0) >= 22, (tmp >= 10).sum(axis=0) >= 4], ["a", "b"], "c")
    )
    classes[tmp.max(axis=0) < 10] = "ET"
    rows = sorted(zip(coarsen(LAT, 2)[land], coarsen(LON, 2)[land], classes, strict=True))
    lines = [f"{lat:8.2f} {lon:8.2f} {kind:>6}\n" for lat, lon, kind in rows]
    path.write_text(f"{'Lat':>8} {'Lon':>8} {'Cls':>6}\n" + "".join(lines))
