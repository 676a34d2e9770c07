"""What a run does before its first job and after its last. Only this module asks Snakemake what
kind of run it is."""

import atexit
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tracescape.bundle import TARGETS
from tracescape.core.errors import UserError, printable, unusable_file
from tracescape.core.urls import expected_checksum
from tracescape.io.drafts import FULL_DISK, is_full_disk
from tracescape.pipeline import housekeeping, provenance
from tracescape.pipeline.closing import closing_lines
from tracescape.pipeline.figures import CAPTIONS
from tracescape.pipeline.forked_jobs import fork_local_jobs
from tracescape.pipeline.input_checksums import remember_input_checksums
from tracescape.pipeline.inputs import named_files
from tracescape.pipeline.ownership import require_ours
from tracescape.pipeline.results_folder import ResultsFolder
from tracescape.pipeline.run import Run

Workflow = Any  # Snakemake's


class Lifecycle:
    def __init__(
        self, config: Mapping[str, Any], results: Path, workflow: Workflow, is_module: bool
    ) -> None:
        """While the Snakefile is parsed. This changes no study's folder, so it disturbs no run
        that is under way."""
        self._workflow, self._is_module, self._results = workflow, is_module, results
        self._claimed: dict[str, ResultsFolder] = {}
        self._guarded: set[str] = set()
        self._notes: list[str] = []
        self._started = self._finished = self._refused = False
        with self._exit_on_error():
            self.run = Run(config, results)
            if workflow.is_main_process:
                for name in self.run.studies:
                    require_ours(ResultsFolder(self.run, name))
                if not is_module:
                    housekeeping.require_writable(results)

    def claim(self, name: str) -> None:
        """While the jobs are planned, which is the first moment that Snakemake knows whether it
        will run them. No hook is called that early, and a module's hooks are optional."""
        workflow = self._workflow
        executes = workflow.executor_plugin is not None and not workflow.dryrun
        if name in self._claimed or not workflow.is_main_process:
            return
        if not executes:
            self._guard_deletion(name)
            return
        with self._exit_on_error():
            if workflow.touch:
                raise UserError("`--touch` would mark stale results as current. Leave it out.")
            folder = ResultsFolder(self.run, name)
            housekeeping.lock(folder.path)
            for file in housekeeping.error_files(folder.path):
                file.unlink()
            self._notes += folder.take()
            provenance.plan(self.run, name)
            self._force_repairs(name, folder)
            if not self._is_module:
                self._direct_snakemake(folder)
        if not self._claimed:
            atexit.register(self._say_how_it_ended)
        self._claimed[name] = folder

    def start(self) -> None:
        self._started = True
        if not self._is_module:  # a host's own scripts may do their work on import
            fork_local_jobs()
            remember_input_checksums(self.run.digests)
        for folder in self._claimed.values():
            provenance.withdraw(folder.path)

    def finish(self) -> None:
        if self._workflow.remote_execution_settings.immediate_submit:
            return  # the jobs are only queued
        jobs = self._workflow.dag.targetjobs
        targets = {"report" if job.name == "all" else job.name for job in jobs}
        with self._exit_on_error():
            for name, folder in self._claimed.items():
                folder.remove_leftovers()
                provenance.publish(self.run, name, targets, self._conda_envs())
        self._finished = True

    def _guard_deletion(self, name: str) -> None:
        """`--delete-all-output` calls no hook, and is planned like any look at the workflow. Only
        its call of `dag.clean` tells it apart."""
        if name in self._guarded:
            return
        self._guarded.add(name)
        clean = self._workflow.dag.clean

        async def clean_safely(only_temp: bool = False, dryrun: bool = False) -> None:
            if not (only_temp or dryrun):
                with self._exit_on_error():
                    folder = ResultsFolder(self.run, name)
                    housekeeping.lock(folder.path)
                    for note in [*folder.take(), *folder.set_aside(folder.damaged())]:
                        print(printable(note))
                    provenance.withdraw(folder.path)
            await clean(only_temp=only_temp, dryrun=dryrun)

        self._workflow.dag.clean = clean_safely

    def _force_repairs(self, name: str, folder: ResultsFolder) -> None:
        damaged = folder.damaged()
        self._notes += folder.set_aside(damaged)
        if folder.lacks_figures() or any(file.startswith("figures/") for file in damaged):
            damaged.append(CAPTIONS)
        forced = [f"{name}/{file}" for file in damaged]
        for file in named_files(self.run.studies[name]):
            if not file.is_absolute() and self._needs_fetching(file):
                forced.append(str(file))
        self._workflow.dag.forcefiles.update(forced)

    def _needs_fetching(self, download: Path) -> bool:
        """Whether it is damaged, or its recorded checksum was deleted to let a new file in."""
        expected = expected_checksum(download.parent)
        if expected is None:
            return True
        return download.is_file() and self.run.digests.of(download.resolve()) != expected

    def _direct_snakemake(self, folder: ResultsFolder) -> None:
        """In a results folder of our own, where no other workflow's rules or locks are at stake."""
        for stale in (self._results / ".snakemake" / "locks").glob("*.lock"):
            stale.unlink(missing_ok=True)
        dag = self._workflow.dag
        targets = {rule for rule in dag.targetrules if rule.name in ("all", *TARGETS)}
        if not provenance.covers(folder.path, {rule.name for rule in targets}):
            dag.forcerules.update(targets)  # with no job at all, Snakemake would call no hook

    def _say_how_it_ended(self) -> None:
        """At exit, so that it stands below all of Snakemake's own lines."""
        if self._refused:
            return
        for note in self._notes:
            print(printable(note), flush=True)
        failures = housekeeping.failures(self._results, self._claimed)
        for message in failures:
            print(f"\nError: {message}", file=sys.stderr)
        was_planned = self._workflow.scheduler is not None  # a plan that failed has no jobs either
        has_jobs = self._started or len(self._workflow.dag) > 0
        had_nothing_to_do = was_planned and not (has_jobs or self._is_module)
        if not failures and (self._finished or had_nothing_to_do):
            for folder in self._claimed.values():
                print(*closing_lines(folder.path), sep="\n")

    def _conda_envs(self) -> dict[str, Path]:
        """The folders of the envs that were built from a file, by that file's name."""
        methods = {method.name for method in self._workflow.deployment_settings.deployment_method}
        envs = self._workflow.dag.conda_envs.values() if "CONDA" in methods else []
        return {Path(env.file.get_filename()).stem: Path(env.address) for env in envs if env.file}

    @contextmanager
    def _exit_on_error(self) -> Iterator[None]:
        """Snakemake would wrap any exception in a traceback."""
        try:
            yield
        except (UserError, OSError) as error:
            self._refused = True
            if is_full_disk(error):
                sys.exit(f"Error: {FULL_DISK.format(folder=self._results)}")
            message = unusable_file(error) if isinstance(error, OSError) else error
            sys.exit(printable(f"Error: {message}"))
