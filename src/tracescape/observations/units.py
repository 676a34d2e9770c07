"""Units as monitoring files write them. One that is not known here is never guessed."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from numpy.typing import NDArray

from tracescape.errors import UserError

# Each symbol's size and its powers of gram, mole, metre and second.
_Dimension = tuple[int, ...]
_MASS, _AMOUNT, _LENGTH, _TIME = (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)
_VOLUME = (0, 0, 3, 0)
_PREFIXES = {"n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3}
_SYMBOLS: dict[str, tuple[float, _Dimension]] = {
    **{f"{prefix}g": (size, _MASS) for prefix, size in _PREFIXES.items()},
    **{f"{prefix}mol": (size, _AMOUNT) for prefix, size in _PREFIXES.items()},
    **dict.fromkeys(["l", "liter", "litre"], (1e-3, _VOLUME)),
    **dict.fromkeys(["m", "meter", "meters", "metre", "metres"], (1.0, _LENGTH)),
    **dict.fromkeys(["ft", "feet"], (0.3048, _LENGTH)),
    **dict.fromkeys(["in", "inches"], (0.0254, _LENGTH)),
    **dict.fromkeys(["s", "sec"], (1.0, _TIME)),
    **dict.fromkeys(["d", "day"], (86400.0, _TIME)),
    **dict.fromkeys(["yr", "year", "a"], (365.25 * 86400, _TIME)),
    "ml": (1e-6, _VOLUME),
    "mm": (1e-3, _LENGTH),
    "cm": (1e-2, _LENGTH),
    "dm": (0.1, _LENGTH),
    "km": (1e3, _LENGTH),
    "mi": (1609.344, _LENGTH),
    "ha": (1e4, (0, 0, 2, 0)),
    "acres": (4046.8564224, (0, 0, 2, 0)),
    "h": (3600.0, _TIME),
}
_SPELLINGS = {
    r"μ|micro": "u",
    r"−": "-",
    r"\bsq\.? ?(\w+)": r"\g<1>2",
    r"\b(?i:cfs)\b": "ft3/s",
    r"\b([num])M\b": r"\1mol/L",
    r"(‰|(?i:per ?mill?e?)).*": "permil",
    r"\*\*|\^|\*+$|[(),]": "",
}
# In air, parts per million are by volume, which is no mass concentration.
_IN_WATER = {"ppm": "mg/l", "ppb": "ug/l"}

# What a mass may be expressed as: its element, and grams per mole of that element.
BASES = {
    "N": ("N", 14.0067),
    "NO3": ("N", 62.0049),
    "NO2": ("N", 46.0055),
    "NH4": ("N", 18.0385),
    "NH3": ("N", 17.0305),
    "P": ("P", 30.9738),
    "PO4": ("P", 94.9714),
    "S": ("S", 32.065),
    "SO4": ("S", 96.0626),
    "C": ("C", 12.011),
    "Si": ("Si", 28.0855),
    "SiO2": ("Si", 60.0843),
}
_SPECIES = "|".join(sorted(BASES, key=len, reverse=True))
# "as N", "asNO3", "mg N/l", "mgN/L", "NO3-N". A lone "s" is a second, so "as" alone frees the case.
_BASIS = re.compile(
    rf"(?:\s(?i:as)\s*|\s|(?<=g)|(?<=mol))(?:(?:NO[23x]|NH[34]|PO4)-)?"
    rf"({_SPECIES}|(?<=[aA][sS] )(?i:{_SPECIES}))-?(?=$|[\s/])"
)


@dataclass(frozen=True)
class Unit:
    text: str  # normalised, without the basis
    basis: str | None
    size: float = 1.0
    dimension: _Dimension | None = None  # None: known by its text alone, such as NTU

    @property
    def is_concentration(self) -> bool:
        return self.dimension in ((1, 0, -3, 0), (0, 1, -3, 0))


@cache
def parse_unit(written: str) -> Unit:
    text = unicodedata.normalize("NFKC", written).strip()
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text.replace("(", " "))
    basis = None
    if match := _BASIS.search(text):
        basis = next(name for name in BASES if name.lower() == match[1].lower())
        text = f"{text[: match.start()]} {text[match.end() :]}"
    text = re.sub(r" ?(/| per ) ?", "/", " ".join(text.lower().split()))
    size = 1.0
    dimension: _Dimension = (0, 0, 0, 0)
    for position, part in enumerate(_IN_WATER.get(text, text).split("/")):
        for term in re.split(r"[ .·*]", part):
            match = re.fullmatch(r"([a-z]+)(-?\d)?", term)
            if not match or match[1] not in _SYMBOLS:
                return Unit(text, basis)
            power = int(match[2] or 1) * (-1 if position else 1)
            term_size, term_dimension = _SYMBOLS[match[1]]
            size *= term_size**power
            dimension = tuple(a + power * b for a, b in zip(dimension, term_dimension, strict=True))
    return Unit(text, basis, size, dimension)


def conversion_factor(written: str, wanted: str) -> float:
    """What a value in the `written` unit is multiplied by.

    >>> round(37.5 * conversion_factor("mg/L as NO3", "mg/L as N"), 2)
    8.47
    """
    have, want = parse_unit(written), parse_unit(wanted)
    unknown = UserError(f'the unit "{written}" cannot be converted to "{wanted}"')
    if not (have.dimension and want.dimension):
        if (have.text, have.basis) != (want.text, want.basis):
            raise unknown
        return 1.0
    # Grams and moles are both an amount of substance.
    kinds = [(d[0] + d[1], *d[2:]) for d in (have.dimension, want.dimension)]
    by_volume = have.text in _IN_WATER and "/l" not in _IN_WATER.get(want.text, want.text)
    if kinds[0] != kinds[1] or by_volume:
        raise unknown
    grams_had, grams_wanted = have.dimension[0], want.dimension[0]
    factor = have.size / want.size
    if not want.basis and grams_had == grams_wanted:
        return factor
    if (grams_had and not have.basis) or (grams_wanted and not want.basis):
        vague = written if grams_had and not have.basis else wanted
        raise UserError(f'the unit "{vague}" does not say what it is a mass of, such as N or NO3')
    if have.basis and want.basis and BASES[have.basis][0] != BASES[want.basis][0]:
        raise unknown
    if grams_had and have.basis:
        factor /= BASES[have.basis][1] ** grams_had
    if grams_wanted and want.basis:
        factor *= BASES[want.basis][1] ** grams_wanted
    return factor


def convert(values: NDArray, written: str, wanted: str) -> NDArray:
    """Like `conversion_factor`, and temperatures too."""
    zeros = [_kelvin_at_zero(unit) for unit in (written, wanted)]
    if zeros[0] is None or zeros[1] is None:
        return values * conversion_factor(written, wanted)
    return values + (zeros[0] - zeros[1])


def _kelvin_at_zero(unit: str) -> float | None:
    name = re.sub(r"deg(rees?)?|[\W_]", "", unicodedata.normalize("NFKC", unit).lower())
    return {"k": 0.0, "kelvin": 0.0, "c": 273.15, "celsius": 273.15}.get(name)
