"""The parts of a file that can hold a table: its text, its sheets, or the members of a zip."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from json import JSONDecodeError
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast
from zlib import error as ZlibError

from python_calamine import CalamineError, CalamineWorkbook

from tracescape.core.errors import UserError
from tracescape.io.tables.features import collections_in, feature_rows, has_next_page
from tracescape.io.unpacking import BoundedGzip

MAX_UNPACKED_BYTES = 50 * 2**30
MAX_WORKBOOK_BYTES = 2 * 2**30  # unpacked; a workbook is read whole
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_POINTS = (".gpkg", ".shp", ".geojson", ".fgb")
_TEXTS = (".csv", ".tsv", ".txt", ".tab", ".dat", ".rdb")


@dataclass(frozen=True)
class TextPart:
    label: str  # where users find it, such as "download.zip/samples.csv"
    name: str
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class SheetPart:
    label: str
    name: str
    cells: Callable[[int | None], list[list[Any]]]  # up to so many rows, from the first
    is_one_page: bool = False  # of a web service's longer answer

    def rows(self, limit: int | None = None) -> list[list[str]]:
        return [[_as_text(cell) for cell in row] for row in self.cells(limit)]


Part = TextPart | SheetPart


def parts_of(path: Path, label: str, crs: str | None) -> Iterator[Part]:
    if path.suffix.lower() in _POINTS:
        from tracescape.io.tables.points import (
            point_layers,
            point_rows,
        )  # GDAL is slow to import

        for layer in point_layers(path):
            yield SheetPart(label, layer, partial(point_rows, path, layer, crs))
        return
    suffix = path.suffix.lower() or _suffix_by_content(path)
    if suffix == ".json":
        for name, collection in collections_in(path).items():
            where = label if name == path.name else f"{label}/{name}"
            rows = partial(feature_rows, collection)
            yield SheetPart(where, name, rows, has_next_page(collection))
        return
    if suffix != ".zip":
        yield from _parts(path.stem + (path.suffix or suffix), label, partial(_open_file, path))
        return
    archive = zipfile.ZipFile(path)
    if _unpacked_size(archive) > MAX_UNPACKED_BYTES:
        raise UserError(
            f"{label} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB. Download fewer "
            "parameters, or unpack it and name the files that you need."
        )
    for member in sorted(archive.namelist()):
        name = PurePosixPath(member).name
        if name.lower().endswith(_WORKBOOKS + _TEXTS) and not name.startswith(("._", "~$")):
            yield from _parts(name, f"{label}/{member}", partial(_open_member, archive, member))


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Name the file in whatever goes wrong while it is read."""
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "utf-8").upper().replace("CHARMAP", "Windows-1252")
        advice = "such as utf-8 or utf-16"
        if encoding.startswith("UTF-8"):
            advice = "such as cp1252 (Excel on Windows) or utf-16, or save it as UTF-8"
        raise UserError(f"{label} is not {encoding} text. Set `encoding`, {advice}.") from None
    except (
        OSError,
        EOFError,
        zipfile.BadZipFile,
        ZlibError,
        CalamineError,
        csv.Error,
        JSONDecodeError,
    ) as error:
        raise UserError(
            f"{label} cannot be read; it may be damaged or cut short: {error}"
        ) from None


def _suffix_by_content(path: Path) -> str:
    """For a download whose address has none."""
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\x03\x04":
        with zipfile.ZipFile(path) as archive:
            return ".xlsx" if "xl/workbook.xml" in archive.namelist() else ".zip"
    return ".json" if start.startswith(b"{") else ""


def _open_file(path: Path) -> IO[bytes]:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise UserError(f"{path.name} holds over {MAX_UNPACKED_BYTES >> 30} GB. Split it.")
    if path.suffix.lower() == ".gz":
        return cast(IO[bytes], BoundedGzip(path, MAX_UNPACKED_BYTES, "Split it."))
    return path.open("rb")


def _open_member(archive: zipfile.ZipFile, member: str) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:  # a password, or the Deflate64 that Windows uses for large files
        raise UserError(
            f"{Path(str(archive.filename)).name} cannot be unpacked here: {error}. Unpack it, and "
            "name the files in `path`."
        ) from None


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def _parts(name: str, label: str, open_bytes: Callable[[], IO[bytes]]) -> Iterator[Part]:
    if not name.lower().endswith(_WORKBOOKS):
        yield TextPart(label, name, open_bytes)
        return
    with open_bytes() as stream:
        content = io.BytesIO(stream.read())
    if (
        zipfile.is_zipfile(content)
        and _unpacked_size(zipfile.ZipFile(content)) > MAX_WORKBOOK_BYTES
    ):
        raise UserError(
            f"{label} unpacks to more than {MAX_WORKBOOK_BYTES >> 30} GB. Save the sheet as CSV."
        )
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    for sheet in workbook.sheet_names:
        where = f"{label}/{sheet}" if workbook.sheet_names[1:] else label
        yield SheetPart(where, sheet, partial(_sheet_cells, workbook, sheet))


def _sheet_cells(workbook: CalamineWorkbook, name: str, limit: int | None) -> list[list[Any]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=limit)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        if cell.is_integer():
            return str(int(cell))
        # A stored 1.234 has no thousands separator; the added zero keeps that plain.
        text = repr(cell)
        return f"{text}0" if text[-4:-3] == "." else text
    if isinstance(cell, datetime | time):
        return cell.isoformat(timespec="seconds")
    return str(cell)
