"""What the map would be with other predictors, by the same fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.layer import ChangedLayers, Layer
from tracescape.core.periods import periods
from tracescape.core.target import Target
from tracescape.core.time import Time
from tracescape.grids.derived import derive_layer
from tracescape.grids.predictors import prepare_layer
from tracescape.grids.rivers.network import FlowNetwork
from tracescape.grids.rivers.upstream import upstream_layer
from tracescape.grids.settings import Imputation, Predictor
from tracescape.io import paging
from tracescape.io.rasters.classes import in_classes_of
from tracescape.io.writing import grid_file, write_geotiff
from tracescape.maps.model_map import Dissimilarity, ModelMap
from tracescape.maps.settings import Change


def changed_layers(
    changes: Mapping[str, Change],
    predictors: Mapping[str, Predictor],
    base: Sequence[Layer],
    grid: Grid,
    network: FlowNetwork | None,
    time: Time | None,
    imputation: Imputation,
) -> ChangedLayers:
    """The changed predictors, their upstream twins, and what is derived from them."""
    known = {layer.name: layer for layer in base}
    changed: dict[str, Layer] = {}
    winds = _changed_winds(changes, predictors)
    for name in {**changes, **winds}:
        change = changes.get(name, Change())
        predictor = change.applied_to(winds.get(name, predictors[name]))
        own = [known[name], *([known[f"{name}_upstream"]] if predictor.upstream else [])]
        if change.files() or name in winds:
            own = [prepare_layer(name, predictor, grid, time, imputation)]
            if network and predictor.upstream:
                own.append(upstream_layer(name, predictor, network, time, imputation))
            own[0] = in_classes_of(known[name], own[0])
        # Sums and means over a catchment scale as their parts do.
        for layer in own:
            scaled = paging.by_rows(partial(np.multiply, change.scale), layer.values)
            changed[layer.name] = replace(layer, values=scaled)
    for name, predictor in predictors.items():
        if predictor.derive and isinstance(predictor.source, str) and predictor.source in changed:
            source = changed[predictor.source]
            changed[name] = derive_layer(name, predictor.derive, grid, time, None, source)
    return ChangedLayers(changed)


def _changed_winds(
    changes: Mapping[str, Change], predictors: Mapping[str, Predictor]
) -> dict[str, Predictor]:
    """The wind speeds whose components change. They are computed from the files again."""
    winds = {}
    for name, wind in predictors.items():
        if wind.derive == "wind_speed" and changes.keys() & wind.sources:
            own = [(changes.get(source, Change()), predictors[source]) for source in wind.sources]
            east, north = (change.applied_to(component) for change, component in own)
            scales = tuple(change.scale for change, _ in own)
            update = {"source": None, "component_scales": scales}
            winds[name] = wind.with_components(east, north).model_copy(update=update)
    return winds


def write_scenario(
    name: str,
    base: ModelMap,
    other: ModelMap,
    dissimilarity: Dissimilarity,
    grid: Grid,
    time: Time | None,
    target: Target,
    netcdf: Path,
    geotiff: Path,
) -> None:
    """`base` is the study's own map, and `other` the scenario's."""
    what, unit = target.outcome.name, target.outcome.unit
    meaning = f"{what}: the scenario {name} minus the study's own map"

    def difference(some: slice, cells: slice) -> NDArray:
        return other.read("mean", some, cells) - base.read("mean", some, cells)

    with grid_file(netcdf, grid, title=meaning) as file:
        if time:
            file.add_time(periods(time))
        prediction = partial(other.read, "prediction")
        file.write_in_parts("prediction", prediction, long_name=f"predicted {what}", units=unit)
        file.write_in_parts("difference", difference, long_name=meaning, units=unit)
        applicable = dissimilarity.applicable
        file.write_in_parts("applicable", applicable, long_name="applicable", units="1")
    mean = base.cube.by_cells(lambda cells: difference(slice(None), cells).mean(0, dtype=float))
    write_geotiff(geotiff, grid, mean, meaning, unit)
