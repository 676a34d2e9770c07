"""`estimate_loads`: one river's loads from DataFrames, without a study file."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from tracescape.core.arguments import validated
from tracescape.core.settings import schemes_alone
from tracescape.core.time import Time
from tracescape.loads.changes import normalised_changes
from tracescape.loads.estimation import estimate_river
from tracescape.loads.frame_sources import samples_and_discharge
from tracescape.loads.methods.settings import LoadModels
from tracescape.loads.metrics import score_loads
from tracescape.loads.reading import RiverData, read_river
from tracescape.loads.settings import LoadTrend, LoadValidation, River
from tracescape.loads.totals import joined
from tracescape.loads.trends import annual_trends
from tracescape.loads.validation import validate_river
from tracescape.observations.flags import name_wildest
from tracescape.observations.frame import require_files, unused_rows

type RiverRecords = pd.Series | pd.DataFrame | str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Loads:
    """The tables that the workflow writes for a study of loads."""

    daily: pd.DataFrame
    monthly: pd.DataFrame
    seasonal: pd.DataFrame
    annual: pd.DataFrame
    trends: pd.DataFrame
    changes: pd.DataFrame
    observations: pd.DataFrame
    rejected: pd.DataFrame
    flagged: pd.DataFrame
    details: dict[str, dict[str, Any]] = field(default_factory=dict)  # what each model's fit chose
    predictions: pd.DataFrame | None = None  # these two come with `validation`
    metrics: pd.DataFrame | None = None

    def __repr__(self) -> str:
        tables = {k: v for k, v in vars(self).items() if isinstance(v, pd.DataFrame)}
        return f"Loads({', '.join(f'{name}: {len(t):,} rows' for name, t in tables.items())})"


def estimate_loads(
    samples: RiverRecords,
    discharge: RiverRecords | None = None,
    *,
    unit: str | None = None,
    flow_unit: str | None = None,
    models: str | Sequence[str] | Mapping[str, Any] = "auto",
    validation: Sequence[str] | Mapping[str, Any] = (),
    trend: Mapping[str, Any] | None = None,
    area_km2: float | None = None,
    gauge_area_km2: float | None = None,
    time: Mapping[str, Any] | None = None,
    year_start: int = 10,
    max_gap_days: int = 7,
    river: str = "river",
    seed: int = 0,
) -> Loads:
    """Estimate a river's daily loads in kg, with their totals and 90% intervals.

    Parameters
    ----------
    samples
        Concentrations, as a Series by date or a DataFrame with dates in its index or a column.
        A value below detection is text such as "<0.05", or its limit with True in a `censored`
        column. A path, or a dict with the keys of a source in a study file, reads a file.
    discharge
        Daily or finer flows, in the same forms. By default, the samples' own flow column.
    unit
        The unit of the concentrations, such as "mg/L as N". Loads are on the same basis. By
        default it is the one in the samples' `attrs`, or else mg/L.
    flow_unit
        The unit of discharge, such as "ft3/s". By default it is the one that the discharge
        states, or else m3/s.
    models
        A method such as "wrtds", a list of methods, or a dict of their settings by name.
    validation
        Schemes such as ["thinning"]. By default there is no validation.
    trend
        The water years between which flow-normalised changes are given, such as
        {"periods": [[1985, 2005]]}. By default they are the record's first and last.
    area_km2, gauge_area_km2, time, year_start, max_gap_days, seed
        As in a study file.
    river
        The name in the tables. With a study's name and seed, the numbers are the workflow's.

    Returns
    -------
    An object with the DataFrames `daily`, `monthly`, `seasonal`, `annual`, `trends`, `changes`,
    `observations`, `rejected` and `flagged`. `validation` adds `predictions` and `metrics`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> days = pd.date_range("2018-10-01", "2020-09-30")
    >>> discharge = pd.Series(10 + 5 * np.sin(np.arange(len(days)) / 20), days)
    >>> noise = np.random.default_rng(0).normal(0, 0.01, len(days))
    >>> nitrate = (0.2 * discharge + noise).iloc[::14]
    >>> loads = estimate_loads(nitrate, discharge, unit="mg/L as N", models="loadest")
    >>> loads.annual[["water_year", "load_kg"]].round({"load_kg": -4})
       water_year   load_kg
    0        2019  720000.0
    1        2020  720000.0
    """
    methods = validated(LoadModels, models, "models")
    schemes = list(validation) if isinstance(validation, tuple) else validation
    schemes = [schemes] if isinstance(schemes, str) else schemes
    trials = validated(
        Annotated[LoadValidation, BeforeValidator(schemes_alone)], schemes, "validation"
    )
    periods = validated(LoadTrend, trend or {}, "trend").periods
    period = validated(Time | None, time, "time")
    year_start = validated(Annotated[int, Field(ge=1, le=12)], year_start, "year_start")
    with TemporaryDirectory() as folder:
        sources, unit = samples_and_discharge(samples, discharge, unit, flow_unit, Path(folder))
        areas = {"area_km2": area_km2, "gauge_area_km2": gauge_area_km2}
        settings = validated(River, sources | areas)
        require_files(f for s in (*settings.samples, *settings.flow_sources) for f in s.files())
        data = read_river(river, settings, unit, period, year_start, max_gap_days)
    data = replace(data, rejected=_by_position(data.rejected), flagged=_by_position(data.flagged))
    _warn(data)

    estimates = {
        name: estimate_river(data, name, method, year_start, seed)
        for name, method in methods.items()
    }
    tables = dict(vars(joined([tables for tables, _ in estimates.values()])))
    changes = normalised_changes(tables.pop("histories"), periods, year_start)
    if trials.schemes:
        parts = [
            validate_river(data, name, method, trials, year_start, seed)
            for name, method in methods.items()
        ]
        tables["predictions"] = joined(parts).predictions
        tables["metrics"] = score_loads(tables["predictions"])
    return Loads(
        **tables,
        trends=annual_trends(tables["annual"]),
        changes=changes,
        observations=data.observations,
        rejected=data.rejected,
        flagged=data.flagged,
        details={name: details for name, (_, details) in estimates.items()},
    )


def _by_position(rows: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's rows are counted as `iloc` counts them: from 0, and with no header."""
    in_frame = rows.file.isin(["samples", "discharge"])
    return rows.assign(row=rows.row.mask(in_frame, rows.row - 2)).reset_index(drop=True)


def _warn(data: RiverData) -> None:
    if len(data.rejected):
        warnings.warn(unused_rows(data.rejected, "The result's `rejected`"), stacklevel=3)
    for sentence in name_wildest(data.flagged):
        warnings.warn(f"{sentence} It is still used.", stacklevel=3)
