"""Scores assignments of origin beside assignR's formula, and times a large one.

The shrikes are in TRACESCAPE_DATA/origin.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from scipy import ndimage, stats

from tracescape import assign_origin

LEVELS = (0.5, 0.9)
ISOSCAPE, FEATHERS = "d2h_north_america.tif", "shrike_feathers.csv"
LARGE_STUDY = """\
kind: origin
isoscapes: {d2H: {mean: mean.tif, sd: sd.tif}}
known: known.csv
unknown: unknown.csv
"""


def by_tracescape(folder, calibration):
    mean, sd = ({"path": folder / ISOSCAPE, "variable": band} for band in (1, 2))
    isoscapes = {"d2H": {"mean": mean, "sd": sd, "calibration": calibration}}
    return assign_origin(folder / FEATHERS, isoscapes, folder / FEATHERS)


def by_assignr(folder):
    """The line, and the scores with each station held out. Errors are normal, with the variance
    that assignR's simulation tends to, and every cell has the same prior."""
    with rasterio.open(folder / ISOSCAPE) as raster:
        (mean, sd), transform = raster.read(), raster.transform
    birds, valid = pd.read_csv(folder / FEATHERS), np.isfinite(mean)
    place = np.array(~transform @ (birds.lon.to_numpy(), birds.lat.to_numpy()))[::-1]
    numbers = np.where(valid, valid.cumsum().reshape(valid.shape), 0)
    cell = ndimage.map_coordinates(numbers, np.floor(place), order=0) - 1
    birds, place, cell = birds[cell >= 0], place[:, cell >= 0], cell[cell >= 0]
    weight, x, x_sd = (
        ndimage.map_coordinates(np.nan_to_num(own), place - 0.5, order=1, mode="nearest")
        for own in (valid * 1.0, mean, sd)
    )
    x, x_sd, y = x / weight, x_sd / weight, birds.d2H.to_numpy()
    area = np.cos(np.radians((transform @ (0, np.nonzero(valid)[0] + 0.5))[1]))
    rows = []
    for bird, station in enumerate(birds.station):
        others = (birds.station != station).to_numpy()
        slope, intercept = np.polyfit(x[others], y[others], 1)
        added = np.var((y - slope * x)[others]) + (slope**2 - 1) * np.mean(x_sd[others] ** 2)
        spread = np.sqrt(sd[valid] ** 2 + added)
        chance = stats.norm.pdf(y[bird], intercept + slope * mean[valid], spread)
        order = np.argsort(-chance)
        for level in LEVELS:
            region = order[: np.searchsorted(chance[order].cumsum(), level * chance.sum()) + 1]
            rows.append((level, cell[bird] in region, area[region].sum() / area.sum()))
    scores = pd.DataFrame(rows, columns=["level", "covered", "share_of_area"])
    return np.polyfit(x, y, 1), scores.groupby("level").mean()


def shrikes():
    folder = Path(os.environ["TRACESCAPE_DATA"], "origin")
    methods = {"assignR's formula": by_assignr(folder)}
    for calibration in ("ordinary", "sites"):
        found = by_tracescape(folder, calibration)
        line = found.calibration.loc[0, ["slope", "intercept"]]
        methods[calibration] = line, found.validation.set_index("level")
    print("| Method | Slope | Intercept | In 50% region | Its area | In 90% region | Its area |")
    for name, ((slope, intercept), scores) in methods.items():
        shares = scores.loc[list(LEVELS), ["covered", "share_of_area"]].to_numpy().ravel()
        cells = [name, f"{slope:.3f}", f"{intercept:.2f}", *(f"{share:.1%}" for share in shares)]
        print("|", " | ".join(cells), "|")


def large():
    """A whole run: 500 known and 1,000 unknown samples on a million cells."""
    random = np.random.default_rng(0)
    relief = ndimage.gaussian_filter(random.normal(size=(1000, 1000)), 5)
    mean = np.linspace(-150, -20, 1000)[:, None] + 8 * relief / relief.std()
    row, column = random.integers(1000, size=(2, 1500))
    birds = pd.DataFrame({"lat": 70 - (row + 0.5) / 20, "lon": (column + 0.5) / 20})
    birds["d2H"] = mean[row, column] - 25 + 8 * random.standard_t(5, 1500)
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.05, 0, 0, 0, -0.05, 70)}
    with TemporaryDirectory() as name:
        folder = Path(name)
        for stem, values in (("mean", mean), ("sd", 3 + np.abs(relief) / relief.std())):
            path = folder / f"{stem}.tif"
            with rasterio.open(path, "w", "GTiff", 1000, 1000, 1, dtype="float32", **place) as file:
                file.write(values, 1)
        birds[:500].to_csv(folder / "known.csv", index_label="sample")
        birds[500:].to_csv(folder / "unknown.csv", index_label="sample")
        (folder / "large.yaml").write_text(LARGE_STUDY)
        start, command = time.perf_counter(), Path(sys.executable).with_name("tracescape")
        subprocess.run([command, "run", "large.yaml", "--cores", "2"], cwd=folder, check=True)
        seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        size = (folder / "results/large/origin/posterior.nc").stat().st_size
    print(
        f"{seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, "
        f"{used.ru_maxrss / 1e6:.2f} GB in the largest process, and {size / 1e9:.2f} GB of maps"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["shrikes", "large"])
    {"shrikes": shrikes, "large": large}[parser.parse_args().part]()
