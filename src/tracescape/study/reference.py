"""Writes the JSON schema and the reference page from the settings themselves."""

import inspect
import json
import re
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from tracescape.bundle import BUNDLE
from tracescape.study.kinds import AnyStudy

_INTRODUCTION = """# The study file

<!-- Written by `make reference` from src/tracescape/study. -->

A study is described in one YAML file, and this page lists every key that the file can have. Start
at [Study](#study) for maps, at [Load study](#load-study) for river loads, or at
[Origin study](#origin-study) to trace samples. A key that holds further keys links to the section
that lists them.

- Paths are relative to the study file.
- A key that Tracescape does not know is an error, so a misspelling cannot go unnoticed.
- Where a key takes a list, you can usually write a single value without the brackets.
- You can leave out any key that is not marked as required.

An editor that understands JSON Schema can complete the keys from `workflow/schemas/study.json`.
"""


def schema() -> str:
    whole = TypeAdapter(AnyStudy).json_schema()
    for section in whole["$defs"].values():
        if "kind" in section["properties"]:
            section["required"].remove("name")  # loading takes it from the file's name
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def page() -> str:
    sections: list[type[BaseModel]] = list(get_args(AnyStudy))
    text = [_INTRODUCTION]
    for section in sections:  # grows as further sections are met
        text += [f"## {_title(section)}\n", f"{inspect.getdoc(section)}\n"]
        parents = [p for p in section.__bases__ if _is_section(p) and p.model_fields]  # type: ignore[attr-defined]
        sections += [parent for parent in parents if parent not in sections]
        if parents:
            text.append(f"It also has the keys of {_links(parents)}.\n")
        rows = []
        for name, field in section.model_fields.items():
            if name not in section.__annotations__ or not field.description:
                continue
            inner = [kind for kind in _kinds(field.annotation) if _is_section(kind)]
            sections += [kind for kind in inner if kind not in sections]
            default = "" if _follows_from_a_name(name, section) else _default(field)
            rows.append(f"| `{field.alias or name}` | {default} | {_meaning(field, inner)} |")
        if rows:
            text += ["| Key | Default | Meaning |", "|---|---|---|", *rows, ""]
    return "\n".join(text)


def _title(section: type) -> str:
    words = re.findall("[A-Z][a-z]*", section.__name__.removesuffix("Settings"))
    return " ".join(words).capitalize()


def _follows_from_a_name(key: str, section: type[BaseModel]) -> bool:
    """Loading fills in a study's `name` from its file's, and a model's `type` from its name."""
    return key == "type" or (key == "name" and "kind" in section.model_fields)


def _is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _kinds(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _kinds(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, [], {}):
        return ""
    written = json.dumps(field.default).replace('"', "")
    shortened = re.sub(r"(\.\d{3})\d+", r"\1…", written)
    return f"`{shortened}`"


def _meaning(field: FieldInfo, sections: list[type]) -> str:
    meaning = " ".join((field.description or "").split())
    choices = [
        c
        for kind in _kinds(field.annotation)
        if get_origin(kind) is Literal
        for c in get_args(kind)
    ]
    if len(choices) == 1 and f"`{choices[0]}`" not in meaning:
        meaning += f" The only choice is `{choices[0]}`."
    elif any(f"`{choice}`" not in meaning for choice in choices):
        lead = "Its keys are" if get_origin(field.annotation) is dict else "The choices are"
        meaning += f" {lead} {_listed([f'`{choice}`' for choice in choices])}."
    return f"{meaning} See {_links(sections)}." if sections else meaning


def _links(sections: list[type]) -> str:
    titles = dict.fromkeys(map(_title, sections))
    return _listed([f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles])


def _listed(items: list[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


if __name__ == "__main__":
    (BUNDLE / "workflow/schemas/study.json").write_text(schema(), encoding="utf-8")
    (BUNDLE / "docs/study.md").write_text(page(), encoding="utf-8")
