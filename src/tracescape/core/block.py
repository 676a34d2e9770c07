"""What a model predicts for: places × periods, with each predictor at its own time resolution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.periods import Dates, month_of


@dataclass(frozen=True)
class Column:
    values: NDArray[np.float32]  # place × step
    steps: NDArray[np.int64]  # the step of each period

    def by_period(self) -> NDArray[np.float32]:
        return self.values.take(self.steps, axis=1)

    def write(self, places: slice, into: NDArray) -> None:
        """Some places' `by_period`, without a copy on the way."""
        if self.values.shape[1] == 1:
            into[:] = self.values[places]
        else:
            self.values[places].take(self.steps, axis=1, out=into, mode="clip")


@dataclass(frozen=True)
class Block:
    """Cells share their periods. Points have one period each, their own."""

    columns: list[Column]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    times: Dates  # 1 × period for cells, place × 1 for points
    normals: Sequence[Column] = ()  # of the predictors that change with every period

    @classmethod
    def of_cells(
        cls,
        layers: Sequence[Layer],
        grid: Grid,
        cells: slice | NDArray,
        periods: Dates,
        with_normals: bool = True,
    ) -> Block:
        columns = [
            Column(
                np.broadcast_to(layer.values, (len(grid), layer.values.shape[1]))[cells],
                layer.steps(periods),
            )
            for layer in layers
        ]
        months = month_of(periods) - 1
        normals = [
            Column(layer.normals(cells), months)
            for layer in layers
            if with_normals and layer.has_normals
        ]
        return cls(columns, grid.lat[cells], grid.lon[cells], periods[None], normals)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lat), self.times.shape[1]

    def places(self, which: slice | NDArray) -> Block:
        columns, normals = (
            [replace(column, values=column.values[which]) for column in part]
            for part in (self.columns, self.normals)
        )
        times = self.times[which] if len(self.times) > 1 else self.times
        return Block(columns, self.lat[which], self.lon[which], times, normals)

    def periods(self, which: NDArray) -> Block:
        columns, normals = (
            [replace(column, steps=column.steps[which]) for column in part]
            for part in (self.columns, self.normals)
        )
        return replace(self, columns=columns, normals=normals, times=self.times[:, which])

    def during(self, periods: Dates) -> tuple[tuple, Block]:
        """The part in some periods, and where it lies in this block's `[place, period]`."""
        chosen = np.flatnonzero(np.isin(self.times, periods))
        if len(self.times) > 1:
            return (chosen, slice(None)), self.places(chosen)
        return (slice(None), chosen), self.periods(chosen)

    def column_of(self, values: NDArray) -> Column:
        """A further predictor, from `[place, 1]`, `[1, period]` or `[place, period]`."""
        steps = np.arange(self.shape[1]).clip(max=values.shape[1] - 1)
        return Column(
            np.broadcast_to(values.astype(np.float32), (self.shape[0], values.shape[1])), steps
        )

    def distinct_periods(self) -> tuple[Block, NDArray]:
        """Only the periods whose predictors differ, alike ones together, and each period's among
        them."""
        slowest_first = sorted(self.columns, key=lambda column: column.values.shape[1])
        steps = np.column_stack([column.steps for column in slowest_first])
        _, first, position = np.unique(steps, axis=0, return_index=True, return_inverse=True)
        return self.periods(first), position

    def while_constant(self, columns: Sequence[int]) -> Iterator[tuple[NDArray, Block]]:
        """Groups of periods in which these columns do not change, each as a block in which they
        are static. Most often there is one group."""
        steps = np.array([np.zeros(self.shape[1], int), *(self.columns[i].steps for i in columns)])
        group = np.unique(steps, axis=1, return_inverse=True)[1]
        for periods in (np.flatnonzero(group == number) for number in range(group.max() + 1)):
            part = self.periods(periods)
            own = list(part.columns)
            for i in columns:
                own[i] = Column(own[i].values[:, own[i].steps[0], None], 0 * periods)
            yield periods, replace(part, columns=own)

    def table(self) -> NDArray[np.float32]:
        """A row a place and period, a column a predictor."""
        columns = [column.by_period().ravel() for column in self.columns]
        return np.array(columns, np.float32).reshape(len(columns), np.prod(self.shape)).T
