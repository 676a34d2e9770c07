"""A study's results as tables and maps, each read when it is asked for."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import xarray as xr

from tracescape.core.errors import suggest

_NAME_COLUMNS = (
    "station",
    "sample",
    "river",
    "region",
    "model",
    "predictor",
)  # "007" is not the number 7
_DATE_COLUMNS = ("time", "date")
_FORMULA_GUARD = r"^'(?=[=+\-@\t\r])"  # which `write_csv` puts before text such as "=A1"


class Results:
    """What a run brought up to date.

    `tables` holds DataFrames and `maps` holds xarray Datasets. Both are named by the file's path
    without its ending, as in `tables["validation/metrics"]`. `files` has the path of every result,
    and `report` that of the report, or None if the run stopped at an earlier target.
    """

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self.files = {name: folder / name for name in names}
        self.report = self.files.get("report.html")
        self.tables = LazyFiles(self.files, {".csv": _read_table})
        self.maps = LazyFiles(self.files, {".nc": _read_netcdf, ".tif": _read_geotiff})

    def __repr__(self) -> str:
        lines = [f"Results in {self.folder}"]
        for label, names in (("tables", self.tables), ("maps", self.maps)):
            if names:
                listed = f"  {label}: {', '.join(names)}"
                lines += textwrap.wrap(listed, 88, subsequent_indent="    ", break_on_hyphens=False)
        if self.report:
            lines.append(f"  report: {self.report}")
        return "\n".join(lines)


class LazyFiles[Content](Mapping[str, Content]):
    """The files whose endings have a reader. Each look-up reads the file anew."""

    def __init__(
        self, files: Mapping[str, Path], readers: Mapping[str, Callable[[Path], Content]]
    ) -> None:
        self._readers = readers
        self._files = {
            name.removesuffix(file.suffix): file
            for name, file in files.items()
            if file.suffix in readers
        }

    def __getitem__(self, name: str) -> Content:
        if name not in self._files:
            in_folders = [known for known in self._files if known.endswith(f"/{name}")]
            raise KeyError(f'There is no "{name}". {suggest(name, in_folders or self._files)}')
        file = self._files[name]
        return self._readers[file.suffix](file)

    def __contains__(self, name: object) -> bool:
        return name in self._files  # a Mapping would read the file to find out

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"LazyFiles({list(self)})"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


def _read_table(file: Path) -> pd.DataFrame:
    header = pd.read_csv(file, nrows=0).columns
    table = pd.read_csv(
        file,
        dtype=dict.fromkeys(_NAME_COLUMNS, "str"),
        keep_default_na=False,  # a region may be called NA
        na_values=[""],
        parse_dates=[name for name in _DATE_COLUMNS if name in header],
        date_format="ISO8601",
        low_memory=False,
    )
    for name in table.select_dtypes("str"):
        table[name] = table[name].str.replace(_FORMULA_GUARD, "", regex=True)
    return table


def _read_netcdf(file: Path) -> xr.Dataset:
    dataset = xr.open_dataset(file, decode_coords="all", decode_timedelta=False)
    if "crs" in dataset.coords:  # its value means nothing, but maps merge only if theirs agree
        dataset.coords["crs"] = ((), 0, dataset["crs"].attrs)
    return dataset


def _read_geotiff(file: Path) -> xr.Dataset:
    """With the axes that the NetCDF maps have. The variable of `rf.mean.tif` is `mean`."""
    with rasterio.open(file) as raster:
        values = raster.read(1, masked=True, out_dtype="float32").filled(np.nan)
        transform, crs, unit = raster.transform, raster.crs, raster.units[0]
    rows, columns = ("lat", "lon") if crs.is_geographic else ("y", "x")
    layer = xr.DataArray(
        values,
        dims=(rows, columns),
        coords={
            rows: transform.f + transform.e * (np.arange(values.shape[0]) + 0.5),
            columns: transform.c + transform.a * (np.arange(values.shape[1]) + 0.5),
            "crs": ((), 0, {"crs_wkt": crs.to_wkt()}),
        },
        attrs={"units": unit} if unit else {},
    )
    layer.encoding["grid_mapping"] = "crs"
    return layer.to_dataset(name=file.stem.split(".", 1)[-1])
