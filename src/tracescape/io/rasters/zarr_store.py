"""A Zarr store, given the part of netCDF4's interface that the NetCDF reader uses.

The two formats share CF's conventions, so axes, dates and blanks are understood in one place.
"""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray


class _Described:
    def __init__(self, attributes: dict[str, Any]) -> None:
        self._attributes = attributes

    def ncattrs(self) -> list[str]:
        return list(self._attributes)

    def getncattr(self, name: str) -> Any:
        return self._attributes[name]

    def __getattr__(self, name: str) -> Any:
        if name not in self._attributes:
            raise AttributeError(name)
        return self._attributes[name]


class _Array(_Described):
    def __init__(self, store: Store, name: str, values: xr.Variable) -> None:
        super().__init__(values.attrs)
        self._store, self._values = store, values
        self.name, self.dimensions, self.dtype = name, values.dims, values.dtype
        self.shape, self.ndim, self.size = values.shape, values.ndim, values.size

    def group(self) -> Store:
        return self._store

    def set_auto_maskandscale(self, is_on: bool) -> None:
        """Values always come as they are stored."""

    def __getitem__(self, index: Any) -> NDArray:
        return np.array(self._values[index].to_numpy())


class Store(_Described):
    path, parent = "/", None

    def __init__(self, folder: Path) -> None:
        self._dataset = xr.open_dataset(
            folder, engine="zarr", decode_cf=False, cache=False, consolidated=False
        )
        super().__init__(self._dataset.attrs)
        arrays = {str(name): values for name, values in self._dataset.variables.items()}
        for name, values in list(arrays.items()):
            if wkt := values.attrs.get("_CRS", {}).get("wkt"):  # as GDAL writes it
                values.attrs["grid_mapping"] = f"{name} crs"
                arrays[f"{name} crs"] = xr.Variable((), 0, {"crs_wkt": wkt})
        self.variables = {name: _Array(self, name, values) for name, values in arrays.items()}
        self.groups: dict[str, Store] = {}

    def __getitem__(self, name: str) -> _Array:
        return self.variables[name]

    def close(self) -> None:
        self._dataset.close()
