"""What all figures share."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

WIDTH = 9.0  # inches
BLUE, ORANGE, GREY = "#2166ac", "#d6604d", "#555555"

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "text.parse_math": False,  # users' names stay text
    }
)


def panels(
    count: int, height: float, most_columns: int = 3, **shared: bool
) -> tuple[Figure, Sequence[Axes]]:
    """A figure of equal panels. `height` is a row's."""
    columns = min(count, most_columns)
    rows = -(-count // columns)
    figure = Figure((WIDTH, height * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel()  # type: ignore[call-overload]
    for unused in axes[count:]:
        unused.remove()
    return figure, list(axes[:count])


def plain_log_ticks(axis: matplotlib.axis.Axis, narrow: bool = False) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else range(1, 10)
    axis.set_major_locator(
        LogLocator(subs=(1,), numticks=4) if narrow and high > 100 * low else LogLocator(subs=steps)
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def as_files(figure: Figure) -> dict[str, Any]:
    """A PNG for the page, a PDF for a paper, and the share of the page's width that they take.

    Neither holds a date, so runs give equal bytes.
    """
    png, pdf = io.BytesIO(), io.BytesIO()
    # Laying out costs more than drawing, so it is done once for both.
    figure.set_dpi(130)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    box = figure.get_tightbbox().padded(0.1)
    figure.savefig(png, format="png", dpi=130, bbox_inches=box, metadata={"Software": None})
    figure.savefig(pdf, format="pdf", dpi=300, bbox_inches=box, metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue(), "width": min(box.width / WIDTH, 1)}
