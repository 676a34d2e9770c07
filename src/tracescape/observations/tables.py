"""The one table reader. Cells come back as text; each distinct text is interpreted once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tracescape.errors import UserError, suggest
from tracescape.observations import numbers
from tracescape.observations.delimited import DELIMITERS, batch_of, split_lines, stream_batches
from tracescape.observations.files import Part, SheetPart, parts_of, reading
from tracescape.observations.headers import Header, Wanted, find_header, no_header, simplified
from tracescape.study.observations import TableFile

MAX_ROWS = 100_000_000
_HEAD_ROWS = 200  # room for titles and comments above the header
_NUMERIC_ROLES = ("value", "lat", "lon", "x", "y")


@dataclass
class Table:
    label: str
    settings: TableFile
    names: dict[str, str]  # each role's column name
    cells: pd.DataFrame  # a categorical column a role, then `row` and `overlong`
    passed_over: set[str] = field(default_factory=set)  # values that `Wanted.keep` left out

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, role: str) -> bool:
        return role in self.names

    def text(self, role: str) -> pd.Categorical:
        """A column, which is empty text where the table has none."""
        if role in self:
            return self.cells[role].array
        return pd.Categorical.from_codes(np.zeros(len(self), np.int8), [""])

    def each(self, role: str, interpret: Callable[[pd.Series], NDArray | pd.Series]) -> NDArray:
        """Apply a function to the distinct texts of a column, and give its result by row."""
        column = self.text(role)
        with self.naming(role):
            return np.asarray(interpret(pd.Series(column.categories, dtype="str")))[column.codes]

    def is_one_of(self, role: str, words: Iterable[str]) -> NDArray[np.bool_]:
        folded = [word.strip().casefold() for word in words]
        return self.each(role, lambda texts: texts.str.casefold().isin(folded))

    def numbers(self, role: str) -> NDArray[np.float64]:
        def parse(texts: pd.Series) -> NDArray:
            has_commas = texts.str.contains(",", regex=False).any()
            hint = self._decimal_hint if has_commas else None
            values = numbers.parse_numbers(texts, self.settings.decimal, hint)
            codes = self.settings.missing or []
            return np.where(numbers.is_missing_code(texts, values, codes), np.nan, values)

        return self.each(role, parse)

    @contextmanager
    def naming(self, role: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            column = self.names.get(role, role)
            raise UserError(f'{self.label}, column "{column}": {error}') from None

    @cached_property
    def _decimal_hint(self) -> str | None:
        texts = [pd.Series(self.text(role).categories, dtype="str") for role in _NUMERIC_ROLES]
        return numbers.decimal_mark(pd.concat(texts))


@dataclass(frozen=True)
class Found:
    """A part of a file that has the wanted columns."""

    part: Part
    header: Header
    delimiter: str = ""
    encoding: str = ""


class NoTableError(UserError):
    """No part of a file has the wanted columns."""


def label_of(path: Path, settings: TableFile) -> str:
    """A file's name, with as many folders as tell it from the others of its glob."""
    folder = os.path.commonpath([file.parent for file in [*settings.files(), path]])
    return str(path.relative_to(folder))


def find_tables(path: Path, settings: TableFile, wanted: Wanted) -> list[Found]:
    """Read the heads of a file's parts, and pick those that have the columns."""
    label = label_of(path, settings)
    with reading(label):
        parts = list(parts_of(path, label, settings.crs))
        if settings.sheet:
            parts = [_named(name, parts, label) for name in settings.sheet]
        tried: list[tuple[str, list[str]]] = []
        found = [f for part in parts if (f := _find(part, settings, wanted, tried))]
        if not found or (settings.sheet and len(found) < len(parts)):
            if len(parts) == 1 and any("\0" in cell for _, row in tried for cell in row):
                raise UnicodeError  # UTF-16, or no text at all
            failed = [row for row in tried if all(row[0] != f.part.label for f in found)]
            undecoded = any("\ufffd" in cell for _, row in failed for cell in row)
            advice = " Its text is not UTF-8, so it may need `encoding`." if undecoded else ""
            raise NoTableError(f"{no_header(failed, wanted, label)}{advice}")
    sheets = [f.part.name for f in found if isinstance(f.part, SheetPart)]
    if len(set(sheets)) > 1 and not (settings.sheet or wanted.many_sheets):
        raise UserError(
            f"{label}: the sheets {', '.join(sheets)} all have the columns. "
            "Set `sheet` to the one to read, or to a list of them."
        )
    return found


def read_table(found: Found, settings: TableFile, wanted: Wanted) -> Table:
    part, header = found.part, found.header
    passed_over: set[str] = set()
    batches, total = [], 0
    with reading(part.label):
        try:
            for batch in _batches(found):
                batches.append(_kept(batch, wanted, passed_over))
                if (total := total + len(batches[-1])) > MAX_ROWS:
                    raise UserError(f"{part.label} has over {MAX_ROWS:,} wanted rows. Split it.")
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeDecodeError("utf-8", b"", 0, 0, "") from None
            raise OSError(error) from None
    cells = pa.concat_tables(batches).to_pandas()
    if not cells.row.is_monotonic_increasing:
        cells = cells.sort_values("row", ignore_index=True)
    blank = np.ones(len(cells), bool)
    for role in header.positions:
        cells[role] = _stripped(cells[role].array)
        blank &= (cells[role] == "").to_numpy()
    names = {role: header.names[position].strip() for role, position in header.positions.items()}
    cells = cells[~blank].reset_index(drop=True) if blank.any() else cells
    return Table(part.label, settings, names, cells, passed_over)


def read_tables(files: Sequence[Path], settings: TableFile, wanted: Wanted) -> Iterator[Table]:
    for path in files:
        for found in find_tables(path, settings, wanted):
            yield read_table(found, settings, wanted)


def _named(name: str, parts: list[Part], label: str) -> Part:
    for part in parts:
        if simplified(name) == simplified(part.name):
            return part
    raise UserError(f'{label} has no sheet "{name}". {suggest(name, [p.name for p in parts])}')


def _encoding(stated: str | None) -> str:
    return "utf-8-sig" if stated in (None, "utf-8") else str(stated)


def _find(part: Part, settings: TableFile, wanted: Wanted, tried: list) -> Found | None:
    for delimiter in [""] if isinstance(part, SheetPart) else DELIMITERS:
        if isinstance(part, SheetPart):
            rows = part.rows(_HEAD_ROWS)
        else:
            rows = split_lines(part, delimiter, _encoding(settings.encoding), _HEAD_ROWS, "replace")
        if header := find_header(rows, wanted, part.label):
            encoding = _encoding(settings.encoding or wanted.encoding_of(header.names))
            return Found(part, header, delimiter, encoding)
        tried += [(part.label, row) for row in rows if delimiter != " " or not tried]
    return None


def _batches(found: Found) -> Iterator[pa.Table]:
    part, header = found.part, found.header
    if isinstance(part, SheetPart):
        rows = part.rows()
    elif found.delimiter == " ":
        rows = split_lines(part, " ", found.encoding)
    elif not split_lines(part, ",", found.encoding, header.row + 1, "replace")[header.row :]:
        rows = []
    else:
        yield from stream_batches(part, found.delimiter, found.encoding, header)
        return
    yield batch_of(dict(enumerate(rows[header.row :], header.row + 1)), header)


def _kept(batch: pa.Table, wanted: Wanted, passed_over: set[str]) -> pa.Table:
    for role in wanted.keep.keys() & set(batch.column_names):
        values = wanted.keep[role]
        column = batch[role].combine_chunks()
        texts = column.dictionary.to_pandas().str.strip()
        keep = texts.str.casefold().isin([value.strip().casefold() for value in values]).to_numpy()
        passed_over.update(texts[~keep])
        if not keep.all():
            batch = batch.filter(keep[column.indices.to_numpy()])
    return batch


def _stripped(column: pd.Categorical) -> pd.Categorical:
    """Without stray blanks, and without the texts of rows that were not kept."""
    used = np.flatnonzero(np.bincount(column.codes, minlength=len(column.categories)))
    codes, texts = pd.factorize(column.categories[used].astype("str").str.strip(), sort=True)
    recode = np.zeros(len(column.categories), column.codes.dtype)
    recode[used] = codes
    return pd.Categorical.from_codes(recode[column.codes], texts, validate=False)
