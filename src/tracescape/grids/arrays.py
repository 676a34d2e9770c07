"""Predictors and their upstream values as xarray's DataArrays."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import periods
from tracescape.core.settings import Settings
from tracescape.core.time import Time
from tracescape.grids.area import cells_of, study_grid
from tracescape.grids.placing import place_stations
from tracescape.grids.predictors import fill_blanks, prepare_layer
from tracescape.grids.resample import resample
from tracescape.grids.rivers.directions import read_directions
from tracescape.grids.rivers.upscale import build_network
from tracescape.grids.rivers.upstream import upstream_layer
from tracescape.grids.roles import with_roles
from tracescape.grids.settings import (
    Flow,
    FlowEncoding,
    GridSettings,
    Imputation,
    Mask,
    Predictor,
    Statistic,
)
from tracescape.grids.terrain.water_table import water_depth
from tracescape.io.cf_units import unit_attributes
from tracescape.io.rasters import xarrays
from tracescape.io.rasters.classes import class_name, with_own_codes
from tracescape.io.rasters.crs import make_grid
from tracescape.io.rasters.opening import open_raster
from tracescape.io.rasters.raster import close_files
from tracescape.io.rasters.settings import GeoFile

# A file, the keys of a section of the study file, or an array.
Given = str | PathLike[str] | Mapping[str, Any] | xr.DataArray


def read_predictor(
    path: str | PathLike[str],
    grid: Given | xr.Dataset | None = None,
    *,
    resolution: float | None = None,
    bounds: Sequence[float] | None = None,
    mask: Given | None = None,
    time: Mapping[str, Any] | Sequence[Any] | None = None,
    flow: Mapping[str, Any] | None = None,
    name: str | None = None,
    **keys: Any,
) -> xr.DataArray:
    """Read a raster, a series of rasters or polygons onto a grid, as a study reads a predictor.

    Parameters
    ----------
    path
        A file, or a glob of files that are steps in time.
    grid
        A DataArray, a Dataset or a raster file whose cells to take, or the keys of a study's
        `grid`. Without any grid, the file keeps its own cells and its blanks.
    resolution, bounds
        A grid in degrees, in place of `grid`. The bounds are west, south, east and north.
    mask
        Polygons, a raster or a DataArray. Cells outside it, blank in it or False are left blank.
    time
        `(start, end)` for months, `(start, end, step)`, or the keys of a study's `time`. Without
        it, the file's steps are averaged.
    flow
        The keys of a study's `flow`. With `upstream`, the result is the upstream value.
    name
        The result's name. By default it is the variable's, the attribute's or the file's.
    **keys
        The keys of a predictor in a study file, such as `variable`, `unit` and `categorical`.

    Returns
    -------
    xarray.DataArray
        With the dimensions `(time,) lat, lon`, or `(time,) y, x` on a projected grid.

    Examples
    --------
    >>> import tempfile, xarray as xr
    >>> folder = tempfile.TemporaryDirectory()
    >>> cells = {"lat": [50.5, 51.5], "lon": [4.5, 5.5]}
    >>> xr.DataArray([[100, 300], [100, 300]], cells).to_netcdf(f"{folder.name}/dem.nc")
    >>> dem = read_predictor(
    ...     f"{folder.name}/dem.nc", resolution=2, bounds=(4, 50, 6, 52), unit="ft"
    ... )
    >>> dem.name, dem.units, round(dem.item(), 2)
    ('dem', 'm', 60.96)
    >>> folder.cleanup()
    """
    predictor = settings_from(Predictor, {"path": fspath(path), **keys})
    name = name or _default_name(predictor)
    predictor = with_roles({name: predictor})[name]
    if bool(predictor.upstream) != (flow is not None):
        raise UserError("`upstream` and `flow` go together.")
    if isinstance(time, Sequence):
        time = dict(zip(("start", "end", "step"), time, strict=False))
    time_axis = None if time is None else Time.model_validate(time)
    if resolution is not None or bounds is not None:
        if grid is not None:
            raise UserError("Give either `grid`, or `resolution` and `bounds`.")
        grid = {"resolution": resolution, "bounds": bounds}

    with scratch_folder() as folder:
        cells, axes = _grid(grid, mask, predictor, folder)
        if flow is not None:
            rivers = build_network(read_directions(_flow(flow, folder)), cells)
            layer = upstream_layer(name, predictor, rivers, time_axis, Imputation())
        elif predictor.piezometers:
            layer, _ = water_depth(name, predictor, cells)
        else:
            if grid is None and mask is None and predictor.fill is None:
                predictor = predictor.model_copy(update={"fill": "none"})
            layer = prepare_layer(name, predictor, cells, time_axis, Imputation())

    layer = with_own_codes(layer)
    if layer.cadence == "static":
        return _described(xarrays.to_array(layer.values[:, 0], cells, axes), layer)
    starts = periods(time_axis)
    array = xarrays.to_array(layer.values[:, layer.steps(starts)].T, cells, axes, ("time",))
    return _described(array.assign_coords(time=starts.astype("datetime64[ns]")), layer)


def accumulate(
    values: xr.DataArray,
    flow: Given,
    encoding: FlowEncoding | None = None,
    statistic: Statistic = "mean",
    *,
    fill: float | Literal["knn", "none"] = "knn",
    crs: str | None = None,
) -> xr.DataArray:
    """The mean or the sum of some values over each cell's catchment, the cell included.

    Parameters
    ----------
    values
        On a grid, with any further dimensions, such as time. A cell that is always blank stays so.
    flow
        D8 flow directions, as fine as `values` or finer: a file, a DataArray, or the keys of a
        study's `flow`.
    encoding
        How the directions are numbered: esri, ldd, ddm30, grass, taudem, saga or whitebox.
    statistic
        `mean` is weighted by area. `sum` adds up value × km², so give it a density.
    fill
        What stands for the parts of a catchment that are blank or lie beyond `values`: the nearest
        values, a number, or `none` to pass over them. A warning says that there are such parts.
    crs
        The CRS of arrays that state none.

    Examples
    --------
    >>> import xarray as xr
    >>> cells = {"lat": [0.5, -0.5], "lon": [0.5, 1.5, 2.5]}
    >>> rain = xr.DataArray([[1, 3, 8], [2, 2, 2]], cells, name="rain")
    >>> eastwards = xr.DataArray([[1, 1, 0], [1, 1, 0]], cells)
    >>> accumulate(rain, eastwards, "esri").values.round(3).tolist()
    [[1.0, 2.0, 4.0], [2.0, 2.0, 2.0]]
    """
    if "flag_meanings" in values.attrs:
        raise UserError("Classes cannot be added up. Read their share with `classes`.")
    name = str(values.name or "values")
    with scratch_folder() as folder:
        keys = file_keys(flow, folder / "flow.nc", crs)
        directions = read_directions(_flow({"encoding": encoding, **keys}, folder))
        keys = file_keys(values, folder / "values.nc", crs) | {"nodata": np.nan}
        predictor = settings_from(Predictor, keys | {"upstream": statistic, "fill": fill})
        raster = open_raster(settings_from(GeoFile, keys))
        steps = list(np.arange(raster.count)[:, None])
        everywhere = cells_of(raster.frame)
        has_value = ~np.isnan(resample(raster, everywhere, "nearest", steps)).all(axis=1)
        if not has_value.any():
            raise UserError(f"{name} is blank everywhere.")
        cells = make_grid(everywhere, everywhere.cells[has_value])
        rivers = build_network(directions, cells)
        routed = resample(raster, rivers.routing, "nearest", steps)

    if lacking := np.isnan(routed).any(axis=1).sum():
        warnings.warn(
            f"{name} has no value in {lacking:,} of the {len(routed):,} cells of its catchments. "
            f"They were treated by fill={fill!r}.",
            stacklevel=2,
        )
    unit = values.attrs.get("original_units") or values.attrs.get("units", "")
    local = fill_blanks(Layer(name, routed, unit=unit), predictor, rivers.routing, Imputation())
    layer = rivers.accumulate(local, statistic)

    y, x = xarrays.spatial_coordinates(values)
    leading = tuple(dim for dim in values.dims if dim not in (*y.dims, *x.dims))
    by_step = layer.values.T.reshape(*(values.sizes[dim] for dim in leading), len(cells))
    array = xarrays.to_array(by_step, cells, xarrays.axes_like(values, raster, cells), leading)
    kept = {dim: values[dim].variable for dim in leading if dim in values.coords}
    return _described(array.assign_coords(kept), layer)


def place_on_rivers(
    lat: NDArray, lon: NDArray, flow: Given, encoding: str | None
) -> tuple[NDArray, NDArray]:
    """The pixel below each pixel of the flow directions or -1, and the pixel of each place."""
    with scratch_folder() as folder:
        keys = file_keys(flow, folder / "flow.nc")
        directions = read_directions(_flow({"encoding": encoding, **keys}, folder))
    pixel = place_stations(make_grid(directions.frame, directions.pixels), lat, lon)
    if (outside := pixel < 0).any():
        raise UserError(
            f"{outside.sum():,} rows lie where `flow` has no direction, the first at "
            f"{lat[outside][0]:g}, {lon[outside][0]:g}."
        )
    return directions.downstream, pixel


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for arrays as files. No file stays open after it, so the caller may change any."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        finally:
            close_files()


def settings_from[S: Settings](kind: type[S], keys: Mapping[str, Any]) -> S:
    plain = {
        k: fspath(value) if isinstance(value, PathLike) else value for k, value in keys.items()
    }
    settings = kind.model_validate(plain, context={"folder": Path.cwd()})
    if isinstance(settings, GeoFile) and settings.path and not settings.files()[0].exists():
        raise FileNotFoundError(f"There is no file {plain['path']}.")
    return settings


def file_keys(given: Given, path: Path, crs: str | None = None) -> dict[str, Any]:
    """The keys that name it as a file. An array is written to `path`."""
    if isinstance(given, xr.DataArray):
        return {"path": xarrays.write_array(given, path, crs)}
    return dict(given) if isinstance(given, Mapping) else {"path": fspath(given)}


def _flow(keys: Mapping[str, Any], folder: Path) -> Flow:
    if keys.get("dem") is not None:
        keys = {**keys, "dem": file_keys(keys["dem"], folder / "dem.nc")}
    return settings_from(Flow, keys)


def _grid(
    given: Given | xr.Dataset | None, mask: Given | None, predictor: Predictor, folder: Path
) -> tuple[Grid, xarrays.Axes]:
    if isinstance(mask, xr.DataArray) and mask.dtype == bool:
        mask = mask.where(mask)
    masking = None if mask is None else settings_from(Mask, file_keys(mask, folder / "mask.nc"))
    if isinstance(given, xr.DataArray | xr.Dataset):
        raster = open_raster(GeoFile(path=xarrays.write_cells(given, folder / "grid.nc")))
        cells = cells_of(raster.frame, masking)
        return cells, xarrays.axes_like(given, raster, cells)
    if given is None:
        if predictor.holds_polygons():
            raise UserError("Polygons have no cells of their own. Give a `grid`.")
        cells = cells_of(open_raster(predictor, first_layer=True).frame, masking)
    else:
        keys: Any = {"like": fspath(given)} if isinstance(given, str | PathLike) else given
        if "min_upstream_area" in keys:
            raise UserError("`min_upstream_area` is for studies. Give the rivers as a `mask`.")
        cells = study_grid(settings_from(GridSettings, {"mask": masking, **keys}))
    return cells, xarrays.axes_of(cells)


def _default_name(predictor: Predictor) -> str:
    if stated := predictor.derive or predictor.attribute:
        return stated
    if predictor.variable and not predictor.variable[0].isdecimal():
        return "_".join(predictor.variable)
    stem = Path(str(predictor.path)).name.partition(".")[0]
    return re.sub(r"\[.*?\]|[*?]", "", stem).strip("_-") or "predictor"


def _described(array: xr.DataArray, layer: Layer) -> xr.DataArray:
    attrs: dict[str, Any] = dict(unit_attributes(layer.unit))
    if layer.categorical:
        codes = np.unique(layer.values[~np.isnan(layer.values)])
        names = [class_name(code) for code in codes]
        if layer.class_names:
            names = list(layer.class_names)
            codes = np.arange(len(names), dtype=codes.dtype)
        attrs["flag_values"] = codes.astype(array.dtype)
        attrs["flag_meanings"] = " ".join("_".join(name.split()) or "_" for name in names)
    notes = list(layer.notes)
    if layer.imputed_cells:
        notes.append(f"Blanks were filled in {layer.imputed_cells:,} cells.")
    if notes:
        attrs["comment"] = " ".join(notes)
    return array.rename(layer.name).assign_attrs(attrs)
