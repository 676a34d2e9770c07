"""The places that new stations may take: a user's list, or the map's own cells."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.grid import Grid
from tracescape.io.formats.table import FORMAT as TABLE
from tracescape.io.tables.delimited import FAULTS
from tracescape.io.tables.headers import Wanted
from tracescape.io.tables.reading import read_tables
from tracescape.io.tables.settings import TableFile
from tracescape.observations.places import read_places

_ROLES = ("station", "lat", "lon", "x", "y")


def read_candidates(settings: TableFile) -> pd.DataFrame:
    """Each row's `file`, `row`, `station`, `lat`, `lon`, and any `reason` why it cannot be used."""
    names = {role: list(TABLE.stations[role]) for role in _ROLES}
    names["station"] += ["name", "id"]
    given = {role: name for role in _ROLES if (name := getattr(settings.columns, role)) is not None}
    names |= {role: [name] if name else [] for role, name in given.items()}
    required = [role for role, name in given.items() if name]
    if settings.crs and "lat" not in given:
        required += ["x", "y"]
    elif "x" not in given:
        required += ["lat", "lon"]
    parts = []
    for table in read_tables(settings.files(), settings, Wanted(names, required)):
        places, place = read_places(table, settings.crs, ())
        rows = places[["lat", "lon"]].iloc[place].reset_index(drop=True)
        reason = table.cells.fault.map(FAULTS).fillna("").astype("str")
        reason = reason.mask(rows.lat.isna() & (reason == ""), "no valid position")
        station = pd.Series(table.text("station"), dtype="str")
        parts.append(
            rows.assign(file=table.label, row=table.cells.row, station=station, reason=reason)
        )
    candidates = pd.concat(parts, ignore_index=True)
    if not (candidates.reason == "").any():
        raise UserError(f"{settings.files()[0].name} has no candidate with a valid position.")
    return candidates


def on_a_lattice(grid: Grid, cells: NDArray, most: int) -> NDArray:
    """Up to so many of the `cells`, evenly spread."""
    row, column = np.divmod(grid.cells[cells], grid.shape[1])
    side = max(int(np.sqrt(len(cells) / most)), 1)
    while True:
        is_kept = (row % side == side // 2) & (column % side == side // 2)
        if is_kept.sum() <= most:
            break
        side += 1
    if is_kept.sum() < min(most, len(cells)) / 5:  # a thin line of cells can slip through
        return cells[:: len(cells) // most + 1]
    return cells[is_kept]
