"""Loads by day, and their totals by month, season and water year."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.periods import MONTH
from tracescape.loads.gaps import flow_factors
from tracescape.loads.normalised import QUANTITIES, NormalisedMonths, flowing_share
from tracescape.loads.reading import RiverData
from tracescape.loads.record import Estimate
from tracescape.loads.years import MONTHS_IN, span_labels, spans_of
from tracescape.uncertainty.calibration import LEVEL

BOUNDS = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]


@dataclass(frozen=True)
class LoadTables:
    """Loads by river and method, at each time step."""

    daily: pd.DataFrame
    monthly: pd.DataFrame
    seasonal: pd.DataFrame
    annual: pd.DataFrame
    histories: pd.DataFrame  # flow-normalised water years by replicate, from which changes follow


@dataclass(frozen=True)
class Trials:
    """Held-out loads by river and method, and an ensemble's errors by its size."""

    predictions: pd.DataFrame
    ensemble_size: pd.DataFrame


def loads_of(river: RiverData, concentration: NDArray) -> NDArray:
    """kg on each day, along the last axis. A dry day carries none, and a gap in the flow is NaN."""
    flow = river.record.net_flow
    return np.where(
        flow == 0, 0, concentration * (flow * river.kg_a_day).astype(concentration.dtype)
    )


def flux_bias(river: RiverData, estimate: Estimate) -> float:
    """By how many percent the load of the sampled days is overestimated. It unmasks a poor fit."""
    estimated = loads_of(river, estimate.concentration)[river.record.day].sum()
    return float(100 * (estimated / river.observations.load_kg.sum() - 1))


def load_tables(
    river: RiverData, estimate: Estimate, year_start: int, seed: int = 0
) -> dict[str, pd.DataFrame]:
    assert estimate.draws is not None
    record, drawn = river.record, loads_of(river, estimate.draws)
    drawn = drawn * flow_factors(record.flow, river.filled, len(drawn), seed)
    blank = np.where(river.unsampled, np.nan, 1)
    load = loads_of(river, estimate.concentration) * blank
    lower, upper = interval(load, drawn)
    columns: dict[str, Any] = {
        "date": record.dates,
        "load_kg": load,
        "lower": lower,
        "upper": upper,
        "discharge": record.net_flow,
        "concentration": estimate.concentration * blank,
        "flow_filled": river.filled,
    }
    daily = pd.DataFrame(columns)
    tables = {
        name: _totals(river, daily, drawn, months, year_start) for name, months in MONTHS_IN.items()
    }
    histories = pd.DataFrame(columns=["replicate", "water_year", *QUANTITIES])
    if normalised := estimate.normalised:
        flux = normalised.flux * flowing_share(record, record.dates)
        daily["normalised_concentration"] = normalised.concentration * blank
        daily["normalised_load_kg"] = flux * river.kg_a_day * blank
        by_month = NormalisedMonths(river, normalised, year_start)
        tables = {name: t.assign(**by_month.columns(MONTHS_IN[name])) for name, t in tables.items()}
        histories = by_month.histories()
    return {"daily": daily[daily.discharge.notna()], **tables, "histories": histories}


def interval(load: NDArray, drawn: NDArray) -> tuple[NDArray, NDArray]:
    """A biased fit, or the mean of very skewed draws, can lie beyond the draws' quantiles, which
    then give way."""
    lower, upper = np.quantile(drawn, BOUNDS, axis=0)
    return np.minimum(lower, load), np.maximum(upper, load)


def _totals(
    river: RiverData, daily: pd.DataFrame, drawn: NDArray, months: int, year_start: int
) -> pd.DataFrame:
    """A span with a day that has no load is not `complete`, and has only a `partial_load_kg`."""
    record = river.record
    starts, first = np.unique(spans_of(record.dates, months, year_start), return_index=True)

    def total(values: Any) -> NDArray:
        return np.add.reduceat(np.nan_to_num(np.asarray(values, float)), first, axis=-1)

    days, load = total(daily.load_kg.notna()), total(daily.load_kg)
    lengths = (starts + months * MONTH).astype("datetime64[D]") - starts.astype("datetime64[D]")
    complete = days == lengths.astype(int)
    whole = np.where(complete, 1, np.nan)
    lower, upper = interval(load, total(drawn))
    water, carried = total(record.net_flow), daily.load_kg.abs()
    above_sampled = record.flow > record.flow[record.day].max()
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = {
            "load_kg": load * whole,
            "lower": lower * whole,
            "upper": upper * whole,
            "complete": complete,
            "partial_load_kg": np.where(complete | (days == 0), np.nan, load),
            "days": days.astype(int),
            "days_filled": total(river.filled).astype(int),
            "sampled_days": total(np.isin(np.arange(len(record.dates)), record.day)).astype(int),
            "discharge": water / days * whole,
            "flow_weighted_concentration": load / water / river.kg_a_day * whole,
            "yield_kg_km2": load / (river.area_km2 or np.nan) * whole,
            "share_above_sampled_flow": total(carried * above_sampled) / total(carried),
        }
    return span_labels(starts, months, year_start).assign(**columns)


def river_table(rivers: list[RiverData]) -> pd.DataFrame:
    """What each river's record holds."""
    return pd.DataFrame(
        {
            "river": river.name,
            "first_day": record.dates[0],
            "last_day": record.dates[-1],
            "area_km2": river.area_km2,
            "sampled_days": len(record.day),
            "censored_days": int(record.censored.sum()),
            "days_at_or_below_zero": int(np.sum(record.value <= 0)),
            "days_filled": int(river.filled.sum()),
            "days_without_flow": int(np.isnan(record.flow).sum()),
            "days_of_reverse_flow": int(np.sum(record.net_flow < 0)),
            "days_in_sampling_gaps": int(river.unsampled.sum()),
            "mean_discharge": np.nanmean(record.net_flow),
            "mean_concentration": record.observed.mean(),
        }
        for river in rivers
        for record in [river.record]
    )


def labelled(tables: dict[str, pd.DataFrame], river: str, model: str) -> dict[str, pd.DataFrame]:
    return {
        name: t.assign(river=river, model=model)[["river", "model", *t]]
        for name, t in tables.items()
    }


def joined[Tables: (LoadTables, Trials)](parts: list[Tables]) -> Tables:
    """Empty tables are left out, since their columns have no types."""
    whole = {}
    for name in vars(parts[0]):
        tables = [getattr(part, name) for part in parts]
        filled = [table for table in tables if len(table)]
        whole[name] = pd.concat(filled or tables[:1], ignore_index=True)
    return replace(parts[0], **whole)
