"""Tables of samples, of known and of unknown origin."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.io.formats.table import FORMAT as TABLE
from tracescape.io.tables.delimited import FAULTS
from tracescape.io.tables.headers import Wanted
from tracescape.io.tables.numbers import parse_numbers, refuse_missing_codes
from tracescape.io.tables.reading import Table, read_tables
from tracescape.observations.places import read_places
from tracescape.origin.settings import PLACE_COLUMNS, SampleTable

_SAMPLE_NAMES = ["sample", "sample id", "sample name", "id", "name"]
_SUMMARY_NAMES = ["total", "grand total", "sum", "mean", "average", "median"]


@dataclass(frozen=True)
class SampleRows:
    """Every row of a table: its `file`, `row` and `sample`, any position, and the `reason` why it
    cannot be used, or an empty one."""

    rows: pd.DataFrame
    all_values: NDArray  # row × tracer

    @property
    def used(self) -> pd.DataFrame:
        return self.rows[self.rows.reason == ""].reset_index(drop=True)

    @property
    def values(self) -> NDArray:
        """Of the used rows."""
        return self.all_values[self.rows.reason == ""]

    @property
    def rejected(self) -> pd.DataFrame:
        return self.rows.loc[self.rows.reason != "", ["file", "row", "sample", "reason"]]

    def without(self, faulty: NDArray | pd.Series, reason: str) -> SampleRows:
        """A row keeps the first reason that it is given."""
        reasons = self.rows.reason.mask(faulty & (self.rows.reason == ""), reason)
        return SampleRows(self.rows.assign(reason=reasons), self.all_values)


def read_known(settings: SampleTable, tracers: Sequence[str]) -> SampleRows:
    samples = _read(settings, tracers, located=True)
    samples = samples.without(samples.rows.lat.isna(), "no valid position")
    return _require_some(samples, "known")


def read_unknown(settings: SampleTable, tracers: Sequence[str]) -> SampleRows:
    samples = _require_some(_read(settings, tracers, located=False), "unknown")
    used = samples.used
    if len(repeated := used[used["sample"].duplicated()]):
        file, row, name = repeated[["file", "row", "sample"]].iloc[0]
        raise UserError(
            f'{file}, row {row}: the sample "{name}" is listed again with other values. Give each '
            "sample a name of its own, or average its replicates into one row."
        )
    return samples


def _read(settings: SampleTable, tracers: Sequence[str], located: bool) -> SampleRows:
    names = {"sample": _SAMPLE_NAMES}
    if located:
        names |= {role: list(TABLE.stations[role]) for role in PLACE_COLUMNS}
    names |= {tracer: _spellings(tracer) for tracer in tracers}
    names |= {role: [name] for role, name in settings.columns.items()}
    required = [*tracers, *(role for role, name in settings.columns.items() if name)]
    if located and not settings.crs:
        required += ["x", "y"] if "x" in settings.columns else ["lat", "lon"]
    wanted = Wanted({role: own for role, own in names.items() if own != [""]}, required)
    tables = list(read_tables(settings.files(), settings, wanted))
    rows = pd.concat([_rows(table, tracers, located) for table in tables], ignore_index=True)
    values = np.vstack([np.column_stack([_values(t, name) for name in tracers]) for t in tables])

    is_named = rows["sample"] != ""
    row_names = "row " + rows.row.astype("str")
    if len(tables) > 1:
        row_names = rows.file + " " + row_names
    content = pd.concat([rows.drop(columns=["file", "row"]), pd.DataFrame(values)], axis=1)
    samples = SampleRows(rows.assign(sample=rows["sample"].where(is_named, row_names)), values)
    samples = samples.without(np.isnan(values).all(axis=1), "no tracer has a measured value")
    return samples.without(is_named & content.duplicated(), "repeats an earlier row")


def _spellings(tracer: str) -> list[str]:
    """`d2H` is also written `δ2H` and `delta2H`."""
    return [tracer, *(re.sub(r"^d(?=\d)", start, tracer) for start in ("δ", "delta"))]


def _rows(table: Table, tracers: Sequence[str], located: bool) -> pd.DataFrame:
    reason = table.cells.fault.map(FAULTS).fillna("").astype("str")
    faults = {"sums up other rows": table.is_one_of("sample", _SUMMARY_NAMES)}
    faults |= {f"{name} is not a plain number": table.each(name, _is_garbled) for name in tracers}
    for why, faulty in faults.items():
        reason = reason.mask(faulty & (reason == ""), why)
    sample = pd.Series(table.text("sample"), dtype="str")
    rows = table.cells[["row"]].assign(file=table.label, sample=sample, reason=reason)
    if located:
        places, place = read_places(table, table.settings.crs, ())
        if "lat" not in places:
            raise UserError(f"{table.label} has no `x` and `y`. `columns` names the columns.")
        rows = rows.join(places[["station", "lat", "lon"]].iloc[place].reset_index(drop=True))
    return rows


def _values(table: Table, tracer: str) -> NDArray:
    refuse = partial(refuse_missing_codes, never_negative=False, stated=[])
    return table.numbers(tracer, refuse if table.settings.missing is None else None)


def _is_garbled(texts: pd.Series) -> pd.Series:
    """Digits that make no number, or only a limit. Other text, such as `n.d.`, is a blank."""
    is_number = ~np.isnan(parse_numbers(texts, ".")) & ~texts.str.match("[<>≤≥]")
    return texts.str.contains(r"\d") & ~is_number


def _require_some(samples: SampleRows, key: str) -> SampleRows:
    if samples.used.empty:
        reasons = "; ".join(samples.rows.reason.unique()) or "it has only a header"
        raise UserError(f"No row of `{key}` can be used: {reasons}.")
    return samples
