"""A table's measurements in the target's unit, with those below detection marked."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.errors import UserError, listing
from tracescape.observations.formats import Layout
from tracescape.observations.ledger import Ledger, distinct, spread
from tracescape.observations.numbers import is_missing_code, parse_numbers, refuse_missing_codes
from tracescape.observations.tables import Table
from tracescape.observations.units import conversion_factor, parse_unit
from tracescape.study.observations import Source

_BELOW = (
    r"(?i)^(?:[<≤＜]|(?:n\.? ?d\.?|b\.?d\.?l?\.?|lod|loq|lt)$)|not? ?-?detect|non-? ?detect"
    r"|below|detected not quantified"
)
_UNDETECTED_FLAG = r"(?:^|[;, ])U[J]?(?:$|[;, ])"
_DISSOLVED_IONS = r"(?i)nitr[ai]te|ammoni|orthophosphate|chloride|sul(?:f|ph)ate|conductance|^ph$"
_BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "_", "."]


def read_values(table: Table, source: Source, layout: Layout, unit: str, ledger: Ledger) -> dict:
    """`value`, which is the limit or NaN where `below` detection, and the `basis` it came in."""
    target = parse_unit(unit)

    def refuse(numbers: NDArray) -> None:
        refuse_missing_codes(numbers, target.is_concentration, source.missing or [])

    values = table.numbers("value", None if source.missing == [] else refuse)
    below, blank = _is_below(table, source), _is_blank(table, source)
    if target.text == "permil":
        # An isotope ratio has no detection limit: `n.d.` is "not determined".
        ledger.reject(below, "no value")
        below = np.zeros_like(below)
    ledger.reject(~below & blank, "no value")
    ledger.reject(~below & np.isnan(values), '"{}" is not a number', table.text("value"))
    factor, basis, problem = _conversion(table, "unit", source, layout, unit)
    if "unit" not in table and np.isnan(factor).all():
        raise UserError(f"{table.label}: {problem[0]}.")
    ledger.reject(~below & np.isnan(factor), "{}", problem)
    # A limit of unknown size still says "below", unless it is of something else, such as sediment.
    is_foreign = np.array(["cannot be converted" in text for text in problem.categories])
    ledger.reject(is_foreign[problem.codes], "{}", problem)
    values *= factor
    if "detection_limit" in table:
        if "limit_unit" in table:
            factor = _conversion(table, "limit_unit", source, layout, unit)[0]
        values = np.where(below & ~(values > 0), table.numbers("detection_limit") * factor, values)
    values[below & ~(values > 0)] = np.nan
    return {
        "value": values,
        "below": below,
        "above": _is_above(table),
        "basis": basis,
    }


def substitute_half_limit(values: NDArray, below: NDArray, usable: NDArray) -> NDArray:
    """The one rule for values below detection: half the limit.

    A row that states no limit takes the median of those stated, or else the least positive value.
    """
    below = below & usable
    unstated = below & np.isnan(values)
    if unstated.any():
        limits, positive = values[below & ~unstated], values[usable & (values > 0)]
        if not len(positive):
            raise UserError("no value is above detection, and no detection limit is given")
        values = np.where(unstated, np.median(limits) if len(limits) else positive.min(), values)
    return np.divide(values, 2, out=values.copy(), where=below)


def refuse_mixed_fractions(table: Table, usable: NDArray[np.bool_]) -> None:
    """Total and dissolved amounts differ, except for ions that are dissolved anyway."""
    if "fraction" not in table:
        return
    rows = usable & ~table.each("parameter", lambda names: names.str.contains(_DISSOLVED_IONS))
    filtered = table.each(
        "fraction", lambda texts: texts.str.contains("(?i)^(?:dissolved|filtered)")
    )
    other = ~filtered & (table.text("fraction") != "")
    if (rows & filtered).any() and (rows & other).any():
        fractions = listing(table.text("fraction")[rows].unique())
        raise UserError(
            f"{table.label} mixes dissolved and other fractions. Choose with `where: "
            f"{{{table.names['fraction']}: [...]}}`. {fractions}"
        )


def _is_below(table: Table, source: Source) -> NDArray[np.bool_]:
    below = table.is_one_of("detected", ["0", "0.0", "false", "no", "n", "f"])
    codes = [code.lower() for code in source.missing or []]  # `ND` may be "no data"
    for role in ("value", "qualifier"):
        below |= table.each(role, lambda t: t.str.contains(_BELOW) & ~t.str.lower().isin(codes))
    for role in ("qualifier", "flag"):
        below |= table.each(role, lambda texts: texts.str.contains(_UNDETECTED_FLAG))
    return below


def _is_above(table: Table) -> NDArray[np.bool_]:
    value, qualifier = (
        table.each(role, lambda texts: texts.str.contains("(?i)^[>≥]|above"))
        for role in ("value", "qualifier")
    )
    return value | qualifier


def _is_blank(table: Table, source: Source) -> NDArray[np.bool_]:
    blank = table.is_one_of("value", _BLANKS)
    if codes := source.missing:
        blank |= table.is_one_of("value", codes)
        blank |= table.each("value", lambda t: is_missing_code(t, parse_numbers(t, "."), codes))
    return blank


def _conversion(
    table: Table, role: str, source: Source, layout: Layout, wanted: str
) -> tuple[NDArray, pd.Categorical, pd.Categorical]:
    """Each row's factor and basis, or else its problem."""
    columns = [table.text(name) for name in (role, "basis", "parameter")]
    kind, examples = distinct(*(column.codes for column in columns))
    factors, bases, problems = [], [], []
    for row in examples:
        written, basis, parameter = (column[row] for column in columns)
        written = _completed(
            written or source.unit or layout.unit_of(table.names["value"]),
            basis,
            layout.basis_of(parameter),
            source,
        )
        bases.append(parse_unit(written).basis or "")
        try:
            factors.append(conversion_factor(written, wanted))
            problems.append("")
        except UserError as error:
            factors.append(np.nan)
            problems.append(str(error) if written else "no unit")
    kind = kind.astype(np.min_scalar_type(len(examples)))
    return np.array(factors)[kind], spread(bases, kind), spread(problems, kind)


def _completed(unit: str, stated_basis: str, format_basis: str, source: Source) -> str:
    """A unit with its basis: its own, or the row's, the format's or the source's."""
    if parse_unit(unit).basis or not parse_unit(unit).is_concentration:
        return unit
    if stated_basis and stated_basis.lower() not in ("unknown", "none"):
        return f"{unit} as {re.sub(r'(?i)^as *', '', stated_basis)}"
    source_basis = parse_unit(source.unit or "").basis
    return f"{unit} {format_basis or (f'as {source_basis}' if source_basis else '')}".strip()
