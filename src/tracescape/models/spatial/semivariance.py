"""The empirical variogram of a field, beside the fitted one, for the report."""

from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from tracescape.models.spatial.fields import SiteField

_MOST_SITES, _NEAREST, _BINS, _LEAST_PAIRS = 600, 8, 14, 10


def semivariances(field: SiteField) -> list[dict[str, float]]:
    """By distance, over pairs at random and pairs of neighbours. The fitted values are those of the
    same pairs, so they allow for direction, height and the records' noise."""
    count, covariance = len(field.values), field.variogram.covariance
    some = np.random.default_rng(0).permutation(count)[:_MOST_SITES]
    ranks = np.arange(2, min(_NEAREST, count) + 2)[: count - 1]
    if not len(ranks):
        return []
    near = KDTree(field.places[:, :3]).query(field.places[some, :3], ranks)[1]
    one, other = (some[side] for side in np.triu_indices(len(some), 1))
    one, other = np.append(one, np.repeat(some, len(ranks))), np.append(other, near)
    km = np.linalg.norm(field.places[one, :3] - field.places[other, :3], axis=1).clip(min=1e-4)
    sites = field.variogram.geometry.apply(field.places)
    shared = covariance.at(np.linalg.norm(sites[one] - sites[other], axis=1))
    fitted = (
        covariance.nugget + covariance.sill - shared + (field.noise[one] + field.noise[other]) / 2
    )
    observed = (field.values[one] - field.values[other]) ** 2 / 2
    edges = np.geomspace(np.quantile(km, 0.001), km.max() * 0.6 + 1e-3, _BINS + 1)
    bins = [(km >= low) & (km < high) for low, high in pairwise(edges)]
    return [
        {
            "km": float(km[pairs].mean()),
            "pairs": int(pairs.sum()),
            "observed": float(observed[pairs].mean()),
            "fitted": float(fitted[pairs].mean()),
        }
        for pairs in bins
        if pairs.sum() >= _LEAST_PAIRS
    ]
