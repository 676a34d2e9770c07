"""`read_observations`: monitoring files as a DataFrame, without a study file."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from tracescape.core.arguments import validated
from tracescape.core.errors import UserError, listing
from tracescape.core.signs import Quantity
from tracescape.core.steps import STEPS, Step
from tracescape.core.time import Time
from tracescape.io.tables.dates import DATE_PARTS, joined_date, parse_dates
from tracescape.io.tables.reading import Table, read_table
from tracescape.io.tables.settings import TableFile
from tracescape.observations.columns import wanted_samples
from tracescape.observations.diagnosis import count_reasons
from tracescape.observations.finding import find_samples
from tracescape.observations.flags import name_wildest
from tracescape.observations.merge import Observations, merge, require_station_columns
from tracescape.observations.merge_settings import Merging, Screening
from tracescape.observations.settings import Source
from tracescape.observations.sources import read_source

PathLike = str | os.PathLike[str]


class _ListedSource(Source):
    """Several files or globs, which are pooled as the files of one glob are."""

    paths: list[str] = []  # noqa: RUF012 (pydantic copies it)

    def files(self) -> list[Path]:
        matches = (file for path in self.paths for file in TableFile(path=path).files())
        return list(dict.fromkeys(matches))


class _GaugeSource(_ListedSource):
    located: ClassVar[bool] = False


def read_observations(
    path: PathLike | Iterable[PathLike],
    *,
    target_unit: str | None = None,
    time: Literal["auto"] | Step | Mapping[str, Any] | None = "auto",
    station_columns: str | Sequence[str] = (),
    counts: bool = False,
    return_rejected: bool = False,
    **settings: Any,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Read monitoring files into one value a station and period, cleaned as in the workflow.

    Parameters
    ----------
    path
        A file, a glob, or a list of either.
    target_unit
        The unit to convert to, such as "mg/L as N". By default it is `unit`, or else the one
        unit that the files state.
    time
        A step such as "month" or "year", or a study's `time` as a dict of `start`, `end` and
        `step`. None gives one value a station. "auto" is as fine as the files' dates are.
    station_columns
        Further columns that describe the stations, such as "elevation".
    counts
        Add `n_samples` and `n_censored`. They are left out by default, since the estimators
        would take them for predictors.
    return_rejected
        Also return the unused rows, with `file`, `row` and `reason`. Otherwise a warning
        counts them.
    **settings
        The keys of a source in a study file, such as `format`, `parameter`, `unit`, `columns`,
        `stations` and `where`.

    Returns
    -------
    A DataFrame with `station`, `time` (where there are periods), `lat` and `lon` (where the
    format has positions) and `value`. Its `attrs` hold the `unit`, and the number of `rejected`
    rows for each reason. Daily values also note there which of them were `below_detection`, so
    that `estimate_loads` does not take half a limit for a measurement.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "nitrate.csv")
    >>> _ = path.write_text('''station,lat,lon,date,value
    ... A,46.1,7.2,2020-03-02,1.5
    ... A,46.1,7.2,2020-03-16,<1
    ... B,46.4,7.9,2020-03-09,lost
    ... ''')
    >>> values, rejected = read_observations(path, unit="mg/L", time="month", return_rejected=True)
    >>> values
      station       time   lat  lon  value
    0       A 2020-03-01  46.1  7.2    1.0
    >>> rejected
              file  row                  reason
    0  nitrate.csv    4  "lost" is not a number
    """
    source = _source(path, settings)
    extra = [station_columns] if isinstance(station_columns, str) else list(station_columns)
    first_table = cache(lambda: _first_table(source))
    unit = target_unit or source.unit or _stated_unit(first_table(), source)
    periods = _periods(_finest_step(first_table()) if time == "auto" else time)

    reading = read_source(source, unit, periods, extra)
    by_default = source.layout.merge_and_screen
    merged = merge(
        [reading],
        [source],
        periods,
        locate=lambda stations: np.arange(len(stations)),  # with no grid, none lies outside it
        merging=Merging() if by_default else None,
        screening=Screening() if by_default else None,
        quantity=Quantity(unit),
    )
    values = _tidy(merged, periods is not None, extra, counts)
    if not source.located:
        values = values.drop(columns=["lat", "lon"])
    values.attrs = {"unit": unit, "rejected": count_reasons(merged.rejected)}
    is_below = merged.values.censored == merged.values.n_samples
    if periods and periods.step == "day" and is_below.any():
        # One text, since pandas copies `attrs` at every step and saves them as JSON.
        marks = value_marks(values.time[is_below], values.value[is_below])
        values.attrs["below_detection"] = " ".join(marks.unique())
    for sentence in name_wildest(merged.flagged):
        warnings.warn(f"{sentence} It is still used.", stacklevel=2)
    if return_rejected:
        return values, merged.rejected.astype({"file": "str", "reason": "str"}).reset_index(
            drop=True
        )
    if len(merged.rejected):
        warnings.warn(unused_rows(merged.rejected, "`return_rejected=True`"), stacklevel=2)
    return values


def value_marks(dates: pd.Series, values: pd.Series) -> pd.Series:
    """What a value is known by, however its table is cut or sorted."""
    return dates.astype("str") + "=" + values.astype("str")


def unused_rows(rejected: pd.DataFrame, listed_by: str) -> str:
    subject = "1 row was" if len(rejected) == 1 else f"{len(rejected):,} rows were"
    reasons = [f"  {count:,}: {reason}" for reason, count in count_reasons(rejected).items()]
    return "\n".join([f"{subject} not used. {listed_by} lists them.", *reasons])


def absolute(path: PathLike) -> str:
    return str(Path(path).expanduser().absolute())


def require_files(files: Iterable[Path]) -> None:
    for file in files:
        if file.is_dir():
            raise UserError(f'{file} is a folder. Name its files, as in "{file / "*.csv"}".')
        if not file.exists():
            raise FileNotFoundError(f"No file matches {file}.")


def _source(path: PathLike | Iterable[PathLike], settings: dict[str, Any]) -> Source:
    given = [path] if isinstance(path, str | os.PathLike) else path
    if isinstance(given, pd.DataFrame) or not isinstance(given, Iterable):
        raise TypeError(f"`path` takes a file, a glob or a list, not a {type(path).__name__}.")
    if not (paths := sorted(map(absolute, given))):
        raise UserError("`path` is an empty list.")
    if stations := settings.get("stations"):
        stations = dict(stations) if isinstance(stations, Mapping) else {"path": stations}
        if stations.get("path"):
            stations["path"] = absolute(stations["path"])
        settings = settings | {"stations": stations}
    source = validated(_ListedSource, {**settings, "path": paths[0], "paths": paths})
    names_positions = source.stations or source.columns.lat or source.columns.x
    if not (source.layout.has_positions or names_positions):
        source = _GaugeSource(**dict(source))
    require_files([*source.files(), *source.station_files()])
    return source


def _first_table(source: Source) -> Table:
    """The first one with wanted rows, if there is any."""
    wanted = wanted_samples(source, False, ())
    for found in find_samples(source, wanted):
        table = source.layout.tidy(read_table(found, source, wanted), source.first_parameter)
        if len(table):
            break
    return table


def _stated_unit(table: Table, source: Source) -> str:
    if not len(table):
        return "1"  # any will do, since reading then says why there are no rows
    units = {unit.replace("/l", "/L") for unit in table.text("unit").categories}
    units = units - {""} or {source.layout.unit_of(table.names["value"])} - {""}
    if not units:
        raise UserError(f'{table.label} states no unit. Give it, as in unit="mg/L as N".')
    if len(units) > 1:
        raise UserError(
            f"{table.label} has several units. Choose one with `target_unit`. "
            f"{listing(sorted(units))}"
        )
    return units.pop()


def _finest_step(table: Table) -> str | None:
    """The precision that most of the dates have."""
    if "time" in table:
        texts = table.text("time")
    elif roles := [role for role in DATE_PARTS if role in table]:
        parts = table.cells[roles].drop_duplicates().to_dict("records")
        texts = pd.Categorical([joined_date(**part) for part in parts])
    else:
        return None
    precisions = parse_dates(pd.Series(texts.categories, dtype="str"), "dmy").precision
    commonest = precisions.take(texts.codes).mode()
    return commonest.iloc[0] if len(commonest) else None


def _periods(time: str | Mapping[str, Any] | None) -> Time | None:
    if time is None:
        return None
    if not isinstance(time, Mapping) and time not in STEPS:
        steps = ", ".join(STEPS)
        raise UserError(f"`time` takes a step ({steps}), None, or a dict of start, end and step.")
    given = {"step": time} if isinstance(time, str) else time
    return validated(Time, {"start": 1700, "end": 2200, **given}, "time")


def _tidy(merged: Observations, is_dated: bool, extra: list[str], counts: bool) -> pd.DataFrame:
    columns = ["station", "time", "lat", "lon", "value"]
    if not is_dated:
        columns.remove("time")
    if counts:
        columns += ["n_samples", "n_censored"]
    values = merged.values.rename(columns={"censored": "n_censored"})[columns]
    stations = merged.stations.set_index("station")
    require_station_columns(merged.stations, extra, "station_columns")
    for name in extra:
        values[name] = values.station.map(_typed(stations[name]))
    return values


def _typed(column: pd.Series) -> pd.Series:
    """Numbers if all are, and else the classes that the estimators take."""
    filled = column.mask(column == "")
    numbers = pd.to_numeric(filled, errors="coerce")
    return numbers if numbers.count() == filled.count() else filled.astype("category")
