"""What all figures share."""

from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from tracescape.bundle import BUNDLE

WIDTH = 9.0  # inches
BLUE, ORANGE, GREY = "#2166ac", "#d6604d", "#555555"

# Each PDF embeds its font. That takes far less time with the common letters of DejaVu Sans alone.
fontManager.addfont(BUNDLE / "resources/fonts/TracescapeSans.ttf")
matplotlib.rcParams.update(
    {
        "font.family": ["Tracescape Sans", "DejaVu Sans"],
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.titley": 1.0,  # or each drawing searches for the title's place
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
