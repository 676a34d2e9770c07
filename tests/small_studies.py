"""Small studies with known answers, whose scripts are called in this process.

The map has 8 × 6 cells of a degree, and rivers that run east. `farming` is a cell's column, from 0
to 7. Nitrate is 2 + farming, and rises by 1 a year from 2018 to 2021.
"""

import inspect
import runpy
from types import SimpleNamespace

import numpy as np
import pandas as pd
import yaml
from builders import features, geotiff, netcdf
from shapely import box

from tracescape.bundle import BUNDLE
from tracescape.study.loading import load_study

SCRIPTS = BUNDLE / "scripts"
FARMING = np.tile(np.arange(8.0), (6, 1))
YEARS = np.arange(2018, 2022)
NITRATE = 2 + FARMING + (YEARS - 2018)[:, None, None]  # year × row × column
UNIT = "mg/L as N"


class Jobs:
    """Runs scripts for one study. `known` holds arguments that any script may ask for by name."""

    def __init__(self, folder, **settings):
        (folder / "study.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
        self.study, self.folder = load_study(folder / "study.yaml"), folder / "results"
        time = getattr(self.study, "time", None)
        self.known = {"seed": 0, "threads": 1, "time": time, "folder": self.folder}

    def run(self, script, writes, **given):
        """`writes` maps each output to its file, and the paths come back under the same names.
        An argument that is neither given nor known is None."""
        main = runpy.run_path(str(SCRIPTS / f"{script}.py"))["main"]
        outputs = {name: self.folder / file for name, file in writes.items()}
        for path in outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        wanted = inspect.signature(main).parameters
        assert given.keys() <= wanted.keys()
        offered = self.known | given | outputs | {"outputs": outputs}
        main(**{name: offered.get(name) for name in wanted})
        return SimpleNamespace(**outputs)


def map_study(folder, **changes):
    geotiff(folder / "farming.tif", FARMING)
    geotiff(folder / "east.tif", np.ones((6, 8)))
    geotiff(folder / "dem.tif", np.full((6, 8), 100))
    geotiff(folder / "product.tif", np.full((6, 8), 7000))
    months = pd.date_range("2018-01", "2021-12", freq="MS")
    axes = {"time": months, "lat": np.arange(6) + 0.5, "lon": np.arange(8) + 0.5}
    netcdf(folder / "rain.nc", np.full((48, 6, 8), 2), **axes)
    features(folder / "regions.gpkg", [box(0, 0, 4, 6), box(4, 0, 8, 6)], name=["west", "east"])
    year, row, column = np.indices(NITRATE.shape).reshape(3, -1)
    noise = np.random.default_rng(0).normal(0, 0.02, len(year))
    table = pd.DataFrame(
        {
            "station": [f"S{number:02}" for number in row * 8 + column],
            "lat": 5.5 - row,
            "lon": column + 0.5,
            "time": [f"{each}-06-15" for each in YEARS[year]],
            "value": NITRATE.ravel() + noise,
        }
    )
    abroad = table[:1].assign(station="abroad", lon=50)
    pd.concat([table, abroad]).to_csv(folder / "nitrate.csv", index=False)
    table[:8].assign(station=list("abcdefgh")).to_csv(folder / "outside.csv", index=False)
    table[:48].assign(value=5).to_csv(folder / "piezometers.csv", index=False)
    settings = {
        "target": {"name": "nitrate", "unit": UNIT, "transform": "none"},
        "time": {"start": 2018, "end": 2021, "step": "year"},
        "grid": {"bounds": [0, 0, 8, 6], "resolution": 1},
        "observations": [{"path": "nitrate.csv", "unit": UNIT}],
        "flow": {"path": "east.tif", "encoding": "esri"},
        "predictors": {"farming": {"path": "farming.tif"}, "year": {"derive": "year"}},
        "models": {"rf": {"trees": 20, "mtry": 2, "node_size": 1}},
        "validation": {"schemes": ["station"], "folds": 4},
        "regions": {"path": "regions.gpkg", "name": "name"},
    }
    jobs = Jobs(folder, **settings | changes)
    study = jobs.study
    jobs.known |= {"target": study.target, "unit": UNIT, "imputation": study.imputation}
    jobs.known |= {"model": "rf", "settings": study.models["rf"], "at_stations": {}, "limits": []}
    jobs.known |= {"columns": {}, "carried": {}}
    return jobs


def load_study_of_one_river(folder):
    """About 2 mg/L at any flow, sampled every tenth day for four years."""
    days, random = pd.date_range("2018-01-01", "2021-12-31"), np.random.default_rng(0)
    flow = pd.DataFrame({"time": days, "value": random.lognormal(2, 0.4, len(days))})
    flow.to_csv(folder / "flow.csv", index=False)
    samples = pd.DataFrame({"time": days[::10], "value": random.normal(2, 0.02, 147)})
    samples.to_csv(folder / "samples.csv", index=False)
    river = {
        "samples": {"path": "samples.csv", "unit": UNIT},
        "discharge": {"path": "flow.csv", "unit": "m3/s"},
    }
    jobs = Jobs(
        folder,
        kind="loads",
        target={"name": "nitrate", "unit": UNIT},
        rivers={"alder": river},
        models={"loadest": {"form": 1}},
        validation={"schemes": ["random"], "folds": [3]},
        year_start=1,
    )
    jobs.known |= {"model": "loadest", "method": jobs.study.models["loadest"], "year_start": 1}
    return jobs, flow.set_index("time").value * 2 * 86.4  # kg a day
