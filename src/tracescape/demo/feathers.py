"""Feathers that grew on the isoscape's island, for the study of their origin."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from tracescape.demo import files
from tracescape.demo import landscape as world
from tracescape.demo.landscape import LAT, LON

SITES, BIRDS_A_SITE, MIGRANTS = 40, 3, 12
SLOPE, INTERCEPT, SITE_SD, BIRD_SD = 0.9, 20.0, 0.25, 0.35


def generate(folder: Path, rng: Generator, land: NDArray, rain: NDArray) -> None:
    """`rain` is the true δ18O of the growing season."""

    def birds(sites: int, each: int) -> pd.DataFrame:
        cells = rng.choice(np.flatnonzero(land), sites, replace=False)
        lat, lon = world.locate(rng, cells)
        local = INTERCEPT + SLOPE * rain.flat[cells] + rng.normal(0, SITE_SD, sites)
        table = pd.DataFrame({"lat": lat, "lon": lon, "d18O": local}).loc[
            np.arange(sites).repeat(each)
        ]
        return table.assign(d18O=(table.d18O + rng.normal(0, BIRD_SD, len(table))).round(2))

    known, unknown = birds(SITES, BIRDS_A_SITE), birds(MIGRANTS, 1)
    known.insert(0, "station", [f"SYNTHETIC WOOD {number + 1:02d}" for number in known.index])
    known.insert(0, "sample", [f"nestling {number + 1:03d}" for number in range(len(known))])
    unknown.insert(0, "sample", [f"migrant {number + 1:02d}" for number in unknown.index])
    stray = pd.DataFrame({"sample": ["vagrant"], "d18O": [known.d18O.max().round() + 8]})
    files.write_csv(folder / "feathers_known.csv", known)
    files.write_csv(folder / "feathers_unknown.csv", pd.concat([unknown, stray])[list(stray)])
    files.write_csv(folder / "feathers_truth.csv", unknown)
    north, east = np.median(LAT[land]) < LAT, np.median(LON[land]) < LON
    provinces = {
        "north-west": north & ~east,
        "north-east": north & east,
        "south-west": ~north & ~east,
        "south-east": ~north & east,
    }
    files.write_regions(folder / "provinces.geojson", {n: p & land for n, p in provinces.items()})
