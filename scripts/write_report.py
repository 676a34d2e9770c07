"""Write the study's report."""

from pathlib import Path

from tracescape.pipeline.figures import publish_figures
from tracescape.pipeline.job import run_rule
from tracescape.report.findings import Findings
from tracescape.report.map_report import render
from tracescape.study.study import Study


def main(
    folder: Path, settings: Study, report: Path, figures: Path, captions: Path, threads: int
) -> None:
    report.write_text(render(Findings(settings, folder), figures, threads), encoding="utf-8")
    publish_figures(figures, folder, captions)


if __name__ == "__main__":
    run_rule(main)
