"""Imputation and upstream accumulation, beside scikit-learn and pyflwdir."""

import tempfile

import numpy as np
import pyflwdir
import rasterio
import xarray as xr
from rasterio.warp import Resampling, reproject
from scipy.ndimage import gaussian_filter
from sklearn.impute import KNNImputer

from benchmarks.synthetic import TIMES
from benchmarks.timing import Result, timed
from tracescape.core.layer import Layer
from tracescape.core.sphere import to_xyz
from tracescape.core.time import Time
from tracescape.grids.area import study_grid
from tracescape.grids.impute import impute_nearby
from tracescape.grids.predictors import prepare_layer
from tracescape.grids.rivers.directions import Directions
from tracescape.grids.rivers.flow_links import upstream_first
from tracescape.grids.rivers.upscale import build_network
from tracescape.grids.settings import GridSettings, Imputation, Predictor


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


def resampling(rows, random):
    """A finer monthly file with a coast, averaged onto the grid."""
    grid = study_grid(GridSettings(resolution=0.5, bounds=(0, 0, 67, rows / 2)))
    shape, fine = (288, rows * 2, 268), rasterio.Affine(0.25, 0, 0, 0, -0.25, rows / 2)
    values = random.random(shape, np.float32)
    values[:, gaussian_filter(random.normal(size=shape[1:]), 6) > 0.06] = np.nan
    axes = {"time": TIMES.astype("M8[ns]"), "lat": rows / 2 - 0.125 - np.arange(shape[1]) / 4}
    axes["lon"] = 0.125 + np.arange(268) / 4
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/runoff.nc"
        xr.DataArray(values, axes, name="runoff").to_netcdf(path)
        predictor, time = Predictor(path=path, fill="none"), Time(start=1990, end=2013)

        def layer_by_layer():
            result = np.full((288, *grid.shape), np.nan, np.float32)
            with xr.open_dataarray(path) as file:
                for month, into in zip(file, result, strict=True):
                    reproject(
                        month.values,
                        into,
                        src_transform=fine,
                        dst_transform=rasterio.Affine(*grid.transform),
                        src_crs="EPSG:4326",
                        dst_crs="EPSG:4326",
                        src_nodata=np.nan,
                        resampling=Resampling.average,
                    )
            return result

        ours, layer = timed(lambda: prepare_layer("runoff", predictor, grid, time, Imputation()), 2)
        peer, expected = timed(layer_by_layer, 2)
    difference = np.nanmax(np.abs(grid.spread(layer.values.T) - expected))
    work = f"Resampling 288 months onto {len(grid):,} cells"
    return Result(work, "rasterio, layer by layer", peer, ours, difference, "ours weighs by area")


def run(quick):
    random = np.random.default_rng(0)
    return [
        imputation(15_000 if quick else 67_000, random),
        accumulation(50 if quick else 250, random),
        resampling(30 if quick else 150, random),
    ]
