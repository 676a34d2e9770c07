"""The workbook of China's Nationwide Nitrogen Deposition Monitoring Network."""

import re
from typing import TYPE_CHECKING

from tracescape.core.errors import UserError, listing
from tracescape.io.formats import Format
from tracescape.io.formats.table import FORMAT as TABLE
from tracescape.io.tables.headers import Dialect, simplified

if TYPE_CHECKING:
    from tracescape.io.tables.reading import Found


def _of_the_species(found: list[Found], parameter: str, value_is_named: bool) -> list[Found]:
    """A workbook may have a column or a sheet for each species, and sheets of deposition too."""
    from tracescape.io.tables.files import SheetPart

    species = simplified(parameter)

    def holds_it(table: Found) -> bool:
        column = table.header.names[table.header.positions["value"]]
        if simplified(column) == species:
            return True
        words = map(simplified, re.split(r"[\s_(]+", table.part.name))
        if isinstance(table.part, SheetPart) and species in words:
            return True
        return len(found) == 1 and (value_is_named or "parameter" in table.header.positions)

    kept = [table for table in found if holds_it(table)]
    kept = [table for table in kept if "conc" in table.part.name.lower()] or kept
    if not kept or any(re.search("(?i)depos|flux|wet|rain", table.part.name) for table in kept):
        sheets = listing(table.part.name for table in found)
        raise UserError(f"set `sheet` to those with the concentrations. {sheets}")
    return kept


# No copy of the real workbook was at hand, so these names are likely ones, not confirmed ones.
FORMAT = Format(
    samples={
        **TABLE.samples,
        "value": ["Concentration", "Value"],
        "parameter": ["Species", "Parameter"],
    },
    stations={**TABLE.stations, "station": ["Site code", "Site ID", "Site", "Site name"]},
    required=("station", "value"),
    unit_of=lambda column: "ug/m3 as N",
    medium="air",
    dialect=Dialect(many_sheets=True),
    station_file=r"sites?\.(csv|xlsx?)",
    columns_of=lambda parameter: {"value": [parameter]},
    example_parameter="pNO3",
    choose_tables=_of_the_species,
)
