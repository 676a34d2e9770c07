"""The one raster reader: any format, and several files or variables as one `Raster`."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tarfile import TarError
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.settings import is_store
from tracescape.io.rasters.archives import first_bytes, is_archive, members_of
from tracescape.io.rasters.blanks import refuse_undeclared
from tracescape.io.rasters.dating import dated, in_order_of_time
from tracescape.io.rasters.era5 import with_accumulations
from tracescape.io.rasters.gdal_file import band_names, open_gdal
from tracescape.io.rasters.joining import in_sequence, mosaic, on_one_grid, require_one_grid
from tracescape.io.rasters.names import dates_in_names
from tracescape.io.rasters.netcdf_file import open_netcdf
from tracescape.io.rasters.raster import NoSuchVariable, Raster, several_variables
from tracescape.io.rasters.settings import GeoFile, LayerFile
from tracescape.io.rasters.willmott_matsuura import is_year_file, open_year

_NETCDF = (".nc", ".nc4", ".cdf", ".netcdf", ".he5", ".h5", ".hdf5")
_NETCDF_SIGNATURES = (b"\x89HDF", b"CDF\x01", b"CDF\x02", b"CDF\x05")
_TABLES = (".csv", ".tsv", ".xlsx", ".xls")


def open_raster(settings: GeoFile, first_layer: bool = False) -> Raster:
    """Open a layer without reading its values. With `first_layer`, any variable or band will do."""
    if settings.layer:
        raise UserError(
            f"`layer` is for polygons, and {settings.files()[0].name} is a raster. Name its band "
            "or variable with `variable`."
        )
    files = settings.files()
    # Only the extent of a first layer matters, and files that differ by their dates share theirs.
    is_one_series = first_layer and _differ_by_date(files, settings)
    rasters: dict[Path, Raster] = {}
    for file in files[:1] if is_one_series else files:
        if is_archive(file):
            rasters |= _open_archive(file, settings, first_layer)
        else:
            rasters[file] = _open_file(file, settings, first_layer)
    tiles: list[list[Path]] = []
    for path, raster in rasters.items():
        tile = next((tile for tile in tiles if on_one_grid(rasters[tile[0]], raster)), None)
        if tile:
            tile.append(path)
        else:
            tiles.append([path])
    if first_layer:
        return mosaic([replace(rasters[tile[0]], times=None) for tile in tiles])
    return mosaic([_series(in_order_of_time(tile), rasters, settings) for tile in tiles])


def _differ_by_date(files: list[Path], settings: GeoFile) -> bool:
    """The numbers of tiles can look like dates, so the first two files must bear it out."""
    if len(files) < 3 or is_archive(files[0]):
        return False
    if dates_in_names([file.stem for file in files]) is None:
        return False
    return on_one_grid(*(_open_file(file, settings, True) for file in files[:2]))


def _series(paths: list[Path], rasters: dict[Path, Raster], settings: GeoFile) -> Raster:
    raster = in_sequence([rasters[path] for path in paths])
    if not isinstance(settings, LayerFile):
        return raster
    raster = with_accumulations(raster, is_unit_stated=bool(getattr(settings, "unit", None)))
    is_undated = raster.count > 1 and raster.times is None
    is_gdal = len(paths) == 1 and not _is_netcdf(paths[0])
    return dated(raster, settings, paths, band_names(paths[0]) if is_undated and is_gdal else [])


def _open_archive(path: Path, settings: GeoFile, first_layer: bool) -> dict[Path, Raster]:
    """The members that hold the variable. ERA5 has one for each way of treating time."""
    with _naming(path):
        members = members_of(path, settings.sheet if isinstance(settings, LayerFile) else None)
    rasters: dict[Path, Raster] = {}
    others: list[str] = []
    for member in members:
        try:
            rasters[member] = _open_file(member, settings, first_layer)
        except NoSuchVariable as error:
            others += error.choices
    if not rasters:
        wanted = " and ".join(settings.variable or ())
        raise NoSuchVariable(path.name, wanted, list(dict.fromkeys(others)))
    variables = list(dict.fromkeys(raster.variable for raster in rasters.values()))
    if variables[1:] and not first_layer:
        raise several_variables(path.name, variables)
    first = next(iter(rasters.values()))
    return {m: r for m, r in rasters.items() if r is first or not _is_copy(r, first, path.name)}


def _is_copy(raster: Raster, first: Raster, label: str) -> bool:
    if raster.times is None or first.times is None or not on_one_grid(raster, first):
        return False
    if not np.array_equal(raster.times, first.times):
        return False
    rows, columns = map(range, first.frame.shape)
    for step in range(first.count):
        window = slice(step, step + 1), rows, columns
        if not np.array_equal(raster.read(*window), first.read(*window), equal_nan=True):
            raise UserError(
                f'{label} holds "{first.variable}" twice for the same dates. Set `sheet` to '
                f"{first.label} or to {raster.label}."
            )
    return True


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, EOFError, zlib.error, BadZipFile, TarError) as error:
        cause = error.__cause__ or error
        raise UserError(
            f"{path.name} cannot be read; it may be damaged or cut short: {cause}"
        ) from None


def _open_file(path: Path, settings: GeoFile, first_layer: bool) -> Raster:
    names: Sequence[str | None] = settings.variable or (None,)
    screen = settings.screen if isinstance(settings, LayerFile) else {}
    with _naming(path):
        parts = [_open_variable(path, name, settings, first_layer) for name in names]
        as_stated = settings.model_copy(update={"nodata": None})
        conditions = [_open_variable(path, name, as_stated, first_layer) for name in screen]
    require_one_grid(parts + conditions)
    if len({part.count for part in parts + [c for c in conditions if c.count > 1]}) > 1:
        raise UserError(f"{path.name}: the variables that are used together differ in their steps.")

    def reader(*slices: slice) -> NDArray:
        with _naming(path):
            layers = [part.reader(*slices) for part in parts]
            if settings.refuses_undeclared_blanks:
                for layer in layers:
                    refuse_undeclared(layer, path.name, settings.nodata)
            for condition, (least, most) in zip(conditions, screen.values(), strict=True):
                values = condition.reader(
                    slices[0] if condition.count > 1 else slice(1), *slices[1:]
                )
                # A blank condition fails, since nothing vouches for the value.
                passes = values == np.clip(values, least, most)
                layers = [np.where(passes, layer, np.nan) for layer in layers]
        if len(layers) == 1:
            return layers[0]
        # A sum is blank only where all its parts are.
        return np.where(np.isnan(layers).all(axis=0), np.nan, np.nansum(layers, axis=0))

    return replace(parts[0], reader=reader)


def _open_variable(path: Path, name: str | None, settings: GeoFile, first_layer: bool) -> Raster:
    if _is_netcdf(path):
        return open_netcdf(path, name, settings, first_layer)
    if is_year_file(path.name):
        return open_year(path, settings.nodata)
    if isinstance(settings, LayerFile) and (settings.columns.value or _suffix(path) in _TABLES):
        from tracescape.io.rasters.table_file import open_table  # pandas, which few layers need

        return open_table(path, settings, settings.crs, settings.nodata)
    return open_gdal(path, name, settings, first_layer)


def _is_netcdf(path: Path) -> bool:
    """A download may have no suffix. KEA and BAG are HDF5 files that only GDAL understands."""
    if _suffix(path) in (".kea", ".bag"):
        return False
    return _suffix(path) in _NETCDF or is_store(path) or first_bytes(path) in _NETCDF_SIGNATURES


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
