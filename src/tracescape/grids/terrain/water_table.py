"""Depth to water, from piezometers and a DEM.

The head is interpolated, not the depth: it is a smooth surface plus a share of the terrain, since a
water table is a subdued copy of the land. Cross-validation chooses that share and the smoothing.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator, RegularGridInterpolator

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.parallel import chunks
from tracescape.grids.predictors import prepare_layer
from tracescape.grids.settings import Imputation, Predictor
from tracescape.grids.terrain.slope import metres_per_unit
from tracescape.io.rasters.crs import WGS84, centres, transformer
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import Raster
from tracescape.observations.merge import merge
from tracescape.observations.sources import read_source

_LEAST_PIEZOMETERS, _FOLDS, _NET = 8, 8, 200
_SMOOTHINGS = 10.0 ** np.arange(-6, 2)


@dataclass(frozen=True)
class WaterTable:
    terrain_share: float
    surface: RBFInterpolator
    error: float  # root mean square, at held-out piezometers

    @classmethod
    def fit(cls, xy: NDArray, head: NDArray, ground: NDArray) -> WaterTable:
        fold, both, trials = np.arange(len(xy)) % _FOLDS, np.column_stack([head, ground]), []
        for smoothing in _SMOOTHINGS:
            # The spline is linear in its data, so one pass gives the errors of every share.
            residuals = np.empty_like(both)
            for held_out in fold == np.arange(_FOLDS)[:, None]:
                spline = _spline(xy[~held_out], both[~held_out], smoothing)
                residuals[held_out] = both[held_out] - spline(xy[held_out])
            of_head, of_ground = residuals.T
            least_squares = of_head @ of_ground / (of_ground @ of_ground + 1e-9)
            share = float(np.clip(least_squares, 0, 1))
            rmse = float(np.sqrt(np.mean((of_head - share * of_ground) ** 2)))
            trials.append((rmse, share, smoothing))
        error, share, smoothing = min(trials)
        return cls(share, _spline(xy, head - share * ground, smoothing), error)


def water_depth(name: str, settings: Predictor, grid: Grid) -> tuple[Layer, pd.DataFrame]:
    """The layer, and the piezometers' rows that were not used. `settings` name the DEM."""
    assert settings.piezometers
    terrain = settings.model_copy(update={"derive": None, "ratings": None, "clip": None})
    dem = open_raster(terrain)
    to_metres = metres_per_unit(dem, settings.unit)

    def on_dem(stations: pd.DataFrame) -> NDArray:
        return np.where(np.isnan(_heights(dem, stations)), -1, 0)

    observed = merge(
        [read_source(settings.piezometers, "m", None)], [settings.piezometers], None, on_dem
    )
    stations, level = observed.stations, observed.values.value.to_numpy()
    if len(stations) < _LEAST_PIEZOMETERS:
        raise UserError(
            f"predictors.{name}: {len(stations)} piezometers are left, and it takes "
            f"{_LEAST_PIEZOMETERS}."
        )
    surveyed = stations.elevation.to_numpy(float)
    ground = np.where(np.isnan(surveyed), _heights(dem, stations) * to_metres, surveyed)
    head = level if settings.measures == "head" else ground - level
    xy = np.column_stack(transformer(WGS84, grid.crs).transform(stations.lon, stations.lat))
    table = WaterTable.fit(_scaled(xy, grid), head, ground)
    land = prepare_layer(name, terrain, grid, None, Imputation()).values[:, 0] * to_metres
    depth = ((1 - table.terrain_share) * land - _on_cells(table.surface, grid)).clip(min=0)
    note = f"From {len(stations)} piezometers. A held-out one is off by {table.error:.1f} m (RMSE)."
    return Layer(
        name, depth.astype(np.float32)[:, None], unit="m", notes=(note,)
    ), observed.rejected


def _spline(xy: NDArray, values: NDArray, smoothing: float) -> RBFInterpolator:
    try:
        return RBFInterpolator(xy, values, None if len(xy) <= 2000 else 100, smoothing)
    except np.linalg.LinAlgError:
        raise UserError("The piezometers lie along one line, so they give no surface.") from None


def _heights(dem: Raster, stations: pd.DataFrame) -> NDArray:
    at = dem.frame.row_and_column(
        *transformer(WGS84, dem.frame.crs).transform(
            stations.lon.to_numpy(), stations.lat.to_numpy()
        )
    )
    return np.array(
        [
            dem.read(slice(1), range(r, r + 1), range(c, c + 1)).item()
            for r, c in zip(*at, strict=True)
        ]
    )


def _scaled(xy: NDArray, grid: Grid) -> NDArray:
    """From the grid's corner, in about equal units on the ground, with its height as 1."""
    west, south, _, north = grid.bounds
    east = (xy[:, 0] - west + 90) % 360 - 90 if grid.geographic else xy[:, 0] - west
    squeeze = np.cos(np.radians((south + north) / 2)) if grid.geographic else 1
    return np.column_stack([east * squeeze, xy[:, 1] - south]) / (north - south)


def _on_cells(surface: RBFInterpolator, grid: Grid) -> NDArray:
    """The surface is smooth, so a large grid takes it from a coarser net."""
    west, south, east, north = grid.bounds
    axes = np.linspace(west, east, _NET), np.linspace(south, north, _NET)
    net = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    between = RegularGridInterpolator(axes, surface(_scaled(net, grid)).reshape(_NET, _NET))
    return np.concatenate(
        [between(centres(grid, grid.cells[part], grid.crs)) for part in chunks(len(grid), 10**6)]
    )
