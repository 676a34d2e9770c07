"""The report of a study of loads."""

from pathlib import Path

import pandas as pd

from tracescape.report import load_figures
from tracescape.report.drawing import draw_figures
from tracescape.report.figure_files import save_figures
from tracescape.report.load_correlations import add_annual_correlations
from tracescape.report.load_errors import NO_VALIDATION, annual_errors, errors
from tracescape.report.load_findings import MOST_NAMED, LoadFindings, rivers_in_words
from tracescape.report.load_methods import load_methods, load_models
from tracescape.report.load_trends import change_findings, changes, trends
from tracescape.report.load_years import largest_load, latest_loads, loads
from tracescape.report.page import render_page
from tracescape.report.parts import Section, counted, listed

_MOST_CHANGES_IN_FULL = 2  # in the opening
_MOST_FLUX_BIAS = 15  # percent


def render(found: LoadFindings, figures: Path | None = None, threads: int = 1) -> str:
    """The page. Its figures are also saved in the folder `figures`."""
    builders = (loads, changes, errors, trends, _data, load_models, load_methods)
    sections = [build(found) for build in builders]
    draw_figures(sections, threads)
    if figures:
        save_figures(sections, figures)
    title = found.study.title or found.study.name
    return render_page(title, _headline(found), _cautions(found), sections)


def _headline(found: LoadFindings) -> list[str]:
    study, years = found.study, found.years
    first, last = years.water_year.min(), years.water_year.max()
    when = f"water years {first} to {last}" if last > first else f"water year {first}"
    sentences = [
        f"This study estimates the daily load of {study.target.name} in "
        f"{counted(len(study.rivers), 'river')}, for the {when}, from "
        f"{years.sampled_days.sum():,} sampled days.",
        *annual_errors(found),
    ]
    by_river, in_full = latest_loads(found), found.change_sentences
    sentences += by_river if 0 < len(by_river) <= MOST_NAMED else [largest_load(found)]
    return sentences + (
        in_full if len(in_full) <= _MOST_CHANGES_IN_FULL else change_findings(found)
    )


def _cautions(found: LoadFindings) -> list[str]:
    years, notes = found.years, list(found.tally.cautions)
    if not found.study.validation.schemes:
        notes.append(NO_VALIDATION)
    in_gap = (years.days == 0) & (years.sampled_days == 0)
    doubts = {
        "the record has a long gap, so there is no load": in_gap,
        "some days lack a flow, so there is no annual load": ~years.complete & ~in_gap,
        "there is no sample, so the load rests on other years": years.complete
        & (years.sampled_days == 0),
        "over a fifth of the load comes from flows above any that was sampled": years.complete
        & (years.share_above_sampled_flow > 0.2),
    }
    for doubt, applies in doubts.items():
        if applies.any():
            notes.append(f"In {_years_in_words(years[applies])}, {doubt}.")
    for model, by_river in found.details.items():
        biases = {river: details["flux_bias_percent"] for river, details in by_river.items()}
        biased = [
            f"{river} ({bias:+.0f}%)".replace("(-", "(−")
            for river, bias in biases.items()
            if abs(bias) > _MOST_FLUX_BIAS
        ]
        if biased:
            notes.append(
                f"`{model}` misses the total load of the sampled days in {listed(biased)}."
            )
    return notes


def _years_in_words(years: pd.DataFrame) -> str:
    rivers = rivers_in_words(years.river)
    if years.river.nunique() > 1 or len(years) > MOST_NAMED:
        return f"{len(years)} water years of {rivers}"
    noun = "water years" if len(years) > 1 else "water year"
    return f"{noun} {listed(years.water_year.astype(str))} of {rivers}"


def _data(found: LoadFindings) -> Section:
    section, samples, unit = Section("Data"), found.table("observations"), found.study.target.unit
    rejected = sum(found.tally.rejected.values())
    section.finding(
        f"The loads rest on {counted(len(samples), 'sampled day')}.",
        f"The study left out {counted(rejected, 'input row')}." if rejected else "",
    )
    rivers = found.table("rivers").rename(columns={"area_km2": "area (km²)"})
    section.table(
        rivers.rename(columns=lambda name: name.replace("_", " ")),
        f"The records. Discharge is in m³/s, and concentration in {unit}. A censored day's samples "
        "were below detection, and a filled day's flow is interpolated.",
        file="rivers.csv",
    )
    section.rejected_rows(found.tally)
    section.flagged_rows(found.table("flagged"))
    section.figure(
        load_figures.correlations(samples, "value", unit),
        "Concentration against discharge, on the sampled days.",
    )
    in_tonnes = samples.assign(tonnes=samples.load_kg / 1000)
    section.figure(
        load_figures.correlations(in_tonnes, "tonnes", "load (t a day)"),
        "Load against discharge, on the sampled days.",
    )
    add_annual_correlations(section, samples, found.study.year_start, unit)
    return section
