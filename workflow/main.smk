# The targets. Every path is relative to the results folder, and begins with the study's name.

from pathlib import Path

from tracescape.bundle import TARGETS
from tracescape.plan.run import Run

if "RUN" not in globals():
    RUN = Run(config, Path.cwd())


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
include: "rules/trends.smk"
include: "rules/loads.smk"
include: "rules/report.smk"


for target in TARGETS:

    rule:
        name:
            target
        input:
            [file for name in RUN.studies for file in target_files(target, name)],
        localrule: True
