"""Imputation and upstream accumulation, beside scikit-learn and pyflwdir."""

import numpy as np
import pyflwdir
from scipy.ndimage import gaussian_filter
from sklearn.impute import KNNImputer

from benchmarks.timing import Result, timed
from tracescape.grids.area import study_grid
from tracescape.grids.directions import Directions, upstream_first
from tracescape.grids.impute import impute_nearby
from tracescape.grids.layer import Layer
from tracescape.grids.upscale import build_network
from tracescape.sphere import to_xyz
from tracescape.study.grids import GridSettings


def imputation(cells, random):
    xyz = to_xyz(
        np.degrees(np.arcsin(random.uniform(-1, 1, cells))), random.uniform(-180, 180, cells)
    )
    values = np.where(random.random((cells, 1)) < 0.05, np.nan, random.random((cells, 1)))

    def impute():
        filled = values.copy()
        impute_nearby(filled, xyz, 5)
        return filled

    ours, filled = timed(impute)
    peer, expected = timed(lambda: KNNImputer().fit_transform(np.hstack([values, xyz])), 1)
    work = f"k-NN imputation, {cells:,} cells, 5% blank"
    return Result(work, "`KNNImputer`", peer, ours, np.abs(filled - expected[:, :1]).max())


def accumulation(rows, random):
    grid = study_grid(GridSettings(resolution=0.25, bounds=(0, 0, 67, rows / 4)))
    rivers = pyflwdir.from_dem(
        gaussian_filter(random.normal(size=grid.shape), 3).astype(np.float32)
    )
    downstream = np.where(rivers.idxs_ds == grid.cells, -1, rivers.idxs_ds).astype(np.int32)
    network = build_network(
        Directions(grid, grid.cells, downstream, upstream_first(downstream)), grid
    )
    layer = Layer("runoff", random.random((len(grid), 288), np.float32))
    maps, area = grid.spread(layer.values.T), grid.spread(grid.area_km2)

    def layer_by_layer():
        drained = rivers.accuflux(area)
        return [rivers.accuflux(month * area) / drained for month in maps]

    ours, upstream = timed(lambda: network.accumulate(layer, "mean"))
    peer, expected = timed(layer_by_layer)
    difference = np.abs(grid.spread(upstream.values.T) - expected).max()
    return Result(
        f"Upstream means, {len(grid):,} cells × 288 months",
        "pyflwdir, layer by layer",
        peer,
        ours,
        difference,
    )


def run(quick):
    random = np.random.default_rng(0)
    return [
        imputation(15_000 if quick else 67_000, random),
        accumulation(50 if quick else 250, random),
    ]
