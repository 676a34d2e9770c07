"""All sources joined into one value a station and period."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.errors import UserError
from tracescape.observations.ledger import Ledger, distinct
from tracescape.observations.sources import Reading, concat
from tracescape.observations.stations import identify_stations
from tracescape.periods import period_end, period_start
from tracescape.study.observations import Source
from tracescape.study.time import Time

# Gives each row of a table of stations its cell in the study grid, or -1.
Locator = Callable[[pd.DataFrame], NDArray[np.int64]]
_OUTSIDE = "outside the study area"


@dataclass
class Observations:
    values: pd.DataFrame  # station, time, lat, lon, value, n_samples, censored
    stations: pd.DataFrame  # station, lat, lon, cell and further station columns
    rejected: pd.DataFrame  # file, row, reason


def merge(
    readings: Sequence[Reading], sources: Sequence[Source], time: Time | None, locate: Locator
) -> Observations:
    """Where sources have the same station and period, the earlier one is used."""
    stations, station_of_place = identify_stations([reading.places for reading in readings])
    stations["cell"] = locate(stations)
    taken = pd.MultiIndex.from_arrays([np.array([], int), np.array([], "datetime64[s]")])
    values, rejected = [], []
    for reading, source, station_of in zip(readings, sources, station_of_place, strict=True):
        samples, ledger = reading.samples, Ledger(reading.samples.reason.array)
        station = station_of[samples.place]
        ledger.reject(np.append(stations.cell, -1)[station] < 0, _OUTSIDE)
        values.append(_aggregate(samples, station, source, time, taken, ledger))
        taken = taken.append(pd.MultiIndex.from_frame(values[-1][["station", "time"]]))
        rejected.append(samples[["file", "row"]].assign(reason=ledger.reasons())[~ledger.usable])
    table = pd.concat(values).sort_values(["station", "time"], ignore_index=True)
    if stations.cell.ge(0).mean() < 0.5:
        _check_not_swapped(stations, locate)
    if table.empty:
        raise UserError(_nothing_left(concat(rejected), readings, stations, time))
    at = stations.iloc[table.station]
    used = stations.iloc[np.unique(table.station)].reset_index(drop=True)
    table = table.assign(station=at.station.array, lat=at.lat.array, lon=at.lon.array)
    columns = ["station", "time", "lat", "lon", "value", "n_samples", "censored"]
    return Observations(table[columns], used, concat(rejected))


def count_reasons(rejected: pd.DataFrame) -> dict[str, int]:
    """Rows by kind of reason, the commonest first. Each kind is shown by its commonest case."""
    counts = rejected.reason.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    kinds: dict[str, list[str]] = {}
    for reason in counts.index[counts > 0]:
        kinds.setdefault(re.sub(r'".*"', "", reason), []).append(reason)
    totals = {
        first + (", and the like" if rest else ""): int(counts[[first, *rest]].sum())
        for first, *rest in kinds.values()
    }
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _aggregate(
    samples: pd.DataFrame,
    station: NDArray,
    source: Source,
    time: Time | None,
    taken: pd.MultiIndex,
    ledger: Ledger,
) -> pd.DataFrame:
    rows = np.flatnonzero(ledger.usable)
    dates = samples.date.to_numpy()[rows]
    period = period_start(dates, time.step) if time else dates
    group, first = distinct(station[rows], period.astype(np.int64))
    table = pd.DataFrame(
        {
            "station": station[rows[first]],
            "time": period[first].astype("datetime64[s]"),
            "value": _statistic(
                samples.value.to_numpy()[rows], samples.weight.to_numpy()[rows], group, source
            ),
            "n_samples": np.bincount(group),
            "censored": np.bincount(group, samples.below.to_numpy()[rows]).astype(int),
        }
    )
    faults = {
        f"fewer than {source.min_samples} samples in the period": table.n_samples
        < source.min_samples,
        "an earlier source has this station and period": table.set_index(
            ["station", "time"]
        ).index.isin(taken),
    }
    if time and source.min_coverage:
        coverage = _coverage(dates, group, period[first], time)
        faults[f"samples cover under {source.min_coverage:.0%} of the period"] = (
            coverage < source.min_coverage
        )
    for reason, fault in faults.items():
        ledger.reject(rows[np.asarray(fault)[group]], reason)
    return table[ledger.usable[rows[first]]]


def _statistic(values: NDArray, weights: NDArray, group: NDArray, source: Source) -> NDArray:
    if source.aggregate == "mean":
        # A period is weighted only where all its samples have a weight.
        weighted = (np.bincount(group, ~(weights >= 0)) == 0) & (np.bincount(group, weights) > 0)
        weights = np.where(weighted[group], weights, 1.0).astype(float)
        return np.bincount(group, values * weights) / np.bincount(group, weights)
    percentile = {"median": 50.0, "max": 100.0}.get(str(source.aggregate), source.aggregate)
    return pd.Series(values).groupby(group).quantile(float(percentile) / 100).to_numpy()


def _coverage(dates: NDArray, group: NDArray, periods: NDArray, time: Time) -> NDArray:
    unit = "datetime64[M]" if time.step == "year" else "datetime64[D]"
    sampled = np.bincount(group[distinct(group, dates.astype(unit).astype(np.int64))[1]])
    return sampled / (period_end(periods, time.step).astype(unit) - periods.astype(unit)).astype(
        int
    )


def _check_not_swapped(stations: pd.DataFrame, locate: Locator) -> None:
    if stations.empty or stations.lon.abs().max() > 90:
        return
    inside = int(stations.cell.ge(0).sum())
    swapped = int((locate(stations.assign(lat=stations.lon, lon=stations.lat)) >= 0).sum())
    if swapped > max(4 * inside, 0.5 * len(stations)):
        raise UserError(
            f"{inside} of {len(stations)} stations fall on the grid, but {swapped} would with "
            "latitude and longitude swapped. Check `lat` and `lon` in `columns`."
        )


def _nothing_left(
    rejected: pd.DataFrame, readings: Sequence[Reading], stations: pd.DataFrame, time: Time | None
) -> str:
    reasons = count_reasons(rejected)
    dates = pd.concat([reading.samples.date for reading in readings]).dropna()
    if _OUTSIDE in reasons:
        cause = (
            f"No station falls on the grid. They lie at latitudes {stations.lat.min():g} to "
            f"{stations.lat.max():g} and longitudes {stations.lon.min():g} to "
            f"{stations.lon.max():g}. Check `grid`, and the signs of the coordinates."
        )
    elif time and len(dates) and not dates.between(str(time.start), str(time.end)).any():
        cause = (
            f"No sample falls in the study period, {time.start} to {time.end}. They date from "
            f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}. Check `time`."
        )
    else:
        example = rejected.iloc[0]
        cause = f"No row can be used. {example.file}, row {example.row}: {example.reason}."
    return "\n".join([cause, *(f"  {count:,} rows: {why}" for why, count in reasons.items())])
