"""One source, read into samples. Every wanted row is kept, with a reason if it cannot be used."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from tracescape.errors import UserError, listing
from tracescape.observations import places as place_tables
from tracescape.observations.columns import other_role, wanted_samples, wanted_stations
from tracescape.observations.dates import PRECISION, parse_dates, parse_minutes
from tracescape.observations.formats import LAYOUTS, WATER_TYPES
from tracescape.observations.headers import Wanted
from tracescape.observations.ledger import Ledger, distinct
from tracescape.observations.numbers import parse_numbers
from tracescape.observations.tables import Found, NoTableError, Table, find_tables, read_table
from tracescape.observations.units import parse_unit
from tracescape.observations.values import read_values, substitute_half_limit
from tracescape.periods import within
from tracescape.study.observations import Source
from tracescape.study.time import Time


@dataclass
class Reading:
    samples: pd.DataFrame  # file, row, place, date, value, below, weight, reason
    places: pd.DataFrame  # station, lat, lon and further station columns, by `place`


def read_source(
    source: Source, unit: str, time: Time | None, station_columns: Sequence[str] = ()
) -> Reading:
    """Read a source in the given unit. `station_columns` are carried along for each station."""
    wanted = wanted_samples(source, time is not None, station_columns)
    stations = _read_stations(source, station_columns)
    samples: list[pd.DataFrame] = []
    places: list[pd.DataFrame] = []
    passed_over: set[str] = set()
    for found in find_samples(source, wanted):
        table = read_table(found, source, wanted)
        passed_over |= table.passed_over
        if len(table):
            reading = _read_samples(table, source, stations, unit, time, station_columns)
            reading.samples["place"] += sum(map(len, places))
            samples.append(reading.samples)
            places.append(reading.places)
    name = source.files()[0].name
    if not samples and source.parameter:
        present = sorted(passed_over - {""}, key=str.casefold)
        raise UserError(f'{name} has no parameter "{source.parameter[0]}". {listing(present, 200)}')
    if not samples:
        raise UserError(f"{name} has no rows under its header.")
    reading = Reading(concat(samples), pd.concat(places, ignore_index=True))
    try:
        return _cleaned(reading, unit, time)
    except UserError as error:
        raise UserError(f"{name}: {error}.") from None


def find_samples(source: Source, wanted: Wanted) -> Iterator[Found]:
    """The tables of samples. A glob may also catch the station table, and nothing else."""
    for path in source.files():
        try:
            yield from find_tables(path, source, wanted)
        except NoTableError:
            if len(source.files()) == 1 or path not in source.station_files():
                raise
            find_tables(path, source.stations or source, wanted_stations(source, ()))


def find_stations(source: Source, wanted: Wanted) -> list[Found]:
    if source.stations:
        return [f for p in source.station_files() for f in find_tables(p, source.stations, wanted)]
    found: list[Found] = []
    anywhere = source.model_copy(update={"sheet": None})
    for path in source.station_files():
        with suppress(NoTableError):
            found += find_tables(path, anywhere, wanted)
        if found and path in source.files():
            break  # a download's own stations come before any that lie beside it
    # A table with values is one of samples, whose own columns are read with them.
    values = {name.lower() for name in LAYOUTS[source.format].samples["value"]}
    return [f for f in found if values.isdisjoint(name.lower() for name in f.header.names)]


def concat(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Like `pd.concat`, but categorical columns stay compact."""
    if len(frames) == 1:
        return frames[0]
    joined = {}
    for name, kind in frames[0].dtypes.items():
        parts = [frame[name] for frame in frames]
        joined[name] = union_categoricals(parts) if kind == "category" else np.concatenate(parts)
    return pd.DataFrame(joined, copy=False)


def _read_stations(source: Source, station_columns: Sequence[str]) -> pd.DataFrame | None:
    wanted = wanted_stations(source, station_columns)
    extra = [other_role(name) for name in [*source.where, *station_columns]]
    tables = [
        read_table(f, source.stations or source, wanted) for f in find_stations(source, wanted)
    ]
    places = [place_tables.read_places(table, source.crs, extra)[0] for table in tables]
    return place_tables.one_row_a_station(pd.concat(places, ignore_index=True)) if places else None


def _read_samples(
    table: Table,
    source: Source,
    stations: pd.DataFrame | None,
    unit: str,
    time: Time | None,
    station_columns: Sequence[str],
) -> Reading:
    if not source.parameter and len(present := set(table.text("parameter").categories) - {""}) > 1:
        listed = listing(sorted(present))
        raise UserError(f"{table.label} has several parameters. Set `parameter`. {listed}")
    ledger = Ledger(len(table))
    ledger.reject(table.cells.overlong.to_numpy(), "more fields than the header has")
    extra = [other_role(name) for name in [*source.where, *station_columns]]
    places, place = place_tables.read_places(table, source.crs, extra)
    places, reasons = _screen_places(places, stations, source, table.label)
    ledger.adopt(reasons[place])
    excluded = table.is_one_of("quality", source.exclude_quality)
    ledger.reject(excluded, 'quality is "{}"', table.text("quality"))
    is_control = table.each("activity", lambda texts: texts.str.contains("(?i)blank|spike"))
    ledger.reject(is_control, "a quality-control blank or spike")
    when = _read_times(table, source, time, ledger)
    values = read_values(table, source, LAYOUTS[source.format], unit, ledger)
    weight = np.ones(len(table), np.float32)
    if "weight" in table:
        weight = table.numbers("weight").astype(np.float32)
    ranks = {name.casefold(): rank for rank, name in enumerate(source.parameter or [])}
    columns = {
        "file": pd.Categorical.from_codes(np.zeros(len(table), np.int8), [table.label]),
        "row": table.cells.row,
        "place": place.astype(np.int32),
        **when,
        **values,
        "weight": weight,
        "sample": table.text("sample"),
        "rank": table.each(
            "parameter", lambda t: t.str.casefold().map(ranks).fillna(0).astype("int8")
        ),
        "reason": ledger.reasons(),
    }
    for name in station_columns:
        if name not in places and other_role(name) in places:
            places[name] = parse_numbers(places[other_role(name)].fillna(""), source.decimal)
    kept = ["station", "lat", "lon", *place_tables.MEASURES, *station_columns]
    return Reading(
        pd.DataFrame(columns, copy=False), places.reindex(columns=list(dict.fromkeys(kept)))
    )


def _screen_places(
    places: pd.DataFrame, stations: pd.DataFrame | None, source: Source, label: str
) -> tuple[pd.DataFrame, pd.Categorical]:
    """Join the station table, and say why a place is not wanted."""
    ledger = Ledger(len(places))
    ledger.reject((places.station == "").to_numpy(), "no station")
    if stations is not None:
        listed = stations.reindex(places.station).reset_index(drop=True)
        own_position = places.get("lat", listed.lat * np.nan).notna()
        unknown = ~places.station.isin(stations.index) & ~own_position
        ledger.reject(
            unknown, 'station "{}" is not in the station table', pd.Categorical(places.station)
        )
        ledger.reject(
            listed.ambiguous.eq(True) & ~own_position, "the station table gives two positions"
        )
        places = places.combine_first(listed)
    elif "lat" not in places:
        raise UserError(f"{label} has no positions. Name the table of stations with `stations`.")
    ledger.reject(places.lat.isna() | places.lon.isna(), "no valid position")
    if source.water:
        if "water" not in places:
            raise UserError(
                f"{label} has no water type to filter by. Name its column in `columns`."
            )
        pattern = "(?i)" + "|".join(WATER_TYPES[kind] for kind in source.water)
        kinds = places.water.fillna("")
        ledger.reject(~kinds.str.contains(pattern), 'water type is "{}"', pd.Categorical(kinds))
    for name, values in source.where.items():
        if other_role(name) not in places:
            raise UserError(f'`where`: neither {label} nor its stations have a column "{name}".')
        texts = places[other_role(name)].fillna("")
        matches = texts.str.casefold().isin([value.casefold() for value in values])
        ledger.reject(~matches, f'{name} is "{{}}"', pd.Categorical(texts))
    return places, ledger.reasons()


def _read_times(table: Table, source: Source, time: Time | None, ledger: Ledger) -> dict:
    """`date`, and the `moment` that tells a day's samples apart (negative where there is none)."""
    if "year" in table:
        parts = [table.text(role) for role in ("year", "month", "day") if role in table]
        kind, rows = distinct(*(part.codes for part in parts))
        written = pd.Categorical(["-".join(part[row] for part in parts) for row in rows])[kind]
    else:
        written = table.text("time")
    if time is None:
        moment = np.where(written == "", -1, written.codes.astype(np.int32))
        return {"date": np.full(len(table), "NaT", "datetime64[s]"), "moment": moment}
    with table.naming("year" if "year" in table else "time"):
        order = "ymd" if "year" in table else source.date_order
        parsed = parse_dates(pd.Series(written.categories, dtype="str"), order)
    dates, precision, minute = (parsed[name].to_numpy()[written.codes] for name in parsed)
    ledger.reject(written == "", "no date")
    ledger.reject(np.isnat(dates), '"{}" is not a date', written)
    ledger.reject(
        precision < PRECISION[time.step], f'the date "{{}}" gives no {time.step}', written
    )
    return {"date": dates, "moment": minute + table.each("clock", parse_minutes).astype(np.int32)}


def _cleaned(reading: Reading, unit: str, time: Time | None) -> Reading:
    """Without duplicates, and with a number for each value below detection."""
    samples, ledger = reading.samples, Ledger(reading.samples.reason.array)
    if time:
        outside = ~within(samples.date.to_numpy(), (time.start, time.end))
        ledger.reject(outside, "outside the study period")
    wanted_basis = parse_unit(unit).basis
    bases = set(samples.basis[ledger.usable].unique()) - {""}
    if len(bases) > 1 and not wanted_basis:
        raise UserError(
            f"values are as {' and as '.join(sorted(bases))}; say which in `target.unit`"
        )
    station = distinct(*(reading.places[c].to_numpy() for c in ("station", "lat", "lon")))[0]
    _reject_repeats(samples, station[samples.place], wanted_basis, ledger)
    values, usable = samples.value.to_numpy(copy=True), ledger.usable
    values[usable] = substitute_half_limit(values[usable], samples.below.to_numpy()[usable])
    samples = samples[["file", "row", "place", "date", "below", "weight"]]
    return Reading(samples.assign(value=values, reason=ledger.reasons()), reading.places)


def _reject_repeats(
    samples: pd.DataFrame, station: NDArray, basis: str | None, ledger: Ledger
) -> None:
    """One sample may be reported under two parameters, on two bases, or simply twice."""
    rows = np.flatnonzero(ledger.usable & (samples.moment >= 0))
    keys = (
        station,
        samples.date.to_numpy(),
        samples.moment.to_numpy(),
        samples["sample"].array.codes,
    )
    sample = distinct(*(key[rows] for key in keys))[0]
    shared = np.bincount(sample)[sample] > 1
    rows = rows[shared]
    repeats = samples.iloc[rows].assign(sample=sample[shared])
    preference = 2 * repeats["rank"].astype(int) + (repeats.basis != basis)
    second_best = preference > preference.groupby(repeats["sample"]).transform("min")
    ledger.reject(rows[second_best], "the same sample, under another parameter or basis")
    twice = repeats.assign(
        value=repeats.value.astype(np.float32), preference=preference
    ).duplicated(["sample", "value", "below", "preference"])
    ledger.reject(rows[twice], "duplicate")
