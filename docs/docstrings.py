"""Prepares numpy-style docstrings for the API page, where mkdocstrings would misread them."""

import re
from typing import Any

import griffe

SHARED_PARAMETERS = re.compile(r"^(\w+(?:, \w+)+)((?: : .*)?(?:\n    .*)+)", re.MULTILINE)
RESULT_IN_PROSE = re.compile(r"^Returns\n-+\n(?=An? )", re.MULTILINE)
FIRST_EXAMPLE = re.compile(r"^(?=>>> )", re.MULTILINE)


class PlainDocstrings(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring is None:
            return
        # Parameters that share a line would all be shown with the first one's default.
        text = SHARED_PARAMETERS.sub(_one_by_one, obj.docstring.value)
        text = RESULT_IN_PROSE.sub("Result\n------\n", text)  # or each line is a returned value
        if "Examples\n---" not in text:  # without the heading, >>> is a Markdown quotation
            text = FIRST_EXAMPLE.sub("Examples\n--------\n", text, count=1)
        obj.docstring.value = text


def _one_by_one(shared: re.Match[str]) -> str:
    names, description = shared.groups()
    return "\n".join(name + description for name in names.split(", "))
