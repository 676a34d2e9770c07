"""The one inner form of a raster: north-up, float, NaN where blank, and read by window."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError, listing, suggest
from tracescape.core.grid import Frame
from tracescape.core.periods import Dates
from tracescape.io.rasters.crs import make_frame

# Reads `[step, row, column]` as the file stores them, for slices of each. Long class codes are
# still exact here, and `Raster.read` rounds them.
Reader = Callable[[slice, slice, slice], NDArray]
_HANDLES: WeakSet[Any] = WeakSet()
_CACHE_CLEARERS: list[Callable[[], None]] = []


@dataclass(frozen=True)
class Axis:
    """Evenly spaced, ascending cells, and the file's own index of each."""

    start: float  # the first cell's outer edge
    step: float
    index: NDArray[np.int64]


@dataclass(frozen=True)
class Raster:
    label: str
    frame: Frame
    rows: NDArray[np.int64]  # the file's index of each row of the frame
    columns: NDArray[np.int64]
    reader: Reader
    count: int = 1  # of steps
    times: Dates | None = None
    is_normal: bool = False
    unit: str = ""
    class_names: tuple[str, ...] = ()  # where the file holds text, the name of each code
    spans: Dates | None = None  # step × (start, end), where the file states them
    blank_marks: tuple[float, ...] = ()  # the stored numbers that the file declares blank
    variable: str = ""  # its name, where the file has one
    step_type: str = ""  # in files from ECMWF: how a step's value was gathered over time

    def read(self, steps: slice, rows: range, columns: range) -> NDArray[np.float32]:
        """A window. Beyond the edges it is blank, except that longitudes wrap around."""
        row = np.arange(rows.start, rows.stop)
        column = np.arange(columns.start, columns.stop)
        if self.frame.geographic:
            column %= max(round(360 / self.frame.dx), len(self.columns))
        in_rows = np.flatnonzero((row >= 0) & (row < len(self.rows)))
        in_columns = np.flatnonzero((column >= 0) & (column < len(self.columns)))
        count = len(range(self.count)[steps])
        shape = (count, len(row), len(column))
        if not len(in_rows) or not len(in_columns):
            return np.full(shape, np.nan, np.float32)
        file_rows, file_columns = self.rows[row[in_rows]], self.columns[column[in_columns]]
        # Each side of a seam is read by itself, and not all that lies between.
        seams = np.flatnonzero((np.abs(np.diff(file_columns)) > 1) | (np.diff(in_columns) > 1)) + 1
        parts = []
        for run in np.split(np.arange(len(in_columns)), seams):
            stored = self.reader(steps, _span(file_rows), _span(file_columns[run]))
            parts.append((run, stored[:, _picker(file_rows)][:, :, _picker(file_columns[run])]))
        if (whole := parts[0][1]).shape == shape:
            return whole.astype(np.float32, copy=False)
        window = np.full(shape, np.nan, np.float32)
        for run, stored in parts:
            window[:, _span(in_rows), _span(in_columns[run])] = stored
        return window

    def nearest_turn(self, longitude: float) -> Raster:
        """Moved by whole turns, to lie as near a longitude as it can.

        Wrapping by columns alone would shift cells whose width does not divide 360.
        """
        west, _, east, _ = self.frame.bounds
        turns = round((longitude - (west + east) / 2) / 360) if self.frame.geographic else 0
        return replace(self, frame=replace(self.frame, west=west + 360 * turns))

    def with_amounts_shared(self) -> Raster:
        """Where uneven cells are cut into even ones, each piece takes its share of an amount."""
        down, across = np.bincount(self.rows), np.bincount(self.columns)
        if down.max() == across.max() == 1:
            return self

        def reader(steps: slice, rows: slice, columns: slice) -> NDArray:
            pieces = np.outer(down[rows], across[columns]).clip(min=1)
            return self.reader(steps, rows, columns) / pieces

        return replace(self, reader=reader)

    def converted(self, convert: Callable[[NDArray], NDArray]) -> Raster:
        """With its class codes turned into other numbers, before any is rounded."""
        return replace(self, reader=lambda *slices: convert(self.reader(*slices)), class_names=())

    def read_whole(self) -> NDArray[np.float32]:
        """The first step."""
        return self.read(slice(0, 1), *map(range, self.frame.shape))[0]


def regular_axis(
    centres: NDArray, label: str, is_longitude: bool = False, widths: NDArray | None = None
) -> Axis:
    """The even axis of some cell centres, in whatever order the file has them.

    Without `widths`, cells meet halfway between their centres.
    """
    index = np.argsort(centres)
    ordered = np.asarray(centres, float)[index]
    if len(ordered) < 2 or not (np.diff(ordered) > 0).all():
        raise UserError(f"{label} needs at least two distinct coordinates along each axis.")
    spacing = np.median(np.diff(ordered))
    if is_longitude:
        once = ordered < ordered[0] + 360 - spacing / 2
        index, ordered = index[once], ordered[once]
        # A region across the seam, such as Europe in 0 to 360, starts after its widest gap.
        gaps = np.diff(ordered, prepend=ordered[-1] - 360)
        if (first := int(gaps.argmax())) and gaps[first] > 10 * spacing:
            ordered[first:] -= 360
            index, ordered = np.roll(index, -first), np.roll(ordered, -first)
    step = (ordered[-1] - ordered[0]) / (len(ordered) - 1)
    is_even = np.abs(ordered - np.linspace(ordered[0], ordered[-1], len(ordered))).max() < step / 20
    if is_even and (widths is None or np.ptp(widths) < step / 10):
        # Coordinates in single precision, or Gaussian ones, are a little off the even axis.
        whole = 360 / round(360 / step) if step < 90 else step
        step = whole if abs(whole - step) * len(ordered) < step / 100 else step
        return Axis((ordered[0] + ordered[-1] - step * len(ordered)) / 2, step, index)
    if widths is None:
        gaps = np.diff(ordered)
        inner = ordered[:-1] + gaps / 2
        edges = np.r_[ordered[0] - gaps[0] / 2, inner, ordered[-1] + gaps[-1] / 2]
    else:
        lower, upper = ordered - widths[index] / 2, ordered + widths[index] / 2
        edges = np.r_[lower[0], (upper[:-1] + lower[1:]) / 2, upper[-1]]
    return _cut_evenly(edges, index)


def axis_from_edge(edge: float, step: float, size: int) -> Axis:
    index = np.arange(size)
    return Axis(edge, step, index) if step > 0 else Axis(edge + step * size, -step, index[::-1])


def lattice(positions: NDArray, label: str) -> tuple[Axis, NDArray]:
    """The even axis that the positions lie on, which they need not fill, and each one's cell."""
    present = np.unique(positions)
    if len(present) > 1:
        gaps = np.diff(present)
        cells = np.round(gaps / np.median(gaps[gaps < 1.5 * gaps.min()])).sum()
        step = (present[-1] - present[0]) / cells
        place = (positions - present[0]) / step
        if cells < 1e6 and np.abs(place - place.round()).max() < 0.1:
            axis = Axis(present[0] - step / 2, step, np.arange(int(cells) + 1))
            return axis, place.round().astype(int)
    raise UserError(f"{label}: the positions do not lie on a regular grid.")


def _cut_evenly(edges: NDArray, index: NDArray) -> Axis:
    """Uneven cells as small even ones, which keep the edges in place if a few cuts can."""
    steps = np.diff(edges).min() / np.arange(4, 11)
    places = (edges - edges[0]) / steps[:, None]
    keeps_edges = np.abs(places - places.round()).max(axis=1) < 0.01
    step = steps[keeps_edges.argmax()]
    small = np.arange(edges[0] + step / 2, edges[-1], step)
    return Axis(edges[0], step, index[np.searchsorted(edges[1:-1], small)])


def on_axes(x: Axis, y: Axis, crs: str) -> tuple[Frame, NDArray, NDArray]:
    """The frame, rows and columns of a `Raster`."""
    north = y.start + y.step * len(y.index)
    frame = make_frame(crs, x.start, north, x.step, y.step, (len(y.index), len(x.index)))
    return frame, y.index[::-1], x.index


def keep_open[T](open_file: Callable[[Path], T]) -> Callable[[Path], T]:
    """Reuse the last few handles. A layer may have more files than a process may hold open."""

    @lru_cache(maxsize=4)
    def opened(path: Path, version: int) -> T:
        handle = open_file(path)
        _HANDLES.add(handle)
        return handle

    _CACHE_CLEARERS.append(opened.cache_clear)
    return lambda path: opened(path, path.stat().st_ctime_ns)


def close_files() -> None:
    """Close what `keep_open` holds. A raster that is read again opens its file anew."""
    handles = list(_HANDLES)
    _HANDLES.clear()
    for clear in _CACHE_CLEARERS:
        clear()
    for handle in handles:
        handle.close()


def require_degrees(y: Axis, label: str) -> None:
    if abs(y.start) > 100:
        raise UserError(f"{label} has coordinates that are not degrees. Check its `crs`.")


class NoSuchVariable(UserError):
    def __init__(self, label: str, name: str, choices: list[str]) -> None:
        super().__init__(f'{label} has no variable "{name}". {suggest(name, choices)}')
        self.choices = choices


def several_variables(label: str, choices: list[str]) -> UserError:
    return UserError(f"{label} has several variables. Set `variable`. {listing(choices)}")


def no_crs(label: str) -> UserError:
    return UserError(f"{label} states no CRS. Set `crs` beside its `path`, such as EPSG:4326.")


def _span(index: NDArray) -> slice:
    return slice(int(index.min()), int(index.max()) + 1)


def _picker(index: NDArray) -> slice | NDArray:
    """What takes `index` from its span: a slice where one does, since that copies nothing."""
    steps = np.diff(index)
    if (steps == 1).all():
        return slice(None)
    return slice(None, None, -1) if (steps == -1).all() else index - index.min()
