"""The RDB files of the USGS's National Water Information System."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from tracescape.io.formats import Format
from tracescape.io.formats.table import FORMAT as TABLE
from tracescape.io.tables.headers import Dialect

if TYPE_CHECKING:
    from tracescape.io.tables.reading import Table

_DISCHARGE = r"(\d+_)?00060(_00003)?"


def _code(column: str) -> str:
    return "discharge" if re.fullmatch(_DISCHARGE, column.strip()) else column


def _unit(column: str) -> str:
    return "ft3/s" if _code(column) == "discharge" else ""


def _without_widths(table: Table, parameter: str) -> Table:
    """The row under the header gives each column's width and type, such as `20d`."""
    is_width = table.each("time", lambda texts: texts.str.fullmatch(r"\d+[ds]"))
    return replace(table, cells=table.cells[~is_width])


FORMAT = Format(
    samples={
        "time": ["datetime", "sample_dt"],
        "clock": ["sample_tm"],
        "parameter": ["parm_cd"],
        "qualifier": ["remark_cd"],
        "value": ["discharge", "result_va"],
    },
    stations={**TABLE.stations, "station": ["site_no"]},
    unit_of=_unit,
    has_positions=False,
    medium="water",
    missing=["-999999"],
    dialect=Dialect(code_of=_code),
    tidy=_without_widths,
)
