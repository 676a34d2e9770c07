"""Where the sections of a study disagree with each other."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tracescape.core.errors import suggest
from tracescape.core.steps import seasons_of
from tracescape.core.target import Values
from tracescape.grids.settings import TERRAIN_DERIVATIONS, TIME_DERIVATIONS
from tracescape.study.models import ForestSettings

if TYPE_CHECKING:
    from tracescape.study.study import Study


def contradictions(study: Study) -> Iterator[str]:
    yield from _in_predictors(study)
    yield from _in_models(study)
    yield from _in_time(study)
    yield from _in_scenarios(study)
    yield from _without_a_map(study)


def _with_files(study: Study) -> list[str]:
    return [name for name, own in study.predictors.items() if not (own.derive or own.is_column)]


def _without_a_map(study: Study) -> Iterator[str]:
    if study.has_map:
        return
    column = next(iter(study.column_predictors))
    needs = {"scenarios": bool(study.scenarios), "drastic": bool(study.drastic)}
    needs["next_stations"] = bool(study.next_stations)
    needs["summaries.draws"] = bool(study.summaries.draws)
    needs["summaries.population"] = bool(study.summaries.population)
    needs["summaries.weights"] = study.weighting in study.column_predictors
    needs |= {f"models.{name}.per_period": study.is_per_period(name) for name in study.models}
    for key in filter(needs.get, needs):
        yield f"{key}: it needs a map, and so a `path` for predictors.{column}"


def _in_predictors(study: Study) -> Iterator[str]:
    if study.grid.min_upstream_area and not study.flow:
        yield "grid.min_upstream_area: it needs a `flow` section"
    files = _with_files(study)
    for name, predictor in study.predictors.items():
        if (predictor.upstream or predictor.derive == "upstream_area") and not study.flow:
            yield f"predictors.{name}: it needs a `flow` section"
        if predictor.derive in TIME_DERIVATIONS and not study.time:
            yield f"predictors.{name}: it needs a `time` section"
        if predictor.upstream and f"{name}_upstream" in study.predictors:
            yield f"predictors.{name}_upstream: `upstream` in {name} takes this name"
        for source in predictor.sources:
            if source not in files:
                advice = suggest(source, files)
                yield f"predictors.{name}.from: no such predictor has a file. {advice}"
    for role in ("elevation", "precipitation"):
        holders = [name for name, predictor in study.predictors.items() if predictor.role == role]
        if len(holders) > 1:
            yield f"predictors.{holders[1]}.role: {holders[0]} is the {role}, and only one can be"
    for factor, name in study.drastic.factors.items() if study.drastic else ():
        if name not in study.predictors:
            yield f"drastic.{factor}: there is no such predictor. {suggest(name, study.predictors)}"
    if study.weighting and study.weighting not in study.predictors:
        yield f"summaries.weights: there is no such predictor. {suggest(study.weighting, files)}"
    if people := study.summaries.population:
        if people not in study.predictors:
            yield f"summaries.population: there is no such predictor. {suggest(people, files)}"
        elif study.predictors[people].categorical:
            yield f"summaries.population: {people} holds classes, and not numbers of people"
        if not study.summaries.limits and study.target.threshold is None:
            yield "summaries.population: it needs `summaries.limits` or a `target.threshold`"


def _in_scenarios(study: Study) -> Iterator[str]:
    files = _with_files(study)
    dems = {p.source for p in study.predictors.values() if p.derive in TERRAIN_DERIVATIONS}
    for scenario, changes in study.scenarios.items():
        if scenario == "base":
            yield "scenarios.base: this name stands for the study's own map"
        for name, change in changes.items():
            if name not in files:
                yield (
                    f"scenarios.{scenario}.{name}: no such predictor has a file. "
                    f"{suggest(name, files)}"
                )
            elif name in dems:
                yield f"scenarios.{scenario}.{name}: a DEM that others derive from cannot change"
            elif study.predictors[name].sources[1:] and (change.path or change.url):
                yield f"scenarios.{scenario}.{name}: give the new files to the wind's components"
            elif (
                study.predictors[name].categorical
                and not study.predictors[name].classes
                and change.scale != 1
            ):
                yield f"scenarios.{scenario}.{name}: classes cannot be scaled"


def _with_outcome(study: Study) -> Iterator[str]:
    """Settings that suit only values, or only classes."""
    if isinstance(study.target.outcome, Values):
        for name, model in study.models.items():
            if model.type == "tree_ensemble":
                yield f"models.{name}: it maps classes, so it needs a `target.threshold`"
        return
    holdout = study.validation.holdout
    own_step = study.time.step if study.time else None
    has_means = study.outside and holdout and holdout.step not in (None, own_step)
    if study.validation.products or has_means:
        yield (
            "validation: `products` and annual means are values, and a `target.threshold` maps "
            "probabilities"
        )
    if study.summaries.limits:
        yield "summaries.limits: with a `target.threshold`, the map is already a chance"


def _in_models(study: Study) -> Iterator[str]:
    networks = [source.label for source in study.observations]
    count = len(study.features) + len(study.column_predictors)
    for name, model in study.models.items():
        if not count and model.type not in ("auto", "kriging", "idw"):
            yield f"models.{name}: it needs `predictors`, such as `lat: {{derive: lat}}`"
        plain_forest = isinstance(model, ForestSettings) and model.type in ("rf", "rf_monthly")
        if isinstance(model, ForestSettings) and plain_forest and max(model.mtry) > count > 0:
            yield f"models.{name}.mtry: there are only {count} predictors"
        for network in set(model.train_on or ()) - set(networks):
            yield (
                f'models.{name}.train_on: no source has the `network` "{network}". '
                f"{suggest(network, networks)}"
            )
    for name in study.validation.products.keys() & study.models.keys():
        yield f"validation.products.{name}: a model has this name"
    yield from _with_outcome(study)
    if "given" in study.validation.schemes and not study.has_given_folds:
        yield "validation.schemes: `given` needs `columns.fold` in a source of observations"
    if "basin" in study.validation.schemes and not study.flow:
        yield "validation.schemes: `basin` needs a `flow` section"
    yield from _in_importance(study)


def _in_importance(study: Study) -> Iterator[str]:
    wanted = study.importance
    needs = {
        "oob": "a plain `rf`, without `select` or `grower: intelex`,",
        "impurity": "a forest",
    }
    for method in wanted.methods:
        if method not in wanted.methods_for(study.models[study.first_model]):
            yield f"importance.methods: `{method}` needs {needs[method]} as the first model"
    for name in wanted.models if isinstance(wanted.models, list) else ():
        if name not in study.models:
            yield f'importance.models: there is no model "{name}". {suggest(name, study.models)}'


def _in_time(study: Study) -> Iterator[str]:
    trend, time, holdout = study.trend, study.time, study.validation.holdout
    spans = {"periods": trend.periods, "change": trend.change or ()} if trend else {}
    if not time:
        needs = {f"trend.{key}": bool(listed) for key, listed in spans.items()}
        needs["validation.holdout.period"] = bool(holdout and holdout.period)
        needs["validation.schemes: time"] = "time" in study.validation.schemes
        yield from (f"{key}: it needs a `time` section" for key, needed in needs.items() if needed)
        return
    for key, listed in spans.items():
        for start, end in listed:
            beyond = start.year < time.start.year or end.year > time.end.year
            if beyond or start > time.end or end < time.start:
                yield f"trend.{key}: {start} to {end} is not within `time`"
            elif key == "periods" and start.year == end.year:
                yield f"trend.periods: {start.year} alone is too short to test or compare"
    for name in (study.summaries.seasons or {}).keys() - study.seasons.keys():
        yield (
            f"summaries.seasons.{name}: `time` has no maps of some of its months, or only together "
            "with others"
        )
    if study.summaries.seasons is None:
        for name in sorted(set(study.summaries.ratio or ()) - set(seasons_of(time.step))):
            yield f'summaries.ratio: a study by {time.step} has no season "{name}"'
