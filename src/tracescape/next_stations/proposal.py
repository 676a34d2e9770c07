"""The next stations of a map on a grid."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.samples import Samples
from tracescape.core.sphere import nearest_km, to_xyz
from tracescape.grids.placing import place_stations
from tracescape.io.rasters.crs import WGS84, transformer
from tracescape.maps.model_map import MapErrors
from tracescape.next_stations.candidates import on_a_lattice, read_candidates
from tracescape.next_stations.places import spread_out
from tracescape.next_stations.ranking import MapSample, rank_sites
from tracescape.next_stations.settings import NextStations
from tracescape.uncertainty.applicability import AreaOfApplicability

_MOST_CELLS, _MOST_LISTED = 4000, 10_000
_REJECTED = ["file", "row", "station", "reason"]


def propose(
    settings: NextStations,
    errors: MapErrors,
    mean: NDArray,
    limit: float | None,
    training: Samples,
    stations: pd.DataFrame,
    applicability: AreaOfApplicability,
    layers: Sequence[Layer],
    grid: Grid,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ranked stations, and the listed candidates that could not be considered.

    `mean` is the map, by cell. `stations` are all that new ones must keep away from.
    """
    times, old = errors.times[errors.counted], to_xyz(stations.lat, stations.lon)
    if settings.candidates:
        listed = _screened(read_candidates(settings.candidates), grid, old, settings)
        offered = listed.loc[listed.reason == "", ["lat", "lon", "station", "cell"]]
        rejected = listed.loc[listed.reason != "", _REJECTED]
    else:
        offered, rejected = _free_cells(grid, stations, settings), pd.DataFrame(columns=_REJECTED)

    def block(cells: NDArray) -> Block:
        return Block.of_cells(layers, grid, cells, times, with_normals=False)

    cells = on_a_lattice(grid, np.arange(len(grid)), _MOST_CELLS)
    km2 = grid.area_km2[cells] * grid.area_km2.sum() / grid.area_km2[cells].sum()
    lat, lon = offered[["lat", "lon"]].to_numpy(float).T
    gains = rank_sites(
        errors.model,
        training,
        applicability,
        MapSample(block(cells), km2, mean[cells].astype(float), times),
        Block(block(offered.cell.to_numpy()).columns, lat, lon, times[None]),
        settings.count,
        settings.min_distance_km,
        limit,
    )
    chosen = offered.iloc[gains.pop("candidate")].drop(columns="cell").reset_index(drop=True)
    chosen.insert(0, "rank", np.arange(len(chosen)) + 1)
    away = nearest_km(old, to_xyz(chosen.lat, chosen.lon))
    return chosen.join(gains).assign(nearest_station_km=away), rejected


def _free_cells(grid: Grid, stations: pd.DataFrame, settings: NextStations) -> pd.DataFrame:
    lat, lon = stations[["lat", "lon"]].to_numpy(float).T
    is_free = ~np.isin(np.arange(len(grid)), place_stations(grid, lat, lon))
    if settings.min_distance_km:
        is_free &= (
            nearest_km(to_xyz(lat, lon), to_xyz(grid.lat, grid.lon)) > settings.min_distance_km
        )
    if not is_free.any():
        raise UserError(
            "next_stations: every cell has a station, or lies within `min_distance_km` of one. "
            "Lower that distance, or list `candidates`."
        )
    cells = on_a_lattice(grid, np.flatnonzero(is_free), _MOST_CELLS)
    lon = (grid.lon[cells] + 180) % 360 - 180
    return pd.DataFrame({"lat": grid.lat[cells], "lon": lon, "cell": cells})


def _screened(
    listed: pd.DataFrame, grid: Grid, old: NDArray, settings: NextStations
) -> pd.DataFrame:
    """With each one's `cell`, and the further reasons against it."""
    lat, lon = np.nan_to_num(listed[["lat", "lon"]].to_numpy(float)).T
    places = to_xyz(lat, lon)
    cell = grid.index_of(*grid.row_and_column(*transformer(WGS84, grid.crs).transform(lon, lat)))
    km, reason = nearest_km(old, places), listed.reason
    faults = {
        "outside the study area": cell < 0,
        "repeats an earlier position": listed.duplicated(["lat", "lon"]),
        "is a station already": km < 1e-3,
        "nearer to a station than min_distance_km": km <= settings.min_distance_km,
    }
    for why, faulty in faults.items():
        reason = reason.mask(faulty & (reason == ""), why)
    usable = np.flatnonzero(reason == "")
    if not len(usable):
        raise UserError(f"next_stations: no candidate can be used: {'; '.join(reason.unique())}.")
    crowded = np.delete(usable, spread_out(places[usable], _MOST_LISTED)[0])
    reason.iloc[crowded] = f"close to one of the {_MOST_LISTED:,} that were compared"
    return listed.assign(cell=cell, reason=reason)
