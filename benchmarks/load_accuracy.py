"""The methods of loads on rivers with daily samples, thinned to one a month.

`TRACESCAPE_DATA=FOLDER python -m benchmarks.load_accuracy` prints the tables in docs/loads.md.
The folder holds the NCWQR's files in loads/ncwqr, and the Maumee's daily flow in loads/nwis.
"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tracescape.core.arguments import validated
from tracescape.core.seeds import derive_seed
from tracescape.core.time import Time
from tracescape.loads.estimation import DRAWS, estimate_record
from tracescape.loads.methods.settings import LoadModels
from tracescape.loads.metrics import annual_scores
from tracescape.loads.reading import read_river
from tracescape.loads.settings import River
from tracescape.loads.totals import interval
from tracescape.loads.years import water_years

YEAR_START, MAX_GAP_DAYS, LEAST_DAYS = 10, 7, 90
SUBSTANCES = {
    "Nitrate": ("NO23", "mg/L as N"),
    "Total phosphorus": ("TP", "mg/L as P"),
    "Sediment": ("TSS", "mg/L"),
}
LARGE = ["Cuyahoga", "Maumee", "Muskingum", "Raisin", "Sandusky"]
# Each river's first and last water year.
RECORDS = {
    "nine": {
        **dict.fromkeys([*LARGE, "Vermillion"], (1998, 2012)),
        **dict.fromkeys(["Chickasaw", "Lost", "Portage"], (2011, 2022)),
    },
    "later": dict.fromkeys(LARGE, (2013, 2022)),
}


def read(data, river, years, substance):
    parameter, unit = SUBSTANCES[substance]
    samples = {"path": f"{data}/loads/ncwqr/{river}.csv", "format": "ncwqr", "parameter": parameter}
    gauge = {
        "path": f"{data}/loads/nwis/MaumeeWatervilleDailyQ1975to2019.csv",
        "columns": {"time": "Date", "value": "Q_cfs"},
        "unit": "ft3/s",
    }
    first, last = years
    is_gauged = river == "Maumee" and last < 2019
    settings = River(samples=samples, discharge=gauge if is_gauged else None)
    time = Time(start=f"{first - 1}-10", end=f"{last}-09")
    return read_river(river.lower(), settings, unit, time, YEAR_START, MAX_GAP_DAYS).record


def thinned_years(record, method, seed):
    """The load in each water year, over the days that the full record samples."""
    dates = record.dates[record.day]
    order = np.random.default_rng(seed).permutation(len(dates))
    _, chosen = np.unique(dates[order].astype("datetime64[M]"), return_index=True)
    thinned = record.with_samples(np.sort(order[chosen]))
    _, first, days = np.unique(
        water_years(dates, YEAR_START), return_index=True, return_counts=True
    )

    def loads(concentration):
        totals = np.add.reduceat(concentration * record.net_flow[record.day], first, axis=-1)
        return totals[..., days >= LEAST_DAYS]

    estimate = estimate_record(method, thinned, seed, DRAWS)
    predicted = loads(estimate.concentration[record.day])
    lower, upper = interval(predicted, loads(estimate.draws[:, record.day]))
    observed = loads(record.observed)
    return pd.DataFrame(
        {"observed": observed, "predicted": predicted, "lower": lower, "upper": upper}
    )


def print_table(years, keys):
    print("\n| | Error, % | Bias, % | Years inside the 90% interval, % |\n|---|--:|--:|--:|")
    for key, part in years.groupby(keys, sort=False):
        scores = annual_scores(part)
        error, bias = scores["mean_absolute_percent_error"], scores["percent_bias"]
        print(f"| {', '.join(key)} | {error:.1f} | {bias:+.1f} | {100 * scores['coverage']:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thinnings", type=int, default=3)
    parser.add_argument("--methods", nargs="+", default=["auto", "wrtds_k"])
    parser.add_argument("--records", choices=RECORDS, default="nine")
    arguments = parser.parse_args()
    if "TRACESCAPE_DATA" not in os.environ:
        parser.error("set TRACESCAPE_DATA to the folder that holds loads/ncwqr")
    data = Path(os.environ["TRACESCAPE_DATA"]).resolve()
    methods = validated(LoadModels, arguments.methods, "--methods")
    tables = []
    with threadpool_limits(1):
        for substance, (river, span) in product(SUBSTANCES, RECORDS[arguments.records].items()):
            record = read(data, river, span, substance)
            for name, repeat in product(methods, range(arguments.thinnings)):
                seed = derive_seed(0, river, substance, repeat)
                years = thinned_years(record, methods[name], seed)
                tables.append(years.assign(substance=substance, river=river, method=name))
    years = pd.concat(tables)
    print_table(years, ["substance", "method"])
    print_table(years, ["substance", "river", "method"])


if __name__ == "__main__":
    main()
