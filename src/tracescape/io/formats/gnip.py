"""GNIP exports, wide and long, as one table: a row a sample, with both isotopes and the amount."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tracescape.io.formats import Format
from tracescape.io.formats.table import FORMAT as TABLE

if TYPE_CHECKING:
    from tracescape.io.tables.reading import Table

# The role of each measurand that comes along with the wanted one, and its symbols.
_COMPANIONS = {
    "O18": ["O18", "d18O", "δ18O"],
    "H2": ["H2", "d2H", "δ2H", "dD"],
    "weight": ["Precipitation", "Precipitation Amount", "PRCP"],
}


def _symbols_of(parameter: str) -> list[str]:
    """All spellings of a measurand, the given one first."""
    for symbols in _COMPANIONS.values():
        if parameter.casefold() in map(str.casefold, symbols):
            return [parameter, *symbols]
    return [parameter]


def _with_companions(parameters: list[str]) -> list[str]:
    return [parameters[0], *(symbol for symbols in _COMPANIONS.values() for symbol in symbols)]


def _widen(table: Table, parameter: str) -> Table:
    """Turn a long table's rows of other measurands into columns beside the wanted one's."""
    import numpy as np
    import pandas as pd

    from tracescape.io.tables.categorical import distinct

    if "parameter" not in table:
        return table
    keys = (table.text(role).codes for role in ("station", "lat", "lon", "time", "sample"))
    sample, examples = distinct(*keys)
    wanted, values = table.is_one_of("parameter", _symbols_of(parameter)), table.text("value")
    cells, names = table.cells[wanted].reset_index(drop=True), dict(table.names)
    for role, symbols in _COMPANIONS.items():
        rows = table.is_one_of("parameter", symbols)
        if rows.any() and role not in table:
            texts = np.full(len(examples), "", object)
            texts[sample[rows]] = values[rows]
            cells[role], names[role] = pd.Categorical(texts[sample[wanted]].astype(str)), role
    for role in names:
        cells[role] = cells[role].cat.remove_unused_categories()
    others = table.passed_over | set(table.text("parameter").categories)
    return replace(table, cells=cells, names=names, passed_over=others)


# The long layout's names come first. National networks' tables in the wide layout are read too.
FORMAT = Format(
    samples={
        "time": ["Sample Date", "Date"],
        "year": ["Year"],
        "month": ["Month"],
        "parameter": ["Measurand Symbol"],
        "value": ["Measurand Amount"],
        "unit": ["Measurand Unit"],
        "quality": ["Quality Flag Code"],
        **_COMPANIONS,
    },
    stations={**TABLE.stations, "station": ["Sample Site Name", "Site", "Station", "WMO Code"]},
    unit_of=lambda column: "permil",
    where={"Project Group Name": ["GNIP - Monthly"]},
    columns_of=lambda parameter: {"value": _symbols_of(parameter)},
    rows_of=_with_companions,
    example_parameter="O18 or H2",
    shared_roles=tuple(_COMPANIONS),
    tidy=_widen,
    min_coverage_of_year=0.75,
    merge_and_screen=True,
)
