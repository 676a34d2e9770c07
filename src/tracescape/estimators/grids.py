"""Predicting for an xarray Dataset, in blocks that keep each predictor at its own resolution."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.block import Block, Column
from tracescape.core.datasets import positions
from tracescape.core.errors import UserError, suggest
from tracescape.core.parallel import chunks
from tracescape.core.periods import Dates
from tracescape.core.schema import Schema, as_dates

if TYPE_CHECKING:  # slow to import, and the workflow's jobs pass no Dataset
    import xarray as xr

_VALUES_AT_ONCE = 2**21


def predict_dataset(
    dataset: xr.Dataset,
    schema: Schema,
    may_be_blank: NDArray[np.bool_],
    names: list[str],
    predict: Callable[[Block], NDArray],
) -> xr.Dataset:
    """`predict` gives `[name, place, period]`, and `may_be_blank` is by predictor."""
    import xarray as xr

    if isinstance(dataset, xr.DataArray):
        own_name = next(iter(schema.predictors), "grid") if dataset.name is None else dataset.name
        dataset = dataset.to_dataset(name=own_name)
    if not isinstance(dataset, xr.Dataset):
        raise UserError("`predict_grid` takes an xarray Dataset. For a DataFrame, use `predict`.")
    for name in schema.predictors:
        if name not in dataset.variables:
            advice = suggest(str(name), dataset.data_vars)
            raise UserError(f'The Dataset lacks the predictor "{name}". {advice}')
    time_dims, times = _time_axis(dataset, schema)
    lat, lon = _cells(dataset, schema, time_dims)
    columns = [
        _column(dataset[name], schema, lat.sizes, time_dims, len(times))
        for name in schema.predictors
    ]
    whole = Block(columns, lat.to_numpy().ravel(), lon.to_numpy().ravel(), times[None])
    needed = np.flatnonzero(~may_be_blank).tolist()
    fields = _predict_valid(whole, needed, len(names), predict)

    dims = (*time_dims, *lat.dims)
    shape = [dataset.sizes[dim] for dim in dims]
    coords = {name: coord for name, coord in dataset.coords.items() if set(coord.dims) <= set(dims)}
    maps = xr.Dataset(
        {name: (dims, values.reshape(shape)) for name, values in zip(names, fields, strict=True)},
        coords,
    )
    for source in dataset.data_vars.values():
        if mapping := source.encoding.get("grid_mapping", source.attrs.get("grid_mapping")):
            if mapping in dataset.variables:
                maps.coords[mapping] = dataset.variables[mapping]
            for name in names:
                maps[name].encoding["grid_mapping"] = mapping
    return maps


def _predict_valid(
    whole: Block, needed: list[int], count: int, predict: Callable[[Block], NDArray]
) -> NDArray[np.float32]:
    """`[field, period, cell]`, blank where one of the `needed` columns is."""
    cells, periods = whole.shape
    fields = np.full((count, periods, cells), np.nan, np.float32)
    for part in chunks(cells, _VALUES_AT_ONCE // periods):
        block = whole.places(part)
        is_blank = np.zeros(block.shape, bool)
        for column in needed:
            is_blank |= np.isnan(block.columns[column].values)[:, block.columns[column].steps]
        if len(valid := np.flatnonzero(~is_blank.all(axis=1))):
            values = np.where(is_blank[valid], np.nan, predict(block.places(valid)))
            fields[:, :, part.start + valid] = values.transpose(0, 2, 1)
    return fields


def _time_axis(dataset: xr.Dataset, schema: Schema) -> tuple[tuple[Hashable, ...], Dates]:
    """The dimension of time, if there is one, and the date of each period."""
    name = next((name for name in (schema.time, "time") if name in dataset.variables), None)
    if name is None:
        if schema.time is not None:
            raise UserError(f'The model knows "{schema.time}", so the Dataset needs that too.')
        return (), np.array(["NaT"], "datetime64[D]")
    axis = dataset.variables[name]
    if schema.time is None:
        return axis.dims, np.full(axis.size, "NaT", "datetime64[D]")
    stamps = pd.Series(axis.to_numpy().ravel(), name=name)
    # Dates of other calendars are read by their year, month and day.
    return axis.dims, as_dates(stamps.astype(str) if stamps.dtype == object else stamps)


def _cells(
    dataset: xr.Dataset, schema: Schema, time_dims: tuple[Hashable, ...]
) -> tuple[xr.Variable, xr.Variable]:
    import xarray as xr

    if schema.lat is not None and schema.lon is not None:
        return positions(dataset, schema.lat, schema.lon)
    dims = {dim: None for name in schema.predictors for dim in dataset[name].dims}
    sizes = {dim: dataset.sizes[dim] for dim in dims if dim not in time_dims}
    nowhere = xr.Variable(tuple(sizes), np.full(tuple(sizes.values()), np.nan))
    return nowhere, nowhere


def _column(
    array: xr.DataArray,
    schema: Schema,
    cells: dict[Hashable, int] | xr.core.utils.Frozen,
    time_dims: tuple[Hashable, ...],
    periods: int,
) -> Column:
    extra = [dim for dim in array.dims if dim not in (*cells, *time_dims)]
    if any(array.sizes[dim] > 1 for dim in extra):
        raise UserError(f'"{array.name}" has the further dimension "{extra[0]}". Select one of it.')
    variable = array.variable.squeeze(extra)
    own_time = {dim: variable.sizes[dim] for dim in time_dims if dim in variable.dims}
    stored = variable.set_dims({**cells, **own_time}).to_numpy()
    values = pd.Series(stored.ravel(), name=array.name)
    if array.name in schema.classes:
        is_blank = values.isna().to_numpy()
        numbers = np.where(
            is_blank, np.nan, schema.numbers(array.name, _named(values, array, schema))
        )
    else:
        numbers = schema.numbers(array.name, values)
    steps = np.arange(periods) if own_time else np.zeros(periods, np.int64)
    return Column(numbers.astype(np.float32, copy=False).reshape(-1, steps.max() + 1), steps)


def _named(codes: pd.Series, array: xr.DataArray, schema: Schema) -> pd.Series:
    """Where training had the names of classes and a map has their CF flags, the names."""
    meanings = str(array.attrs.get("flag_meanings", "")).split()
    known = {str(name).replace(" ", "_"): name for name in schema.classes[array.name]}
    if not known.keys() & set(meanings):
        return codes
    return codes.map(dict(zip(array.attrs["flag_values"], map(known.get, meanings), strict=True)))
