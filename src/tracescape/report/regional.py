"""What the report says of the whole area and its regions."""

import pandas as pd

from tracescape.report.findings import Findings
from tracescape.report.parts import Section, together


def add_regions(found: Findings, section: Section) -> None:
    """The whole area's figures are the section's finding."""
    whole, when = _one_year(found, found.table("whole_area"))
    row, target = whole.iloc[0], found.study.target
    limits = found.study.summaries.limits if target.threshold is None else [target.threshold]
    sentences, columns = [], {}
    if target.threshold is None:
        mean = _interval(row, "mean", f" {found.unit}".rstrip(), "90% interval ")
        sentences.append(f"The mean of the whole area{when} is {mean}.")
        columns["mean"] = found.titled("mean")
    for limit in limits:
        name, level = f"share_above_{limit:g}", found.limit_in_words(limit)
        share = _interval(row, name, "%", "90% interval ")
        subject = f"A measurement of {target.name}"
        sentences.append(f"{subject} would reach {level} on {share} of the area{when}.")
        columns[name] = f"area at {limit:g} or more (%)"
        if pd.notna(row.get(name := f"population_{name}")):
            sentences.append(f"Of the people, {_interval(row, name, '%')} live at such places.")
            columns[name] = f"people at {limit:g} or more (%)"
    section.finding(*sentences)
    if found.study.regions:
        section.table(
            _of_shown(found, _one_year(found, found.table("regions"))[0], columns),
            f"Figures for {found.shown_regions_in_words()}{when}, with 90% intervals.",
            file="regions.csv",
        )


def add_scenario_regions(found: Findings, section: Section, name: str) -> None:
    table, when = _one_year(found, found.table(f"scenarios/{name}.regions"))
    change = _interval(table.iloc[0], "mean", f" {found.unit}".rstrip(), "90% interval ")
    section.text(
        f"The scenario {name} changes the mean of the whole area{when} by {change}. The interval "
        "says how much that depends on which stations were sampled. It does not say whether the "
        "association is a cause."
    )
    section.table(
        _of_shown(found, table[1:], {"mean": found.titled("difference")}),
        f"The same for {found.shown_regions_in_words()}.",
        file=f"scenarios/{name}.regions.csv",
    )


def _one_year(found: Findings, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The last of the fullest years with stations, and the words that name it."""
    if not found.study.time:
        return table, ""
    years = found.table("whole_area").assign(is_observed=lambda rows: rows.n_stations > 0)
    year = years.sort_values(["is_observed", "n_periods", "period"]).period.iloc[-1]
    return table[table.period == year], f" in {year}"


def _of_shown(found: Findings, table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    rows = pd.DataFrame({"region": found.shown_regions()}).merge(table)
    figures = {
        title: [_interval(row, name) for _, row in rows.iterrows()]
        for name, title in columns.items()
    }
    return pd.DataFrame({"region": rows.region, "stations": rows.n_stations, **figures})


def _interval(row: pd.Series, name: str, unit: str = "", lead: str = "") -> str:
    """Such as "12% (8.1 to 17%)"."""
    if pd.isna(row[name]):
        return ""
    if name == "mean":
        estimate, lower, upper = together(row["mean"], row.lower, row.upper)
    else:
        estimate, lower, upper = (_percent(row[name + end]) for end in ("", "_lower", "_upper"))
    return f"{estimate}{unit} ({lead}{lower} to {upper}{unit})"


def _percent(share: float) -> str:
    return f"{100 * share:.0f}" if 0.1 <= share <= 0.99 else f"{100 * share:.1f}"
