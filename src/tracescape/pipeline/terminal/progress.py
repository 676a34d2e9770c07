"""How far a run has come, and what it is doing."""

import time
from dataclasses import dataclass

from tracescape.core.progress import clock
from tracescape.pipeline.terminal.stages import stage_of

# Most of a map study's jobs are planned only once this rule is done. Until then they are guessed.
_CHECKPOINT = "match_predictors"
_JOBS_AFTER_CHECKPOINT = 40


@dataclass
class Job:
    rule: str
    wildcards: dict[str, str]
    log: str
    position: str = ""  # such as "fold 2 of 5"

    @property
    def stage(self) -> str:
        study = self.wildcards.get("study")
        return f"{study}: {stage_of(self.rule)}" if study else stage_of(self.rule)

    @property
    def details(self) -> list[str]:
        keys = ("name", "river", "model", "scheme", "filename")
        named = [self.wildcards.get(key) for key in keys]
        return [detail for detail in (*named, self.position) if detail]


class Progress:
    def __init__(self) -> None:
        self.share = 0.0  # never falls, though the count of jobs grows
        self.running: dict[int, Job] = {}
        self.has_worked = False
        self._began = time.monotonic()
        self._done = self._open_checkpoints = self._closing_checkpoints = 0

    @property
    def elapsed(self) -> str:
        return clock(time.monotonic() - self._began)

    @property
    def doing(self) -> str:
        """Each stage under way, with what its jobs work on."""
        stages: dict[str, list[str]] = {}
        for job in list(self.running.values()):
            stages.setdefault(job.stage, []).extend(job.details)
        return "; ".join(
            f"{stage} ({', '.join(dict.fromkeys(details))})" if details else stage
            for stage, details in stages.items()
        )

    def plan(self, jobs_by_rule: dict[str, int]) -> None:
        self._open_checkpoints = jobs_by_rule.get(_CHECKPOINT, 0)

    def start(self, number: int, job: Job) -> None:
        self.running[number] = job
        self.has_worked = True

    def end(self, number: int, failed: bool) -> Job | None:
        job = self.running.pop(number, None)
        if job and job.rule == _CHECKPOINT and not failed:
            self._closing_checkpoints += 1
        return job

    def count(self, done: int, total: int) -> None:
        """The jobs that are newly done take their share of what is left of the bar."""
        unplanned = max(self._open_checkpoints, 0) * _JOBS_AFTER_CHECKPOINT
        newly_done, left = max(done - self._done, 0), max(total - done, 0) + unplanned
        if newly_done:
            self.share += (1 - self.share) * newly_done / (newly_done + left)
        self._done = done
        # The count that follows a checkpoint does not yet hold the jobs that it adds.
        self._open_checkpoints -= self._closing_checkpoints
        self._closing_checkpoints = 0
