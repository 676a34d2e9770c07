"""A model's map with its errors, and the map of its applicability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.parallel import chunks, map_threads
from tracescape.core.periods import Dates, month_of
from tracescape.io import store
from tracescape.maps.cube import Cube, Tile
from tracescape.uncertainty.calibration import Field
from tracescape.uncertainty.errors import ErrorModel, ErrorSizes

_CELLS_AT_ONCE = 2**16


@dataclass(frozen=True)
class MapErrors:
    model: ErrorModel
    sizes: ErrorSizes  # of each cell
    times: Dates  # the map's periods

    @classmethod
    def of(
        cls, model: ErrorModel, layers: Sequence[Layer], grid: Grid, times: Dates, threads: int = 1
    ) -> MapErrors:
        def sizes(cells: slice) -> ErrorSizes:
            return model.sizes(Block.of_cells(layers, grid, cells, times[:1], with_normals=False))

        parts = map_threads(sizes, chunks(len(grid), _CELLS_AT_ONCE), threads)
        return cls(model, ErrorSizes.joined(parts), times)

    @property
    def counted(self) -> NDArray[np.bool_]:
        """The periods that take part in means and trends. Nothing says what a month of the year
        is like if no year has a value for it."""
        return np.isin(month_of(self.times), month_of(self.model.calendar.periods))


@dataclass(frozen=True)
class ModelMap:
    """Bounds and means are worked out as they are read, so they never force a new prediction."""

    cube: Cube
    errors: MapErrors

    @classmethod
    def load(cls, tiles: Iterable[Path], errors: Path) -> ModelMap:
        return cls(Cube.load(tiles), store.load(MapErrors, errors))

    def read(
        self, field: Field, periods: slice = slice(None), cells: slice = slice(None)
    ) -> NDArray[np.float32]:
        """`[period, cell]`."""
        sizes, times = self.errors.sizes[cells], self.errors.times[periods, None]
        values = self.errors.model.values(self.cube.read(periods, cells), field, sizes, times)
        return values.astype(np.float32, copy=False)


@dataclass(frozen=True)
class DissimilarityTile(Tile):
    threshold: float = np.inf


class Dissimilarity(Cube):
    def applicable(self, periods: slice = slice(None), cells: slice = slice(None)) -> NDArray:
        first = self.tiles[0]
        assert isinstance(first, DissimilarityTile)
        return self.read(periods, cells) <= first.threshold
