"""Marginal response curves: predictions at the stations, smoothed against one predictor."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.stats import rankdata

from tracescape.core.samples import Samples
from tracescape.core.transform import spans_decades

_BINS, _RESAMPLES, _LEAST_KNOTS = 40, 200, 5
_STIFFNESS = 1e-4  # about five degrees of freedom, with knots and weights that each span 1


def response_curves(
    samples: Samples,
    predicted: NDArray,
    ranked: list[str],
    count: int,
    logarithmic: bool,
    seed: int,
) -> pd.DataFrame:
    """For the leading numeric predictors. A transformed target's response is its natural
    logarithm."""
    scale, response = ("log", np.log(predicted)) if logarithmic else ("original", predicted)
    by_name = dict(zip(samples.names, samples.x.T, strict=True))
    numeric = [
        n
        for n in ranked
        if n in by_name and samples.kinds.get(n) != "categorical" and not np.isnan(by_name[n]).all()
    ]
    curves = [
        response_curve(by_name[name], response, samples.site, seed).assign(
            predictor=name, scale=scale
        )
        for name in numeric[:count]
    ]
    columns = ["predictor", "scale", "x", "response", "lower", "upper"]
    return pd.concat(curves)[columns] if curves else pd.DataFrame(columns=columns)


def response_curve(x: NDArray, response: NDArray, site: NDArray, seed: int) -> pd.DataFrame:
    """A cubic smoothing spline through bins of equal count, with a 95% band from resampling sites.

    Rows of one site are not independent, so resampling rows would give far too narrow a band.
    """
    known = ~np.isnan(x)
    x, response, site = x[known], response[known], np.unique(site[known], return_inverse=True)[1]
    part = np.unique(((rankdata(x) - 0.5) / len(x) * _BINS).astype(int), return_inverse=True)[1]
    counts, sums = np.zeros((2, site.max() + 1, part.max() + 1))
    np.add.at(counts, (site, part), 1)
    np.add.at(sums, (site, part), response)
    position = pd.Series(x, dtype=float).groupby(part).median().to_numpy()
    knots = np.log(position) if spans_decades(position) else position
    knots = (knots - knots[0]) / (np.ptp(knots) or 1) + np.arange(len(knots)) * 1e-3

    sites = len(counts)
    draws = np.random.default_rng(seed).multinomial(sites, np.full(sites, 1 / sites), _RESAMPLES)
    draws = np.vstack([np.ones(sites), draws])
    curves = _smoothed(knots, draws @ counts, draws @ sums)
    lower, upper = np.quantile(curves[1:], [0.025, 0.975], axis=0)
    return pd.DataFrame({"x": position, "response": curves[0], "lower": lower, "upper": upper})


def _smoothed(knots: NDArray, counts: NDArray, sums: NDArray) -> NDArray:
    """`[curve, knot]`: cubic smoothing splines through the means, all solved at once."""
    is_spline = np.count_nonzero(counts, axis=1) >= _LEAST_KNOTS
    curves = np.empty(counts.shape)
    for row in np.flatnonzero(~is_spline):
        seen = counts[row] > 0
        curves[row] = np.interp(knots, knots[seen], sums[row, seen] / counts[row, seen])
    if is_spline.any():
        # A natural spline's roughness is its values times the jumps of its third derivative.
        each = np.eye(len(knots))
        third = 6 * CubicSpline(knots, each, bc_type="natural").c[0]
        roughness = np.diff(third, axis=0, prepend=0, append=0)
        counts, sums = counts[is_spline, :, None], sums[is_spline, :, None]
        penalty = _STIFFNESS * counts.sum(axis=1, keepdims=True) * roughness
        curves[is_spline] = np.linalg.solve(counts * each + penalty, sums)[:, :, 0]
    return curves
