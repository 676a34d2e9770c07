"""The files that a study defines, by target. Paths are relative to the study's results folder."""

from tracescape.bundle import TARGETS
from tracescape.core.steps import STEPS
from tracescape.core.target import Exceedance
from tracescape.core.time import span_label
from tracescape.study.kinds import AnyStudy
from tracescape.study.loads import LoadStudy
from tracescape.study.origin import OriginStudy
from tracescape.study.study import Study


def summary_maps(study: Study) -> dict[str, str]:
    """The ending of each summary's file, by the name of its output."""
    names: list[str] = list(study.target.outcome.summary_maps)
    names += [f"above_{limit:g}" for limit in study.summaries.limits]
    names += study.seasons
    if study.ratio:
        names.append("ratio")
    if study.change_spans:
        names += ["change", "change_percent"]
    endings = {f"map{i}": f".{name}.tif" for i, name in enumerate(names)}
    if study.time and STEPS[study.time.step].per_year > 1 and study.time.whole_years():
        endings["annual"] = ".annual.nc"
    return endings


def drastic_maps(study: Study) -> list[str]:
    if not study.drastic:
        return []
    return ["drastic", "drastic_l"] if study.drastic.land_use else ["drastic"]


def vulnerability_files(study: Study) -> list[str]:
    files = [
        f"drastic/{name}{ending}"
        for name in drastic_maps(study)
        for ending in (".tif", ".classes.tif")
    ]
    if study.drastic:
        files.append("drastic/weights.csv")
    if isinstance(study.target.outcome, Exceedance):
        files += [
            *(f"maps/{model}.classes.tif" for model in study.models),
            "vulnerability/classes.csv",
            "vulnerability/zones.gpkg",
        ]
    return files


def trend_maps(study: Study) -> list[str]:
    """The first span has the plain name."""
    stems = [f"{study.first_model}.{span_label(span)}" for span in study.trend_spans]
    return [f"trends/{stem if i else study.first_model}.nc" for i, stem in enumerate(stems)]


def results_of(study: AnyStudy, target: str) -> list[str]:
    if target == "report":
        return [
            *(file for other in TARGETS[:-1] for file in results_of(study, other)),
            "report.html",
        ]
    if isinstance(study, OriginStudy):
        return _of_origin(study).get(target, [])
    by_target = _of_loads(study) if isinstance(study, LoadStudy) else _of_maps(study)
    if isinstance(study, Study):
        if not study.has_map:
            by_target |= {"maps": [], "trends": []}
        if study.group_column:
            by_target["observations"].append("observed_regions.csv")
        if study.group_column and study.trend_spans:
            by_target["trends"].append("observed_trends.csv")
    return by_target.get(target, [])


def _of_origin(study: OriginStudy) -> dict[str, list[str]]:
    assigned = ["posterior.nc", "assignments.csv", "regions.csv"] if study.unknown else []
    return {
        "validation": ["origin/validation.csv"],
        "models": ["rejected.csv", "origin/calibration.csv", "origin/known.csv"],
        "maps": [f"origin/{name}" for name in assigned],
    }


def _of_loads(study: LoadStudy) -> dict[str, list[str]]:
    scores = ["predictions", "metrics", "ensemble_size"] if study.validation.schemes else []
    return {
        "observations": ["observations.csv", "rejected.csv", "flagged.csv", "rivers.csv"],
        "validation": [f"validation/{name}.csv" for name in scores],
        "models": [f"models/{model}.json" for model in study.models],
        "trends": ["loads/trends.csv", "loads/changes.csv"],
        "loads": [f"loads/{name}.csv" for name in ("daily", "monthly", "seasonal", "annual")],
    }


def _of_maps(study: Study) -> dict[str, list[str]]:
    scores = []
    if study.validation.schemes:
        scores += ["predictions", "metrics", "baseline", "breakdown", "residuals_by_year"]
        scores += ["distances", "trend_skill"]
    if scores and study.outside:
        scores.append("outside_rejected")
    by_model = [".nc", ".latitude.csv", *summary_maps(study).values()]
    return {
        "observations": ["observations.csv", "rejected.csv", "flagged.csv"],
        "predictors": [
            *(f"predictors/{name}.nc" for name in study.layers),
            *(
                f"predictors/{name}.rejected.csv"
                for name, p in study.predictors.items()
                if p.piezometers
            ),
        ],
        "validation": [
            "stations.csv",
            "predictors.csv",
            *(f"validation/{name}.csv" for name in scores),
        ],
        "models": [
            *(f"models/{model}.json" for model in study.models),
            "importance.csv",
            *(f"importance/{model}.csv" for model in study.further_importance),
            "response_curves.csv",
        ],
        "maps": [
            *(f"maps/{model}{ending}" for model in study.models for ending in by_model),
            *([f"maps/{study.first_model}.draws.nc"] if study.summaries.draws else []),
            "regions.csv",
            "whole_area.csv",
            "regional_seasons.csv",
            "hotspots.csv",
            "places.gpkg",
            *(["next_stations.csv", "next_stations.rejected.csv"] if study.next_stations else []),
            *vulnerability_files(study),
            *(
                f"scenarios/{s}{ending}"
                for s in study.scenarios
                for ending in (".nc", ".difference.tif", ".regions.csv")
            ),
        ],
        "trends": [*trend_maps(study), "regional_trends.csv", "station_trends.csv"]
        if study.trend_spans
        else [],
    }


def report_sources(study: Study) -> list[str]:
    """All other results, and the intermediates that the report reads."""
    work = ["grid.joblib", "observations.parquet", "stations.parquet", "tally.json"]
    if study.has_map:
        work += ["grid.txt", *(f"summaries/{model}.joblib" for model in study.models)]
    return [*results_of(study, "report")[:-1], *(f"work/{file}" for file in work)]
