"""All sources joined into one value a station and period."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.errors import UserError
from tracescape.core.periods import Dates
from tracescape.core.signs import Quantity
from tracescape.core.time import Time
from tracescape.io.tables.categorical import combined, concat
from tracescape.observations.aggregation import aggregate
from tracescape.observations.carried import FOLD, Carried, with_carried
from tracescape.observations.diagnosis import OUTSIDE, Locator, check_not_swapped, nothing_left
from tracescape.observations.flags import flag_cautions, joined_flags
from tracescape.observations.ledger import Ledger
from tracescape.observations.merge_settings import Merging, Screening
from tracescape.observations.screening import failed_tests, moran_scores, odd_values
from tracescape.observations.settings import Source
from tracescape.observations.sources import Reading
from tracescape.observations.stations import identify_stations
from tracescape.observations.twins import find_twins, shared_sites
from tracescape.observations.undecided import with_selection

COLUMNS = ["station", "time", "lat", "lon", "value", "n_samples", "censored"]


@dataclass
class Observations:
    values: pd.DataFrame  # `COLUMNS`, `network`, whether it is `weighted`, and any `Detection`
    stations: pd.DataFrame  # station, lat, lon, cell, site, network, other_names and others
    rejected: pd.DataFrame  # file, row, reason
    flagged: pd.DataFrame
    is_amount: bool
    cautions: list[str]


def merge(
    readings: Sequence[Reading],
    sources: Sequence[Source],
    time: Time | None,
    locate: Locator,
    merging: Merging | None = None,
    screening: Screening | None = None,
    amounts: Callable[[NDArray, Dates], NDArray] | None = None,
    quantity: Quantity | None = None,
    carried: Carried | None = None,
) -> Observations:
    """Where sources have the same station and period, the earlier one is used.

    `amounts` gives the weights, by cell and date, of samples that have none of their own. With a
    `quantity`, values that are wildly unlike the others are flagged.
    """
    stations, station_of = identify_stations([reading.places for reading in readings])
    networks = [source.label for source in sources]
    stations = stations.assign(
        cell=locate(stations), other_names="", network=[networks[i] for i in stations.source]
    )
    if stations.cell.ge(0).mean() < 0.5:
        check_not_swapped(stations, locate)
    tables = [
        r.samples.assign(station=of[r.samples.place])
        for r, of in zip(readings, station_of, strict=True)
    ]
    ledgers = [Ledger(table.reason.array) for table in tables]
    cell = np.append(stations.cell, -1)
    for table, ledger in zip(tables, ledgers, strict=True):
        ledger.reject(cell[table.station] < 0, OUTSIDE)
    if merging:
        _join_twins(stations, tables, ledgers, merging)
    remove = bool(screening and screening.remove)
    is_amount = False
    cautions: list[str] = []
    flags: list[pd.DataFrame] = []
    if quantity:
        is_amount, cautions, flags = odd_values(stations, tables, ledgers, quantity, remove)
    if screening:
        flags += _screen(stations, tables, ledgers, screening)
    flagged = joined_flags(flags)

    at_station = None if amounts is None else lambda station, dates: amounts(cell[station], dates)
    parts: list[pd.DataFrame] = []
    rejected, has_non_detects = [], any(table.below.any() for table in tables)
    for table, source, ledger in zip(tables, sources, ledgers, strict=True):
        part = aggregate(table, source, time, parts, at_station, ledger, has_non_detects)
        parts.append(with_selection(part, table, time))
        rejected.append(table[["file", "row"]].assign(reason=ledger.reasons())[~ledger.usable])
    values = pd.concat(parts, ignore_index=True)
    if "is_selected" in values:
        values["is_selected"] = values.is_selected.eq(True)  # blank for the other sources
    key = pd.Index(combined(values.station.to_numpy(), _days(values.time))[0])
    if not key.is_monotonic_increasing:
        values = values.take(key.argsort()).reset_index(drop=True)
    if values.empty:
        raise UserError(nothing_left(concat(rejected), readings, stations, time))
    if carried or any(FOLD in table for table in tables):
        rows = [table[ledger.usable] for table, ledger in zip(tables, ledgers, strict=True)]
        values = with_carried(values, rows, carried or {}, time)
    used = stations.iloc[np.flatnonzero(np.bincount(values.station))].reset_index(drop=True)
    at = stations[["station", "lat", "lon"]].iloc[values.station]
    return Observations(
        values.assign(station=at.station.array, lat=at.lat.array, lon=at.lon.array),
        used.assign(site=shared_sites(used, merging)),
        concat(rejected),
        flagged,
        is_amount,
        cautions + flag_cautions(flagged, remove),
    )


def require_station_columns(stations: pd.DataFrame, names: Sequence[str], key: str) -> None:
    """`key` is the setting that names them."""
    for name in names:
        if stations[name].isna().all():
            raise UserError(
                f'`{key}`: no station has a value for "{name}". Check that a table has that column.'
            )


def _days(times: pd.Series) -> NDArray[np.int64]:
    return times.to_numpy().astype("datetime64[D]").view(np.int64)


def _months(table: pd.DataFrame) -> NDArray[np.int64]:
    return table.date.to_numpy().astype("datetime64[M]").astype(np.int64)


def _monthly(tables: list[pd.DataFrame], ledgers: list[Ledger]) -> pd.Series:
    """The mean by station and month, over all sources."""
    rows = pd.concat(
        t[["station", "date", "value"]][ledger.usable]
        for t, ledger in zip(tables, ledgers, strict=True)
    )
    return rows.value.groupby([rows.station.to_numpy(), _months(rows)]).mean()


def _join_twins(
    stations: pd.DataFrame, tables: list[pd.DataFrame], ledgers: list[Ledger], merging: Merging
) -> None:
    counts_as = find_twins(stations, _monthly(tables, ledgers), merging)
    twins = np.flatnonzero(counts_as != np.arange(len(stations)))
    names = stations.station.iloc[twins].groupby(counts_as[twins]).agg("\n".join)
    stations.loc[names.index, "other_names"] = names
    for table, ledger in zip(tables, ledgers, strict=True):
        own = table.station.where(ledger.usable)
        table["station"] = np.append(counts_as, -1)[table.station]
        is_second = own > own.groupby([table.station, _months(table)]).transform("min")
        ledger.reject(is_second, "the same site has this month under another name")


def _screen(
    stations: pd.DataFrame, tables: list[pd.DataFrame], ledgers: list[Ledger], screening: Screening
) -> list[pd.DataFrame]:
    monthly, flagged = _monthly(tables, ledgers), []
    if monthly.empty:
        return []
    scores = moran_scores(monthly, stations)
    for table, ledger in zip(tables, ledgers, strict=True):
        moran = scores.reindex(
            pd.MultiIndex.from_arrays([table.station, _months(table)])
        ).to_numpy()
        usable = ledger.usable
        for test, (fails, statistic) in failed_tests(
            table.deuterium_excess.to_numpy(), moran, screening
        ).items():
            rows = table.assign(test=test, statistic=statistic)[fails & usable]
            flagged.append(rows.assign(station=stations.station.array[rows.station]))
            ledger.reject(fails & screening.remove, f"flagged by {test}")
    return flagged
