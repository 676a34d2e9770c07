"""Where the cells of a user's xarray Dataset lie."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError

if TYPE_CHECKING:  # slow to import, and the workflow's jobs pass no Dataset
    import xarray as xr

_OTHER_NAMES = {"lat": "latitude", "lon": "longitude"}


def positions(dataset: xr.Dataset, lat: str, lon: str) -> tuple[xr.Variable, xr.Variable]:
    """The latitude and the longitude of each cell, on the same dimensions."""
    found = []
    for role, name in (("lat", lat), ("lon", lon)):
        known = [own for own in (name, role, _OTHER_NAMES[role]) if own in dataset.variables]
        if not known:
            raise UserError(f'The Dataset needs a coordinate "{name}", in degrees.')
        found.append(dataset.variables[known[0]])
    sizes = dict(found[0].sizes) | dict(found[1].sizes)
    return found[0].set_dims(sizes), found[1].set_dims(sizes)


def mapped_positions(data: Any, lat: str, lon: str) -> tuple[NDArray, NDArray, NDArray]:
    """The latitude, longitude and relative area of the cells in which every variable has a
    value."""
    dataset = data if hasattr(data, "data_vars") else data.to_dataset(name="values")
    lats, lons = positions(dataset, lat, lon)
    has_values = np.ones(lats.shape, bool)
    for array in dataset.data_vars.values():
        if set(lats.dims) <= set(array.dims):
            others = [dim for dim in array.dims if dim not in lats.dims]
            has_values &= array.notnull().any(others).transpose(*lats.dims).to_numpy()
    if not has_values.any():
        raise UserError("Every cell of the Dataset is blank.")
    cell_lat, cell_lon = lats.to_numpy()[has_values], lons.to_numpy()[has_values]
    is_in_degrees = bool({lat, "lat", "latitude"} & set(lats.dims))
    area = np.cos(np.radians(cell_lat)) if is_in_degrees else np.ones(len(cell_lat))
    return cell_lat, cell_lon, area
