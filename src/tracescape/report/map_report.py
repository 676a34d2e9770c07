"""The report of a map study."""

from tracescape.report.class_sections import vulnerability
from tracescape.report.error_section import errors
from tracescape.report.findings import Findings
from tracescape.report.input_sections import data, models
from tracescape.report.opening import cautions, headline
from tracescape.report.page import render_page
from tracescape.report.sections import drivers, maps, trends

SECTIONS = (maps, errors, vulnerability, drivers, trends, data, models)


def render(found: Findings) -> str:
    sections = [build(found) for build in SECTIONS]
    return render_page(
        found.study.title or found.study.name, headline(found), cautions(found), sections
    )
