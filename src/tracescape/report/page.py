"""The report as one HTML page."""

import re
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from tracescape.report.class_sections import vulnerability
from tracescape.report.error_section import errors
from tracescape.report.findings import Findings
from tracescape.report.input_sections import data, models
from tracescape.report.opening import cautions, headline
from tracescape.report.sections import drivers, maps, trends

SECTIONS = (maps, errors, vulnerability, drivers, trends, data, models)


def render(found: Findings) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["prose"] = _prose
    template = environment.from_string(
        Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8")
    )
    return template.render(
        title=found.study.title or found.study.name,
        headline=headline(found),
        cautions=cautions(found),
        sections=[section for build in SECTIONS if (section := build(found)).parts],
    )


def _prose(text: str) -> Markup:
    """Escaped text, in which `names` are set as code."""
    return Markup(re.sub(r"`([\w\-]+)`", r"<code>\1</code>", str(escape(text))))
