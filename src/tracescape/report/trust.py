"""What the report says of where the maps can be trusted, and of scenarios."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import rasterio
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tracescape.report import map_figures
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, percent
from tracescape.report.regional import add_scenario_regions
from tracescape.report.style import GREY, panels
from tracescape.validation.trend_skill import LEAST_STATIONS, slope_agreement


def add_distances(found: Findings, section: Section) -> None:
    has_choice = len(found.schemes) > 1
    if has_choice and found.map_scheme and not found.is_nearer_than_map(found.map_scheme):
        section.text(
            f"`{found.map_scheme}` describes the map best: the distances from its held-out "
            "stations to training are the most like those from the map's cells to a station."
        )
    names = {
        "median_km": "median (km)",
        "p90_km": "90% within (km)",
        "mismatch_km": "mismatch (km)",
    }
    section.table(
        found.distances[list(names)].rename(columns=names).reset_index(),
        "Distances to the nearest training station, from the map's cells and from each scheme's "
        "held-out stations. The mismatch says how far a scheme's distances are from the map's, on "
        "average (the Wasserstein distance).",
        file="validation/distances.csv",
    )


def add_uncertainty(found: Findings, section: Section) -> None:
    summary = found.summary(found.study.first_model)
    if "sd" in summary.maps:
        caption = "The standard deviation of the error in the mapped mean."
        section.figure(map_figures.sd_map(found), caption)
    averaged = ", averaged over the periods" if found.study.time else ""
    for limit in found.study.summaries.limits:
        section.figure(
            map_figures.chance_map(found, summary.maps[f"above_{limit:g}"]),
            f"The chance of {found.limit_in_words(limit)} or more{averaged}.",
        )


def add_trend_skill(found: Findings, section: Section) -> None:
    slopes = found.table("validation/trend_skill") if found.schemes else None
    if slopes is not None:
        slopes = slopes[slopes.model == found.study.first_model]
    if slopes is None or len(slopes) < LEAST_STATIONS:
        section.text("Too few long records were held out to tell whether the model finds trends.")
        return
    correlation, agreeing = slope_agreement(slopes)
    caption = (
        f"Trend skill at {len(slopes):,} long-running stations that the model had not seen. The "
        f"slopes agree in sign at {percent(agreeing)} of them, and their rank correlation is "
        f"{correlation:.2f}. Outlying slopes are drawn at the edge."
    )
    if correlation < 0.3:
        caption += " The trend map says little about where trends differ."
    observed, predicted = slopes.observed_slope.to_numpy(), slopes.predicted_slope.to_numpy()
    section.figure(_slopes_figure(found, observed, predicted), caption)


def slope_coverage(fields: dict[str, NDArray], stations: pd.DataFrame) -> str:
    if np.isnan(fields["chance_rising"]).all():
        return "Too few stations have three years of values to support any trend."
    scores = stations.held_out_score.dropna()
    if len(scores) < LEAST_STATIONS:
        return ""
    inside = np.mean(scores.abs() < NormalDist().inv_cdf(0.95))
    return (
        f"When stations were held out, {percent(inside)} of their "
        f"{len(scores):,} slopes lay in the 90% interval that the other stations gave."
    )


def add_scenarios(found: Findings, section: Section) -> None:
    over_time = " over the study period" if found.study.time else ""
    for name in found.study.scenarios:
        with rasterio.open(found.folder / f"scenarios/{name}.difference.tif") as file:
            difference = file.read(1).ravel()[found.grid.cells]
        section.figure(
            map_figures.difference_map(found, difference),
            f"The scenario {name} changes the mean by "
            f"{found.amount(found.area_mean(difference))}{over_time}. This is "
            "association in the data, not cause.",
        )
        add_scenario_regions(found, section, name)


def _slopes_figure(found: Findings, observed: NDArray, predicted: NDArray) -> Figure:
    figure, (panel,) = panels(1, 3.2)
    reach = 1.1 * np.quantile(np.abs([observed, predicted]), 0.98) or 1
    panel.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    panel.scatter(observed.clip(-reach, reach), predicted.clip(-reach, reach), 10, clip_on=False)
    panel.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1)
    panel.set(
        xlabel=f"observed slope ({found.unit_a_year})",
        ylabel=f"predicted slope ({found.unit_a_year})",
    )
    return figure
