"""The report as one HTML page."""

import base64
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from tracescape.report.drawing import draw_figures
from tracescape.report.parts import Section


def render_page(
    title: str, headline: list[str], cautions: list[str], sections: list[Section]
) -> str:
    draw_figures(sections)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["prose"] = _prose
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.get_template("page.html.j2")
    filled = [section for section in sections if section.parts]
    return template.render(title=title, headline=headline, cautions=cautions, sections=filled)


def _prose(text: str) -> Markup:
    """Escaped text, in which `names` are set as code."""
    return Markup(re.sub(r"`([\w\-./]+)`", r"<code>\1</code>", str(escape(text))))
