"""What a run does before its first job and after its last."""

from pathlib import Path
from typing import Any

from tracescape.plan import housekeeping, provenance
from tracescape.plan.run import Run

Workflow = Any  # Snakemake's


def start(run: Run, workflow: Workflow) -> None:
    targets = {"report" if job.name == "all" else job.name for job in workflow.dag.targetjobs}
    for name, study in run.studies.items():
        housekeeping.note_results(run.results / name, study)
        provenance.prepare(run, name, targets)


def finish(run: Run, workflow: Workflow) -> None:
    _close(run, _conda_envs(workflow))


def finish_stopped(run: Run, target: str) -> None:
    """For a run that was stopped after its last job: with no job to do, the next calls no hook."""
    if any(provenance.is_pending(run.results / name) for name in run.studies):
        housekeeping.claim(run.results, run.studies)
        for name in run.studies:
            provenance.prepare(run, name, [target])
        _close(run, {})


def _close(run: Run, conda_envs: dict[str, Path]) -> None:
    for name, study in run.studies.items():
        housekeeping.remove_leftovers(run.results / name, study)
        provenance.publish(run.results / name, conda_envs)


def _conda_envs(workflow: Workflow) -> dict[str, Path]:
    """The folders of the envs that were built from a file, by that file's name."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    envs = workflow.dag.conda_envs.values() if "CONDA" in methods else []
    return {Path(env.file.get_filename()).stem: Path(env.address) for env in envs if env.file}
