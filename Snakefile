# Resolves paths and sets the work directory. Other workflows use workflow/main.smk as a module.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "src")))

from tracescape.errors import UserError
from tracescape.plan import housekeeping
from tracescape.plan.run import Run


configfile: Path(workflow.basedir, "config", "config.yaml")


RESULTS = Path(str(config["results"])).expanduser().resolve()
try:
    RUN = Run(config, RESULTS)
    if workflow.is_main_process and housekeeping.will_run_jobs(sys.argv):
        housekeeping.claim(RESULTS, RUN.studies)
except UserError as error:
    sys.exit(f"Error: {error}")


# With its metadata kept beside the results, a run from any folder sees what is stale.
workdir: RESULTS


include: "workflow/main.smk"


# An included file cannot set the default target.
rule all:
    default_target: True
    input:
        [file for name in RUN.studies for file in target_files("report", name)],
    localrule: True


onstart:
    start_run()


onsuccess:
    finish_run()
    if not config.get("launcher"):
        for name in RUN.studies:
            print(*housekeeping.closing_lines(RESULTS / name), sep="\n")


onerror:
    if not config.get("launcher"):
        for message in housekeeping.failures(RESULTS, RUN.studies):
            print(f"\nError: {message}\n", file=sys.stderr)
