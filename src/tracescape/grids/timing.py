"""How a raster's steps meet the study's time axis."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.layer import MONTH_DAYS, Cadence
from tracescape.core.periods import (
    DAY,
    Dates,
    period_end,
    period_start,
    periods,
    year_of,
    year_starts,
)
from tracescape.core.steps import STEPS, Step
from tracescape.core.time import Time
from tracescape.core.units import DAYS_IN_MONTH, DAYS_IN_YEAR
from tracescape.io import paging
from tracescape.io.rasters.calendar import step_spans
from tracescape.io.rasters.raster import Raster


@dataclass(frozen=True)
class Timing:
    cadence: Cadence
    groups: list[NDArray]  # the raster's steps that are averaged into each step of the layer
    times: Dates = field(default_factory=lambda: np.array([], "datetime64[D]"))
    weights: list[NDArray] | None = None  # of each group's steps
    to_total: NDArray | None = None  # turns each group's mean into its total, if one is wanted
    notes: tuple[str, ...] = ()


def plan_timing(
    raster: Raster, time: Time | None, total: bool = False, rate_days: float | None = None
) -> Timing:
    """For means or, with `total`, for totals.

    Each value is then its step's amount, or else a rate whose unit of time is `rate_days` long.
    """
    if raster.times is None:
        return Timing("static", [np.arange(1)])
    order = np.argsort(raster.times, kind="stable")
    stamps = raster.times[order]
    gaps = np.diff(stamps) / DAY
    if not gaps.all():
        raise UserError(
            f"{raster.label} has two layers for {stamps[1:][gaps == 0][0].item():%Y-%m-%d}."
        )
    spans = step_spans(stamps, None if raster.spans is None else raster.spans[order])
    days = MONTH_DAYS if raster.is_normal else np.diff(spans).ravel() / DAY
    # What each step adds to a total, for each unit of its value.
    shares = np.ones(len(days))
    if rate_days:
        shares = days / _unit_days(rate_days, stamps, raster.is_normal)

    if raster.is_normal and time and STEPS[time.step].per_year > 1:
        return _normal(order, time, shares if total else None)
    if raster.is_normal or time is None:
        note = f"Averaged over {stamps[0].item():%Y-%m} to {stamps[-1].item():%Y-%m}."
        notes = () if raster.is_normal else (note,)
        if not total:
            return Timing("static", [order], weights=[days], notes=notes)
        a_year = (
            DAYS_IN_YEAR / rate_days if rate_days else max(round(DAYS_IN_YEAR / days.mean()), 1)
        )
        return Timing("static", [order], weights=[shares], to_total=np.array([a_year]), notes=notes)
    if gaps.min() >= 359:
        return _yearly(order, year_of(stamps), time, rate_days if total else None)
    return _periodic(raster, order, stamps, spans, time, shares / days if total else None)


def to_every_year(
    values: NDArray, times: Dates, time: Time, categorical: bool
) -> tuple[NDArray, Dates]:
    """`values[cell, step]` for each year of the study: interpolated, and held beyond the ends."""
    years = np.array(time.years)
    place = np.interp(years, year_of(times), np.arange(len(times)))
    place = np.floor(place + 0.5) if categorical else place
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    share = (place - before).astype(np.float32)

    def blended(own: NDArray) -> NDArray:
        return own[:, before] + share * (own[:, after] - own[:, before])

    return paging.by_rows(blended, values), year_starts(time)


def _unit_days(rate_days: float, dates: Dates, is_normal: bool = False) -> NDArray | float:
    """The length of a rate's unit of time. "Per month" and "per year" mean the calendar's."""
    step: Step
    if rate_days == DAYS_IN_MONTH:
        step, usual = "month", MONTH_DAYS
    elif rate_days == DAYS_IN_YEAR:
        step, usual = "year", np.array(DAYS_IN_YEAR)
    else:
        return rate_days
    return usual if is_normal else (period_end(dates, step) - period_start(dates, step)) / DAY


def _normal(order: NDArray, time: Time, shares: NDArray | None) -> Timing:
    """Each month holds the value of the period that it is in. `shares` are given for totals."""
    step = STEPS[time.step]
    if step.months <= 1:
        return Timing("normal", list(order[:, None]), to_total=shares if step.months else None)
    places = [np.array(step.months_at(place)) - 1 for place in range(step.per_year)]
    members = [next(months for months in places if month in months) for month in range(12)]
    weights = [(MONTH_DAYS if shares is None else shares)[months] for months in members]
    to_total = None if shares is None else np.sum(weights, axis=1)
    return Timing(
        "normal", [order[months] for months in members], weights=weights, to_total=to_total
    )


def _yearly(order: NDArray, years: NDArray, time: Time, rate_days: float | None) -> Timing:
    first = max(int(np.searchsorted(years, time.years[0], "right")) - 1, 0)
    needed = slice(first, int(np.searchsorted(years, time.years[-1])) + 1)
    notes = []
    if years[0] > time.years[0]:
        notes.append(f"It begins in {years[0]}, and is held at that value before.")
    if years[-1] < time.years[-1]:
        notes.append(f"It ends in {years[-1]}, and is held at that value after.")
    if (np.diff(years[needed]) > 1).any():
        notes.append(f"Interpolated between {', '.join(map(str, years[needed]))}.")
    times = (years[needed] - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    to_total = None
    if rate_days and STEPS[time.step].per_year == 1:
        to_total = (period_end(times, "year") - times) / DAY / rate_days
        if rate_days in (DAYS_IN_MONTH, DAYS_IN_YEAR):  # a leap year has no more of these
            to_total = np.full(len(times), round(DAYS_IN_YEAR / rate_days))
    groups = list(order[needed, None])
    return Timing("yearly", groups, times, to_total=to_total, notes=tuple(notes))


def _periodic(
    raster: Raster,
    order: NDArray,
    stamps: Dates,
    spans: Dates,
    time: Time,
    daily_shares: NDArray | None,
) -> Timing:
    """`daily_shares` are what a day of each step adds to a total, if totals are wanted."""
    gap_days, months = np.median(np.diff(stamps)) / DAY, STEPS[time.step].months
    finest: Step = "month" if months or gap_days >= 27 else "day"
    needed = periods(Time(start=time.start, end=time.end, step=finest))
    present = period_start(stamps, finest)
    if months > 1 and gap_days > 45:  # a quarterly layer stands for all of its months
        present = needed[((spans[:, :1] <= needed) & (needed < spans[:, 1:])).any(axis=0)]
    if len(absent := np.setdiff1d(needed, present)):
        hint = " If it is a normal, set `steps: normal`." if raster.count == 12 else ""
        raise UserError(
            f"{raster.label} runs from {stamps[0].item():%Y-%m-%d} to {stamps[-1].item():%Y-%m-%d} "
            f"and lacks {len(absent)} of the study's {finest}s, from {absent[0].item():%Y-%m-%d} "
            f"on. Shorten `time`, or add the files.{hint}"
        )
    step: Step = time.step if months else finest
    times = np.unique(period_start(needed, step))
    ends = period_end(times, step)
    groups, weights, covered = [], [], []
    firsts = np.searchsorted(np.maximum.accumulate(spans[:, 1]), times, "right")
    lasts = np.searchsorted(np.maximum.accumulate(spans[:, 0]), ends)
    for start, end, first, last in zip(times, ends, firsts, lasts, strict=True):
        # A step that lies across two periods counts in each for its days there.
        days = np.diff(spans[first:last].clip(start, end)).ravel() / DAY
        groups.append(order[first:last])
        weights.append(days if daily_shares is None else days * daily_shares[first:last])
        covered.append(days.sum())
    coverage = np.array(covered) / ((ends - times) / DAY)
    to_total = None
    if daily_shares is not None and step == time.step:
        to_total = np.array([weight.sum() for weight in weights]) / coverage
    short = np.sum(coverage < 0.8)
    notes = (f"{short} {step}s rest on less than 80% of their steps.",) if short else ()
    return Timing("periodic", groups, times, weights, to_total, notes)
