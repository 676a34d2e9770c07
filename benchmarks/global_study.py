"""The stream nitrogen paper's global study, from raw files to trend maps, beside a plain script."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pymannkendall
from sklearn.ensemble import RandomForestRegressor

from benchmarks.default_model import TIMED_TREES, TREES
from benchmarks.studies import ROWS, run_study, warm_up
from benchmarks.synthetic import TIMES, world, write_study
from benchmarks.timing import CORES, Result, timed
from tracescape.core.block import Block


def plain_script(samples, fold, block):
    """Its CPU seconds without reading and writing, and its held-out RMSE."""
    forest = RandomForestRegressor(TIMED_TREES, max_features=4, min_samples_split=5, random_state=0)
    errors = np.empty(len(samples))

    def fit():
        for test in (fold == k for k in np.unique(fold)):
            forest.fit(samples.x[~test], samples.y[~test])
            errors[test] = forest.predict(samples.x[test]) - samples.y[test]
        forest.fit(samples.x, samples.y)

    tables = [block.periods(np.array([month])).table() for month in range(0, 288, 24)]
    series = np.random.default_rng(0).normal(size=(50, 288))
    fitting, _ = timed(fit, 1)
    mapping, _ = timed(lambda: [forest.predict(table) for table in tables], 1)
    testing, _ = timed(lambda: [pymannkendall.seasonal_test(one) for one in series], 1)
    seconds = (fitting + 24 * mapping) * TREES / TIMED_TREES + testing * block.shape[0] / 50
    return seconds, np.sqrt(np.mean(errors**2))


def run(quick):
    warm_up()
    settings, grid, layers, samples = world(1340, 100, 2000) if quick else world(67_000, rows=ROWS)
    with tempfile.TemporaryDirectory() as name:
        study = write_study(Path(name), settings, grid, layers, samples)
        size = f"{len(np.unique(samples.site))} stations, {len(grid):,} cells × 288 months"
        ours = run_study(f"The global study: {size}, `auto`", study)
        held = pd.read_csv(
            Path(name, "results/global/validation/predictions.csv"), dtype={"station": str}
        )
    fold = held.groupby("station").fold.first()[samples.station].to_numpy()
    peer, peer_error = plain_script(samples, fold, Block.of_cells(layers, grid, slice(None), TIMES))
    error = np.sqrt(np.mean((held.predicted - held.observed) ** 2))
    note = (
        f"wall time on {CORES} cores; held-out RMSE "
        f"{error:.2f} against {peer_error:.2f}; the peer is scaled from {TIMED_TREES} trees, 12 "
        "months and 50 cells, and credited with perfect use of the cores"
    )
    work = f"A whole study with `auto`, {len(held):,} rows, {len(grid):,} cells × 288 months"
    peer_name = "a script of 1,000 trees and pymannkendall"
    return [
        ours,
        Result(
            work,
            peer_name,
            peer / CORES,
            ours.seconds,
            abs(error - peer_error),
            note,
            error < peer_error,
        ),
    ]
