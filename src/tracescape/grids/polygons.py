"""Polygons on a grid."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import shapely
from numpy.typing import NDArray
from rasterio import Affine
from rasterio.features import rasterize

from tracescape.errors import UserError, listing, suggest
from tracescape.grids.geometry import bounds_in, parse_crs, same_crs
from tracescape.grids.grid import Frame, Grid
from tracescape.grids.raster import no_crs

_SUBCELLS = 4_000_000


def read_polygons(
    paths: list[Path],
    frame: Frame | None,
    crs: str | None,
    layer: str | None,
    attribute: str | None = None,
) -> gpd.GeoSeries:
    """The valid parts that lie in and around a frame, in its CRS, indexed by an attribute."""
    parts = [_read(path, crs, layer, attribute) for path in paths]
    return pd.concat([_around(part, frame) for part in parts] if frame else parts[:1])


def cells_inside(polygons: gpd.GeoSeries, frame: Frame) -> NDArray[np.bool_]:
    """Whether each cell's centre lies in any polygon."""
    if polygons.empty:
        return np.zeros(frame.shape, bool)
    return rasterize(polygons, frame.shape, transform=Affine(*frame.transform), dtype="uint8") > 0


def cover(polygon: shapely.Geometry, grid: Grid) -> tuple[NDArray, NDArray]:
    """The valid cells that a polygon overlaps, and the km² that it covers of each."""
    west, south, east, north = polygon.bounds
    rows = _span((grid.north - north) / grid.dy, (grid.north - south) / grid.dy, grid.shape[0])
    columns = _span((west - grid.west) / grid.dx, (east - grid.west) / grid.dx, grid.shape[1])
    if not rows or not columns:
        return np.array([], int), np.array([])
    split = int(np.clip(np.sqrt(_SUBCELLS / (len(rows) * len(columns))), 1, 50))
    at = Affine(*grid.window(rows, columns).transform) * Affine.scale(1 / split)
    shape = (len(rows) * split, len(columns) * split)
    hit = rasterize([polygon], shape, transform=at, dtype="uint8")
    if not hit.any():
        hit = rasterize([polygon], shape, transform=at, dtype="uint8", all_touched=True)
    share = (
        hit.reshape(len(rows), split, -1).sum(axis=1).reshape(len(rows), -1, split).sum(axis=2)
        / split**2
    )
    row, column = np.nonzero(share)
    index = grid.index_of(row + rows.start, column + columns.start)
    return index[index >= 0], (share[row, column] * grid.area_km2[index])[index >= 0]


def _span(first: float, last: float, size: int) -> range:
    return range(max(int(np.floor(first)), 0), min(int(np.ceil(last)), size))


def _read(path: Path, crs: str | None, layer: str | None, attribute: str | None) -> gpd.GeoSeries:
    try:
        layers = [name for name, kind in pyogrio.list_layers(path) if kind]
        if layer not in layers and (layer or len(layers) > 1):
            raise UserError(f"Name the layer of {path.name} to read. {listing(layers)}")
        table = pyogrio.read_dataframe(path, layer=layer)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise UserError(f"{path.name} cannot be read as polygons: {error}") from None
    if attribute and attribute not in table:
        raise UserError(
            f'{path.name} has no attribute "{attribute}". {suggest(attribute, table.columns[:-1])}'
        )
    if not (crs or table.crs):
        raise no_crs(path.name)
    shapes = table.geometry.set_crs(parse_crs(crs) if crs else table.crs, allow_override=True)
    shapes = shapes.set_axis(table[attribute]) if attribute else shapes
    return _valid(shapes)


def _valid(shapes: gpd.GeoSeries) -> gpd.GeoSeries:
    shapes = shapes[shapes.geom_type.isin(["Polygon", "MultiPolygon", "GeometryCollection"])]
    shapes = shapes.make_valid(method="structure", keep_collapsed=False)
    return shapes[~shapes.is_empty]


def _around(shapes: gpd.GeoSeries, frame: Frame) -> gpd.GeoSeries:
    """Clipped before they are projected, since far-off polygons may not survive a projection."""
    crs = shapes.crs.to_wkt()
    west, south, east, north = bounds_in(frame, crs)
    if not np.isfinite([west, south, east, north]).all():
        west, south, east, north = shapes.total_bounds
    margin = min(max(east - west, north - south) / 50, (north - south) / 2)
    shifts = (-360, 0, 360) if shapes.crs.is_geographic else (0,)
    box = (west - margin, south - margin, east + margin, north + margin)
    shapes = pd.concat([_valid(shapes.translate(shift).clip_by_rect(*box)) for shift in shifts])
    if same_crs(crs, frame.crs):
        return shapes
    shapes = _valid(shapes.segmentize(margin / 4).to_crs(frame.crs))
    return _around(shapes, frame) if frame.geographic else shapes
