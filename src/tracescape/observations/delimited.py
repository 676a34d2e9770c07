"""Delimited text, streamed so that memory follows the wanted rows and columns."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tracescape.observations.files import TextPart
from tracescape.observations.headers import Header

DELIMITERS = (",", ";", "\t", "|", " ")
TEXT = pa.dictionary(pa.int32(), pa.string())


def split_lines(
    part: TextPart, delimiter: str, encoding: str, limit: int | None = None, errors: str = "strict"
) -> list[list[str]]:
    """The first rows of a text, or all. A space as the delimiter means any run of blanks."""
    with io.TextIOWrapper(part.open(), encoding, errors) as text:
        lines: Iterable[str] = islice(text, limit)
        if delimiter == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def stream_batches(
    part: TextPart, delimiter: str, encoding: str, header: Header
) -> Iterator[pa.Table]:
    """The rows under the header, with their `row` numbers."""
    width = len(header.names)
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = next(csv.reader(io.StringIO(row.text), delimiter=delimiter))
        return "skip"

    columns = [str(position) for position in sorted(set(header.positions.values()))]
    with part.open() as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=[str(position) for position in range(width)],
                skip_rows=header.row,
                encoding="utf8" if encoding == "utf-8-sig" else encoding,
                use_threads=False,  # rows are numbered only when they are read in order
                block_size=16 << 20,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=columns, column_types=dict.fromkeys(columns, TEXT)
            ),
        )
        last = header.row
        for batch in reader:
            skipped = [number for number in ragged if number > last]
            numbers = np.arange(last + 1, last + 1 + len(batch) + len(skipped), dtype=np.int32)
            numbers = numbers[~np.isin(numbers, skipped)][: len(batch)]
            last = int(numbers.max(initial=last))
            by_role = {role: batch[str(position)] for role, position in header.positions.items()}
            yield pa.table({**by_role, "row": numbers, "overlong": np.zeros(len(batch), bool)})
    yield batch_of(ragged, header)


def batch_of(rows: dict[int, list[str]], header: Header) -> pa.Table:
    """Rows of any length, by their numbers. A row with more fields than the header is
    `overlong`."""
    width = len(header.names)
    by_role = {
        role: pa.array([row[i] if i < len(row) else "" for row in rows.values()], TEXT)
        for role, i in header.positions.items()
    }
    overlong = np.array([any(map(str.strip, row[width:])) for row in rows.values()], bool)
    return pa.table({**by_role, "row": np.array(list(rows), np.int32), "overlong": overlong})
