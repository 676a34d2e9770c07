# The targets. Every path is relative to the results folder, and begins with the study's name.

from pathlib import Path

from tracescape.bundle import TARGETS
from tracescape.pipeline.lifecycle import Lifecycle
from tracescape.pipeline.resources import schedule

if "LIFECYCLE" not in globals():
    LIFECYCLE = Lifecycle(config, Path.cwd(), workflow, is_module=True)
RUN = LIFECYCLE.run
HOST_RULES = set(workflow.rules)


report: "report/workflow.rst"


include: "rules/common.smk"
include: "rules/links.smk"
include: "rules/inputs.smk"
include: "rules/observations.smk"
include: "rules/grid.smk"
include: "rules/predictors.smk"
include: "rules/models.smk"
include: "rules/validation.smk"
include: "rules/maps.smk"
include: "rules/summaries.smk"
include: "rules/trust.smk"
include: "rules/vulnerability.smk"
include: "rules/next_stations.smk"
include: "rules/trends.smk"
include: "rules/groups.smk"
include: "rules/loads.smk"
include: "rules/load_validation.smk"
include: "rules/origin.smk"
include: "rules/export.smk"
include: "rules/report.smk"


for target in TARGETS:

    rule:
        name:
            target
        input:
            [file for name in RUN.studies for file in target_files(target, name)],
        localrule: True


schedule(set(workflow.rules) - HOST_RULES, keep_local=workflow.localrules)


# Snakemake runs only the top Snakefile's hooks, so that is where these two are called.
start_run = LIFECYCLE.start
finish_run = LIFECYCLE.finish
