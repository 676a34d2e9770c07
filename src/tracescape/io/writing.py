"""Fields on the study grid as CF NetCDF and cloud-optimised GeoTIFF."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pyproj
import rasterio
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.parallel import chunks
from tracescape.core.periods import Dates
from tracescape.io.cf_units import unit_attributes
from tracescape.io.rasters.classes import with_own_codes

_CHUNK_SIDE, _LEAST_CHUNK = 512, 2**16
_CELLS_IN_A_BAND, _VALUES_AT_ONCE = 2**18, 2**22

Read = Callable[[slice, slice], NDArray]  # gives `[step, cell]` for some steps and cells


class GridFile:
    """A NetCDF file that is filled field by field."""

    def __init__(self, dataset: netCDF4.Dataset, grid: Grid) -> None:
        self._dataset, self._grid = dataset, grid
        self._space = ("lat", "lon") if grid.geographic else ("y", "x")
        self._steps: tuple[str, ...] = ()
        self._band = min(max(_CELLS_IN_A_BAND // grid.shape[1], 1), grid.shape[0], _CHUNK_SIDE)
        crs = pyproj.CRS(grid.crs)
        by_axis = {attrs["axis"]: attrs for attrs in crs.cs_to_cf()}
        self._add_axis(self._space[0], grid.y, by_axis["Y"])
        self._add_axis(self._space[1], grid.x, by_axis["X"])
        dataset.createVariable("crs", "i4").setncatts(crs.to_cf())

    def add_time(self, times: Dates) -> None:
        attrs = {"units": "days since 1970-01-01", "calendar": "proleptic_gregorian", "axis": "T"}
        days = times.astype("datetime64[D]").astype(np.int32)
        self._add_axis("time", days, {**attrs, "standard_name": "time"})
        self._steps = ("time",)

    def add_months(self) -> None:
        months = np.arange(1, 13, dtype=np.int32)
        self._add_axis("month", months, {"long_name": "month of the year", "units": "1"})
        self._steps = ("month",)

    def add_draws(self, count: int) -> None:
        """After `add_time`, if the maps have periods."""
        attrs = {"standard_name": "realization", "units": "1"}
        self._add_axis("draw", np.arange(1, count + 1, dtype=np.int32), attrs)
        self._steps = ("draw", *self._steps)

    def add_names(self, axis: str, names: Sequence[str]) -> None:
        """Steps that have names, such as samples."""
        self._dataset.createDimension(axis, len(names))
        variable = self._dataset.createVariable(axis, str, (axis,))
        variable.long_name = axis
        variable[:] = np.array(names, object)
        self._steps = (axis,)

    def write(self, name: str, values: NDArray, precision: str = "float32", **attrs: Any) -> None:
        """Write `values[cell]` or `values[step, cell]`. Flags are stored as bytes."""
        steps, table = self._steps if values.ndim == 2 else (), np.atleast_2d(values)
        self._fill(name, lambda some, cells: table[some, cells], steps, precision, attrs)

    def write_in_parts(self, name: str, read: Read, **attrs: Any) -> None:
        """Write all steps, or the one map of a file without any. Each draw has its own steps."""
        self._fill(name, read, self._steps, "float32", attrs)

    def write_step(self, name: str, step: int, values: NDArray, **attrs: Any) -> None:
        """Write one step's `values[cell]`, for maps that must be worked out whole."""
        dtype, fill = (np.int8, -1) if values.dtype == bool else (np.float32, np.nan)
        if name not in self._dataset.variables:
            self._add_field(name, self._steps, dtype, fill, attrs)
        self._dataset[name][step] = self._grid.spread(values.astype(dtype, copy=False), fill)

    def _fill(
        self, name: str, read: Read, steps: tuple[str, ...], precision: str, attrs: dict[str, Any]
    ) -> None:
        """A band of rows at a time, so that no part grows with the map."""
        *outer, count = [len(self._dataset.dimensions[step]) for step in steps] or [1]
        height, width = self._grid.shape
        for rows in chunks(height, self._band):
            edges = np.searchsorted(self._grid.cells, [rows.start * width, rows.stop * width])
            cells = slice(*edges.tolist())
            if cells.start == cells.stop:
                continue
            band = replace(
                self._grid,
                shape=(rows.stop - rows.start, width),
                cells=self._grid.cells[cells] - rows.start * width,
            )
            parts = chunks(count, _VALUES_AT_ONCE // math.prod(band.shape))
            for (number, draw), part in product(enumerate(np.ndindex(*outer)), parts):
                values = read(slice(number * count + part.start, number * count + part.stop), cells)
                dtype, fill = (np.int8, -1) if values.dtype == bool else (precision, np.nan)
                if name not in self._dataset.variables:
                    self._add_field(name, steps, dtype, fill, attrs)
                maps = band.spread(values.astype(dtype, copy=False), fill)
                if steps:
                    self._dataset[name][*draw, part, rows] = maps
                else:
                    self._dataset[name][rows] = maps[0]

    def _add_field(
        self, name: str, steps: tuple[str, ...], dtype: Any, fill: float, attrs: dict[str, Any]
    ) -> None:
        columns = min(self._grid.shape[1], max(_CHUNK_SIDE, _LEAST_CHUNK // self._band))
        variable = self._dataset.createVariable(
            name,
            dtype,
            steps + self._space,
            compression="zlib",
            complevel=1,
            chunksizes=[*(1 for _ in steps), self._band, columns],
            fill_value=fill,
        )
        if dtype is np.int8:
            attrs = attrs | {"flag_values": np.array([0, 1], np.int8), "flag_meanings": "no yes"}
        variable.setncatts({**_as_cf(attrs), "grid_mapping": "crs"})

    def write_series(self, name: str, values: NDArray, **attrs: Any) -> None:
        """Write `values[step]`, which hold for every cell."""
        if name in self._steps:
            return  # `month` is its own axis
        variable = self._dataset.createVariable(name, np.float32, self._steps)
        variable.setncatts(_as_cf(attrs))
        variable[:] = values

    def _add_axis(self, name: str, values: NDArray, attrs: Mapping[str, str]) -> None:
        self._dataset.createDimension(name, len(values))
        variable = self._dataset.createVariable(name, values.dtype, (name,))
        variable.setncatts(dict(attrs))
        variable[:] = values


def _as_cf(attrs: Mapping[str, Any]) -> dict[str, Any]:
    others = {key: value for key, value in attrs.items() if key != "units"}
    return others | unit_attributes(attrs.get("units", ""))


@contextmanager
def grid_file(path: Path, grid: Grid, **attrs: Any) -> Iterator[GridFile]:
    with netCDF4.Dataset(path, "w") as dataset:
        # The history has no date, so that runs give equal bytes.
        origin = {"source": "Tracescape", "history": "Written by Tracescape"}
        dataset.setncatts({"Conventions": "CF-1.8", **origin, **attrs})
        yield GridFile(dataset, grid)


def write_geotiff(path: Path, grid: Grid, values: NDArray, description: str, unit: str) -> None:
    """Write `values[cell]` as one band."""
    with _cog(path, grid, values.astype(np.float32), np.nan, "average") as raster:
        raster.descriptions, raster.units = (description,), (unit,)


def write_classes(
    path: Path,
    grid: Grid,
    classes: NDArray[np.uint8],
    description: str,
    colours: Mapping[str, tuple],
) -> None:
    """Classes count from 1, in the order of their colours."""
    with _cog(path, grid, classes, 0, "mode") as raster:
        raster.descriptions = (description,)
        raster.write_colormap(1, {0: (0, 0, 0, 0), **dict(enumerate(colours.values(), 1))})
        raster.update_tags(1, **{f"class_{code}": name for code, name in enumerate(colours, 1)})


@contextmanager
def _cog(path: Path, grid: Grid, values: NDArray, nodata: float, overviews: str) -> Iterator[Any]:
    place = {
        "height": grid.shape[0],
        "width": grid.shape[1],
        "crs": grid.crs,
        "transform": rasterio.Affine(*grid.transform),
    }
    storage = {
        "dtype": values.dtype,
        "nodata": nodata,
        "compress": "deflate",
        "level": 1,
        "resampling": overviews,
    }
    with rasterio.open(path, "w", "COG", count=1, **place, **storage) as raster:
        raster.write(grid.spread(values, nodata), 1)
        yield raster


def write_layer(layer: Layer, grid: Grid, path: Path) -> None:
    attrs: dict[str, Any] = {"long_name": layer.name, "units": layer.unit or "1"}
    layer = with_own_codes(layer)
    if layer.categorical and layer.values.dtype == np.float64:
        attrs["precision"] = "float64"
    if layer.class_names:
        attrs["comment"] = "Classes, counted from 0: " + ", ".join(layer.class_names)
    # A predictor may be called `lat` or `x`, which the file needs for an axis.
    taken = ("crs", "time", *(("lat", "lon") if grid.geographic else ("y", "x")))
    clashes = layer.name in taken or (
        layer.name == "month" and layer.cadence == "normal" and len(layer.values) > 1
    )
    layer = replace(layer, name=f"{layer.name}_values") if clashes else layer
    with grid_file(path, grid, title=f"The predictor {layer.name}") as file:
        if layer.missing_share is not None:
            meaning = "share of the file's steps that are blank or screened out"
            file.write("missing_share", layer.missing_share, long_name=meaning, units="1")
        if layer.cadence == "static":
            file.write(layer.name, layer.values[:, 0], **attrs)
            return
        if layer.cadence == "normal":
            file.add_months()
        else:
            file.add_time(layer.times)
        if len(layer.values) < len(grid):
            file.write_series(layer.name, layer.values[0], **attrs)
            return
        file.write(layer.name, layer.values.T, **attrs)
