"""What all sections of a study file share."""

import glob
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from tracescape.core.errors import suggest
from tracescape.core.urls import downloads_of, placeholders

T = TypeVar("T")

# Names become file names and NetCDF variables.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_\-]*$")]
OneOrMore = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
]


def schemes_alone(given: Any) -> Any:
    """`validation: []` is short for `validation: {schemes: []}`."""
    return {"schemes": given} if isinstance(given, list) else given


class Settings(BaseModel):
    """A section of the study file. A field's docstring is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        validate_by_name=True,
        ser_json_inf_nan="strings",
        defer_build=True,
    )

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """An empty section takes the defaults, and an unknown key gets a suggestion."""
        try:
            return validate({} if given is None else given)
        except ValidationError as error:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            problems: list[Any] = error.errors()
            for problem in problems:
                if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
                    advice = f"unknown key. {suggest(str(problem['loc'][0]), keys)}"
                    problem.update(type="value_error", ctx={"error": ValueError(advice)})
            raise ValidationError.from_exception_data(error.title, problems) from None


class FileSettings(Settings):
    """The keys that name an input file."""

    path: str | None = None
    """The file, relative to the study file. A pattern such as `rain_*.tif` (a glob) names several
    files."""
    url: str | None = None
    """The address of a file to download, in place of `path`. With `{year}` or `{month}` in it, one
    file is fetched for each year or month of the study's `time`."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    """The checksum that the download must have. By default, the checksum of the first download is
    recorded, and later ones must match it."""
    url_span: SkipJsonSchema[tuple[date, date] | None] = None  # set by the study

    @model_validator(mode="after")
    def _locate(self, info: ValidationInfo) -> Self:
        if self.url and self.path:
            raise ValueError("give either a `path` or a `url`")
        if self.sha256 and placeholders(self.url or ""):
            raise ValueError("a `url` with `{year}` or `{month}` is many files, so has no `sha256`")
        if not (self.path or self.url) and self.needs_file():
            raise ValueError("give a `path` or a `url`")
        if self.path and info.context:
            self.path = _anchor(self.path, info.context["folder"])
        return self

    def needs_file(self) -> bool:
        return True

    def files(self) -> list[Path]:
        """The files in order. A glob that matches nothing stands for itself, as a missing file."""
        if self.url:
            return list(self.downloads())
        if self.path is None:
            return []
        if Path(self.path).exists():
            return [Path(self.path)]
        matches = glob.glob(self.path, recursive=True)  # noqa: PTH207 (an absolute pattern)
        matches.sort(key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))  # 2 before 10
        # Excel's lock files (~$name.xlsx) come and go beside an open workbook.
        return [Path(m) for m in matches if not Path(m).name.startswith("~$")] or [Path(self.path)]

    def downloads(self) -> dict[Path, str]:
        """The address of each file that is fetched."""
        return downloads_of(self.url, self.sha256, self.url_span) if self.url else {}

    def station_files(self) -> list[Path]:
        """The files that locate this section's rows. Only tables of samples have any."""
        return []


def file_sections(section: object) -> Iterator[FileSettings]:
    """Every part of a section that names files."""
    if isinstance(section, FileSettings):
        yield section
    if isinstance(section, BaseModel):
        section = dict(section)
    if isinstance(section, dict):
        section = list(section.values())
    if isinstance(section, list):
        for part in section:
            yield from file_sections(part)


def date_urls(section: object, span: tuple[date, date] | None) -> None:
    """Tell each `url` with `{year}` which years to fetch: its own `period`, or else the study's."""
    for part in file_sections(section):
        if "year" in placeholders(part.url or ""):
            part.url_span = getattr(part, "period", None) or span
            if not part.url_span:
                raise ValueError(f"the `url` {part.url} needs a `time` section, to give its years")


def is_store(path: Path) -> bool:
    """Whether it is the folder of a Zarr store."""
    return path.is_dir() and any((path / name).exists() for name in (".zgroup", "zarr.json"))


def _anchor(path: str, folder: Path) -> str:
    """Make a path absolute. Brackets in the study's own folder are no part of a glob."""
    given = Path(path.replace("\\", "/")).expanduser()
    is_glob = glob.has_magic(path) and not (folder / given).exists()
    return str(Path(glob.escape(str(folder))) / given if is_glob else (folder / given).resolve())
