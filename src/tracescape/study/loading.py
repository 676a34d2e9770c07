"""Reading a study file, with every problem in it named at once."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import TypeAdapter, ValidationError

from tracescape.core.errors import UserError, suggest
from tracescape.study.kinds import KINDS, AnyStudy
from tracescape.study.study import Study


class InvalidStudyError(UserError):
    """A study file whose settings are at fault."""

    def __init__(self, message: str, sound_part: Callable[[], AnyStudy]) -> None:
        super().__init__(message)
        self.sound_part = sound_part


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
) -> AnyStudy:
    """Paths are taken from `folder`, by default the file's own. `overrides` replace whole
    sections."""
    try:
        # Text that is pasted from a web page has no-break spaces, which look like any other.
        text = re.sub(
            r"(?m)^[ \xa0]+|(?<=[:,-])\xa0|\xa0(?=:)", _as_spaces, path.read_text("utf-8-sig")
        )
        given = yaml.load(text, _Loader)
    except OSError as error:
        raise UserError(f"The study file {path} cannot be opened: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        advice = "\nIndent with spaces, not tabs." if "'\\t'" in str(error) else ""
        problem = str(error).replace('in "<unicode string>", ', "")
        raise UserError(f"{path.name} is not valid YAML: {problem}{advice}") from None
    if not isinstance(given, dict):
        raise UserError(
            f"{path.name} holds no study. It needs keys such as `target` and `observations`."
        )
    given = {
        "name": re.sub(r"[^A-Za-z0-9_]+", "-", path.stem).strip("-_") or "study",
        **given,
        **(overrides or {}),
    }
    named = str(given.get("kind", "map"))
    if named not in KINDS:
        raise UserError(f'{path.name}: there is no `kind` "{named}". {suggest(named, KINDS)}')
    kind = KINDS[named]
    for key, needed in (("rivers", "loads"), ("isoscapes", "origin")):
        if kind is Study and key in given:
            raise UserError(f"{path.name} has `{key}`, so it needs `kind: {needed}`.")
    context = {"folder": (folder or path.parent).resolve()}
    try:
        return kind.model_validate(given, context=context)
    except ValidationError as error:
        problems = dict.fromkeys(_described(problem) for problem in error.errors())
        raise InvalidStudyError(
            "\n".join(f"{path.name}: {line}" for p in problems for line in p.splitlines()),
            partial(_sound_part, kind, given, context),
        ) from None


def _as_spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _sound_part(kind: type[AnyStudy], given: dict, context: dict) -> AnyStudy:
    """The sections that are valid by themselves, so that their files can still be checked.

    A source or a required section that is not valid is None. A faulty named entry is left out.
    """

    def valid(key: str, value: object) -> Any:
        field = kind.model_fields[key]
        annotation: Any = Annotated[(field.annotation, None, *field.metadata)]
        try:
            return TypeAdapter(annotation).validate_python(value, context=context)
        except ValidationError:
            return None

    sections: dict[str, Any] = {}
    for key, field in kind.model_fields.items():
        value = given.get(key)
        if key == "observations":
            entries = value if isinstance(value, list) else [value]
            sections[key] = [(valid(key, [entry]) or [None])[0] for entry in entries]
        elif key in ("predictors", "rivers", "models", "isoscapes"):
            named = value.items() if isinstance(value, dict) else ()
            parts = [valid(key, {name: entry}) or {} for name, entry in named]
            sections[key] = {name: entry for part in parts for name, entry in part.items()}
        elif (section := valid(key, value) if key in given else None) or field.is_required():
            sections[key] = section
    if layers := sections.get("predictors"):
        sections["predictors"] = {n: p for n, p in layers.items() if set(p.sources) <= set(layers)}
    return kind.model_construct(**sections)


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
