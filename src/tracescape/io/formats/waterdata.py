"""The USGS's Water Data API: its daily and continuous values, as CSV or JSON."""

from typing import TYPE_CHECKING

from tracescape.io.formats import Format

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from tracescape.io.tables.reading import Table

_MEAN, _INSTANT = "00003", "00011"


def _spellings(codes: list[str]) -> list[str]:
    """A spreadsheet drops the leading zeros of a code."""
    return [spelt for code in codes for spelt in (code, code.zfill(5), code.lstrip("0"))]


def _is_qualified(table: Table, pattern: str) -> NDArray:
    return table.each("flag", lambda texts: texts.str.contains(pattern, case=False))


FORMAT = Format(
    samples={
        "time": ["time"],
        "parameter": ["parameter_code"],
        "value": ["value"],
        "unit": ["unit_of_measure"],
        "flag": ["qualifier"],
    },
    stations={
        "station": ["monitoring_location_id"],
        "lat": ["lat", "latitude", "y"],
        "lon": ["lon", "longitude", "x"],
    },
    required=("time", "value"),
    signatures=[
        ("parameter_code", "time", "value", own)  # a request may leave either out
        for own in ("unit_of_measure", "monitoring_location_id")
    ],
    mistaken_for=("table", "nwis"),
    rows_of=_spellings,
    discharge_parameter="00060",
    is_below_limit=lambda table: _is_qualified(table, "less.?than"),
    is_above_limit=lambda table: _is_qualified(table, "greater.?than"),
    medium="water",
    missing=["-999999"],
    where={"statistic_id": [*_spellings([_MEAN, _INSTANT]), ""]},
)
