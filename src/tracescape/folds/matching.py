"""Observations matched to their cells' predictors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tracescape.errors import UserError
from tracescape.folds.samples import Samples
from tracescape.grids.layer import Layer


def match_predictors(
    values: pd.DataFrame,
    stations: pd.DataFrame,
    layers: Sequence[Layer],
    at_stations: Mapping[str, str],
) -> Samples:
    """`at_stations` names, by layer, a station column that replaces the cell's value."""
    at = stations.set_index("station").loc[values.station]
    cell, time = at.cell.to_numpy(), values.time.to_numpy().astype("datetime64[D]")
    x = np.column_stack([layer.at(cell, time) for layer in layers])
    for i, layer in enumerate(layers):
        if layer.name in at_stations:
            own = at[at_stations[layer.name]].to_numpy(float)
            if np.isnan(own).all():
                raise UserError(
                    f"predictors.{layer.name}.at_stations: no station has a number for "
                    f'"{at_stations[layer.name]}".'
                )
            x[:, i] = np.where(np.isnan(own), x[:, i], own)
    return Samples(
        tuple(layer.name for layer in layers),
        tuple(layer.categorical for layer in layers),
        x,
        values.value.to_numpy(float),
        values.station.to_numpy(str),
        cell,
        at.lat.to_numpy(),
        at.lon.to_numpy(),
        time,
    )
