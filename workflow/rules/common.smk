"""How rules name their inputs.

A job that rewrites the same bytes stops the re-run only if it is a checkpoint that is read through
`.get()`. So every job that another depends on is one, and `made` is how rules refer to them.
"""

import re
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from tracescape.plan.blocks import cell_ranges
from tracescape.plan.housekeeping import share_compiled_code
from tracescape.plan.inputs import named_files
from tracescape.plan.results import report_sources, results_of, summary_maps, trend_maps

share_compiled_code()
setting, fingerprint = RUN.setting, RUN.fingerprint


wildcard_constraints:
    study="|".join(map(re.escape, RUN.studies)),
    name=r"[\w\-]+",
    model=r"[\w\-]+",
    scheme="[a-z]+",


def rule_for(job, study):
    return f"{job}_{study.replace('-', '_')}"


def output_of(job, output, **wildcards):
    """A pending checkpoint does not hide the ones listed after it, so they run side by side."""
    found = getattr(checkpoints, job, None) or getattr(checkpoints, rule_for(job, wildcards["study"]))
    try:
        return getattr(found.get(**wildcards).output, output)
    except IncompleteCheckpointException as pending:
        return pending.targetfile


def made(job, output, when=lambda study: True):
    """An output of another rule for the same study, or nothing. The model is the first by default."""

    def find(wildcards):
        study = RUN.studies[wildcards.study]
        known = {"model": study.first_model, **dict(wildcards.items())}
        return output_of(job, output, **known) if when(study) else []

    return find


def raw(*sections):
    """Supplied files are ancient, since their fingerprints decide and their dates do not."""

    def find(wildcards):
        files = [RUN.raw_files(section, wildcards) for section in sections]
        supplied = [ancient(str(file)) for own, _ in files for file in own]
        return supplied + [str(file) for _, others in files for file in others]

    return find


def layers(wildcards):
    study, found = RUN.studies[wildcards.study], []
    for name in study.features:
        job = "derive_predictor" if study.layers[name].derive else "resample_predictor"
        if name not in study.predictors:
            job, name = "accumulate_predictor", name.removesuffix("_upstream")
        found.append(output_of(job, "layer", study=wildcards.study, name=name))
    return found


def of_predictors(wanted):
    """Constrains a rule to some predictors. Looking behind keeps each study's names to itself."""
    return "|".join(
        f"(?:(?<={re.escape(study.name)}/predictors/)|(?<={re.escape(study.name)}/work/layers/base/)){re.escape(name)}"
        for study in RUN.studies.values()
        for name, predictor in study.predictors.items()
        if wanted(predictor)
    ) or "(?!)"


def threads_to_fit(wildcards):
    """Small studies do better with several jobs side by side."""
    samples = Path(wildcards.study, "work", "samples.joblib")
    return 8 if samples.exists() and samples.stat().st_size > 2_000_000 else 1


def blocks(wildcards):
    study = RUN.studies[wildcards.study]
    plan = checkpoints.build_grid.get(study=wildcards.study).output.plan
    known = {"model": study.first_model, "scenario": "base", **dict(wildcards.items())}
    ranges = cell_ranges(Path(plan), len(study.time or [0]), RUN.values_per_block)
    return [output_of("predict_block", "block", cells=cells, **known) for cells in ranges]


def target_files(target):
    return [f"{name}/{file}" for name, study in RUN.studies.items() for file in results_of(study, target)]


def memory(base_mb, per_input_mb=0):
    """Grows with the inputs, and doubles on each retry."""
    return lambda wildcards, input, attempt: int(base_mb + per_input_mb * input.size_mb) * 2 ** (attempt - 1)
