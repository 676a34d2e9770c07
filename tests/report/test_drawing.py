import subprocess
import sys
import warnings

from tracescape.report.drawing import draw_figures
from tracescape.report.parts import Section
from tracescape.report.style import panels


def drawn(threads):
    section = Section("")
    for count in (1, 2, 1):
        figure, axes = panels(count, 1)
        axes[0].set_title(f"δ¹⁸O in Дон, {len(section.parts)}")
        section.figure(figure, "")
    draw_figures([section], threads)
    return section.parts


def test_figures_are_the_same_on_any_cores_and_have_all_their_letters():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        alone = drawn(1)
    assert len({part["pdf"] for part in alone}) == 3
    assert drawn(2) == alone


def test_reports_import_no_library_of_the_models():
    code = "import sys, tracescape.report.map_report, tracescape.report.load_report; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "numba", "xarray"} & set(modules)
