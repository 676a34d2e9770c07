"""The interactive map's stations and outlines, in columns and rows from the grid's corner."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rasterio.features import shapes

from tracescape.core.grid import Grid
from tracescape.io.rasters.crs import WGS84, transformer
from tracescape.report.findings import Findings
from tracescape.report.packing import pack_floats, pack_integers

_PARTS = 16  # of a cell, that outlines are rounded to
_MOST_CORNERS = 150_000
_KM_BETWEEN_KNOTS, _KNOTS = 30, (17, 129)


def pack_stations(found: Findings, times: NDArray | None) -> dict[str, Any]:
    stations, observations, grid = found.stations, found.observations, found.grid
    x, y = found.on_grid(stations)
    owner = pd.Index(stations.station).get_indexer(observations.station)
    period = np.zeros(len(owner), int)
    if times is not None:
        period = np.searchsorted(times, observations.time.to_numpy().astype(times.dtype))
    order = np.lexsort((period, owner))
    return {
        "names": stations.station.tolist(),
        "columns": pack_floats((x - grid.west) / grid.dx),
        "rows": pack_floats((grid.north - y) / grid.dy),
        "cells": pack_integers(grid.cells[stations.cell]),
        "counts": pack_integers(np.bincount(owner, minlength=len(stations))),
        "periods": pack_integers(period[order]),
        "values": pack_floats(observations.value.to_numpy()[order]),
        "samples": pack_integers(observations.n_samples.to_numpy()[order]),
        "censored": pack_integers(observations.censored.to_numpy()[order]),
    }


def degree_net(grid: Grid) -> dict[str, Any]:
    """Latitudes and longitudes at even knots over a projected grid. The page interpolates them."""
    longest_km = max(grid.shape) * cell_km(grid)
    knots = int(np.clip(longest_km / _KM_BETWEEN_KNOTS, *_KNOTS))
    west, south, east, north = grid.bounds
    x, y = np.meshgrid(np.linspace(west, east, knots), np.linspace(north, south, knots))
    lon, lat = transformer(grid.crs, WGS84).transform(x, y)
    return {"knots": knots, "lat": pack_floats(lat), "lon": pack_floats(lon)}


def cell_km(grid: Grid) -> float:
    return float(np.sqrt(np.median(grid.area_km2)))


def valid_pixels(grid: Grid, step: int) -> NDArray[np.uint8]:
    """Whether each square of `step` × `step` cells has a valid one."""
    valid = np.zeros([-(-size // step) for size in grid.shape], np.uint8)
    row, column = np.divmod(grid.cells, grid.shape[1])
    valid[row // step, column // step] = 1
    return valid


def area_outline(valid: NDArray[np.uint8], step: int) -> dict[str, Any]:
    """Too ragged an area, such as a river network, is its own outline."""
    if np.count_nonzero(np.diff(valid)) > _MOST_CORNERS / 2:
        return _pack_rings([])
    patches = shapes(valid, valid.astype(bool))
    return _pack_rings([step * np.array(r) for patch, _ in patches for r in patch["coordinates"]])


def region_outlines(grid: Grid, rings: list[NDArray]) -> dict[str, Any]:
    skip = 1 + sum(map(len, rings)) // _MOST_CORNERS
    corner, size = (grid.west, grid.north), (grid.dx, -grid.dy)
    return _pack_rings([(np.vstack([r[:-1:skip], r[-1:]]) - corner) / size for r in rings])


def _pack_rings(rings: list[NDArray]) -> dict[str, Any]:
    points = np.rint(_PARTS * np.vstack([np.empty((0, 2)), *rings]))
    return {
        "parts": _PARTS,
        "counts": pack_integers(np.array([len(ring) for ring in rings])),
        "columns": pack_integers(points[:, 0]),
        "rows": pack_integers(points[:, 1]),
    }
