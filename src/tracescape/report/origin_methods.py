"""How a study of origin was done, in words for a paper."""

from pathlib import Path

from tracescape.origin.settings import GivenLine, Isoscape
from tracescape.report.parts import Section, listed, made_with, season_title
from tracescape.study.origin import OriginStudy

_CALIBRATIONS = {
    "sites": "A line from the isoscape to the samples was fitted to those of known origin by "
    "restricted maximum likelihood. Samples from one site shared a random effect and the "
    "isoscape's error there.",
    "ordinary": "A line from the isoscape to the samples was fitted to those of known origin by "
    "ordinary least squares.",
    "none": "Samples were taken to equal the isoscape, within its error.",
}


def origin_methods(study: OriginStudy) -> Section:
    section = Section("Methods")
    for tracer, isoscape in study.isoscapes.items():
        method = isoscape.calibration
        given = "The line from the isoscape to the samples, and their scatter about it, were given."
        section.text(
            f"The isoscape of {tracer} was {_source(isoscape)}.",
            given if isinstance(method, GivenLine) else _CALIBRATIONS[str(method)],
        )
    sentences = ["Each cell's probability followed from Bayes' rule."]
    if study.prior:
        sentences.append(
            f"Its prior was its area times its value in {study.prior.files()[0].name}."
        )
    else:
        sentences.append("Its prior was in proportion to its area.")
    if study.mask:
        sentences.append(f"Only cells within {study.mask.files()[0].name} were considered.")
    if len(study.isoscapes) > 1:
        sentences.append("The tracers were combined with the correlation of their errors.")
    if study.known:
        sentences.append(
            "To validate, the known samples were divided by site into up to 20 folds, and each "
            "fold was assigned with a calibration on the others."
        )
    section.text(*sentences, made_with(study.seed))
    return section


def _source(isoscape: Isoscape) -> str:
    if isoscape.mean:
        return f"read from {isoscape.mean.files()[0].name}"
    season, period = isoscape.season, "all months"
    if isinstance(season, str):
        period = f'the season "{season_title(season)}"'
    elif season:
        period = f"the months {listed(map(str, season))}"
    return f"the mean over {period} of the maps of {Path(str(isoscape.study)).name}"
