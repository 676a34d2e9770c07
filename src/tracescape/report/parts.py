"""What a section of the report is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tracescape import __version__
from tracescape.core.steps import PARTS
from tracescape.observations.tally import Tally

SCALE_NAMES = {"log": "log", "boxcox": "Box-Cox"}
_MOST_FLAGS = 200
_LONGEST_WORD = 24  # characters; a longer one may break across lines
_EM_A_CHARACTER, _EM_A_COLUMN = 0.7, 0.8  # in the widest common font, and of padding in print
_TEXT_COLUMNS = (
    "station",
    "sample",
    "river",
    "region",
    "name",
    "model",
    "predictor",
    "period",
    "season",
    "group",
    "other_names",
)


@dataclass
class Section:
    title: str
    parts: list[dict] = field(default_factory=list)

    def text(self, *sentences: str) -> None:
        self.parts.append({"kind": "text", "text": " ".join(filter(None, sentences))})

    def finding(self, *sentences: str) -> None:
        """What the section found. It comes first, whenever it is added."""
        self.parts.insert(0, {"kind": "finding", "text": " ".join(filter(None, sentences))})

    def items(self, items: list[str]) -> None:
        self.parts.append({"kind": "list", "entries": items})

    def rejected_rows(self, tally: Tally) -> None:
        table = pd.DataFrame(tally.rejected.items(), columns=["reason", "rows"])
        self.table(table, "Rows that were not used, by reason.", file="rejected.csv")

    def flagged_rows(self, flagged: pd.DataFrame) -> None:
        which = f"The first {_MOST_FLAGS} doubtful" if len(flagged) > _MOST_FLAGS else "Doubtful"
        self.table(
            flagged.head(_MOST_FLAGS),
            f"{which} values. For one that is unlike the others, the statistic is the usual value.",
            folded=True,
            file="flagged.csv",
        )

    def figure(self, figure: Figure | None, caption: str) -> None:
        """`draw_figures` draws it later, with the others."""
        if figure is not None:
            self.parts.append({"kind": "figure", "caption": caption, "figure": figure})

    def table(
        self, table: pd.DataFrame, caption: str, folded: bool = False, file: str = ""
    ) -> None:
        """`file` is the result that has all rows and digits, by its path in the study's folder."""
        if table.empty:
            return
        columns = [column for _, column in table.items() if column.replace("", None).count()]
        header, cells = [str(column.name) for column in columns], list(map(aligned, columns))
        self.parts.append(
            {
                "kind": "table",
                "folded": folded,
                "caption": caption,
                "file": file,
                "header": header,
                "numeric": [pd.api.types.is_numeric_dtype(column) for column in columns],
                "rows": list(zip(*cells, strict=True)),
                "least_em": sum(map(_least_em, header, cells, strict=True)),
                "longest_word": _LONGEST_WORD,
            }
        )


def _least_em(title: str, cells: list[str]) -> float:
    """The width that a column needs for its longest word."""
    longest = max((len(word) for text in (title, *cells) for word in text.split()), default=0)
    return _EM_A_CHARACTER * min(longest, _LONGEST_WORD) + _EM_A_COLUMN


def figures_of(sections: list[Section]) -> list[dict]:
    return [part for section in sections for part in section.parts if part["kind"] == "figure"]


def read_result(path: Path) -> pd.DataFrame:
    text = dict.fromkeys(_TEXT_COLUMNS, "str")
    return pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])


def shown(value: object) -> str:
    """Numbers to three significant digits, or whole."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        return str(value)
    number = float(value)
    is_whole = abs(number) >= 999.5 or isinstance(value, int | np.integer)
    text = f"{number:z,.0f}" if is_whole else f"{number:z.3g}"
    return text.replace("-", "−", 1) if number < 0 else text


def percent(share: float) -> str:
    """A share in a sentence. Only none is 0%, and only all is 100%."""
    if 1e-9 < share < 0.005:
        return "under 1%"
    if 0.995 <= share < 1 - 1e-9:
        return "over 99%"
    return f"{share:.0%}"


def plain_unit(unit: str) -> str:
    """The unit 1 is not written."""
    return "" if unit == "1" else unit


def titled(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and plain_unit(unit) else name


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 station" or "2 stations"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def aligned(column: pd.Series) -> list[str]:
    """A column's numbers with one count of decimals, which gives the larger ones three digits."""
    if not pd.api.types.is_float_dtype(column):
        return [shown(cell) for cell in column]
    sizes = column.abs()[np.isfinite(column) & (column != 0)]
    if column.name == "p":
        return ["" if np.isnan(p) else "< 0.001" if p < 1e-3 else f"{p:.3f}" for p in column]
    decimals = 0
    if (sizes % 1).any():
        magnitude = int(np.floor(np.log10(sizes.quantile(0.75))))
        decimals = max(2 - magnitude, 0)
    if "%" in str(column.name):
        decimals = min(decimals, 1 if sizes.max() > 10 else 2)
    if decimals > 6:
        return [shown(cell) for cell in column]
    return ["" if np.isnan(x) else f"{x:z,.{decimals}f}".replace("-", "−") for x in column]


def together(*values: float) -> list[str]:
    """An estimate and its bounds, with one count of decimals. A narrow interval gets more."""
    texts = aligned(pd.Series(values, dtype=float))
    width = max(values) - min(values)
    if len(set(texts)) > 1 or not width > 1e-5 * abs(values[0]):
        return texts
    decimals = max(-int(np.floor(np.log10(width))), 0)
    return [f"{value:z,.{decimals}f}".replace("-", "−") for value in values]


def position(lat: float, lon: float) -> str:
    north_south, east_west = "S" if lat < 0 else "N", "W" if lon < 0 else "E"
    return f"{abs(lat):.3f}° {north_south}, {abs(lon):.3f}° {east_west}"


def season_title(name: str) -> str:
    """Initials of months, such as `djf`, and quarters are written in capitals."""
    is_short = name in "jfmamjjasond" * 2 or name.upper() in PARTS
    return name.upper() if is_short else name.replace("_", " ")


def listed(items: Iterable[str]) -> str:
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} and {last}" if first else last


def made_with(seed: int) -> str:
    return f"The analysis used Tracescape {__version__}, with seed {seed}."
