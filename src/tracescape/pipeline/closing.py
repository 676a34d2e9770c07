"""A run's last lines: what it found, what to beware of, what it left out, and where to look."""

import json
import re
import shutil
import sys
import textwrap
from pathlib import Path

from tracescape.core.errors import printable
from tracescape.observations.tally import Tally
from tracescape.pipeline import provenance

# Every report holds its opening as data too, so the terminal says what the report says.
_OPENING = re.compile(r'<script type="application/json" id="opening">(.*?)</script>', re.S)


def closing_lines(folder: Path) -> list[str]:
    report, tally_file = folder / "report.html", folder / "work" / "tally.json"
    has_report = provenance.covers(folder, {"report"}) and report.exists()
    tally = Tally.read(tally_file) if tally_file.exists() else None
    opening = _opening(report) if has_report else {"cautions": tally.cautions if tally else []}
    findings = list(opening.get("headline", []))
    choice = folder / "work" / "grid.txt"
    if choice.exists() and (folder / "maps").exists():
        findings += choice.read_text(encoding="utf-8").splitlines()

    lines = [""]
    if findings:
        lines.append(_wrapped(f"{folder.name}: {' '.join(findings)}"))
    if opening.get("cautions"):
        lines.append("Cautions:")
        lines += [_wrapped(caution, "  - ") for caution in opening["cautions"]]
    if tally:
        lines += _rows(tally, "" if findings else f"{folder.name}: ")
    return [*map(printable, lines), f"Report: {report}" if has_report else f"Results: {folder}"]


def _opening(report: Path) -> dict[str, list[str]]:
    found = _OPENING.search(report.read_text(encoding="utf-8"))
    return json.loads(found[1]) if found else {}


def _rows(tally: Tally, label: str) -> list[str]:
    used = "1 row used" if tally.used == 1 else f"{tally.used:,} rows used"
    if not tally.rejected:
        return [f"{label}{used}, and none left out"]
    left_out = f"{sum(tally.rejected.values()):,}"
    return [
        f"{label}{used}, {left_out} listed in rejected.csv",
        *(_wrapped(why, f"  {rows:>{len(left_out)},}  ") for why, rows in tally.rejected.items()),
    ]


def _wrapped(text: str, lead: str = "") -> str:
    """To the terminal's width. A log gets whole lines, which are easier to search."""
    return textwrap.fill(
        printable(text),
        shutil.get_terminal_size(fallback=(sys.maxsize, 0)).columns,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
