"""The report's section on what the model relies on."""

from tracescape.report import charts
from tracescape.report.comparisons import add_importance_by_model
from tracescape.report.findings import Findings
from tracescape.report.parts import Section, listed

_MOST_NAMED = 3
_LEAST_NAMED_PERCENT = 5


def drivers(found: Findings) -> Section:
    section, model = Section("Drivers"), found.study.first_model
    if not found.study.predictors:
        return section
    section.finding(_leading(found), "That is association in the data, and need not be a cause.")
    section.figure(
        charts.importance(found),
        f"Importance in `{model}`. A rise in error is measured by shuffling a predictor's values. "
        "Predictors that are alike share their importance.",
    )
    add_importance_by_model(found, section)
    section.figure(
        charts.response_curves(found),
        "The predictions at the stations, smoothed against one predictor at a time. The other "
        "predictors are not held fixed. The 95% bands come from resampling the stations.",
    )
    return section


def _leading(found: Findings) -> str:
    model, table = found.study.first_model, found.table("importance")
    ranked = table[table.method.isin(table.method[:1]) & (table.level == "predictor")]
    leading = ranked[ranked.percent >= _LEAST_NAMED_PERCENT].head(_MOST_NAMED)
    if not (ranked.importance > 0).any():
        return f"`{model}` does no worse when any one of its predictors is shuffled."
    if len(ranked) == 1:
        return f"`{model}` makes use of the study's one predictor, `{ranked.name.iloc[0]}`."
    rows = leading if len(leading) else ranked[:1]
    first, *others = rows.itertuples()
    named = [f"`{first.name}` ({first.percent:.0f}% of all importance)"]
    named += [f"`{row.name}` ({row.percent:.0f}%)" for row in others]
    return f"Of its predictors, `{model}` relies most on {listed(named)}."
