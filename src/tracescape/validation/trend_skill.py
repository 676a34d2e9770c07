"""Whether a model finds the trends of stations that it has not seen."""

import numpy as np
import pandas as pd

from tracescape.core.periods import period_year, place_in_year
from tracescape.core.steps import Step
from tracescape.core.target import Outcome
from tracescape.validation.scoring import dated_outcomes

LEAST_YEARS, LEAST_STATIONS = 8, 5
_MOST_CENSORED = 0.1  # of a station's values
_COLUMNS = ["model", "station", "years", "observed_slope", "predicted_slope"]


def station_slopes(
    predictions: pd.DataFrame, outcome: Outcome, step: Step = "month"
) -> pd.DataFrame:
    """Sen's slope of annual anomalies, observed and held out, on the same dates.

    Stations need eight years, or all of a shorter study's from five on.
    """
    schemes = [s for s in ("station", "spatial", "basin") if (predictions.scheme == s).any()]
    rows = predictions[predictions.scheme.isin(schemes[:1]) & (predictions.repeat == 1)]
    if "plausible" in rows:
        # Such values follow the network's trend, as the model does, which would pass for skill.
        is_censored = rows.plausible.notna()
        rows = rows[is_censored.groupby(rows.station).transform("mean") <= _MOST_CENSORED]
    rows = dated_outcomes(rows, outcome)
    times = rows.time.to_numpy("datetime64[D]")
    rows = rows.assign(year=period_year(times, step), place=place_in_year(times, step))
    values, keys = ["observed", "predicted"], [rows.model, rows.station]
    anomalies = rows[values] - rows.groupby([*keys, rows.place])[values].transform("mean")
    annual = anomalies.groupby([*keys, rows.year]).mean()
    least_years = np.clip(rows.year.nunique(), 5, LEAST_YEARS)
    slopes = []
    for (model, station), series in annual.groupby(level=[0, 1]):
        if len(series) >= least_years:
            years, table = series.index.get_level_values(2).to_numpy(), series.to_numpy()
            early, late = np.triu_indices(len(years), 1)
            pairs = (table[late] - table[early]) / (years[late] - years[early])[:, None]
            slopes.append((model, station, len(years), *np.median(pairs, axis=0)))
    return pd.DataFrame(slopes, columns=_COLUMNS)


def slope_agreement(slopes: pd.DataFrame) -> tuple[float, float]:
    """The rank correlation of the slopes, and the share whose signs agree."""
    observed, predicted = slopes.observed_slope, slopes.predicted_slope
    correlation = observed.rank().corr(predicted.rank()) if predicted.nunique() > 1 else 0.0
    return float(correlation), float(np.mean(np.sign(observed) == np.sign(predicted)))
