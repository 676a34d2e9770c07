"""The formats of monitoring files. Each module here is one, and defines its `FORMAT`.

Settings consult their format while the Snakefile is parsed, so a format imports numerical
libraries only inside its functions.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from tracescape.io.tables.headers import Dialect

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import Series

    from tracescape.core.units import Medium
    from tracescape.io.tables.reading import Found, Table

FORMAT_NAMES = tuple(module.name for module in iter_modules(__path__))

# The possible names of each role's column, the preferred one first.
Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Format:
    """All that the reader knows about one kind of file. Only the columns must be given."""

    samples: Names
    stations: Names  # these columns may also stand in the table of samples
    required: Sequence[str] = ("value",)
    dialect: Dialect = field(default_factory=Dialect)
    station_file: str | None = None  # a pattern for the name of the table beside the samples
    has_positions: bool = True  # a gauge's record has none
    is_generic: bool = False  # no network's own, so the user must say what the values are

    # A file with all the columns of a signature is of this format, if the study states one that it
    # is `mistaken_for`.
    signatures: Sequence[Sequence[str]] = ()
    mistaken_for: Sequence[str] = ()

    # Finding a parameter. In a wide table it names columns, and in a long one rows.
    columns_of: Callable[[str], Names] | None = None
    rows_of: Callable[[list[str]], list[str]] = lambda parameters: parameters
    example_parameter: str = ""
    flow_parameter: str | None = None  # the discharge that comes with a river's samples
    discharge_parameter: str | None = None  # the rows to read in a gauge's record
    shared_roles: Sequence[str] = ()  # their columns may also be the one of the values
    # From a file's tables, the parameter, and whether the user named the column of values.
    choose_tables: Callable[[list[Found], str, bool], list[Found]] | None = None
    tidy: Callable[[Table, str], Table] = lambda table, parameter: table

    # What the cells mean.
    unit_of: Callable[[str], str] = lambda column: ""
    basis_of: Callable[[str], str] = lambda parameter: ""
    medium: Medium | None = None
    # Each set of rows comes with its reason, and the role of the column that the reason quotes.
    unusable: Callable[[Table], Iterable[tuple[NDArray, str, str]]] = lambda table: ()
    is_below_limit: Callable[[Table], NDArray | bool] = lambda table: False
    is_above_limit: Callable[[Table], NDArray | bool] = lambda table: False
    datums: Callable[[Table], Series] | None = None  # by row number, the CRS where not WGS84

    # Defaults of the study's settings.
    missing: Sequence[str] = ()
    where: Names = field(default_factory=dict)  # applies to the columns that exist
    min_coverage_of_year: float = 0
    merge_and_screen: bool = False


def format_named(name: str) -> Format:
    return import_module(f"{__name__}.{name}").FORMAT
