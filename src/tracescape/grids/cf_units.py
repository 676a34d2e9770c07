"""Units as people write them, in the spelling that CF asks for (UDUNITS)."""

import re

_SPELLINGS = (
    # UDUNITS would read `mg/L as N` without complaint, as attoseconds times newtons.
    (r"\s+as\s+[A-Za-z][\w+\-]*", ""),
    (r"(?i)(‰|per ?mil(le)?)(\s+V-?(SMOW|PDB))?", "1e-3"),
    (r"(?i)(°|deg(rees?)?[ _]?)C(elsius)?\b", "degC"),
    (r"(?i)\bmet(er|re)s?\b", "m"),
    (r"(?i)^(share|fraction|rating|-)$", "1"),
    (r"\bha\b", "hectare"),
    (r"[µμ]", "u"),
    (r"\*\*|\^", ""),
)
_PLAIN = str.maketrans("⁻¹²³·", "-123 ")
_SYMBOL = (
    r"(?:[numcdhk]?(?:g|m|L|l|s|mol|Pa|S|W|J|Bq)|t|K|degC|hectare|ft|min|h|d|day|month|yr|year"
    r"|degrees?|molecules?|percent|pp[mb]v?)(?:-?[1-9])?"
)
_FACTOR = rf"(?:{_SYMBOL}|%|1(?:e-?\d+)?)"


def unit_attributes(unit: str) -> dict[str, str]:
    """`units` if it has such a spelling, and `original_units` if that is not how it was given."""
    spelt = unit.strip().translate(_PLAIN)
    for pattern, replacement in _SPELLINGS:
        spelt = re.sub(pattern, replacement, spelt)
    if not re.fullmatch(rf"{_FACTOR}(?:[ /]{_FACTOR})*", spelt):
        return {"original_units": unit} if unit else {}
    return {"units": spelt} | ({} if spelt == unit else {"original_units": unit})
