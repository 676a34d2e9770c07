"""Turning a report's figures into PNG and PDF, side by side on the job's cores."""

import io
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from tracescape.report.parts import Section, figures_of
from tracescape.report.style import WIDTH

_PAGE_DPI, _PAPER_DPI = 130, 300
_inherited: list[Figure] = []  # of a worker


def draw_figures(sections: list[Section], threads: int = 1) -> None:
    """Give each figure that is not yet drawn its `png`, `pdf` and `width`."""
    waiting = [part for part in figures_of(sections) if "figure" in part]
    # The largest go first, so that no core is left with one at the end.
    waiting.sort(key=lambda part: -len(part["figure"].axes))
    figures = [part.pop("figure") for part in waiting]
    workers = min(threads, len(figures))
    if workers > 1 and sys.platform == "linux":
        # Drawing holds the GIL. Forked processes inherit the figures, and import nothing. The
        # system libraries of macOS can crash in them.
        fork = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(workers, fork, _inherited.extend, (figures,)) as pool:
            drawn = list(pool.map(_draw_inherited, range(len(figures))))
    else:
        drawn = [_as_files(figure) for figure in figures]
    for part, files in zip(waiting, drawn, strict=True):
        part.update(files)


def _draw_inherited(number: int) -> dict[str, Any]:
    return _as_files(_inherited[number])


def _as_files(figure: Figure) -> dict[str, Any]:
    """A PNG for the page, a PDF for a paper, and the share of the page's width that they take.

    Neither holds a date, so runs give equal bytes.
    """
    png, pdf = io.BytesIO(), io.BytesIO()
    # Laying out costs more than drawing, so it is done once for both.
    figure.set_dpi(_PAGE_DPI)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    figure.set_layout_engine(None)
    box = figure.get_tightbbox().padded(0.1)
    figure.savefig(png, format="png", dpi=_PAGE_DPI, bbox_inches=box, metadata={"Software": None})
    # As a picture, each colour bar would take and keep a canvas of the whole figure.
    for colours in figure.findobj(QuadMesh):
        colours.set(rasterized=False, edgecolor="face", linewidth=0.3)
    undated = {"CreationDate": None}
    figure.savefig(pdf, format="pdf", dpi=_PAPER_DPI, bbox_inches=box, metadata=undated)
    return {"png": png.getvalue(), "pdf": pdf.getvalue(), "width": min(box.width / WIDTH, 1)}
