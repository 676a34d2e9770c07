"""The report of a map study."""

from pathlib import Path

from tracescape.report.class_sections import vulnerability
from tracescape.report.drawing import draw_figures
from tracescape.report.driver_section import drivers
from tracescape.report.error_section import errors
from tracescape.report.figure_files import save_figures
from tracescape.report.findings import Findings
from tracescape.report.input_sections import data
from tracescape.report.map_section import maps
from tracescape.report.methods import methods
from tracescape.report.model_section import models
from tracescape.report.next_station_section import next_stations
from tracescape.report.opening import cautions, headline
from tracescape.report.page import render_page
from tracescape.report.station_sections import groups, stations
from tracescape.report.trend_section import trends
from tracescape.report.viewer import viewer

SECTIONS = (
    maps,
    errors,
    vulnerability,
    drivers,
    trends,
    next_stations,
    groups,
    data,
    models,
    methods,
)
_WITHOUT_MAP = (stations, errors, drivers, groups, data, models, methods)
_MOST_BYTES = 14_000_000  # with the map's library and legends, the file stays under 15 MB
_LEAST_FOR_VIEWER = 1_000_000


def render(found: Findings, figures: Path | None = None, threads: int = 1) -> str:
    """The page. Its figures are also saved in the folder `figures`."""
    sections = [build(found) for build in (SECTIONS if found.study.has_map else _WITHOUT_MAP)]
    draw_figures(sections, threads)
    if figures:
        save_figures(sections, figures)
    opening = (found.study.title or found.study.name, headline(found), cautions(found))
    if found.study.has_map:
        room = _MOST_BYTES - len(render_page(*opening, sections).encode())
        sections[SECTIONS.index(maps)].parts.insert(1, viewer(found, max(room, _LEAST_FOR_VIEWER)))
    return render_page(*opening, sections)
