"""A forest's whole `maps` target, beside nothing but scikit-learn's predictions."""

import tempfile
from pathlib import Path

import numpy as np
import xarray as xr
from sklearn.ensemble import RandomForestRegressor

from benchmarks.studies import ROWS, run_study, warm_up
from benchmarks.synthetic import TIMES, world, write_study
from benchmarks.timing import CORES, Result, timed
from tracescape.core.block import Block

TIMED_TREES, TIMED_MONTHS = 40, np.arange(0, 288, 24)


def run(quick):
    warm_up()
    trees, size = (20, (1340, 100, 2000)) if quick else (500, (19_600, 718, ROWS))
    settings, grid, layers, samples = world(*size)
    work = f"{trees} trees on {len(grid):,} cells × 288 months"
    with tempfile.TemporaryDirectory() as folder:
        sections = {"models": {"rf": {"trees": trees, "mtry": 4}}}
        study = write_study(Path(folder), settings, grid, layers, samples, **sections)
        fitting = run_study(f"The `models` target: {work}", study, "--target", "models")
        mapping = run_study("The `maps` target after it", study, "--target", "maps", afresh=False)
        with xr.open_dataset(Path(folder, "results/global/maps/rf.nc")) as maps:
            ours = maps.prediction[TIMED_MONTHS].to_numpy().ravel()

    peer = RandomForestRegressor(TIMED_TREES, max_features=4, min_samples_split=5, random_state=0)
    peer.fit(samples.x, samples.y)
    block = Block.of_cells(layers, grid, slice(None), TIMES)
    tables = [np.ascontiguousarray(block.periods(month).table()) for month in TIMED_MONTHS[:, None]]
    seconds, theirs = timed(lambda: np.concatenate([peer.predict(table) for table in tables]), 1)
    seconds *= trees / TIMED_TREES * len(TIMES) / len(TIMED_MONTHS) / CORES
    r, difference = np.corrcoef(ours, theirs)[0, 1], np.abs(ours - theirs).max()
    note = (
        f"wall time on {CORES} cores; another forest, so r = {r:.2f}; the peer is scaled from "
        f"{TIMED_TREES} trees and {len(TIMED_MONTHS)} months, and credited with perfect use of the "
        "cores"
    )

    def compared(what, our_seconds):
        name = "scikit-learn's bare predictions"
        return Result(f"{what}: {work}", name, seconds, our_seconds, difference, note, r > 0.8)

    yield from (fitting, mapping)
    yield compared("The `maps` target, once the model is fitted", mapping.seconds)
    yield compared("The `models` and `maps` targets together", fitting.seconds + mapping.seconds)
