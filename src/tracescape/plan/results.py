"""The files that a study defines, by target. Paths are relative to the study's results folder."""

from tracescape.plan.bundle import TARGETS
from tracescape.study.study import Study
from tracescape.study.time import span_label


def summary_maps(study: Study) -> list[str]:
    return ["mean", *(["change", "change_percent"] if study.change_spans else [])]


def trend_maps(study: Study) -> list[str]:
    """The first span has the plain name."""
    stems = [f"{study.first_model}.{span_label(span)}" for span in study.trend_spans]
    return [f"trends/{stem if i else study.first_model}.nc" for i, stem in enumerate(stems)]


def results_of(study: Study, target: str) -> list[str]:
    if target == "report":
        return [
            *(file for other in TARGETS[:-1] for file in results_of(study, other)),
            "report.html",
        ]
    scores = ["predictions", "metrics", "residuals_by_year"] if study.validation.schemes else []
    by_model = [".nc", ".latitude.csv", *(f".{name}.tif" for name in summary_maps(study))]
    return {
        "observations": ["observations.csv", "rejected.csv"],
        "predictors": [f"predictors/{name}.nc" for name in study.layers],
        "validation": [f"validation/{name}.csv" for name in scores],
        "models": [
            *(f"work/models/{model}.joblib" for model in study.models),
            "importance.csv",
            "response_curves.csv",
        ],
        "maps": [
            *(f"maps/{model}{ending}" for model in study.models for ending in by_model),
            "regions.csv",
            "hotspots.csv",
        ],
        "trends": [*trend_maps(study), "regional_trends.csv"] if study.trend_spans else [],
    }[target]


def report_sources(study: Study) -> list[str]:
    """All other results, and the intermediates that the report reads."""
    work = ["grid.joblib", "observations.parquet", "stations.parquet", "tally.json"]
    work += [
        file
        for model in study.models
        for file in (f"summaries/{model}.joblib", f"models/{model}.json")
    ]
    return [*results_of(study, "report")[:-1], *(f"work/{file}" for file in work)]
