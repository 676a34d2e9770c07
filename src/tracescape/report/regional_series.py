"""How the regions that the report shows differ, by year and by season."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tracescape.report.findings import Findings
from tracescape.report.parts import Section, aligned, season_title, together
from tracescape.report.style import BLUE, panels

_MOST_PANELS = 6  # where the study does not choose


def add_series(found: Findings, section: Section) -> None:
    table = found.table("regions")
    table = table[table.n_periods == table.n_periods.max()]
    if table.period.nunique() < 2 or found.repeats_yearly:
        return
    section.figure(
        _series(found, table),
        f"Annual means of {found.shown_regions_in_words(_MOST_PANELS)}. The bars are their 90% "
        "intervals. The band shows how the map varies from place to place: it holds the values of "
        "the middle 90% of the area."
        + (" Grey years have no observations." if found.unobserved_years else ""),
    )


def _series(found: Findings, table: pd.DataFrame) -> Figure:
    names = found.shown_regions(_MOST_PANELS)
    figure, axes = panels(len(names), 2.4, 2 if len(names) == 4 else 3, sharey=True)
    for panel, name in zip(axes, names, strict=True):
        rows = table[table.region == name]
        years = rows.period.astype(int)
        for year in found.unobserved_years:
            panel.axvspan(year - 0.5, year + 0.5, color="#eeeeee", linewidth=0, zorder=0)
        panel.fill_between(years, rows.area_p05, rows.area_p95, color=BLUE, alpha=0.15, linewidth=0)
        panel.vlines(years, rows.lower, rows.upper, color=BLUE, linewidth=0.9)
        panel.plot(years, rows["mean"], color=BLUE, marker=".")
        panel.set(title=name, xmargin=0.03)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.supylabel(found.label, fontsize=9)
    return figure


def add_seasons(found: Findings, section: Section) -> None:
    study = found.study
    if not study.seasons:
        return
    means = found.table("regional_seasons")
    names = list(dict.fromkeys([means.region.iloc[0], *found.shown_regions()]))
    intervals, spreads = pd.DataFrame({"region": names}), pd.DataFrame({"region": names})
    for season, rows in means.groupby("season", sort=False):
        rows = rows.drop_duplicates("region").set_index("region").loc[names]
        title = " / ".join(map(season_title, season.split("/")))
        intervals[title] = _with_interval(rows)
        if rows.area_sd.notna().any():
            spreads[title] = _with_spread(rows["mean"], rows.area_sd)
    ratio = " The last column is the ratio of two of these means." if study.ratio else ""
    section.table(
        intervals,
        f"{found.titled('Means by season')} over the study period, for "
        f"{found.shown_regions_in_words()}, with 90% intervals.{ratio}",
        file="regional_seasons.csv",
    )
    section.table(
        spreads,
        "The same means ± the standard deviation from place to place, which is not an error.",
        folded=True,
        file="regional_seasons.csv",
    )


def _with_interval(rows: pd.DataFrame) -> list[str]:
    figures = (together(*row) for row in rows[["mean", "lower", "upper"]].to_numpy())
    return [f"{mean} ({lower} to {upper})" if lower else mean for mean, lower, upper in figures]


def _with_spread(means: pd.Series, sds: pd.Series) -> list[str]:
    numbers = aligned(pd.concat([means, sds]))
    pairs = zip(numbers[: len(means)], numbers[len(means) :], strict=True)
    return [f"{mean} ± {sd}" if sd else mean for mean, sd in pairs]
