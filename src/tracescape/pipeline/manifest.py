"""`manifest.json`: whose results a folder holds, and which files they are."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tracescape.core.errors import UserError
from tracescape.io.drafts import write_json

# Goes up when a result's name, columns or variables change in a way that breaks its readers.
FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    format: int = FORMAT_VERSION
    files: list[str] = field(default_factory=list)  # that the study defines
    study_file: str | None = None  # a demo has none
    study_file_from_here: str | None = None  # which holds when both are copied together
    sha256: dict[str, str] | None = None  # of the results that were written; version 0.1 kept none

    @classmethod
    def read(cls, folder: Path) -> Manifest | None:
        """None if there is none, or if the file of that name is something else."""
        content = read_record(folder / MANIFEST)
        if content and content["format"] > FORMAT_VERSION:
            raise UserError(
                f"{folder} holds results in format {content['format']}, and this Tracescape writes "
                f"format {FORMAT_VERSION}. Upgrade it, or choose another results folder."
            )
        if content and "files" in content and content.keys() <= asdict(cls()).keys():
            return cls(**content)
        return None

    def write(self, folder: Path) -> None:
        if Manifest.read(folder) != self:
            write_json(folder / MANIFEST, asdict(self))


def read_record(path: Path) -> dict | None:
    """The content of a manifest or of a provenance, which both state the results' format."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except OSError, ValueError:
        return None
    is_record = isinstance(content, dict) and isinstance(content.get("format"), int)
    return content if is_record else None
