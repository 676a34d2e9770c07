"""How many new stations to propose, and where they may lie."""

from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeFloat

from tracescape.core.settings import Settings
from tracescape.grids.settings import bare_path
from tracescape.io.tables.settings import TableFile


class NextStations(Settings):
    """Ranks the places where new stations would improve the first model's map the most."""

    count: int = Field(10, ge=1, le=1000)
    """The number of stations to propose."""
    min_distance_km: NonNegativeFloat = 0
    """The least distance from a new station to any other, old or new."""
    candidates: Annotated[TableFile, BeforeValidator(bare_path)] | None = None
    """A table of the places to choose from, with `lat`, `lon` and perhaps a `station` name. By
    default any cell of the map that has no station can be chosen."""
