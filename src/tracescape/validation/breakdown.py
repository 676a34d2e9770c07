"""Scores by year, season, region and kind of station, and other products beside the models."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tracescape.core.layer import Layer
from tracescape.core.periods import period_year, place_in_year
from tracescape.core.steps import STEPS, Step, seasons_of
from tracescape.core.target import Outcome, Values
from tracescape.grids.zones import Zone
from tracescape.validation.scoring import scored_values, scores_of

_LEAST_SHARE = 0.75  # of a year, for its mean
_MOST_STATIONS = 2000
_LEAST_VALUES = 3  # for a station's scores to be averaged; one value has no concordance


def with_products(
    predictions: pd.DataFrame, stations: pd.DataFrame, products: Sequence[Layer]
) -> pd.DataFrame:
    """Each product's value for the rows that the first model predicted, where it has one."""
    rows = predictions[(predictions.model == predictions.model.iloc[0]) & ~predictions.outside]
    cell = stations.set_index("station").cell[rows.station].to_numpy()
    keys = ["model", "scheme", "repeat", "outside", "fold", "station", "time"]
    rows = rows.filter([*keys, "observed", "plausible"])
    added = [
        rows.assign(model=layer.name, predicted=layer.at(cell, rows.time.to_numpy("datetime64[D]")))
        for layer in products
    ]
    return pd.concat(
        [predictions, *(table.dropna(subset="predicted") for table in added)], ignore_index=True
    )


def break_down(
    predictions: pd.DataFrame,
    outcome: Outcome,
    stations: pd.DataFrame,
    regions: Sequence[Zone],
    columns: Sequence[str],
    step: Step = "month",
) -> pd.DataFrame:
    """In the target's unit, for the first repeat. Rows of an outside table are left to
    `metrics.csv`."""
    rows = predictions[(predictions.repeat == 1) & ~predictions.outside]
    rows = rows.assign(observed=scored_values(rows)).drop(columns="plausible", errors="ignore")
    groupings = _groupings(rows, outcome, stations.set_index("station"), regions, columns, step)
    scores = [
        {"model": model, "scheme": scheme, "by": by, "group": group, "n": len(part)}
        | {"n_stations": part.station.nunique()}
        | scores_of(part, outcome)
        for by, table in groupings
        for (model, scheme, group), part in table.groupby(["model", "scheme", "group"])
    ]
    if not scores:
        return pd.DataFrame(columns=["model", "scheme", "by", "group", "n", "n_stations"])
    table = pd.DataFrame(scores)
    return pd.concat([table, _station_average(table)], ignore_index=True)


def _station_average(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean of the stations' own scores, in which each station counts alike."""
    stations = scores[(scores.by == "station") & (scores.n >= _LEAST_VALUES)]
    how = dict.fromkeys(scores.columns.drop(["model", "scheme", "by", "group"]), "mean")
    means = stations.groupby(["model", "scheme"]).agg(how | {"n": "sum", "n_stations": "sum"})
    return means.reset_index().assign(by="station average", group="all")


def _groupings(
    rows: pd.DataFrame,
    outcome: Outcome,
    stations: pd.DataFrame,
    regions: Sequence[Zone],
    columns: Sequence[str],
    step: Step,
) -> Iterator[tuple[str, pd.DataFrame]]:
    dated = rows.dropna(subset="time")
    times = dated.time.to_numpy("datetime64[D]")
    dated = dated.assign(year=period_year(times, step), place_in_year=place_in_year(times, step))
    yield "year", dated.assign(group=dated.year)
    if dated.place_in_year.nunique() > 1:
        season_of = {month: name for name, months in seasons_of(step).items() for month in months}
        yield "season", dated.assign(group=dated.time.dt.month.map(season_of))
        years = dated.groupby(["model", "scheme", "station", "year"])
        is_covered = years.place_in_year.nunique() >= _LEAST_SHARE * STEPS[step].per_year
        means = years[["observed", "predicted"]].mean()[is_covered]
        if isinstance(outcome, Values):  # a mean of classes is no class
            yield "annual means", means.reset_index().assign(group="all")
    if regions:
        yield "region", rows.assign(group=rows.station.map(_region_of(stations, regions)))
    if stations.network.nunique() > 1:
        columns = ["network", *columns]
    for column in columns:
        yield column, rows.assign(group=rows.station.map(stations[column].replace("", np.nan)))
    if len(stations) <= _MOST_STATIONS:
        yield "station", dated.assign(group=dated.station)


def _region_of(stations: pd.DataFrame, regions: Sequence[Zone]) -> pd.Series:
    """The region that covers most of each station's cell."""
    covers = pd.concat(
        pd.DataFrame({"cell": zone.cells, "km2": zone.km2, "name": zone.name})[
            np.isin(zone.cells, stations.cell)
        ]
        for zone in regions
    )
    return stations.cell.map(covers.sort_values("km2").groupby("cell").name.last())
