"""How a raster's steps meet the study's time axis."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.grids.layer import Cadence
from tracescape.grids.raster import Raster
from tracescape.periods import Dates, period_end, period_start, periods, year_of
from tracescape.study.time import Step, Time

_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Timing:
    cadence: Cadence
    groups: list[NDArray]  # the raster's steps that are averaged into each step of the layer
    times: Dates = field(default_factory=lambda: np.array([], "datetime64[D]"))
    full_counts: NDArray | None = None  # steps in a whole group, which turn its mean into a sum
    notes: tuple[str, ...] = ()


def plan_timing(raster: Raster, time: Time | None) -> Timing:
    if raster.times is None:
        return Timing("static", [np.arange(1)])
    order = np.argsort(raster.times, kind="stable")
    stamps = raster.times[order]
    gaps = np.diff(stamps) / _DAY
    if not gaps.all():
        raise UserError(
            f"{raster.label} has two layers for {stamps[1:][gaps == 0][0].item():%Y-%m-%d}."
        )
    if raster.is_normal:
        if time and time.step != "year":
            return Timing("normal", list(order[:, None]))
        return Timing("static", [order], full_counts=np.array([12]))
    if time is None:
        note = f"Averaged over {stamps[0].item():%Y-%m} to {stamps[-1].item():%Y-%m}."
        steps_a_year = np.round(365.25 / np.median(gaps, keepdims=True))  # a sum is then a year's
        return Timing("static", [order], full_counts=steps_a_year, notes=(note,))
    if gaps.min() >= 359:
        return _yearly(order, year_of(stamps), time)
    return _periodic(raster, order, stamps, float(np.median(gaps)), time)


def to_every_year(
    values: NDArray, times: Dates, time: Time, categorical: bool
) -> tuple[NDArray, Dates]:
    """`values[cell, step]` for each year of the study: interpolated, and held beyond the ends."""
    years = np.arange(time.start.year, time.end.year + 1)
    place = np.interp(years, year_of(times), np.arange(len(times)))
    place = np.floor(place + 0.5) if categorical else place
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    share = (place - before).astype(np.float32)
    blended = values[:, before] + share * (values[:, after] - values[:, before])
    return blended, (years - 1970).astype("datetime64[Y]").astype("datetime64[D]")


def _yearly(order: NDArray, years: NDArray, time: Time) -> Timing:
    first = max(int(np.searchsorted(years, time.start.year, "right")) - 1, 0)
    needed = slice(first, int(np.searchsorted(years, time.end.year)) + 1)
    notes = []
    if years[0] > time.start.year:
        notes.append(f"It begins in {years[0]}, and is held at that value before.")
    if years[-1] < time.end.year:
        notes.append(f"It ends in {years[-1]}, and is held at that value after.")
    if (np.diff(years[needed]) > 1).any():
        notes.append(f"Interpolated between {', '.join(map(str, years[needed]))}.")
    times = (years[needed] - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    return Timing("yearly", list(order[needed, None]), times, notes=tuple(notes))


def _periodic(raster: Raster, order: NDArray, stamps: Dates, gap_days: float, time: Time) -> Timing:
    is_monthly = gap_days >= 27
    finest: Step = "day" if time.step == "day" and not is_monthly else "month"
    needed = periods(Time(start=time.start, end=time.end, step=finest))
    if len(absent := np.setdiff1d(needed, period_start(stamps, finest))):
        hint = " If it is a normal, set `steps: normal`." if raster.count == 12 else ""
        raise UserError(
            f"{raster.label} runs from {stamps[0].item():%Y-%m-%d} to {stamps[-1].item():%Y-%m-%d} "
            f"and lacks {len(absent)} of the study's {finest}s, from {absent[0].item():%Y-%m-%d} "
            f"on. Shorten `time`, or add the files.{hint}"
        )
    step: Step = "year" if time.step == "year" else finest
    times = np.unique(period_start(needed, step))
    ends = period_end(times, step)
    groups = [order[a:b] for a, b in zip(*np.searchsorted(stamps, [times, ends]), strict=True)]
    days = (ends - times) / _DAY
    full_counts = np.round(days / 30.44) if is_monthly else days / gap_days
    short = np.sum([len(group) for group in groups] < np.floor(0.8 * full_counts))
    notes = (f"{short} {step}s rest on less than 80% of their steps.",) if short else ()
    return Timing("periodic", groups, times, full_counts, notes)
