"""The sections of a map study's report."""

import numpy as np
import pandas as pd

from tracescape.maps.zones import whole_area
from tracescape.plan.results import trend_maps
from tracescape.report import charts, map_figures
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, shown
from tracescape.study.time import span_label

_ROWS = 15
_SCHEMES = {
    "station": (
        "whole stations are held out, and those of one cell together. This is the error at a new "
        "station."
    ),
    "holdout": "what the study names is held out.",
    "time": "runs of years are held out. This is the error in another year at a known station.",
    "random": (
        "single values are held out. This is the error of filling a gap in a known station's "
        "record."
    ),
}
_TESTS = {
    "original": "original Mann-Kendall test",
    "seasonal": "seasonal Mann-Kendall test",
    "hamed_rao": "Hamed-Rao test",
    "hirsch_slack": "Hirsch-Slack seasonal test",
}


def maps(found: Findings) -> Section:
    study, section = found.study, Section("Map")
    mean = "The mean over the study period" if study.time else "The predicted mean"
    section.figure(map_figures.mean_maps(found), f"{mean}. Dots are stations.")
    if spans := study.change_spans:
        section.figure(
            map_figures.change_maps(found),
            f"The change from {span_label(spans[0])} to {span_label(spans[1])}.",
        )
    section.figure(charts.profile_and_series(found), "Means are weighted by area.")
    ranked = found.table("hotspots").head(_ROWS)
    ranked["hot_share"] *= 100
    names = {
        "mean": f"mean ({study.target.unit})",
        "area_km2": "area (km²)",
        "hot_share": "hot (%)",
    }
    section.table(
        ranked[["rank", "region", *names, "peak"]].rename(columns=names),
        "Hotspots. A cell is hot if it is in the highest tenth of the study area. All are in "
        "hotspots.csv.",
    )
    return section


def errors(found: Findings) -> Section:
    section = Section("How wrong it may be")
    if not found.schemes:
        section.text("The study skips validation.")
        return section
    for scheme in found.schemes:
        section.text(f"`{scheme}`: {_SCHEMES[scheme]}")
    scores = found.metrics.pivot_table(
        "value", ["model", "scheme", "scale"], "metric", sort=False, dropna=False
    )
    scores = (
        scores.dropna(how="all")
        .reset_index()
        .sort_values("scheme", key=lambda s: s.map(found.schemes.index), kind="stable")
    )
    scores["coverage"] *= 100
    names = {
        "r2": "R²",
        "rmse": "RMSE",
        "mae": "MAE",
        "bias": "bias",
        "coverage": "in the 90% interval (%)",
    }
    section.table(
        scores[["scheme", "model", "scale", *names]].rename(columns=names),
        f"Scores out of fold. The original scale is {found.study.target.unit}; bias is predicted − "
        "observed.",
    )
    section.figure(
        charts.observed_against_predicted(found),
        f"Out-of-fold predictions of {found.study.first_model}.",
    )
    section.figure(charts.residuals(found), f"Residuals under `{found.schemes[0]}` folds.")
    return section


def drivers(found: Findings) -> Section:
    section = Section("Drivers")
    section.figure(
        charts.importance(found),
        "Permutation importance. It shows what the model relies on, not what causes what.",
    )
    section.figure(
        charts.response_curves(found),
        "Smoothing splines of the predictions at the stations, with 95% bands from resampling the "
        "stations.",
    )
    return section


def trends(found: Findings) -> Section:
    study, section = found.study, Section("Trends")
    area = whole_area(found.grid)
    for span, file in zip(study.trend_spans, trend_maps(study), strict=True):
        assert study.trend
        fields = found.fields(file)
        rising, falling = (
            area.mean(fields["significant"] * (sign * fields["slope"] > 0)) for sign in (1, -1)
        )
        section.text(
            f"Over {span_label(span)}, the {_TESTS[study.trend.method]} gives p < "
            f"{study.trend.alpha:g} on {area.mean(fields['p'] < study.trend.alpha):.0%} of the "
            "area. A model repeats its own noise in every cell, so a trend is significant only if "
            "it also passes false discovery control and holds up when the stations are resampled. "
            f"That leaves {rising:.0%} rising and {falling:.0%} falling."
        )
        section.figure(
            map_figures.trend_maps(found, fields),
            f"Sen's slope of the prediction, {span_label(span)}.",
        )
        table = found.table("regional_trends")
        largest = found.table("regions").groupby("region").area_km2.first().nlargest(_ROWS).index
        table = (
            table[table.period == span_label(span)].set_index("region").loc[largest].reset_index()
        )
        table[["share_rising", "share_falling"]] *= 100
        names = {
            "slope": f"slope ({study.target.unit} a year)",
            "share_rising": "rising (% of area)",
            "share_falling": "falling (% of area)",
        }
        section.table(
            table[["region", "slope", "tau", "p", "share_rising", "share_falling"]].rename(
                columns=names
            ),
            "The largest regions. p tests the region's mean series alone; the shares are of "
            "significant cells.",
        )
    return section


def data(found: Findings) -> Section:
    section = Section("Data")
    section.text(
        f"{found.tally['used']:,} input rows were used, {found.observations.censored.sum():,} of "
        "them below detection."
    )
    section.table(
        pd.DataFrame(found.tally["rejected"].items(), columns=["reason", "rows"]),
        "Rows that were not used. Each is in rejected.csv.",
    )
    rows = [
        (
            layer.name,
            layer.unit,
            layer.cadence,
            layer.imputed_cells,
            100 * np.isnan(layer.values).mean(),
            " ".join(layer.notes),
        )
        for layer in found.layers
    ]
    section.table(
        pd.DataFrame(
            rows,
            columns=["predictor", "unit", "in time", "cells filled", "left blank (%)", "notes"],
        ),
        f"The predictors, on {len(found.grid):,} cells. An upstream predictor's count is over all "
        "catchments.",
    )
    return section


def models(found: Findings) -> Section:
    section = Section("Models")
    for model in found.study.models:
        details = {key: value for key, value in found.details(model).items() if value is not None}
        chosen = [
            f"{key.replace('_', ' ')} {shown(value)}"
            for key, value in details.items()
            if not isinstance(value, list)
        ]
        section.text(f"`{model}`: {', '.join(chosen)}.")
        for key, value in details.items():
            if isinstance(value, list):
                section.table(pd.DataFrame(value), f"{model}: {key.replace('_', ' ')}.")
    return section


SECTIONS = (maps, errors, drivers, trends, data, models)
