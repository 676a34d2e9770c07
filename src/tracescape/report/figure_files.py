"""The report's figures as files for a paper."""

import re
from pathlib import Path

from tracescape.report.drawing import draw_figures
from tracescape.report.parts import Section, figures_of

_WORDS = 6


def save_figures(sections: list[Section], folder: Path) -> None:
    """A name has the figure's number in the report, and the start of its caption."""
    draw_figures(sections)
    folder.mkdir(exist_ok=True)
    captions = []
    for number, figure in enumerate(figures_of(sections), 1):
        clause = re.split(r"[.,;] ", figure["caption"].lower().replace("'", ""))[0]
        stem = "-".join([f"{number:02}", *re.findall("[a-z0-9]+", clause)[:_WORDS]])[:60]
        for ending in ("png", "pdf"):
            (folder / f"{stem}.{ending}").write_bytes(figure[ending])
        caption = figure["caption"].replace("`", "")
        captions.append(f"{stem}\n{caption}\n")
    (folder / "captions.txt").write_text("\n".join(captions), encoding="utf-8")
