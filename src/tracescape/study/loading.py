"""Reading a study file, with every problem in it named at once."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tracescape.errors import UserError, suggest
from tracescape.study.loads import LoadStudy
from tracescape.study.study import Study


class _Loader(yaml.SafeLoader):
    """YAML without its traps: `NO` and `0123` stay text, and a repeated key is an error."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if (text := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f'"{text}" is given twice', problem_mark=key.start_mark
                )
            seen.add(text)
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {
    first: [
        (tag, pattern) for tag, pattern in known if not tag.endswith(("bool", "int", "timestamp"))
    ]
    for first, known in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("(?i)^(true|false)$"), "tTfF")
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:int", re.compile(r"^[-+]?(0|[1-9][\d_]*)$"), "-+0123456789"
)


def load_study(
    path: Path, folder: Path | None = None, overrides: Mapping[str, Any] | None = None
) -> Study | LoadStudy:
    """Paths are taken from `folder`, by default the file's own. `overrides` replace whole
    sections."""
    try:
        given = yaml.load(path.read_text(encoding="utf-8-sig"), _Loader)
    except OSError as error:
        raise UserError(f"The study file {path} cannot be opened: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path.name} is not valid YAML: {error}") from None
    if not isinstance(given, dict):
        raise UserError(f"{path.name} holds no study. It needs keys such as `target` and `grid`.")
    given = {
        "name": re.sub(r"[^A-Za-z0-9_]+", "-", path.stem).strip("-_") or "study",
        **given,
        **(overrides or {}),
    }
    kind = LoadStudy if given.get("kind") == "loads" else Study
    if kind is Study and "rivers" in given:
        raise UserError(f"{path.name} has `rivers`, so it needs `kind: loads`.")
    try:
        return kind.model_validate(given, context={"folder": (folder or path.parent).resolve()})
    except ValidationError as error:
        problems = dict.fromkeys(_described(problem) for problem in error.errors())
        raise UserError(
            "\n".join(f"{path.name}: {line}" for p in problems for line in p.splitlines())
        ) from None


def _described(problem: Mapping[str, Any]) -> str:
    # pydantic puts the branches of a union in the location, as in `function-after[...]`.
    keys = [
        f"[{key}]" if isinstance(key, int) else f".{key}"
        for key in problem["loc"]
        if "[" not in str(key)
    ]
    keys = keys[:2] + keys[3:] if keys[:1] == [".models"] else keys  # and a model's type
    where = "".join(keys).lstrip(".")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        message = "this key is required"
    elif problem["type"] == "string_pattern_mismatch" and not where.endswith("sha256"):
        message = "a name may hold only letters, digits, - and _"
    elif problem["type"] == "union_tag_invalid":
        kind, kinds = problem["ctx"]["tag"], re.findall(r"\w+", problem["ctx"]["expected_tags"])
        message = (
            f'there is no model type "{kind}". {suggest(kind, kinds)} Name the model so, or set '
            "its `type`."
        )
    elif problem["type"] == "literal_error":
        message += f', not "{problem["input"]}"'
    return f"{where}: {message}" if where else message
