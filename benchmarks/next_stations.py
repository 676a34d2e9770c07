"""Replays the choice of new stations on real data, beside random and farthest places.

Half of the places are kept for scoring. The network starts as a few clusters of the others, and the
rest of those are the candidates. The data are in TRACESCAPE_DATA.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy.spatial.distance import cdist
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

from tracescape import AreaOfApplicability, AutoClassifier, AutoRegressor, read_predictor
from tracescape.core.estimator import fit_copy
from tracescape.core.samples import Response
from tracescape.core.sphere import to_xyz
from tracescape.io.rasters.crs import WGS84, transformer
from tracescape.next_stations.ranking import MapSample, rank_sites
from tracescape.validation.importance import at_held_out_stations

CLUSTERS, IN_A_CLUSTER, NEAR_A_CLUSTER = 4, 25, 0.03  # the last is a share of the places
NEW, RANDOM_CHOICES, MOST_PLACES = 30, 10, 3000
VALLEY_LAYERS = (
    *("MFDTWSpr2000Faunt", "RechargeAnnualmmWolock", "CVHM_TextZone", "AVG_CLAY", "AVG_SILT"),
    *("LateralPosition", "PctCoarseMFUpActLayer", "CAML1990_natural_water", "Ngw_1975"),
)


def heaton_lst(data):
    table = pd.read_csv(data / "benchmarks/heaton-lst.csv.gz")
    return table[["lat", "lon"]], table.value, AutoRegressor()


def central_valley(data):
    folder = data / "groundwater"
    wells = pd.read_csv(folder / "wells.csv").rename(
        columns={"latitude": "lat", "longitude": "lon"}
    )
    wells = wells.drop_duplicates(["lat", "lon"])
    X = wells[["lat", "lon"]].copy()
    for name in VALLEY_LAYERS:
        layer = read_predictor(folder / f"grids/{name}.asc")
        x, y = transformer(WGS84, layer.crs.crs_wkt).transform(*X[["lon", "lat"]].to_numpy().T)
        cells = layer.sel(x=xr.DataArray(x), y=xr.DataArray(y), method="nearest")
        X[name] = cells.where(np.hypot(cells.x - x, cells.y - y) < abs(layer.x[1] - layer.x[0]))
    X = X.dropna().astype({"CVHM_TextZone": "category"})
    return X, wells.above_8_mg_n[X.index], AutoClassifier()


def farthest(places, start, candidates):
    km, chosen = cdist(places[candidates], places[start]).min(axis=1), []
    for _ in range(NEW):
        chosen.append(candidates[km.argmax()])
        km = np.minimum(km, cdist(places[candidates], places[chosen[-1:]])[:, 0])
    return chosen


def replay(X, y, estimator, seed):
    """The root mean squared error at first, and after each way of choosing."""
    random, places = np.random.default_rng(seed), to_xyz(X.lat, X.lon)
    scored, pool = np.array_split(random.permutation(len(X)), 2)
    scored, start = scored[:MOST_PLACES], []
    for centre in random.choice(pool, CLUSTERS):
        nearest = pool[cdist(places[pool], places[[centre]])[:, 0].argsort()]
        start += list(
            random.choice(nearest[: int(NEAR_A_CLUSTER * len(pool))], IN_A_CLUSTER, False)
        )
    start, candidates = np.unique(start), pool[~np.isin(pool, start)][:MOST_PLACES]

    model = estimator.fit(X.iloc[start], y.iloc[start])
    rows = model.schema_.samples(X, y.to_numpy(float))
    if is_classifier(model):
        rows = replace(rows, response=Response.CLASS)
    training, area, weights = rows[start], rows[scored], None
    if rows.names:
        importance = at_held_out_stations(model.model_, training, "none", {}, seed, 1)
        weights = dict(zip(importance.name, importance.importance, strict=True))
    mean = model.predict_block(area.block(), ["prediction"])[0, :, 0]
    ranked = rank_sites(
        model.errors_,
        training,
        AreaOfApplicability(weights).fit(training),
        MapSample(area.block(), np.ones(len(area)), mean, rows.time[:1]),
        rows[candidates].block(),
        NEW,
    )

    def error(new):
        fitted = fit_copy(model.model_, rows[np.append(start, new).astype(int)], 0)
        return np.sqrt(np.mean((fitted.predict(area) - area.y) ** 2))

    at_random = [error(random.choice(candidates, NEW, False)) for _ in range(RANDOM_CHOICES)]
    chosen = error(candidates[ranked.candidate])
    return {
        "at first": error([]),
        "chosen": chosen,
        "farthest": error(farthest(places, start, candidates)),
        "random": np.mean(at_random),
        "random choices beaten": np.sum(chosen < at_random),
    }


if __name__ == "__main__":
    problems = {"heaton-lst": heaton_lst, "central-valley": central_valley}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=problems)
    parser.add_argument("--replays", type=int, default=30)
    options = parser.parse_args()
    problem = problems[options.problem](Path(os.environ["TRACESCAPE_DATA"]))
    with threadpool_limits(1):
        scores = pd.DataFrame([replay(*problem, seed) for seed in range(options.replays)])
    print(scores.agg(["mean", "sem"]).round(4).to_string())
    print("Replays that beat 9 of 10 random choices:", (scores["random choices beaten"] >= 9).sum())
    print("Replays that beat the farthest places:", (scores.chosen <= scores.farthest).sum())
