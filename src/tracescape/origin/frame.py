"""Assigning samples from Python, with tables and arrays in place of files."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from tracescape.core.errors import suggest
from tracescape.grids.arrays import Given, file_keys, scratch_folder, settings_from
from tracescape.grids.outlining import read_zones
from tracescape.io.rasters import xarrays
from tracescape.origin.assignment import MEANINGS, assign, assign_each, tabulate
from tracescape.origin.calibrated import Calibrated
from tracescape.origin.posterior import Assigner
from tracescape.origin.settings import Correlations, Origin

type GivenTable = pd.DataFrame | str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Assignment:
    """The tables that a study of origin writes. `maps` works out the samples' maps when asked."""

    assignments: pd.DataFrame
    regions: pd.DataFrame
    calibration: pd.DataFrame
    validation: pd.DataFrame
    rejected: pd.DataFrame
    _assigner: Assigner
    _values: dict[str, NDArray]  # by sample

    def maps(self, *samples: object) -> xr.Dataset:
        """`posterior`, `region_50` and `region_90` of the named samples, or of all."""
        names, grid = list(map(str, samples or self._values)), self._assigner.area.grid
        for name in names:
            if name not in self._values:
                raise KeyError(f'There is no sample "{name}". {suggest(name, self._values)}')
        found = [assign(self._assigner, self._values[name], []).maps for name in names]
        maps = xr.Dataset(coords={"sample": names})
        for key, meaning in MEANINGS.items():
            values = np.array([own[key] for own in found], np.float32)
            array = xarrays.to_array(values, grid, xarrays.axes_of(grid), ("sample",))
            maps[key] = (array if key == "posterior" else array == 1).assign_attrs(
                long_name=meaning
            )
        return maps

    def __repr__(self) -> str:
        return f"Assignment of {len(self._values):,} samples\n{self.assignments}"


def assign_origin(
    unknown: GivenTable,
    isoscapes: Mapping[str, Mapping[str, Any]],
    known: GivenTable | None = None,
    *,
    prior: Given | None = None,
    mask: Given | None = None,
    regions: Mapping[str, Any] | None = None,
    correlations: Correlations | None = None,
    seed: int = 0,
) -> Assignment:
    """Find where samples came from, as a study with `kind: origin` does.

    Parameters
    ----------
    unknown
        The samples to assign, with `sample` and a column for each tracer: a DataFrame, a file, or
        the keys of that section of a study.
    isoscapes
        For each tracer, its `mean`, its `sd` and any `calibration`. The first two are DataArrays,
        files or keys such as `path` and `variable`, and `sd` may be one number.
    known
        Samples with `lat`, `lon` and perhaps `station` too, which calibrate and validate. Without
        them or a `calibration`, samples are taken to equal the isoscape, as water does.
    prior, mask
        How likely an origin is beforehand for each unit of area, and where it is possible.
    regions
        The `path` of polygons to give the odds of, and the attribute that has their `name`.
    correlations
        Between two tracers' errors, as `{"d2H": {"d18O": 0.8}}`. By default they are estimated.

    Returns
    -------
    Assignment
        With the DataFrames `assignments`, `regions`, `calibration`, `validation` and `rejected`.
        Its method `maps` gives the posterior and the regions of any samples as a Dataset.

    Examples
    --------
    >>> import pandas as pd, xarray as xr
    >>> cells = {"lat": [40.0, 45.0, 50.0], "lon": [0.0, 5.0]}
    >>> d2h = xr.DataArray([[-30, -35], [-50, -55], [-70, -75]], cells)
    >>> water = pd.DataFrame({"sample": ["spring", "bottle"], "d2H": [-54, -120]})
    >>> found = assign_origin(water, {"d2H": {"mean": d2h, "sd": 3}})
    >>> found.assignments[["sample", "lat", "lon", "fits"]]
       sample   lat  lon   fits
    0  spring  45.0  5.0   True
    1  bottle  50.0  5.0  False
    >>> round(found.maps("spring").posterior.sel(lat=45, lon=5).item(), 2)
    0.7
    """
    if isinstance(mask, xr.DataArray) and mask.dtype == bool:
        mask = mask.where(mask)
    given = {"unknown": unknown, "known": known, "prior": prior, "mask": mask, "regions": regions}
    with scratch_folder() as folder:
        keys = {name: _as_keys(part, folder / name) for name, part in given.items()}
        keys["isoscapes"] = {
            tracer: {key: _as_keys(part, folder / f"{key}{number}") for key, part in own.items()}
            for number, (tracer, own) in enumerate(isoscapes.items())
        }
        settings = settings_from(Origin, keys | {"correlations": correlations or {}, "seed": seed})
        if any(isoscape.study for isoscape in settings.isoscapes.values()):
            raise ValueError("An isoscape from a `study` needs a study file. Use `run` for it.")
        calibrated = Calibrated.of(settings)
        area, samples = calibrated.area, calibrated.unknown
        assert samples
        zones = read_zones(settings.regions, area.grid).regions if settings.regions else []
    for caution in calibrated.tally.cautions:
        warnings.warn(caution, stacklevel=2)
    assigner = Assigner(calibrated.model, area)
    return Assignment(
        *tabulate(assign_each(assigner, samples.values, zones), samples, area, zones),
        calibrated.calibration,
        calibrated.validation,
        calibrated.rejected,
        assigner,
        dict(zip(samples.used["sample"], samples.values, strict=True)),
    )


def _as_keys(given: Any, stem: Path) -> Any:
    """Tables and arrays go through files, so that they are understood as a study's are."""
    if isinstance(given, pd.DataFrame):
        path = stem.with_suffix(".csv")
        given.to_csv(path, index=given.index.name is not None)
        return {"path": str(path), "decimal": "."}
    if isinstance(given, xr.DataArray):
        return file_keys(given, stem.with_suffix(".nc"))
    if isinstance(given, Mapping):
        return {key: _as_keys(part, stem) for key, part in given.items()}
    return fspath(given) if isinstance(given, PathLike) else given
