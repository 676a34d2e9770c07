"""A date for each step of a predictor: from its files, from their names, or from `steps`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracescape.core.errors import UserError, listing
from tracescape.core.periods import MONTH, Dates, month_of, period_number, period_start
from tracescape.core.steps import STEPS, Step
from tracescape.io.rasters import names
from tracescape.io.rasters.calendar import normal_dates, runs_february_to_january, spans_from_starts
from tracescape.io.rasters.raster import Raster
from tracescape.io.rasters.settings import LayerFile, Steps


def in_order_of_time(paths: list[Path]) -> list[Path]:
    """As far as their names tell."""
    dates = names.dates_in_names(_stems(paths)) if paths[1:] else None
    return paths if dates is None else [paths[place] for place in np.argsort(dates)]


def dated(raster: Raster, settings: LayerFile, paths: list[Path], bands: Sequence[str]) -> Raster:
    """With a date for each step, where it has more than one. `bands` are named in an error."""
    if raster.count == 1:
        return replace(raster, times=None)
    stems = _stems(paths)
    step_names = stems if len(paths) == raster.count else []
    if raster.times is not None and (raster.times == raster.times[0]).all() and step_names:
        raster = replace(raster, times=None, spans=None, is_normal=False)  # a template's date
    if raster.times is None or _has_repeats(raster.times):
        _require_one_series(raster, stems)
    if settings.steps == "normal":
        return _as_normal(raster, step_names)
    if settings.steps:
        times = _counted(raster, settings.steps, stems)
        return replace(raster, times=times, spans=None, is_normal=False)
    if raster.is_normal:
        return _as_normal(raster, step_names)
    if raster.times is not None:
        if runs_february_to_january(raster.times):
            first = raster.times.min().astype("datetime64[M]")
            raise UserError(
                f"{raster.label} runs from 1 February to 1 January, as when each month is stamped "
                f"with its end. Set `steps: {{start: {first - MONTH}, step: month}}` if so, "
                f"or else `steps: {{start: {first}, step: month}}`."
            )
        return raster
    readings = names.readings_of(step_names) if step_names else []
    if len(readings) == 1:
        return replace(raster, times=readings[0], spans=spans_from_starts(readings[0]))
    if readings:
        raise UserError(
            f"The name of {raster.label} may give the day or the month first. Set `steps` to a "
            "start and a step, or rename the files like 2005-03-31."
        )
    if names.months_in_names(step_names) is not None:
        return _as_normal(raster, step_names)
    choice = f" Or pick one with `variable`. {listing(bands)}" if bands else ""
    raise UserError(
        f"{raster.label} has {raster.count} layers without dates. Set `steps` to `normal`, or to "
        f"a start and a step.{choice}"
    )


def _stems(paths: list[Path]) -> list[str]:
    """With their folders where those alone differ, as in `2005/01.tif`."""
    # A download may have no suffix, or end in its date.
    stems = [re.sub(r"\.[A-Za-z]\w*$", "", path.name.removesuffix(".gz")) for path in paths]
    if len(set(stems)) == len(stems):
        return stems
    shared = set(paths[0].parents).intersection(*(path.parents for path in paths))
    depth = max((len(folder.parts) for folder in shared), default=0)
    return ["_".join([*p.parts[depth:-1], stem]) for p, stem in zip(paths, stems, strict=True)]


def _has_repeats(times: Dates) -> bool:
    return len(np.unique(times)) < len(times)


def _require_one_series(raster: Raster, stems: list[str]) -> None:
    if variables := names.variables_in_names(stems):
        raise UserError(
            f"{raster.label} is several series of files. Narrow `path` to one of them. "
            f"{listing(sorted(set(variables)))}"
        )


def _as_normal(raster: Raster, step_names: list[str]) -> Raster:
    if raster.count != 12:
        raise UserError(f"{raster.label} has {raster.count} steps, and a normal has 12.")
    if raster.times is not None:
        months = month_of(raster.times) - 1
        if runs_february_to_january(raster.times):
            months = (months - 1) % 12  # each is stamped with its end
    elif step_names and (dates := names.dates_in_names(step_names)) is not None:
        months = month_of(dates) - 1
    elif (named := names.months_in_names(step_names)) is not None:
        months = named
    else:
        _require_order(raster, step_names)
        months = np.arange(12)
    if len(set(months)) < 12:
        raise UserError(f"{raster.label} is no normal: its dates are not one in each month.")
    return replace(raster, times=normal_dates(months), spans=None, is_normal=True)


def _counted(raster: Raster, steps: Steps, stems: list[str]) -> Dates:
    """The dates that `steps` gives, in the order that the files themselves state."""
    step, start = steps.step, np.array([steps.start], "datetime64[D]")
    counted = period_start(start, step, np.arange(raster.count)).astype("datetime64[s]")
    times = raster.times
    if times is not None and not _has_repeats(times):
        if raster.is_normal and steps.step == "month":
            return counted[(month_of(times) - steps.start.month) % 12]
        gaps = np.diff(period_number(ordered := np.sort(times), step))
        if gaps.min() == np.median(gaps) == 1 < gaps.max():
            absent = STEPS[step].label(period_start(ordered, step, 1)[gaps.argmax()].item())
            raise UserError(
                f"{raster.label} lacks {absent}, so `steps` would misdate what "
                "follows. Add it, or remove `steps`."
            )
        return counted[np.argsort(np.argsort(times))]
    if times is not None and len(stems) == 1 and (times != times[0]).any():
        raise UserError(f"{raster.label} has several layers for one date. Keep one series in it.")
    readings = names.readings_of(stems) if stems[1:] else []
    if len(stems) == raster.count and readings:
        return _agreeing(raster, readings, counted, step, stems)
    if len(stems) == raster.count and (dates := _by_short_years(stems, steps, counted)) is not None:
        return dates
    months = names.month_words(stems)
    if months is not None and steps.step == "month":
        places = (months + 1 - steps.start.month) % 12
        if sorted(places) == list(range(raster.count)):
            return counted[places]
    if len(readings) != 1:
        _require_order(raster, stems)
    return counted


def _by_short_years(stems: list[str], steps: Steps, counted: Dates) -> Dates | None:
    """The dates of names with years of two digits, if they are those that `steps` counts."""
    readings = names.readings_with_short_years(stems, steps.start.year)
    periods = [period_start(dates, steps.step).astype(counted.dtype) for dates in readings]
    agreeing = [dates for dates in periods if (np.sort(dates) == counted).all()]
    if any((dates != agreeing[0]).any() for dates in agreeing):
        raise UserError(
            f"In names such as {stems[1]}, more than one number may be the year. Rename the files "
            "like 2005-03 or 2005-03-31."
        )
    return agreeing[0] if agreeing else None


def _require_order(raster: Raster, stems: list[str]) -> None:
    if names.out_of_order(stems):
        raise UserError(
            f"The names of {raster.label} do not sort in order of time, and their dates cannot be "
            "read. Rename the files like 2005-03 or 2005-03-31."
        )


def _agreeing(
    raster: Raster, readings: list[Dates], counted: Dates, step: Step, stems: list[str]
) -> Dates:
    """The dates in the files' names, if they are those that `steps` counts."""
    for dates in readings:
        named = period_start(dates, step)
        if runs_february_to_january(dates) and period_start(named, step, -1).min() == counted[0]:
            named = period_start(named, step, -1)  # each month is named after its end
        if (np.sort(named) == counted).all():
            return named.astype("datetime64[s]")
    order = np.argsort(readings[0])
    named, stated = readings[0][order], period_start(counted, step)
    place = np.flatnonzero(period_start(named, step) != stated)[0]
    label = STEPS[step].label(stated[place].item())
    raise UserError(
        f"`steps` would date {stems[order[place]]} at {label}, but its name says "
        f"{named[place].item():%Y-%m-%d}. Remove `steps` to go by the names, or rename the files "
        f"of {raster.label}."
    )
