"""A few cells that stand for each region, so that work on regions does not grow with the map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tracescape.core.grid import Grid
from tracescape.grids.zones import Zone


@dataclass(frozen=True)
class ZoneSample:
    cells: NDArray[np.int64]  # zone after zone, so a cell of two zones comes twice
    zone: NDArray[np.int64]  # of each of those
    weights: csr_array  # zone × sampled cell; each row adds up to 1
    concentration: NDArray  # by zone: the sum of all its cells' squared weights

    @classmethod
    def of(cls, zones: Sequence[Zone], grid: Grid, size: int | NDArray) -> ZoneSample:
        """`size` is the most cells of every zone, or of each."""
        sized = zip(zones, np.broadcast_to(size, len(zones)).tolist(), strict=True)
        cells, shares = zip(*(_stratified(zone, grid, own) for zone, own in sized), strict=True)
        zone = np.repeat(np.arange(len(zones)), list(map(len, cells)))
        weights = csr_array((np.concatenate(shares), (zone, np.arange(len(zone)))))
        concentration = np.array([np.sum((own.km2 / own.km2.sum()) ** 2) for own in zones])
        return cls(np.concatenate(cells), zone, weights, concentration)

    @property
    def dilution(self) -> NDArray:
        """By sampled cell: the share of its own variance that is left in the mean of the cells
        that it stands for."""
        return np.minimum(self.concentration / self.weights.power(2).sum(axis=1), 1)[self.zone]


def _stratified(zone: Zone, grid: Grid, size: int) -> tuple[NDArray, NDArray]:
    """A cell from each of `size` compact parts of equal weight, and those cells' weights."""
    shares = zone.km2 / zone.km2.sum()
    if len(shares) <= size:
        return zone.cells, shares
    order = np.argsort(_z_order(*np.divmod(grid.cells[zone.cells], grid.shape[1])))
    # Even steps along the curve would fall on the same corner of each of its squares.
    steps = (np.arange(size) + (0.5 + np.arange(size) * (5**0.5 - 1) / 2) % 1) / size
    chosen = np.searchsorted(shares[order].cumsum(), steps).clip(max=len(order) - 1)
    chosen, times = np.unique(chosen, return_counts=True)
    return zone.cells[order[chosen]], times / size


def _z_order(row: NDArray, column: NDArray) -> NDArray:
    """Each cell's place along Morton's curve, which keeps near cells together."""
    place = np.zeros(len(row), np.int64)
    for bit in range(int(max(row.max(), column.max())).bit_length()):
        place |= ((row >> bit & 1) * 2 + (column >> bit & 1)) << 2 * bit
    return place
