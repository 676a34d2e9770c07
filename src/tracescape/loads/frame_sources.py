"""Series and DataFrames as a river's sources.

They are saved as plain tables, so that the workflow's own reader cleans them.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tracescape.core.errors import UserError, listing
from tracescape.observations.frame import absolute, value_marks

_DATES = ("date", "time", "datetime", "sample_date")
_CONCENTRATIONS = ("value", "concentration", "conc", "conchigh")  # the last is EGRET's
_FLOWS = ("discharge", "flow", "q")
# Columns that change what a value means, and the names that the reader knows them by.
_COMPANIONS = {
    "station": "station",
    "parameter": "parameter",
    "unit": "unit",
    "qualifier": "qualifier",
    "remark": "qualifier",
    "censored": "censored",
    "detected": "detected",
    "uncen": "detected",  # EGRET's
    "detection_limit": "detection_limit",
}
_NO_VALUES = {*_DATES, *_COMPANIONS, "lat", "lon", "n_samples", "n_censored"}


def samples_and_discharge(
    samples: object, discharge: object, unit: str | None, flow_unit: str | None, folder: Path
) -> tuple[dict[str, Any], str]:
    """A river's `samples` and `discharge` as in a study file, and the unit of concentrations."""
    if _is_pandas(samples):
        own_unit = _unit_of(samples)
        unit = unit or own_unit or "mg/L"
        table = _plain_table(samples, "samples", _CONCENTRATIONS, _FLOWS)
        source = _saved(table, folder / "samples", own_unit or unit)
        if discharge is None:
            if "flow" not in table:
                raise UserError("Give the `discharge`, since the samples have no flow column.")
            source["flow_unit"] = flow_unit or "m3/s"
    else:
        source = _in_file(samples, "samples", unit)
        unit = unit or source.get("unit") or "mg/L"
        if discharge is None and flow_unit:
            source.setdefault("flow_unit", flow_unit)

    gauge = None
    if _is_pandas(discharge):
        table = _plain_table(discharge, "discharge", (*_FLOWS, "value"), ())
        gauge = _saved(table, folder / "discharge", flow_unit or _unit_of(discharge) or "m3/s")
    elif discharge is not None:
        gauge = _in_file(discharge, "discharge", flow_unit)
    return {"samples": source, "discharge": gauge}, unit


def _is_pandas(given: object) -> bool:
    return isinstance(given, pd.Series | pd.DataFrame)


def _unit_of(given: Any) -> str | None:
    return given.attrs.get("unit")


def _in_file(given: object, name: str, unit: str | None) -> dict[str, Any]:
    if isinstance(given, str | os.PathLike):
        given = {"path": given}
    if not isinstance(given, Mapping):
        raise TypeError(
            f"`{name}` takes a Series or DataFrame with dates, a path, or a dict with a `path`, "
            f"not a {type(given).__name__}."
        )
    source = dict(given)
    if "path" in source:
        source["path"] = absolute(source["path"])
    if "format" not in source:  # a format knows the unit of its own files
        source.setdefault("unit", unit)
    return source


def _saved(table: pd.DataFrame, path: Path, unit: str) -> dict[str, Any]:
    table.to_csv(path, index=False)
    return {"path": str(path), "unit": unit, "decimal": "."}


def _plain_table(
    given: Any, name: str, value_names: Sequence[str], flow_names: Sequence[str]
) -> pd.DataFrame:
    """With `date`, `value`, and whichever of `flow` and the companions it has."""
    frame = given.to_frame("value") if isinstance(given, pd.Series) else given
    frame = frame.rename(columns=lambda column: str(column).strip().lower())
    date_column = _date_column(frame)
    dates = frame[date_column] if date_column else _index_dates(frame, name)
    flows = [column for column in flow_names if column in frame]
    others = [column for column in frame if column not in {*_NO_VALUES, *flows, date_column}]
    values = [column for column in value_names if column in frame][:1] or others
    if len(values) != 1:
        raise UserError(
            f'It is not clear which column of `{name}` has the values. Call it "{value_names[0]}", '
            f"or pass it as a Series. {listing(frame.columns)}"
        )
    table = pd.DataFrame({"date": dates.array, "value": frame[values[0]].array})
    for column, role in _COMPANIONS.items():
        if column in frame:
            table[role] = frame[column].array
    if "time" in frame and date_column != "time":  # the time of day, beside the date
        table["time"] = frame["time"].array
    if flows:
        table["flow"] = frame[flows[0]].array
    if "censored" in table:
        table["detected"] = ~_is_censored(table.pop("censored"), name)
    elif below := given.attrs.get("below_detection"):  # `read_observations` halved their limits
        is_below = value_marks(table.date, table.value).isin(below.split())
        table["value"] = table.value.mask(is_below, 2 * table.value)
        table["detected"] = ~is_below
    return table


def _date_column(frame: pd.DataFrame) -> str | None:
    named = [column for column in _DATES if column in frame]
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        return None
    typed = list(frame.select_dtypes(["datetime", "datetimetz"]))
    return next(iter(named or typed), None)


def _index_dates(frame: pd.DataFrame, name: str) -> pd.Index:
    if pd.api.types.is_numeric_dtype(frame.index) or frame.index.nlevels > 1:
        raise UserError(f'`{name}` has no dates. Put them in its index, or in a column "date".')
    return frame.index


def _is_censored(flags: pd.Series, name: str) -> pd.Series:
    if not flags.dropna().isin([True, False]).all():
        raise UserError(f'The column "censored" of `{name}` must hold True or False.')
    return flags.isin([True])
