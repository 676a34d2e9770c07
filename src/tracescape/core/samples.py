"""The training table: each observation beside its predictors."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block, Column
from tracescape.core.periods import Dates
from tracescape.core.sphere import to_xyz
from tracescape.core.target import Exceedance, Outcome


class Response(Enum):
    """What kind of number the target is."""

    SIGNED = "signed"
    AMOUNT = "amount"  # never negative, though a reading of it may be
    CLASS = "class"  # 1 for the class whose probability is wanted, and 0 for the other


@dataclass(frozen=True)
class Samples:
    names: tuple[str, ...]  # of the predictors
    kinds: Mapping[str, str]  # `categorical`, a role, or what a predictor is derived as
    x: NDArray[np.float32]  # row × predictor
    y: NDArray[np.float64]
    station: NDArray[np.str_]
    site: NDArray[np.int64]  # rows of one site, such as a cell's stations, always share a fold
    lat: NDArray[np.float64]  # NaN in a table without positions
    lon: NDArray[np.float64]
    time: Dates
    network: NDArray[np.str_]
    # Where stations have predictors of their own: what the map has, at their cells' centres.
    cell_x: NDArray[np.float32] | None = None
    cell_position: NDArray[np.float64] | None = None  # row × (lat, lon)
    cell: NDArray[np.int64] | None = None
    normal_names: tuple[str, ...] = ()  # the predictors that change with every period
    normal_x: NDArray[np.float32] | None = None  # their means in each row's month of the year
    response: Response = Response.SIGNED
    detection: NDArray[np.float64] | None = None  # row × `Detection`, where there are non-detects
    # Whether samples like this row's were rejected for a limit on the wrong side of the threshold.
    is_selected: NDArray[np.bool_] | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: NDArray) -> Samples:
        return replace(self, **{name: values[rows] for name, values in self._by_row().items()})

    @property
    def is_amount(self) -> bool:
        return self.response is Response.AMOUNT

    @property
    def has_position(self) -> bool:
        return not np.isnan(self.lat).all()

    @property
    def is_dated(self) -> bool:
        return not np.isnat(self.time).any()

    def columns_of(self, *kinds: str) -> list[int]:
        return [i for i, name in enumerate(self.names) if self.kinds.get(name) in kinds]

    def static_columns(self) -> list[int]:
        """The predictors that do not change at any station, and are no classes or coordinates."""
        _, first, station = np.unique(self.station, return_index=True, return_inverse=True)
        others = self.columns_of("categorical", "lat", "lon", "month", "year", "cumulative_month")
        is_known = ~np.isnan(self.x)
        changes = ((self.x != self.x[first][station]) & is_known).sum(axis=0)
        usable = np.flatnonzero((changes == 0) & is_known.any(axis=0)).tolist()
        return [i for i in usable if i not in others and self.names[i] not in self.normal_names]

    def sites(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Each site's place in three dimensions, and each row's site, counted from 0."""
        _, first, site = np.unique(self.site, return_index=True, return_inverse=True)
        return to_xyz(self.lat[first], self.lon[first]), site

    def block(self) -> Block:
        only_step = np.zeros(1, np.int64)
        columns = [Column(self.x[:, [i]], only_step) for i in range(len(self.names))]
        of_rows = () if self.normal_x is None else self.normal_x.T
        normals = [Column(values[:, None], only_step) for values in of_rows]
        return Block(columns, self.lat, self.lon, self.time[:, None], normals)

    def as_outcome(self, outcome: Outcome) -> Samples:
        """With what a model learns of them, which is a class if there is a threshold."""
        if not isinstance(outcome, Exceedance):
            return self
        classes = outcome.of(self.y).astype(float)
        return replace(self, y=classes, response=Response.CLASS, detection=None)

    def as_mapped(self) -> Samples | None:
        if self.cell_x is None or self.cell_position is None:
            return None
        return replace(
            self, x=self.cell_x, lat=self.cell_position[:, 0], lon=self.cell_position[:, 1]
        )

    def digest(self) -> str:
        """Changes when anything about these rows does."""
        content = hashlib.sha256(repr((self.names, dict(self.kinds), self.response)).encode())
        for values in self._by_row().values():
            content.update(
                "\0".join(values).encode() if values.dtype.kind == "U" else values.tobytes()
            )
        return content.hexdigest()

    def _by_row(self) -> dict[str, NDArray]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def sites_by_period(samples: Samples, periods: Dates) -> NDArray[np.int64]:
    return np.array([len(np.unique(samples.site[samples.time == period])) for period in periods])
