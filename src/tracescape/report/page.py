"""The report as one HTML page."""

import re
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from tracescape.report.parts import Section


def render_page(
    title: str, headline: list[str], cautions: list[str], sections: list[Section]
) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["prose"] = _prose
    template = environment.from_string(
        Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8")
    )
    filled = [section for section in sections if section.parts]
    return template.render(title=title, headline=headline, cautions=cautions, sections=filled)


def _prose(text: str) -> Markup:
    """Escaped text, in which `names` are set as code."""
    return Markup(re.sub(r"`([\w\-]+)`", r"<code>\1</code>", str(escape(text))))
