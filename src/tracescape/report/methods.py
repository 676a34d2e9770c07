"""A methods paragraph, from the settings that were used."""

from collections.abc import Iterator

from tracescape.report.findings import Findings
from tracescape.report.outcomes import outcome_report
from tracescape.report.parts import Section, counted, listed, made_with, plain_unit, shown

TESTS = {
    "original": "original Mann-Kendall test",
    "seasonal": "seasonal Mann-Kendall test",
    "hamed_rao": "Hamed-Rao test",
    "hirsch_slack": "Hirsch-Slack seasonal test",
}
_CHOICES = {
    "trees": "{} trees",
    "mtry": "{} of the predictors tried at each split",
    "node_size": "a node size of {}",
    "depth": "a depth of {}",
}
_FOLDS = {
    "station": "by station",
    "spatial": "by nearest neighbour distance matching (Linnenbrink et al. 2024)",
    "basin": "by river basin",
    "cluster": "by geographic cluster",
    "time": "by runs of years",
    "random": "at random",
}


def methods(found: Findings) -> Section:
    section = Section("Methods")
    section.text(*_inputs(found), *_fitting(found), *_analysis(found))
    return section


def _inputs(found: Findings) -> Iterator[str]:
    study, grid = found.study, found.grid
    and_period = f" and {study.time.step}" if study.time else ""
    statistics = listed(str(source.aggregate) for source in study.observations)
    in_unit = f", in {unit}," if (unit := plain_unit(study.target.unit)) else ""
    count = found.observations.n_samples.sum()
    sentence = (
        f"The study used {counted(count, 'measurement')} of {study.target.name}{in_unit} at "
        f"{counted(len(found.stations), 'station')}."
    )
    if count > len(found.observations):
        sentence += f" They were aggregated ({statistics}) by station{and_period}."
    yield sentence
    if found.observations.censored.any():
        yield f"Values below detection were taken as {found.non_detects_in_words}."
    size = f"{grid.dx:g}°" if grid.geographic else f"{grid.dx * found.metres_per_unit:,.6g} m"
    if study.features:
        noun = "predictor was" if len(study.features) == 1 else "predictors were"
        yield f"On cells of {size}, the gridded {noun} {listed(study.features)}."
    if study.column_predictors:
        yield f"The predictors measured at the stations were {listed(study.column_predictors)}."
    if not study.predictors:
        yield f"The values were interpolated to cells of {size}, without predictors."
    if filled := [layer.name for layer in found.layers if layer.imputed_cells]:
        yield f"Gaps were filled in {listed(filled)}."
    if upstream := [name for name, predictor in study.predictors.items() if predictor.upstream]:
        yield f"Accumulation over each cell's catchment was applied to {listed(upstream)}."


def _fitting(found: Findings) -> Iterator[str]:
    study, validation = found.study, found.study.validation
    yield from outcome_report(found).fitting_methods()
    for name, model in study.models.items():
        details = found.details(name)
        chosen = ", ".join(
            words.format(shown(details[key])) for key, words in _CHOICES.items() if key in details
        )
        sentence = f"The model {name} was {model.description}"
        if chosen:
            sentence += f" ({chosen})"
        if model.select:
            sentence += ", after backward selection of predictors"
        if study.is_per_period(name):
            sentence += ", fitted to each period"
        yield f"{sentence}."
    if drawn := [_FOLDS[scheme] for scheme in found.schemes if scheme in _FOLDS]:
        repeats = f" (random draws {validation.repeats} times)" if validation.repeats > 1 else ""
        yield (
            f"Errors were estimated with up to {validation.folds} folds, drawn {listed(drawn)}"
            f"{repeats}. Everything that depends on the target was learned again within each fold."
        )
    if "given" in found.schemes:
        yield "Errors were estimated on the folds that came with the observations."
    if "holdout" in found.schemes:
        held_out = found.holdout_in_words
        yield f"Predictions were tested on {held_out}, which took no part in that fit."


def _analysis(found: Findings) -> Iterator[str]:
    study = found.study
    yield (
        "The 90% intervals follow from a geostatistical model of the errors at held-out stations "
        "and regions, fitted by maximum likelihood."
    )
    if study.has_map:
        yield "Those of regional figures come from 200 conditional simulations of it."
    yield "The area of applicability follows Meyer & Pebesma (2021)."
    if study.weights:
        yield f"Means over time were weighted by {study.weights}."
    if study.trend and study.trend_spans and study.has_map and not found.repeats_yearly:
        yield (
            f"Trends are Sen's slopes, with the {TESTS[study.trend.method]} at a false discovery "
            f"rate of {study.trend.alpha:g}. Their intervals, and the support for their sign, come "
            "from kriging the stations' own slopes."
        )
    yield made_with(study.seed)
