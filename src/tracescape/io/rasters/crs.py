"""Coordinate systems, and the positions and areas of cells."""

from functools import cache

import numpy as np
import pyproj
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Frame, Grid

WGS84 = "EPSG:4326"
_SEMI_MINOR_KM, _ECCENTRICITY = 6356.752314245, 0.0818191908426


@cache
def parse_crs(text: str) -> pyproj.CRS:
    try:
        return pyproj.CRS(text)
    except pyproj.exceptions.CRSError:
        raise UserError(f'`crs`: "{text}" is no known CRS, as EPSG:4326 is.') from None


def vertical_unit(crs: str) -> str:
    """The name of the unit of heights, if the CRS has one."""
    return next((axis.unit_name for axis in parse_crs(crs).axis_info if axis.direction == "up"), "")


def make_frame(crs: str, west: float, north: float, dx: float, dy: float, shape: tuple) -> Frame:
    known = parse_crs(crs)
    numbers = (float(west), float(north), float(dx), float(dy))
    return Frame(known.to_wkt(), known.is_geographic, *numbers, (int(shape[0]), int(shape[1])))


@cache
def transformer(source: str, target: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(parse_crs(source), parse_crs(target), always_xy=True)


@cache
def same_crs(one: str, other: str) -> bool:
    return parse_crs(one).equals(parse_crs(other), ignore_axis_order=True)


def bounds_in(frame: Frame, crs: str) -> tuple[float, float, float, float]:
    """A frame's bounds in another CRS. Across the date line, east passes 180."""
    if same_crs(frame.crs, crs):
        return frame.bounds
    west, south, east, north = transformer(frame.crs, crs).transform_bounds(*frame.bounds, 101)
    if east < west:
        east += 360
    return west, south, east, north


def centres(frame: Frame, cells: NDArray, crs: str = WGS84) -> tuple[NDArray, NDArray]:
    """x and y (or longitude and latitude) of cells, given by flat index."""
    row, column = np.divmod(cells, frame.shape[1])
    x, y = frame.x[column], frame.y[row]
    return (x, y) if same_crs(frame.crs, crs) else transformer(frame.crs, crs).transform(x, y)


def on_the_earth(frame: Frame, cells: NDArray) -> NDArray:
    """Without those that lie outside the outline of a world map, such as Mollweide's corners."""

    def is_real(some: NDArray) -> NDArray:
        x, _ = transformer(WGS84, frame.crs).transform(*centres(frame, some))
        return np.abs(x - frame.x[some % frame.shape[1]]) < frame.dx

    rows, columns = frame.shape
    corners = np.array([0, columns - 1, (rows - 1) * columns, rows * columns - 1])
    return cells if frame.geographic or is_real(corners).all() else cells[is_real(cells)]


def area_from_equator(latitude: NDArray) -> NDArray[np.float64]:
    """km² for each radian of longitude, negative in the south."""
    sine = _ECCENTRICITY * np.sin(np.radians(latitude.clip(-90, 90)))
    return (sine / (1 - sine**2) + np.arctanh(sine)) / (2 * _ECCENTRICITY) * _SEMI_MINOR_KM**2


def cell_areas(frame: Frame) -> NDArray[np.float64]:
    """km² on the ground, in an array that broadcasts to the frame's shape."""
    if frame.geographic:
        edges = frame.north - frame.dy * np.arange(frame.shape[0] + 1)
        return (-np.diff(area_from_equator(edges)) * np.radians(frame.dx))[:, None]
    crs = parse_crs(frame.crs)
    on_map = frame.dx * frame.dy * (crs.axis_info[0].unit_conversion_factor / 1000) ** 2
    # A projection's scale varies slowly, so it is interpolated from a coarse net.
    net_x, net_y = (np.linspace(axis[0], axis[-1], 33) for axis in (frame.x, frame.y))
    projection = pyproj.Proj(crs)
    x, y = np.meshgrid(net_x, net_y)
    factors = projection.get_factors(*projection(x, y, inverse=True))
    scale = np.where(np.isfinite(factors.areal_scale), factors.areal_scale, 1.0)
    down, across = (_interpolation(size, 33) for size in frame.shape)
    return on_map / (down @ scale @ across.T)


def areas_at(frame: Frame, cells: NDArray) -> NDArray[np.float64]:
    row, column = np.divmod(cells, frame.shape[1])
    return np.broadcast_to(cell_areas(frame), frame.shape)[row, column]


def make_grid(frame: Frame, cells: NDArray) -> Grid:
    lon, lat = centres(frame, cells)
    place = (frame.crs, frame.geographic, frame.west, frame.north, frame.dx, frame.dy, frame.shape)
    return Grid(*place, cells, lat, lon, areas_at(frame, cells))


def _interpolation(size: int, knots: int) -> NDArray:
    return (1 - np.abs(np.linspace(0, knots - 1, size)[:, None] - np.arange(knots))).clip(min=0)
