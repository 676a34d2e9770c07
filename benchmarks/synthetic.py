"""A synthetic world of the stream nitrogen paper's shape, in memory and as raw files."""

import numpy as np
import pandas as pd
import xarray as xr
import yaml
from scipy.ndimage import gaussian_filter

from tracescape.core.layer import Layer
from tracescape.core.periods import periods
from tracescape.core.samples import Samples
from tracescape.core.time import Time
from tracescape.grids.area import study_grid
from tracescape.grids.settings import GridSettings

TIMES = periods(Time(start=1990, end=2013))


def paper_layers(grid, random):
    """The stream nitrogen paper's 17 predictors: 8 static, 4 yearly, 3 monthly, and 2 of time."""

    def fields(count, smoothness=4):
        noise = random.normal(size=(count, *grid.shape))
        smooth = gaussian_filter(noise, (0, smoothness, smoothness), mode="wrap")
        return (smooth / smooth.std() + 0.2 * noise).reshape(count, -1).T.astype(np.float32)

    season = np.cos(np.arange(len(TIMES)) * np.pi / 6, dtype=np.float32)
    drift = np.linspace(0, 0.3, 24, dtype=np.float32)
    return [
        *(Layer("static", fields(1)) for _ in range(8)),
        *(Layer("yearly", fields(1) + fields(1) * drift, "yearly", TIMES[::12]) for _ in range(4)),
        *(
            Layer("monthly", fields(1) + season + 0.4 * fields(len(TIMES)), "periodic", TIMES)
            for _ in range(3)
        ),
        Layer("month", np.arange(12, dtype=np.float32)[None], "normal"),
        Layer("count", np.arange(len(TIMES), dtype=np.float32)[None], "periodic", TIMES),
    ]


def observed(layers, grid, random, stations=718, rows=42_794):
    """A known function of the predictors, a smooth field that none shows, and two kinds of
    noise."""
    station = random.integers(stations, size=rows)
    cell = random.choice(len(grid), stations, replace=False)[station]
    time, lat, lon = random.choice(TIMES, rows), grid.lat[cell], grid.lon[cell]
    x = np.column_stack([layer.at(cell, time) for layer in layers])
    y = np.tanh(x[:, [0, 1, 8, 9, 12, 13]]).sum(axis=1) + np.sin(lat / 3) * np.cos(lon / 3)
    y += random.normal(0, 0.6, stations)[station] + random.normal(0, 0.5, rows)
    names, label = tuple(f"x{i}" for i in range(len(layers))), cell.astype(str)
    return Samples(names, {}, x, y, label, cell, lat, lon, time, label)


def write_study(folder, settings, grid, layers, samples, **sections):
    predictors = {"month": {"derive": "month"}, "count": {"derive": "cumulative_month"}}
    for number, layer in enumerate(layers[:-2]):
        values, axes = grid.spread(layer.values.T), {"lat": grid.y, "lon": grid.x}
        if layer.cadence == "static":
            array = xr.DataArray(values[0], axes)
        else:
            array = xr.DataArray(values, {"time": layer.times.astype("M8[ns]"), **axes})
        array.rename("v").to_netcdf(folder / f"x{number}.nc")
        predictors[f"x{number}"] = {"path": f"x{number}.nc"}
    columns = {"station": samples.station, "lat": samples.lat, "lon": samples.lon}
    table = pd.DataFrame(columns | {"date": samples.time, "value": samples.y})
    table = table.drop_duplicates(["station", "date"])
    table.to_csv(folder / "samples.csv", index=False)
    study = {
        "target": {"name": "y", "unit": "permil"},
        "time": {"start": 1990, "end": 2013},
        "grid": settings,
        "observations": [{"path": "samples.csv", "unit": "permil"}],
        "predictors": predictors,
        "validation": {"schemes": ["station"]},
        "trend": {"method": "seasonal"},
    }
    (folder / "global.yaml").write_text(yaml.safe_dump(study | sections))
    return folder / "global.yaml"


def world(cells, stations=718, rows=42_794):
    """The grid's settings, the grid, its layers and samples. There are about so many cells."""
    size = 0.5 * (67_000 / max(cells, 67_000)) ** 0.5
    columns = round(134 / size)
    north = -60 + size * -(-cells // columns)
    settings = {"resolution": size, "bounds": [0, -60, size * columns, north]}
    random, grid = np.random.default_rng(0), study_grid(GridSettings(**settings))
    layers = paper_layers(grid, random)
    return settings, grid, layers, observed(layers, grid, random, stations, rows)


def write_plain_study(folder, side, stations, years, **sections):
    """`side` × `side` cells, a value in every month, two static predictors and a monthly one.
    The predictors' files have 50 × 50 cells, whatever the study's grid."""
    random, months = np.random.default_rng(0), 12 * years
    times = periods(Time(start=2010, end=2009 + years)).astype("M8[ns]")
    axes = {"lat": 40.05 + np.arange(50) / 10, "lon": 0.05 + np.arange(50) / 10}
    fields = gaussian_filter(random.normal(size=(2 + months, 50, 50)), (0, 4, 4))
    fields /= fields.std()
    arrays = {
        "soil": xr.DataArray(fields[0], axes),
        "crops": xr.DataArray(fields[1], axes),
        "rain": xr.DataArray(fields[2:], {"time": times, **axes}),
    }
    for name, array in arrays.items():
        array.rename(name).to_netcdf(folder / f"{name}.nc")
    station, month = np.divmod(np.arange(stations * months), months)
    row, column = np.divmod(random.choice(50 * 50, stations, replace=False)[station], 50)
    score = 0.4 * fields[0, row, column] + 0.3 * np.tanh(fields[1, row, column])
    score += 0.2 * fields[2 + month, row, column] + random.normal(0, 0.2, stations)[station]
    table = {"station": station, "lat": axes["lat"][row], "lon": axes["lon"][column]}
    table |= {"date": times[month], "value": random.lognormal(score, 0.2)}
    pd.DataFrame(table).to_csv(folder / "samples.csv", index=False)
    study = {
        "target": {"name": "nitrate", "unit": "mg/L"},
        "time": {"start": 2010, "end": 2009 + years},
        "grid": {"resolution": 5 / side, "bounds": [0, 40, 5, 45]},
        "observations": [{"path": "samples.csv", "unit": "mg/L"}],
        "predictors": {name: {"path": f"{name}.nc"} for name in arrays},
    }
    (folder / "plain.yaml").write_text(yaml.safe_dump(study | sections))
    return folder / "plain.yaml"
