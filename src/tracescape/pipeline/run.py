"""One run of the workflow: its studies, and what its rules need to know about them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tracescape.bundle import BUNDLE, REAL_RECIPE, RECIPES
from tracescape.core.errors import UserError
from tracescape.core.settings import file_sections
from tracescape.pipeline.blocks import VALUES_PER_BLOCK
from tracescape.pipeline.digests import DigestCache, text_digest
from tracescape.pipeline.fingerprints import code_digest
from tracescape.pipeline.inputs import missing_files, named_files
from tracescape.pipeline.linked_files import supplied_files
from tracescape.study.kinds import AnyStudy
from tracescape.study.loading import load_study
from tracescape.study.origin import OriginStudy, chosen_map

Wildcards = Any  # Snakemake's, with `study` among them
# A part of a study: a dotted path in which `{name}` is a wildcard, or a function of the study.
Section = str | Callable[[Any], Any]


class Run:
    def __init__(self, config: Mapping[str, Any], results: Path) -> None:
        """`results` is where the jobs will work. Study files are relative to the current folder."""
        self.results = results
        self.values_per_block = int(config.get("values_per_block", VALUES_PER_BLOCK))
        self.digests = DigestCache(results)
        # All jobs are planned from the content that a file had when it was first seen.
        self._first_digest = cache(self.digests.of)
        named = config.get("study") or config.get("studies") or []
        files = [named] if isinstance(named, str) else named
        demos = {
            recipe: overrides
            for recipe, overrides in ({} if files else config["demo"]).items()
            if recipe in config.get("recipes", [recipe])
        }
        self.synthetic: dict[str, str] = {}  # by study, the recipe whose files it reads
        self.studies: dict[str, AnyStudy] = {}
        self.study_files: dict[str, Path] = {}  # a demo has none
        self._names: dict[Path, str] = {}  # by the file that other studies know it as
        for recipe, overrides in demos.items():
            self._add_demo(recipe, overrides)
        for file in files:
            self._add(Path(file).expanduser())
        # By study of origin: how the files begin that it takes from studies of maps.
        self.isoscape_stems = {
            name: self._link(study) for name, study in self.of_kind("origin").items()
        }
        real = [study for name, study in self.studies.items() if name not in self.synthetic]
        if problems := missing_files(real):
            raise UserError("\n".join(problems))

    def _add(self, file: Path) -> str:
        """Returns the study's name."""
        if file.resolve() not in self._names:
            study = load_study(file)
            if study.name in self.studies:
                raise UserError(f'Two studies are named "{study.name}", and would share a folder.')
            self.studies[study.name] = study
            self.study_files[study.name] = file.resolve()
            self._names[file.resolve()] = study.name
        return self._names[file.resolve()]

    def _add_demo(self, recipe: str, overrides: Mapping[str, Any]) -> None:
        """With the studies that build on it, which lie in a folder of its name."""
        if recipe == REAL_RECIPE:
            self.studies[recipe] = load_study(RECIPES / f"{recipe}.yaml", None, overrides)
            return
        folder = self.results / recipe / "synthetic"
        self._names[folder.resolve() / "study.yaml"] = recipe
        studies = [load_study(RECIPES / f"{recipe}.yaml", folder, overrides)]
        studies += [load_study(file, folder) for file in sorted(RECIPES.glob(f"{recipe}/*.yaml"))]
        for study in studies:
            self.studies[study.name], self.synthetic[study.name] = study, recipe

    def _link(self, study: OriginStudy) -> list[str]:
        """The studies that make its isoscapes join the run."""
        stems = []
        for tracer, isoscape in study.isoscapes.items():
            if isoscape.study:
                name = self._add(Path(isoscape.study))
                try:
                    model, months = chosen_map(isoscape, self.studies[name])
                except UserError as error:
                    raise UserError(f"isoscapes.{tracer}: {error}") from None
                stems.append(f"{name}/work/isoscapes/{model}/{'-'.join(map(str, months))}")
        return stems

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
        settings = self.section(section, wildcards)
        files = named_files(settings)
        if recipe := self.synthetic.get(wildcards.study):
            return [], [Path(recipe, "synthetic", "README.txt")] if files else []
        return supplied_files(settings), [file for file in files if not file.is_absolute()]

    def fingerprint(self, script: str, *sections: Section) -> Callable[[Wildcards], str]:
        """A param that changes when a rule's code, or the content of its raw files, does."""

        def digest(wildcards: Wildcards) -> str:
            files = [file for section in sections for file in self.raw_files(section, wildcards)[0]]
            contents = text_digest(f"{file.name} {self._first_digest(file)}" for file in files)
            return f"{code_digest(BUNDLE / 'scripts' / f'{script}.py')} {contents}"

        return digest

    def supplied(self, name: str) -> list[Path]:
        """Every file that the user supplies to a study."""
        return [] if name in self.synthetic else supplied_files(self.studies[name])

    def checksums(self, name: str) -> dict[str, str]:
        return {str(file): self._first_digest(file) for file in self.supplied(name)}

    def url(self, wildcards: Wildcards) -> str:
        return self._urls[wildcards.key]

    @cached_property
    def _urls(self) -> dict[str, str]:
        sections = file_sections(list(self.studies.values()))
        return {file.parent.name: url for s in sections for file, url in s.downloads().items()}
