"""A study of where samples came from."""

from typing import Literal

from tracescape.core.errors import UserError, suggest
from tracescape.core.settings import Name
from tracescape.core.target import Exceedance
from tracescape.origin.settings import Isoscape, Origin
from tracescape.study.study import Study


class OriginStudy(Origin):
    """A study with `kind: origin` finds where samples came from, by their tracers."""

    name: Name
    """The name of the folder for its results. By default it is the study file's name."""
    kind: Literal["origin"]
    """What the study makes."""
    title: str | None = None
    """The report's heading."""


def chosen_map(isoscape: Isoscape, study: object) -> tuple[str, list[int]]:
    """The model and the calendar months that an isoscape takes from its `study`."""
    if not isinstance(study, Study) or not study.has_map:
        raise UserError("its `study` makes no map.")
    if isinstance(study.target.outcome, Exceedance):
        raise UserError("its `study` has a `threshold`, so it maps chances and not values.")
    model, season = isoscape.model or study.first_model, isoscape.season
    if model not in study.models:
        raise UserError(f'its `study` has no model "{model}". {suggest(model, study.models)}')
    if season is None:
        return model, list(range(1, 13))
    if isinstance(season, str):
        if season not in study.seasons:
            raise UserError(
                f'its `study` has no season "{season}". {suggest(season, study.seasons)} You can '
                "also give the months, as in `season: [5, 6, 7]`."
            )
        season = study.seasons[season]
    if not (study.time and study.time.has_maps_of(season)):
        raise UserError(f"its `study` has no maps of just the months {season}. See its `time`.")
    return model, sorted(set(season))
