"""Where to sample next."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tracescape.report.findings import Findings
from tracescape.report.map_figures import dot_size, draw_map, map_panels, sequential
from tracescape.report.parts import Section, counted, percent, position, shown, titled
from tracescape.report.style import BLUE, GREY, panels

_MOST_NUMBERED, _MOST_ROWS = 30, 100


def next_stations(found: Findings) -> Section:
    section, wanted = Section("Where to sample next"), found.study.next_stations
    if not wanted:
        return section
    sites = found.table("next_stations")
    if "expected_error" in sites:
        aim, unit, left = "the map's error", found.unit, sites.expected_error
    else:
        limit = found.study.target.threshold
        if limit is None:
            limit = found.study.summaries.limits[0]
        aim = f"the area on the wrong side of {shown(limit)} {found.study.target.unit}"
        aim, unit, left = aim.removesuffix(" 1"), "km²", sites.wrongly_classed_km2
    left = np.append(left.iloc[0] + sites.gain[0], left)
    section.finding(
        f"With {counted(len(sites), 'new station')}, {aim} is expected to fall by "
        f"{percent(sites.total_gain_percent.iloc[-1] / 100)}, from {shown(left[0])} to "
        f"{shown(left[-1])} {unit}".removesuffix(" 1")
        + ".",
        f"The best single place is {position(sites.lat[0], sites.lon[0])}.",
    )
    remarks = ["Each place is the best one given the present stations and the places before it."]
    if len(sites) < wanted.count:
        remarks.append(f"There was no room for the {wanted.count} that the study asks for.")
    if rejected := len(found.table("next_stations.rejected")):
        remarks.append(
            f"{counted(rejected, 'candidate was', 'candidates were')} not considered, for the "
            "reasons in `next_stations.rejected.csv`."
        )
    section.text(*remarks)
    section.figure(
        _site_map(found, sites),
        "The proposed stations, numbered by rank. Small dots are the present stations.",
    )
    section.figure(
        _gain_curve(left, titled(aim, unit).removeprefix("the ")),
        "What new stations are expected to gain. Where the curve flattens, more add little.",
    )
    table = sites.filter(["rank", "station"]).assign(
        place=list(map(position, sites.lat, sites.lon, strict=True)),
        **{titled("gain", unit): sites.gain},
        **{"gain so far (%)": sites.total_gain_percent},
        **{"nearest station (km)": sites.nearest_station_km},
    )
    section.table(table.head(_MOST_ROWS), "The proposed stations.", True, "next_stations.csv")
    return section


def _site_map(found: Findings, sites: pd.DataFrame) -> Figure:
    """On the map of the error, or else on that of the probability."""
    maps = found.summary(found.study.first_model).maps
    values, label = maps["mean"], found.label
    if "sd" in maps:
        values, label = maps["sd"], found.titled("standard deviation")
    figure, (panel,) = map_panels(found, 1)
    norm = sequential(values, found.study.target.transform != "none")
    draw_map(panel, found, values, label, norm, "YlOrBr", hatched=False)
    old = found.on_grid(found.stations)
    panel.scatter(*old, min(dot_size(found), 5), GREY, linewidths=0, rasterized=True)
    x, y = (np.asarray(axis) for axis in found.on_grid(sites))
    sizes = np.where(sites["rank"] <= _MOST_NUMBERED, 110, 20)
    panel.scatter(x, y, sizes, "white", edgecolors=BLUE, zorder=3, clip_on=False)
    for rank, place in enumerate(zip(x[:_MOST_NUMBERED], y, strict=False), 1):
        panel.text(*place, str(rank), size=6.5, ha="center", va="center_baseline", zorder=4)
    return figure


def _gain_curve(left: np.ndarray, label: str) -> Figure:
    figure, (panel,) = panels(1, 3.2)
    panel.plot(left, "o-" if len(left) < 60 else "-", color=BLUE, markersize=3.5)
    panel.set(xlabel="number of new stations", title=f"Expected {label}")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(lambda value, _: f"{value:,.8g}")
    panel.set_box_aspect(0.55)
    return figure
