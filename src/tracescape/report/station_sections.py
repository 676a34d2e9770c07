"""The report's sections on what was observed: at each station, and in groups of them."""

import numpy as np
from matplotlib.figure import Figure

from tracescape.report.findings import Findings
from tracescape.report.map_figures import aspect, label_axes, sequential, station_means
from tracescape.report.methods import TESTS
from tracescape.report.parts import Section, counted, listed
from tracescape.report.style import panels

_MOST_GROUPS = 30


def stations(found: Findings) -> Section:
    """In place of the map, for a study that has none."""
    section, columns = Section("Stations"), list(found.study.column_predictors)
    verb = "is" if len(columns) == 1 else "are"
    section.finding(
        f"There is no map, because {listed(f'`{name}`' for name in columns)} {verb} known only at "
        "the stations."
    )
    section.text(
        "For values at other places, give the command “tracescape predict” a table that has the "
        "same columns. For a map, give each predictor a raster, or leave it out."
    )
    section.figure(_station_map(found), "The mean that was observed at each station.")
    return section


def groups(found: Findings) -> Section:
    study, column = found.study, found.study.group_column
    section = Section(f"Observed by {column}")
    if not column:
        return section
    means = found.table("observed_regions").query("period == 'all'")
    if len(means):
        lowest, highest = (row for _, row in means.sort_values("mean").iloc[[0, -1]].iterrows())
        section.finding(
            f"Of {counted(len(means), 'group')}, {highest.region} has the highest observed mean, "
            f"{found.amount(highest['mean'])}, and {lowest.region} the lowest, "
            f"{found.amount(lowest['mean'])}."
        )
    cut = f", for the {_MOST_GROUPS} largest groups" if len(means) > _MOST_GROUPS else ""
    means = means.nlargest(_MOST_GROUPS, "n_stations").drop(columns="period")
    names = {"region": column, "n_stations": "stations", "n_values": "values"}
    for limit in study.summaries.limits:
        means[f"share_above_{limit:g}"] *= 100
        names[f"share_above_{limit:g}"] = f"{limit:g} or more (%)"
    section.table(
        means.rename(columns=names),
        found.titled("The stations' own means") + f"{cut}. Each station counts once. Lower and "
        "upper bound the group's mean at 90%, if its stations are a fair sample of it.",
        file="observed_regions.csv",
    )
    if study.trend and study.trend_spans:
        trends = found.table("observed_trends")
        trends = trends[trends.region.isin(means.region)]
        trends["significant"] = np.where(trends.significant, "yes", "no")
        section.table(
            trends.rename(columns=names | {"slope_lower": "lower", "slope_upper": "upper"}),
            f"Observed trends ({found.unit_a_year}){cut}, by the {TESTS[study.trend.method]}. "
            "Each station is compared with itself, so stations that open or close make no trend.",
            file="observed_trends.csv",
        )
    return section


def _station_map(found: Findings) -> Figure:
    means, grid = station_means(found), found.grid
    x, y = found.on_grid(means)
    figure, (panel,) = panels(1, 4.2)
    size, values = np.clip(6000 / len(means), 1, 30), means.value.to_numpy()
    dots = panel.scatter(x, y, size, values, norm=sequential(values), linewidths=0, rasterized=True)
    panel.set_aspect(aspect(grid))
    label_axes(panel, found)
    figure.colorbar(dots, label=found.label, shrink=0.8)
    return figure
