# How rules name their inputs.
#
# `match_predictors` is the one checkpoint. What follows it is planned only once it is done, so
# inputs that came out with the same bytes re-run nothing. Chains of checkpoints must be avoided:
# Snakemake then overlooks changed params, and keeps stale results.

import re
from pathlib import Path

from tracescape.core.urls import is_pinned
from tracescape.pipeline.blocks import Plan
from tracescape.pipeline.housekeeping import records_stamp, share_compiled_code
from tracescape.pipeline.resources import memory
from tracescape.pipeline.results import (
    drastic_maps,
    report_sources,
    results_of,
    summary_maps,
    trend_maps,
)
from tracescape.study.models import AutoSettings, ForestSettings

share_compiled_code()
RECORDS_STAMP = records_stamp()
setting, fingerprint = RUN.setting, RUN.fingerprint
MAP_STUDIES, LOAD_STUDIES, ORIGIN_STUDIES = (
    "|".join(map(re.escape, RUN.of_kind(kind))) or "(?!)" for kind in ("map", "loads", "origin")
)


wildcard_constraints:
    study=MAP_STUDIES,
    name=r"[\w\-]+",
    river=r"[\w\-]+",
    model=r"[\w\-]+",
    scheme="[a-z]+",


def work(path, when=lambda study: True):
    """An intermediate of the same study, or nothing. The model is the first unless it is named."""

    def find(wildcards):
        study = RUN.studies[wildcards.study]
        known = {"model": study.first_model, **dict(wildcards.items())}
        return f"{study.name}/work/{path.format(**known)}" if when(study) else []

    return find


def raw(*sections):
    """Supplied and downloaded files are ancient, since their checksums decide and not their dates.
    A download without a `sha256` is not, since another file may take its place."""

    def find(wildcards):
        LIFECYCLE.claim(wildcards.study)  # every job descends from one that reads raw files
        files = [RUN.raw_files(section, wildcards) for section in sections]
        # Snakemake would take braces in a name for a wildcard.
        supplied = [ancient(str(f)) for own, _ in files for f in own if "{" not in str(f)]
        made = sorted({str(file) for _, made in files for file in made})
        if wildcards.study not in RUN.synthetic:
            made = [ancient(f) if is_pinned(Path(f).parent) else f for f in made]
        return [RECORDS_STAMP, *supplied, *made]

    return find


def plan_of(name):
    return Plan.read(Path(checkpoints.match_predictors.get(study=name).output.plan))


def target_files(target, name):
    def files(target):
        return [f"{name}/{file}" for file in results_of(RUN.studies[name], target)]

    def once_planned(wildcards):
        plan_of(name)
        study = RUN.studies[name]
        if target == "models" and not study.has_map:  # which `predict` needs, and no map asks for
            return [*files(target), *(f"{name}/work/errors/{m}.joblib" for m in study.models)]
        return files(target)

    def once_isoscapes_are_planned(wildcards):
        LIFECYCLE.claim(name)
        for stem in RUN.isoscape_stems[name]:
            plan_of(Path(stem).parts[0])
        return files(target)

    if name in RUN.of_kind("origin") and files(target):
        return [once_isoscapes_are_planned]
    if (
        target in ("observations", "predictors")
        or not files(target)
        or name in RUN.of_kind("loads")
    ):
        return files(target)
    return [*files("observations"), *files("predictors"), once_planned]


def of_predictors(wanted):
    """Constrains a rule to some predictors. Looking behind keeps each study's names to itself."""
    patterns = [
        f"(?<={re.escape(study.name)}/{folder}/){re.escape(name)}"
        for study in RUN.of_kind("map").values()
        for name, predictor in study.predictors.items()
        for folder in ("predictors", "work/layers/base")
        if wanted(predictor)
    ]
    return "|".join(patterns) or "(?!)"


def size_so_far(name):
    """The last plan, or an empty one. Threads are asked for before the checkpoint is reached."""
    path = Path(name, "work", "plan.json")
    return Plan.read(path) if path.exists() else Plan(cells=0, rows=0, years={})


def threads_to_fit(wildcards):
    """Small studies do better with several jobs side by side."""
    model = RUN.studies[wildcards.study].models[wildcards.model]
    least = {ForestSettings: 15_000, AutoSettings: 150_000}.get(type(model))
    return 8 if least and not model.per_period and size_so_far(wildcards.study).rows > least else 1
