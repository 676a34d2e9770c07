"""The report's sections on what went in."""

from collections.abc import Iterator

import pandas as pd

from tracescape.observations.settings import other_role
from tracescape.report import map_figures, network_figures
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, counted, plain_unit

_MOST_ROWS = 200
_CORRELATION = ["pearson", "pearson_p"]
_CORRELATION_IN_WORDS = "r is Pearson's correlation at the stations."
_GROUND = {"ground_n": "values", "ground_r2": "R²", "ground_rmse": "RMSE", "ground_bias": "bias"}
_CADENCES = {"periodic": "each period", "normal": "by month"}


def data(found: Findings) -> Section:
    section = Section("Data")
    section.finding(*_rows_in_words(found))
    section.rejected_rows(found.tally)
    if found.study.time:
        section.figure(
            network_figures.active_stations(found),
            "The number of stations that have a value in each period, by network.",
        )
    stations = found.table("stations")
    twins = stations[stations.other_names.notna()] if "other_names" in stations else stations[:0]
    section.table(
        twins.filter(["station", "other_names", "network"]).rename(columns=_spaced),
        "Stations that were merged with others at the same site.",
        folded=True,
        file="stations.csv",
    )
    if "far_from_grid" in stations:
        far = stations[stations.far_from_grid].filter(regex="^station$|^elevation$|_of_cell$")
        section.table(
            far.head(_MOST_ROWS).rename(columns=_spaced),
            "Stations far from their cell's elevation (m)."
            + (f" These are the first {_MOST_ROWS}." if len(far) > _MOST_ROWS else ""),
            folded=True,
            file="stations.csv",
        )
    section.flagged_rows(found.table("flagged"))
    _column_predictors(found, section)
    if found.layers:
        _predictors(found, section)
    return section


def _rows_in_words(found: Findings) -> Iterator[str]:
    tally, mapped = found.tally, found.observations
    rejected = sum(tally.rejected.values())
    left_out = f"{rejected:,} {'was' if rejected == 1 else 'were'}" if rejected else "none was"
    yield f"{tally.used:,} input rows were used, and {left_out} left out."
    if found.samples_beyond_period:
        yield (
            f"Of those used, {found.samples_beyond_period:,} lie outside the study period, and "
            "serve only as a test."
        )
    if censored := mapped.censored.sum():
        yield f"The model learned from {counted(censored, 'sample')} below detection."


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _column_predictors(found: Findings, section: Section) -> None:
    checks = found.table("predictors").set_index("predictor").reindex(columns=_CORRELATION)
    rows = []
    for name, predictor in found.study.column_predictors.items():
        entries = found.observations[other_role(str(predictor.at_stations))]
        changes = entries.groupby(found.observations.station).nunique().max() > 1
        is_number = pd.api.types.is_float_dtype(entries)
        rows.append(
            {
                "predictor": name,
                "holds": "numbers" if is_number else f"{entries.nunique()} classes",
                "in time": "changing" if changes else "static",
                "blank (%)": 100 * entries.isna().mean(),
                "r with the target": checks.pearson[name],
                "p": checks.pearson_p[name],
            }
        )
    caption = f"The predictors that are columns of the table. {_CORRELATION_IN_WORDS}"
    section.table(pd.DataFrame(rows), caption, file="predictors.csv")


def _predictors(found: Findings, section: Section) -> None:
    checks = found.table("predictors")
    correlations = checks.set_index("predictor").reindex(columns=_CORRELATION)
    table = pd.DataFrame(
        {
            "predictor": layer.name,
            "unit": plain_unit(layer.unit),
            "in time": _CADENCES.get(layer.cadence, layer.cadence),
            "cells filled": layer.imputed_cells,
            "left blank (%)": 100 * found.layer_means[layer.name][1],
            "r with the target": correlations.pearson.get(layer.name),
            "p": correlations.pearson_p.get(layer.name),
            "notes": " ".join(layer.notes),
        }
        for layer in found.layers
    )
    caption = f"The predictors, on {len(found.grid):,} cells. {_CORRELATION_IN_WORDS}"
    if found.study.time:
        caption += " p allows for values that share a station or a period."
    if any(predictor.upstream for predictor in found.study.predictors.values()):
        caption += " For an upstream predictor, the cells filled are counted over all catchments."
    section.table(table, caption, file="predictors.csv")
    if roles := _roles(found):
        section.text(*roles)
    section.figure(
        map_figures.predictor_maps(found),
        "The predictors, averaged over time." if found.study.time else "The predictors.",
    )
    if found.study.ground:
        ground = checks.dropna(subset="ground_n").filter(
            regex="predictor|unit|ground_(n|r2|rmse|bias)$"
        )
        section.table(
            ground.rename(columns=_GROUND),
            "Predictors against measurements on the ground. Bias is the grid's value minus the "
            "measured one.",
            file="predictors.csv",
        )
    section.figure(
        map_figures.missing_maps(found),
        "The share of each predictor's steps that were blank or screened out.",
    )


def _roles(found: Findings) -> list[str]:
    """A sentence for each role. A file's unit may have disproved the one that its name gave."""
    disproved = {layer.name for layer in found.layers if not layer.role}
    held = {name: own for name, own in found.study.roles.items() if name not in disproved}
    sentences = [
        f"The predictor `{name}` serves as the {role}, "
        f"{'as the study states' if reason == 'stated' else reason}."
        for name, (role, reason) in held.items()
    ]
    roles = {own.role for own in held.values()}
    if "elevation" not in roles:
        sentences.append("No predictor serves as the elevation.")
    if "precipitation" not in roles and found.study.target.is_delta:
        sentences.append("No predictor serves as the precipitation.")
    return sentences
