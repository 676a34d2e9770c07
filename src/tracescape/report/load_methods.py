"""What was fitted in a study of loads, and a methods paragraph from its settings."""

import pandas as pd

from tracescape.report.load_findings import LoadFindings
from tracescape.report.parts import Section, listed, made_with

_SCHEMES = {
    "thinning": (
        "thinning dense records to one sample a month (or, of sparse ones, leaving out years)"
    ),
    "time": "leaving out whole years",
    "random": "leaving out random days",
}
_DETAILS = {
    "flux_bias_percent": "bias on the sampled days (%)",
    "power": "likeliest power of the concentration (0 is the logarithm)",
    "canonical_correlation": "canonical correlation",
    "form": "number of LOADEST's regression",
    "residual_variance": "residual variance of the log load",
}


def load_models(found: LoadFindings) -> Section:
    section, (first, *others) = Section("Models"), found.study.models
    model = found.study.models[first]
    section.finding(
        f"The results are by `{first}`, which uses {model.descriptions[model.type]}.",
        f"It is compared with {listed(f'`{name}`' for name in others)}." if others else "",
    )
    for name, by_river in found.details.items():
        table = pd.DataFrame([{"river": river} | own for river, own in by_river.items()])
        section.table(
            table.filter(["river", *_DETAILS]).round(3).rename(columns=_DETAILS),
            f"The fit of `{name}` to all samples.",
            folded=True,
            file=f"models/{name}.json",
        )
    return section


def load_methods(found: LoadFindings) -> Section:
    study = found.study
    section, schemes = Section("Methods"), [_SCHEMES[name] for name in study.validation.schemes]
    methods = listed(
        f"{name} ({model.descriptions[model.type]})" for name, model in study.models.items()
    )
    section.text(
        f"Daily loads of {study.target.name} in {listed(study.rivers)} were estimated from samples "
        f"and daily discharge by {methods}, and summed. The 90% intervals come from random draws "
        "of the daily series.",
        "Changes in flow-normalised values by WRTDS were tested with the block bootstrap of "
        "Hirsch, Archfield and De Cicco (2015)."
        if any(model.module == "wrtds" for model in study.models.values())
        else "",
        f"Errors were estimated by {listed(schemes)}." if schemes else "",
        made_with(study.seed),
    )
    return section
