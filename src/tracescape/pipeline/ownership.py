"""Whether a run may use a results folder, or would harm what the user or another study keeps."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from tracescape.core.errors import UserError
from tracescape.core.settings import file_sections
from tracescape.pipeline.inputs import named_files
from tracescape.pipeline.manifest import MANIFEST, Manifest, read_record
from tracescape.pipeline.provenance import PROVENANCE
from tracescape.pipeline.results_folder import SET_ASIDE, ResultsFolder
from tracescape.pipeline.watching import PLANNED_PROVENANCE

_MOST_NAMED = 20
_MEASUREMENTS = ("observations", "rivers", "known", "unknown")  # the keys of each kind of study
_RECORDS = (MANIFEST, PROVENANCE)


def require_ours(folder: ResultsFolder) -> None:
    _require_no_file_in_the_way(folder)
    _require_no_other_study(folder)


def _require_no_file_in_the_way(folder: ResultsFolder) -> None:
    in_the_way = sorted({*_foreign_files(folder), *_inputs_among_results(folder)})
    if not in_the_way:
        return
    lines = [f"The results in {folder.path} would take the place of your own:"]
    lines += [f"  {file}" for file in in_the_way[:_MOST_NAMED]]
    if len(in_the_way) > _MOST_NAMED:
        lines.append(f"  and {len(in_the_way) - _MOST_NAMED} more")
    lines.append("Nothing was changed. Choose another results folder, or move these away.")
    raise UserError("\n".join(lines))


def _foreign_files(folder: ResultsFolder) -> list[Path]:
    """What lies where a run would write, and was not written by one."""
    path = folder.path
    unwritten = [path / name for name in {*folder.defined, *_RECORDS} - _our_names(folder)]
    foreign = [place for place in unwritten if os.path.lexists(place)]
    needed_folders = {path, path / "work", *(place.parent for place in unwritten)}
    foreign += [place for place in needed_folders if place.is_file()]
    if not folder.has_been_used():
        # A run that was stopped at once leaves only its lock.
        foreign += [file for file in path.glob("work/*") if not _is_lock(file)]
    holds_demo = (path / "work" / "logs" / "generate_demo.lock").exists()
    if folder.name in folder.run.synthetic and not holds_demo:
        foreign += path.glob("synthetic/*")
    return foreign


def _our_names(folder: ResultsFolder) -> set[str]:
    ours = set(folder.listed_results() if folder.predates_receipts() else folder.written())
    if folder.receipts.read():  # then even a manifest that is cut short is ours
        ours.update(_RECORDS)
    elif folder.has_been_used():
        ours.update(name for name in _RECORDS if read_record(folder.path / name))
    return ours


def _is_lock(file: Path) -> bool:
    return file.name == "lock" and file.stat().st_size == 0


def _inputs_among_results(folder: ResultsFolder) -> list[Path]:
    """Inputs that a run would write over, and globs that would read what it writes."""
    results = {(folder.path / name).resolve() for name in folder.defined}
    work = (folder.path / "work").resolve()
    found = []
    for file in map(Path.resolve, folder.run.supplied(folder.name)):
        is_set_aside = file.is_relative_to(work / SET_ASIDE.name)
        if file in results or (file.is_relative_to(work) and not is_set_aside):
            found.append(file)
    for part in file_sections(folder.run.studies[folder.name]):
        if part.path and any(_matches(result, part.path) for result in results):
            found.append(Path(part.path))
    return found


def _matches(file: Path, pattern: str) -> bool:
    """As `glob` would match it, in which only `**` crosses folders."""
    if "**" in pattern:
        return fnmatchcase(str(file), pattern.replace("**/", "*"))
    return file.match(pattern)


def _require_no_other_study(folder: ResultsFolder) -> None:
    manifest = Manifest.read(folder.path)
    if not (manifest and manifest.study_file) or folder.has_same_study_file(manifest):
        return
    refusal = (
        f"{folder.path} holds the results of another study, {manifest.study_file}. Give this "
        "study a `name` of its own, or choose another results folder."
    )
    if Path(manifest.study_file).exists() or folder.study_file is None:
        raise UserError(refusal)
    if not _has_same_measurements(folder):
        raise UserError(f"{refusal} If this is that study, moved, delete {folder.path / MANIFEST}.")


def _has_same_measurements(folder: ResultsFolder) -> bool:
    """Whether the last run read one of this study's tables, which tells a study that was moved.
    Predictors do not tell, since different studies often share them."""
    record = read_record(folder.path / PROVENANCE) or read_record(folder.path / PLANNED_PROVENANCE)
    if not (record and record["inputs"]):
        return True  # nothing says otherwise
    paths_and_digests = {*record["inputs"], *record["inputs"].values()}
    study = folder.run.studies[folder.name]
    for part in file_sections([getattr(study, key, None) for key in _MEASUREMENTS]):
        if part.url:
            marks = {*part.downloads().values(), str(part.sha256).lower()}
        else:
            files = named_files(part)
            marks = {*map(str, files), *map(folder.run.digests.of, files)}
        if marks & paths_and_digests:
            return True
    return False
