"""Conversion between units, by pint. A unit that is not known here is never guessed."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from tracescape.core import unit_spellings as spellings
from tracescape.core.errors import UserError
from tracescape.core.unit_spellings import BASES, Term, Unit, parse_unit

if TYPE_CHECKING:
    import pint

__all__ = [
    "DAYS_IN_MONTH",
    "DAYS_IN_YEAR",
    "Medium",
    "conversion_factor",
    "convert",
    "integrated_over_time",
    "is_amount",
    "parse_unit",
]

Medium = Literal["water", "air", "solid"]
DAYS_IN_YEAR = 365.25
DAYS_IN_MONTH = DAYS_IN_YEAR / 12

# pint's own registry is slow to build, and reads NTU, ppt or "as N" as something else.
_DEFINITIONS = f"""
p- = 1e-12
n- = 1e-9
u- = 1e-6
m- = 1e-3
c- = 1e-2
d- = 1e-1
da- = 1e1
h- = 1e2
k- = 1e3
M- = 1e6
G- = 1e9
T- = 1e12
g = [mass]
t = 1e6 * g
lb = 453.59237 * g
mol = [substance]
eq = [equivalents]
m = [length]
inch = 0.0254 * m
ft = 12 * inch
US_survey_foot = 1200 / 3937 * m
mile = 5280 * ft
ha = 1e4 * m ** 2
acre = 43560 * ft ** 2
L = 1e-3 * m ** 3
gallon = 231 * inch ** 3
day = [time]
h = day / 24
min = h / 60
s = day / 86400
week = 7 * day
month = {DAYS_IN_MONTH} * day
year = {DAYS_IN_YEAR} * day
S = [conductance]
Bq = [activity]
Ci = 3.7e10 * Bq
Pa = [pressure]
J = [energy]
W = J / s
ppm = [parts]
ppb = 1e-3 * ppm
ppmv = [parts_by_volume]
ppbv = 1e-3 * ppmv
pptv = 1e-6 * ppmv
K = [temperature]
degC = K; offset: 273.15
degF = 5 / 9 * K; offset: 459.67 * 5 / 9
"""
_SCALABLE = set(spellings.SYMBOLS) - set(spellings.TEMPERATURES)
_IN_WATER = {"ppm": "mg/L", "ppb": "ug/L"}
_IN_SOLIDS = {"ppm": "mg/kg", "ppb": "ug/kg"}
_NEVER_NEGATIVE = {
    *spellings.MASSES, *spellings.MOLES, *spellings.EQUIVALENTS, *spellings.VOLUMES,
    *spellings.AREAS, *spellings.CONDUCTANCES, *spellings.ACTIVITIES, *spellings.PARTS,
    *spellings.PARTS_BY_VOLUME, "mm", "inch", "%", "ppt", "psu", "tu", "ton", "tons",
    "ntu", "fnu", "ftu", "jtu", "ntru", "fnru", "fau", "pcu", "cfu", "mpn", "#", "no", "count",
    "counts", "number", "cells", "colonies", "individuals", "particles", "molecules", "copies",
}  # fmt: skip
_SIGNED = {"permil", "degC", "degF", "m", "ft", "US_survey_foot", "mv"}


def conversion_factor(written: str, wanted: str, medium: Medium | None = None) -> float:
    """What a value in the `written` unit is multiplied by.

    `medium` settles what ppm and ppb mean. Without it, only a unit per litre shows water.

    >>> round(37.5 * conversion_factor("mg/L as NO3", "mg/L as N"), 2)
    8.47
    """
    have, want = parse_unit(written), parse_unit(wanted)
    if have.terms == want.terms and have.basis == want.basis:
        return 1.0
    unknown = UserError(f'the unit "{written}" cannot be converted to "{wanted}"')
    have, want = _parts_settled(have, want, medium), _parts_settled(want, have, medium)
    if have.is_parts != want.is_parts and have.is_concentration and want.is_concentration:
        advice = "" if medium else "; for water, set the source's `medium: water`"
        raise UserError(f"{unknown} in air{advice}")
    if _words(have) != _words(want) or bool(have.terms) != bool(want.terms):
        raise unknown
    if not (have.substance and want.substance):
        if have.substance or want.substance or want.basis not in (None, have.basis):
            raise unknown
        factor = _ratio(have.terms, want.terms)
        if factor is None:
            raise unknown
        return factor

    if have.substance.symbol == "Mg" and have.is_concentration and _is_trace(want):
        raise UserError(f'the unit "{written}" means megagrams; milligrams are "mg"')
    # Grams, moles and equivalents are each taken out, so that what is left must be alike.
    had, asked = _measure(have.substance), _measure(want.substance)
    factor = _ratio((*have.terms, Term(had, -1)), (*want.terms, Term(asked, -1)))
    if factor is None:
        raise unknown
    if have.basis and want.basis and BASES[have.basis].element != BASES[want.basis].element:
        raise unknown
    if had == asked and (had != "g" or want.basis in (None, have.basis)):
        return factor
    for text, measure, basis in ((written, had, have.basis), (wanted, asked, want.basis)):
        if measure == "g" and not basis:
            raise UserError(
                f'the unit "{text}" does not say what it is a mass of, such as N or NO3'
            )
    in_a_mole_had = _in_a_mole(had, have.basis or want.basis)
    in_a_mole_asked = _in_a_mole(asked, want.basis or have.basis)
    if not (in_a_mole_had and in_a_mole_asked):
        raise UserError(f"{unknown}, since the ion's charge is not known")
    return factor * in_a_mole_asked / in_a_mole_had


def convert(values: NDArray, written: str, wanted: str) -> NDArray:
    """Like `conversion_factor`, and temperatures too."""
    have, want = parse_unit(written).text, parse_unit(wanted).text
    if have != want and {have, want} <= set(spellings.TEMPERATURES):
        return _registry().convert(values, have, want)
    return values * conversion_factor(written, wanted)


def is_amount(unit: str) -> bool | None:
    """True if a quantity in this unit cannot be negative, False if it can, and None if the unit
    does not tell.

    >>> [is_amount(unit) for unit in ("mg/L as N", "mm/day", "NTU", "‰", "°C", "m", "1", "pH")]
    [True, True, True, False, False, False, None, None]
    """
    terms = [term for term in parse_unit(unit).terms if not term.is_number]
    if not terms:
        return None
    if any(term.symbol.startswith(("log", "ln")) for term in terms):
        return False
    symbol, power = terms[0]
    if symbol == "%" and any(term.symbol in spellings.TIMES for term in terms):
        return False  # a change
    if symbol in _NEVER_NEGATIVE:
        return True
    if symbol in spellings.LENGTHS and power > 1:
        return None if Term("s", -2) in terms else True  # m2 s-2 is a geopotential
    if symbol in _SIGNED:
        return False
    is_density = any(s in (*spellings.AREAS, *spellings.VOLUMES) and p < 0 for s, p in terms)
    return True if is_density or Term("km", -2) in terms else None


def integrated_over_time(unit: str) -> tuple[str, float] | None:
    """Of a rate, the unit of its amount and the days in its unit of time. None of anything else.

    A calendar month or year gives exactly `DAYS_IN_MONTH` or `DAYS_IN_YEAR`.

    >>> integrated_over_time("kg N/ha/yr")
    ('kg/ha as N', 365.25)
    """
    rate = parse_unit(unit)
    terms = list(rate.terms)
    watts = [i for i, term in enumerate(terms) if term in (Term("W", 1), Term("kW", 1))]
    times = [i for i, term in enumerate(terms) if term.symbol in spellings.TIMES and term.power < 0]
    if watts and not times:
        terms[watts[0]] = Term(terms[watts[0]].symbol.replace("W", "J"), 1)
        days = _registry().convert(1.0, "s", "day")
    elif len(times) == 1 and terms[times[0]].power == -1:
        days = _registry().convert(1.0, terms.pop(times[0]).symbol, "day")
        before = times[0] - 1
        if before >= 0 and terms[before].is_number and terms[before].power == -1:  # mm/3h
            days *= float(terms.pop(before).symbol)
    else:
        return None
    amount = replace(rate, terms=tuple(terms)).text or "1"
    return f"{amount} as {rate.basis}" if rate.basis else amount, days


@cache
def _registry() -> pint.UnitRegistry[Any]:
    import pint

    return pint.UnitRegistry(_DEFINITIONS.strip().splitlines())


def _ratio(have: tuple[Term, ...], want: tuple[Term, ...]) -> float | None:
    """None if the two differ in kind."""
    if have == want:
        return 1.0
    ratio = _registry().Quantity(1.0)
    for terms, sign in ((have, 1), (want, -1)):
        for term in terms:
            if term.is_number:
                ratio = ratio * float(term.symbol) ** (sign * term.power)
            elif term.symbol in _SCALABLE:
                ratio = ratio * _registry().Quantity(1.0, term.symbol) ** (sign * term.power)
    # Rounded, so that 1000 µg/L is exactly 1 mg/L and falls on the same side of a threshold.
    return float(f"{ratio.m_as(''):.14g}") if ratio.dimensionless else None


def _words(unit: Unit) -> list[Term]:
    """What has no size, such as NTU or cattle, and so must be the same on both sides."""
    return sorted(t for t in unit.terms if t.symbol not in _SCALABLE and not t.is_number)


def _parts_settled(unit: Unit, other: Unit, medium: Medium | None) -> Unit:
    """In water, ppm and ppb are masses in a litre. In air they are shares of its volume."""
    if not unit.is_parts:
        return unit
    if medium == "solid":
        return replace(parse_unit(_IN_SOLIDS[unit.text]), basis=unit.basis)
    if medium != "water" and other.text in spellings.PARTS_BY_VOLUME:
        return replace(unit, terms=(Term(f"{unit.text}v", 1),))
    if medium == "water" or (medium is None and (other.is_per_litre or other.is_parts)):
        return replace(parse_unit(_IN_WATER[unit.text]), basis=unit.basis)
    return unit


def _is_trace(unit: Unit) -> bool:
    return any(term.symbol in ("pg", "ng", "ug", "mg") for term in unit.terms)


def _measure(substance: Term) -> str:
    if substance.symbol in spellings.MASSES:
        return "g"
    return "mol" if substance.symbol in spellings.MOLES else "eq"


def _in_a_mole(measure: str, basis: str | None) -> float | None:
    if measure == "mol":
        return 1.0
    if basis is None:
        return None
    return BASES[basis].grams if measure == "g" else BASES[basis].charge
