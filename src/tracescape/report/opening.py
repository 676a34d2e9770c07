"""The report's first sentences: what was mapped, how wrong it may be, and what to beware of."""

import pandas as pd

from tracescape.core.steps import STEPS
from tracescape.maps.matching import FAR_METRES
from tracescape.report.findings import Findings
from tracescape.report.outcomes import FEW_STATIONS, outcome_report
from tracescape.report.parts import counted, listed, percent, shown
from tracescape.report.trend_section import trend_findings


def headline(found: Findings) -> list[str]:
    study, outcome = found.study, outcome_report(found)
    when = ""
    if study.time:
        step = STEPS[study.time.step]
        first, last = (step.label(day, long=True) for day in (study.time.start, study.time.end))
        when = f" for each {study.time.step} from {first} to {last}"
    does = f"maps {outcome.subject()} on {len(found.grid):,} cells"
    if not study.has_map:
        does = f"models {outcome.subject()}"
    sentences = [
        f"This study {does}{when}, from {counted(len(found.observations), 'value')} at "
        f"{counted(len(found.stations), 'station')}."
    ]
    if not study.predictors:
        sentences.append("It has no predictors, so it interpolates between the stations.")
    sentences += outcome.headline()
    if found.map_scheme not in (None, "station") and found.is_nearer_than_map("station"):
        scheme = str(found.map_scheme)
        sentences.append(
            "Many of the map's cells lie farther from stations than stations do from each other. "
            f"Under `{scheme}` folds, which come nearest to those distances, "
            f"{outcome.main_score(scheme)}."
        )
    sentences += outcome.conclusions()
    if study.has_map:
        sentences += trend_findings(found)[:1]
    return sentences


def cautions(found: Findings) -> list[str]:
    study, notes = found.study, list(found.tally.cautions)
    outcome = outcome_report(found)
    outside = 1 - found.area_mean(found.share_applicable) if study.has_map else 0
    if outside > 0.05:
        why = "the predictors are unlike those that the model learned from"
        if not study.predictors:
            why = "the nearest station is farther away than was usual for held-out stations"
        note = (
            f"On {percent(outside)} of the map, {why}. That is outside the area of applicability, "
            "where the scores were not tested."
        )
        if (found.share_applicable < 0.5).any():
            mostly = " for most of the time" if study.time else ""
            note += f" Figures hatch the cells that are outside{mostly}."
        notes.append(note)
    if not (scheme := found.map_scheme):
        notes.append(
            "No folds of stations were held out, so the study has no score for a place without a "
            "station, and the intervals there were not tested."
        )
    else:
        notes += outcome.score_cautions(scheme)
    if len(found.stations) < FEW_STATIONS:
        notes.append(
            f"With only {counted(len(found.stations), 'station')}, the scores and intervals are "
            "uncertain too."
        )
    else:
        notes += outcome.station_cautions()
    if scheme and found.is_nearer_than_map(scheme):
        of_map, of_held_out = map(shown, found.distances.p90_km[["map", scheme]])
        note = (
            f"A tenth of the map's cells lie over {of_map} km from a station, while nine in ten "
            f"held-out stations lay within {of_held_out} km of one. Far from stations, the error "
            "is likely larger than the scores, and the intervals are wider."
        )
        if "spatial" not in found.schemes:
            note += " Add `spatial` to the schemes to measure it."
        notes.append(note)
    rejected = sum(found.tally.rejected.values())
    if rejected > 0.1 * found.tally.used:
        reason, count = max(found.tally.rejected.items(), key=lambda item: item[1])
        which = "The reason" if count == rejected else f"The commonest reason, with {count:,},"
        notes.append(
            f"{rejected:,} of {rejected + found.tally.used:,} input rows were not used. {which} is "
            f"“{reason}”; see Data."
        )
    if (censored := found.observations.censored.sum() / found.observations.n_samples.sum()) > 0.05:
        notes.append(
            f"{censored:.0%} of the samples were below detection, and count as "
            f"{found.non_detects_in_words}."
        )
    if study.target.transform != "none" and (floored := int((found.observations.value <= 0).sum())):
        notes.append(
            f"The transform needs positive values, so the fit raised {counted(floored, 'value')} "
            "of zero or less to a small positive one."
        )
    counts = found.observations.n_samples
    if any(source.aggregate == "max" for source in study.observations) and counts.nunique() > 1:
        notes.append(
            f"Values are maxima of {counts.min()} to {counts.max()} samples. A maximum grows with "
            "their number, so stations that were sampled more look worse."
        )
    if found.repeats_yearly:
        notes.append(
            "The map is the same every year, so it can show no change and no trend. For those, "
            "the model needs a predictor that differs between years, such as `year`."
        )
    if found.unobserved_years and study.has_map:
        notes.append(
            f"No observation supports the maps of {listed(map(str, found.unobserved_years))}."
        )
    if far := found.table("stations").get("far_from_grid", pd.Series()).sum():
        notes.append(
            f"At {counted(far, 'station')}, the elevation differs from the cell's by over "
            f"{FAR_METRES} m. The map describes the cell."
        )
    plain = found.observations.query("n_samples > 1 and not weighted")
    if (
        study.target.is_delta
        and (not study.time or STEPS[study.time.step].months > 1)
        and len(plain)
    ):
        notes.append(
            f"For {counted(len(plain), 'value')}, precipitation amounts were missing, so the "
            "samples were averaged without weights."
        )
    for model in study.models:
        if pooled := found.details(model).get("pooled_periods"):
            notes.append(
                f"For {counted(len(pooled), 'period')} with too few stations, `{model}` uses one "
                "model of all periods; see Models."
            )
    notes += [
        f"{layer.name}: {note}"
        for layer in found.layers
        for note in layer.notes
        if "held at" in note
    ]
    return notes
