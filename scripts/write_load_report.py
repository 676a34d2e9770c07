"""Write the report of a study of loads."""

from pathlib import Path

from tracescape.pipeline.figures import publish_figures
from tracescape.pipeline.job import run_rule
from tracescape.report.load_findings import LoadFindings
from tracescape.report.load_report import render
from tracescape.study.loads import LoadStudy


def main(
    folder: Path, settings: LoadStudy, report: Path, figures: Path, captions: Path, threads: int
) -> None:
    report.write_text(render(LoadFindings(settings, folder), figures, threads), encoding="utf-8")
    publish_figures(figures, folder, captions)


if __name__ == "__main__":
    run_rule(main)
