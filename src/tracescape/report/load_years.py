"""The report's section on each river's loads, year by year."""

import pandas as pd

from tracescape.report import load_figures
from tracescape.report.load_findings import MOST_NAMED, LoadFindings
from tracescape.report.parts import Section, counted, shown, together

_FILE = "loads/annual.csv"


def loads(found: LoadFindings) -> Section:
    section, model, unit = Section("Loads"), found.study.first_model, found.study.target.unit
    section.finding(largest_load(found))
    section.text(
        found.water_year_in_words,
        "The intervals leave out any lasting error of the gauge or the laboratory.",
    )
    _add_means(found, section)
    daily, samples = found.table("loads/daily", "date"), found.table("observations", "time")
    for river, days in daily[daily.model == model].groupby("river", sort=False):
        annual = found.annual[found.annual.river == river]
        section.figure(
            load_figures.hydrograph(days, samples[samples.station == river], annual, unit),
            f"{river}: discharge, the concentration by `{model}` beside the samples, and annual "
            "loads.",
        )
        _add_years(found, section, str(river), annual[annual.model == model])
    return section


def latest_loads(found: LoadFindings) -> list[str]:
    """A sentence for each river that has a complete year."""
    sentences = []
    for river, years in found.years[found.years.complete].groupby("river", sort=False):
        unit, kg = found.mass_unit(years.load_kg)
        last = years.loc[years.water_year.idxmax()]
        load, lower, upper = together(*(last[["load_kg", "lower", "upper"]] / kg))
        sentences.append(
            f"In {river}, the load of water year {last.water_year} was {load} {unit} (90% interval "
            f"{lower} to {upper})."
        )
    return sentences


def largest_load(found: LoadFindings) -> str:
    complete = found.years[found.years.complete]
    if complete.empty:
        return "No water year has a flow on every day, so none has an annual load."
    means = complete.groupby("river").load_kg.mean()
    river = means.idxmax()
    years = complete[complete.river == river]
    unit, kg = found.mass_unit(years.load_kg)
    rank = f", the largest load among the {len(means)} rivers" if len(means) > 1 else ""
    return (
        f"Over {counted(len(years), 'complete water year')}, {river} carried on average "
        f"{shown(means[river] / kg)} {unit} a year{rank}."
    )


def _add_means(found: LoadFindings, section: Section) -> None:
    complete = found.years[found.years.complete]
    unit, kg = found.mass_unit(complete.load_kg)
    by_river = complete.groupby("river", sort=False)
    table = pd.DataFrame(
        {
            "complete years": by_river.size(),
            f"load ({unit} a year)": by_river.load_kg.mean() / kg,
            "yield (kg/km² a year)": by_river.yield_kg_km2.mean(),
            _flow_weighted(found): by_river.flow_weighted_concentration.mean(),
        }
    )
    section.table(
        table.reset_index(),
        f"The means of complete water years, by `{found.study.first_model}`. The flow-weighted "
        "concentration is a year's load over its volume of water.",
        file=_FILE,
    )


def _add_years(found: LoadFindings, section: Section, river: str, years: pd.DataFrame) -> None:
    unit, kg = found.mass_unit(years.load_kg.fillna(years.partial_load_kg))
    whole = years[["load_kg", "lower", "upper"]].where(years.complete, axis=0) / kg
    partial = (years.partial_load_kg / kg).where(years.days > 0)
    table = pd.DataFrame(
        {
            "water year": years.water_year.astype(str),
            f"load ({unit})": whole.load_kg,
            "90% interval from": whole.lower,
            "to": whole.upper,
            f"load of a part year ({unit})": partial,
            "mean discharge (m³/s)": years.discharge,
            _flow_weighted(found): years.flow_weighted_concentration,
            "sampled days": years.sampled_days,
        }
    )
    section.table(
        table,
        f"{river}: each water year, by `{found.study.first_model}`.",
        folded=len(found.study.rivers) > MOST_NAMED,
        file=_FILE,
    )


def _flow_weighted(found: LoadFindings) -> str:
    return f"flow-weighted concentration ({found.study.target.unit})"
