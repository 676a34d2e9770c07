"""Write the report of a study of origin."""

from pathlib import Path

from tracescape.pipeline.figures import publish_figures
from tracescape.pipeline.job import run_rule
from tracescape.report.origin_report import OriginReport
from tracescape.study.origin import OriginStudy


def main(folder: Path, settings: OriginStudy, report: Path, figures: Path, captions: Path) -> None:
    report.write_text(OriginReport(settings, folder).render(figures), encoding="utf-8")
    publish_figures(figures, folder, captions)


if __name__ == "__main__":
    run_rule(main)
