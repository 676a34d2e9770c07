"""A user's DataFrame or array, read as the training table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.utils import check_array

from tracescape.core.errors import UserError, suggest
from tracescape.core.periods import Dates
from tracescape.core.samples import Samples

Table = Any  # a DataFrame, an array of predictors, or `Samples`


@dataclass(eq=False, repr=False, kw_only=True)
class Placed:
    """The constructor arguments that name the columns which place a row."""

    lat: str = "lat"
    lon: str = "lon"
    time: str = "time"
    station: str = "station"

    def samples_of(self, X: Table, with_time: bool = False) -> Samples:
        """Only the rows' places, for work that needs no predictor."""
        if isinstance(X, Samples):
            return X
        schema = Schema.of(X, self, with_predictors=False)
        if not with_time:
            schema = replace(schema, time=None)
        return schema.samples(pd.DataFrame(X))


@dataclass(frozen=True)
class Schema:
    """What a training table's columns were, so that later tables are read alike."""

    columns: tuple[Hashable, ...]
    predictors: tuple[Hashable, ...]
    classes: dict[Hashable, pd.Index]  # of each categorical predictor
    elevation: Hashable | None
    lat: str | None
    lon: str | None
    time: str | None
    station: str | None

    @classmethod
    def of(
        cls, X: Table, names: Placed, elevation: str | None = None, with_predictors: bool = True
    ) -> Schema:
        """A column that is not there has no role, unless the user named it."""
        table = as_frame(X) if with_predictors else pd.DataFrame(X)
        wanted = {role: getattr(names, role) for role in ("lat", "lon", "time", "station")}
        found = {}
        for role, name in (wanted | {"elevation": elevation}).items():
            # A ColumnTransformer puts this prefix on the columns that it leaves as they are.
            spellings = (name, f"remainder__{name}")
            found[role] = next((own for own in spellings if own in table), None)
            if found[role] is None and name not in (None, role):
                raise UserError(f'X has no column "{name}" for `{role}`. {_advice(name, table)}')
        if (found["lat"] is None) != (found["lon"] is None):
            raise UserError(f'A position needs both columns, "{names.lat}" and "{names.lon}".')
        if not table.columns.is_unique:
            raise UserError("Two columns of X have the same name.")
        placing = [found[role] for role in wanted]
        predictors = [name for name in table if with_predictors and name not in placing]
        classes = {
            name: pd.Index(table[name].dropna().astype(object).unique())
            for name in predictors
            if isinstance(table[name].dtype, pd.CategoricalDtype)
        }
        return cls(tuple(table.columns), tuple(predictors), classes, **found)

    def samples(self, X: Table, y: NDArray | None = None) -> Samples:
        """An array must have the columns of training, in their order."""
        table = X if isinstance(X, pd.DataFrame) else as_frame(X).set_axis(self.columns, axis=1)
        for name in (*self.predictors, self.lat, self.lon, self.time):
            if name is not None and name not in table:
                raise UserError(f'X lacks the column "{name}" of training. {_advice(name, table)}')
        x = np.empty((len(table), len(self.predictors)), np.float32)
        for column, name in enumerate(self.predictors):
            x[:, column] = self.numbers(name, table[name])
        lat, lon = self._position(table)
        station = None
        if self.station in table:
            station = pd.factorize(table[self.station])[0]
        site = _sites(station, lat, lon)
        kinds = dict.fromkeys(map(str, self.classes), "categorical")
        if self.elevation is not None:
            kinds[str(self.elevation)] = "elevation"
        return Samples(
            names=tuple(map(str, self.predictors)),
            kinds=kinds,
            x=x,
            y=np.full(len(table), np.nan) if y is None else y,
            station=site.astype(str),
            site=site,
            lat=lat,
            lon=lon,
            time=self._dates(table),
            network=np.full(len(table), ""),
        )

    def numbers(self, name: Hashable, values: pd.Series) -> NDArray[np.float32]:
        """A class becomes its number in training, and one that training did not meet -1."""
        if name in self.classes:
            return self.classes[name].get_indexer(values.astype(object)).astype(np.float32)
        if values.dtype.kind in "mM":
            raise UserError(f'The predictor "{name}" holds dates. Name it as `time`, or drop it.')
        try:
            numbers = values.to_numpy(np.float32, na_value=np.nan)
        except ValueError:
            raise UserError(
                f'The predictor "{name}" holds text. Give it the dtype "category", or drop it.'
            ) from None
        if np.isinf(numbers).any():
            raise UserError(f'The predictor "{name}" holds an infinite value.')
        return numbers

    def _dates(self, table: pd.DataFrame) -> Dates:
        if self.time is None:
            return np.full(len(table), "NaT", "M8[D]")
        return as_dates(table[self.time])

    def _position(self, table: pd.DataFrame) -> tuple[NDArray, NDArray]:
        if self.lat is None:
            return np.full(len(table), np.nan), np.full(len(table), np.nan)
        lat, lon = (table[name].to_numpy(float, na_value=np.nan) for name in (self.lat, self.lon))
        if (wrong := ~((np.abs(lat) <= 90) & (np.abs(lon) <= 360))).any():
            row = wrong.argmax()
            raise UserError(
                f"Row {table.index[row]} of X lies at {lat[row]:g}, {lon[row]:g}. Each row needs "
                "its latitude and longitude in degrees."
            )
        return lat, lon


def as_frame(X: Table) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame(check_array(X, ensure_all_finite="allow-nan", input_name="X"))


def as_dates(times: pd.Series) -> Dates:
    """Dates as they read on the local calendar. A whole number is a year."""
    if isinstance(times.dtype, pd.PeriodDtype):
        times = times.dt.start_time
    try:
        if times.dtype.kind in "iuf":
            dates = pd.to_datetime(times.astype("Int64").astype("string"), format="%Y")
        else:
            dates = pd.to_datetime(times, format="ISO8601")
    except TypeError, ValueError:
        raise UserError(
            f'"{times.name}" must hold dates, whole years, or text such as 2005-06-30. Convert it '
            "with pandas.to_datetime."
        ) from None
    if dates.isna().any():
        raise UserError(f'"{times.name}" is blank in {dates.isna().sum()} rows.')
    return dates.dt.tz_localize(None).to_numpy("datetime64[D]")


def _sites(station: NDArray | None, lat: NDArray, lon: NDArray) -> NDArray[np.int64]:
    """Rows are of one site if they share a station or a position. A blank station is -1."""
    rows = np.arange(len(lat))
    place = rows if np.isnan(lat).all() else pd.factorize(lat + 1j * (lon % 360))[0]
    if station is None:
        return place.astype(np.int64)
    named = station >= 0
    ends = (place[named], len(rows) + station[named])
    links = coo_array((np.ones(named.sum()), ends), (2 * len(rows), 2 * len(rows)))
    return connected_components(links, directed=False)[1][place].astype(np.int64)


def _advice(name: Hashable, table: pd.DataFrame) -> str:
    return suggest(str(name), table.columns)
