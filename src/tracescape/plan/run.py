"""One run of the workflow: its studies, and what its rules need to know about them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tracescape.bundle import BUNDLE, RECIPES
from tracescape.errors import UserError
from tracescape.plan.blocks import VALUES_PER_BLOCK
from tracescape.plan.fingerprints import Digests, code_digest
from tracescape.plan.inputs import file_sections, missing_files, named_files, with_sidecars
from tracescape.study.loading import load_study
from tracescape.study.loads import LoadStudy
from tracescape.study.study import Study

Wildcards = Any  # Snakemake's, with `study` among them
# A part of a study: a dotted path in which `{name}` is a wildcard, or a function of the study.
Section = str | Callable[[Any], Any]


class Run:
    def __init__(self, config: Mapping[str, Any], results: Path) -> None:
        """`results` is where the jobs will work. Study files are relative to the current folder."""
        self.results = results
        self.values_per_block = int(config.get("values_per_block", VALUES_PER_BLOCK))
        self._digests = Digests(results / ".snakemake" / "digests")
        named = config.get("study") or config.get("studies") or []
        files = [named] if isinstance(named, str) else named
        self.demos = {
            recipe: load_study(
                RECIPES / f"{recipe}.yaml", results / recipe / "synthetic", overrides
            )
            for recipe, overrides in ({} if files else config["demo"]).items()
            if recipe in config.get("recipes", [recipe])
        }
        self.studies: dict[str, Study | LoadStudy] = {}
        for study in [
            *(load_study(Path(file).expanduser()) for file in files),
            *self.demos.values(),
        ]:
            if self.studies.setdefault(study.name, study) is not study:
                raise UserError(f'Two studies are named "{study.name}", and would share a folder.')
        if problems := missing_files([] if self.demos else list(self.studies.values())):
            raise UserError("\n".join(problems))

    def of_kind(self, kind: str) -> dict[str, Any]:
        return {name: study for name, study in self.studies.items() if study.kind == kind}

    def section(self, section: Section, wildcards: Wildcards) -> Any:
        found: Any = self.studies[wildcards.study]
        if callable(section):
            return section(found)
        for key in filter(None, section.format(**dict(wildcards.items())).split(".")):
            if found is not None:
                is_item = isinstance(found, dict | list)
                found = (
                    found[int(key) if isinstance(found, list) else key]
                    if is_item
                    else getattr(found, key)
                )
        return found

    def setting(self, section: Section, without: Sequence[str] = ()) -> Callable[[Wildcards], Any]:
        """A param, in plain types. Keys that a rule does not use are left out, so they re-run
        nothing."""
        return lambda wildcards: to_jsonable_python(
            self.section(section, wildcards), exclude=set(without), inf_nan_mode="strings"
        )

    def raw_files(self, section: Section, wildcards: Wildcards) -> tuple[list[Path], list[Path]]:
        """The files that the user supplies, and those that a rule makes."""
        files = named_files(self.section(section, wildcards))
        if self.demos:
            return [], [Path(wildcards.study, "synthetic", "README.txt")] if files else []
        made = [file for file in files if not file.is_absolute()]
        return with_sidecars([file for file in files if file not in made]), made

    def fingerprint(self, script: str, *sections: Section) -> Callable[[Wildcards], str]:
        """A param that changes when a rule's code, or the content of its raw files, does."""

        def digest(wildcards: Wildcards) -> str:
            files = [file for section in sections for file in self.raw_files(section, wildcards)[0]]
            return f"{code_digest(BUNDLE / 'scripts' / f'{script}.py')} {self._digests.of(files)}"

        return digest

    def checksums(self, name: str) -> dict[str, str]:
        """Of every file that the user supplies to a study."""
        files = [] if self.demos else named_files(self.studies[name])
        supplied = with_sidecars([file for file in files if file.is_absolute()])
        return {str(file): self._digests.of_file(file) for file in supplied}

    def url(self, wildcards: Wildcards) -> str:
        sections = file_sections(list(self.studies.values()))
        return next(str(s.url) for s in sections if str(s.sha256).lower() == wildcards.sha256)
