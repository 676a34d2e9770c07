"""The report's section on the map."""

import math

import numpy as np

from tracescape.core.time import span_label
from tracescape.report import charts, map_figures, trust
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, position, season_title
from tracescape.report.regional import add_regions
from tracescape.report.regional_series import add_seasons, add_series

_MOST_HOTSPOTS = 15
_MOST_ANNUAL_MAPS = 12


def maps(found: Findings) -> Section:
    study, section = found.study, Section("Map")
    summary = found.summary(study.first_model)
    weighted = f", weighted by {study.weights}" if study.weights else ""
    section.figure(map_figures.mean_map(found), _mean_caption(found, weighted))
    if found.grid_choice:
        section.text(found.grid_choice)
    trust.add_uncertainty(found, section)
    add_regions(found, section)
    if len(study.models) > 1:
        means = {model: found.summary(model).maps["mean"] for model in study.models}
        section.figure(map_figures.target_maps(found, means), "The mean map by each model.")
    section.figure(
        map_figures.target_maps(
            found, {season_title(name): summary.maps[name] for name in study.seasons}
        ),
        f"Seasonal means over the study period{weighted}.",
    )
    if study.ratio:
        section.figure(
            map_figures.ratio_map(found, " / ".join(map(season_title, study.ratio))),
            "The ratio of two seasons' means.",
        )
    add_seasons(found, section)
    if study.time and len(years := study.time.whole_years()) > 1 and not found.repeats_yearly:
        stride = math.ceil(len(years) / _MOST_ANNUAL_MAPS)
        titles = {
            year: f"{year} (no observations)" if year in found.unobserved_years else str(year)
            for year in years[::stride]
        }
        annual = {
            titles[year]: values
            for year, values in zip(summary.years, summary.annual, strict=True)
            if year in titles
        }
        some = f", at steps of {stride} years" if stride > 1 else ""
        section.figure(map_figures.target_maps(found, annual), f"Annual means{weighted}{some}.")
    if (spans := study.change_spans) and not found.repeats_yearly:
        section.figure(
            map_figures.change_maps(found),
            f"The change of the mapped mean from {span_label(spans[0])} to {span_label(spans[1])}. "
            "It is not tested.",
        )
    add_series(found, section)
    if np.ptp(found.grid.lat) > 5:
        section.figure(
            charts.latitude_profile(found), "Means by latitude. Cells count by their area."
        )
    trust.add_scenarios(found, section)
    if not study.target.is_delta:
        _add_hotspots(found, section)
    return section


def _mean_caption(found: Findings, weighted: str) -> str:
    study = found.study
    quantity = "mean" if study.target.threshold is None else "probability"
    caption = f"The predicted {quantity}, by `{study.first_model}`."
    if study.time:
        caption += f" It is averaged over the study period{weighted}."
    if not map_figures.is_crowded(found):
        caption += " Dots are stations."
    elif study.target.threshold is None or study.time:
        caption += " The second panel has the mean that was observed at each station."
    else:
        caption += " In the second panel, a station is yellow if it reaches the threshold."
    if (found.share_applicable < 0.5).any():
        mostly = " for most of the time" if study.time else ""
        caption += f" Hatched cells lie outside the area of applicability{mostly}."
    if study.target.transform != "none":
        caption += (
            " This and the later averages use `mean` of the map files, and not `prediction`, "
            "which is a median."
        )
    return caption


def _add_hotspots(found: Findings, section: Section) -> None:
    ranked = found.table("hotspots")
    ranked = ranked[ranked.share_applicable >= 0.5]
    if ranked.empty:
        section.text("No hotspot lies in the area of applicability.")
        return
    over_time = " over the study period" if found.study.time else ""
    hot = f"A cell is hot if its mean{over_time} is in the highest tenth of the study area"
    names = {
        "mean": found.titled("mean"),
        "area_km2": "area (km²)",
        "hot_share": "hot (% of area)",
        "share_applicable": "applicable (%)",
    }
    if found.study.regions:
        caption = (
            f"Hotspots: regions ranked by their mean. {hot}, and it lies in the area of "
            "applicability. Regions that lie mostly outside that area are left out."
        )
    else:
        caption = (
            f"Hotspots: the largest patches of hot cells, ranked by their mean. {hot}, and it "
            "lies in the area of applicability. Small patches are not listed, here or in the file."
        )
        names = {"region": "patch"} | {key: names[key] for key in ("mean", "area_km2")}
    if len(ranked) > _MOST_HOTSPOTS:
        caption += f" These are the first {_MOST_HOTSPOTS} of {len(ranked):,}."
    ranked = ranked.head(_MOST_HOTSPOTS)
    ranked[["hot_share", "share_applicable"]] *= 100
    ranked["peak at"] = list(map(position, ranked.peak_lat, ranked.peak_lon, strict=True))
    columns = list(dict.fromkeys(["rank", "region", *names, "peak", "peak at"]))
    section.table(ranked[columns].rename(columns=names), caption, file="hotspots.csv")
