"""What the true daily series might have been, for a method that is a plain regression.

A draw is one refit on resampled samples, which carries the error of the fit, plus noise like the
residuals, times the errors of shape that all refits share.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.signal import lfilter

from tracescape.loads.record import Record

FITS = 25  # refits that the draws share
_MEMORIES = np.array([3, 30, 300])  # days
# The sizes of the errors in a regression's form. They make intervals hold on thinned daily records.
_BEND, _DRIFT = 0.3, 0.4
_FLOOD = 0.75  # the quantile of the sampled flows above which the relation to flow may bend


def bias_factor(record: Record, concentration: NDArray) -> float:
    """What makes a fit carry the samples' own load. Fits of logarithms can be far from 1."""
    flow = record.flow[record.day]
    fitted = flow @ concentration[record.day]
    return float(flow @ record.observed / fitted) if fitted > 0 else 1.0


def residual_draws(
    record: Record, concentration: NDArray, fits: NDArray, count: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """The `fits` (fit × day) in turn, plus noise with the size and memory of the residuals.

    Residuals are of the square root, where neither the lowest readings nor the highest rule.
    """
    residuals = np.full(len(concentration), np.nan)
    residuals[record.day] = np.sqrt(record.observed) - np.sqrt(concentration[record.day])
    size = _size_by_flow(record, residuals[record.day])
    variances = _variances(residuals / size)
    noise = np.zeros((count, len(concentration)), np.float32)
    for variance, memory in zip(variances, _MEMORIES, strict=True):
        noise += np.sqrt(variance) * _red_noise(noise.shape, memory, random)
    noise *= size
    centres = fits.astype(np.float32)[np.arange(count) % len(fits)]
    drawn = (np.sqrt(centres) + noise).clip(min=0) ** 2
    # Squaring adds the noise's variance, which the fits hold already.
    drawn *= centres.mean(axis=0) / drawn.mean(axis=0).clip(min=1e-30)
    return drawn * shape_errors(record, concentration, count, random)


def shape_errors(
    record: Record, concentration: NDArray, count: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Factors (draw × day) for what a regression's form gets wrong, which refitting cannot show.

    The relation to flow may bend among the floods that few samples reach, and whole years may lie
    off it. Both errors grow with the scatter of the samples about the fit, but the bend only as
    its square root: samples that fit closely are mostly of low flow, and vouch little for floods.
    """
    flow, fitted = record.flow[record.day], concentration[record.day]
    squares = (np.sqrt(record.observed) - np.sqrt(fitted)) ** 2
    scatter = min(2 * np.sqrt(flow @ squares / max(flow @ record.observed, 1e-30)), 1)
    flood = np.log((record.flow / np.quantile(flow, _FLOOD)).clip(1, 20))
    bends = random.standard_normal((count, 1), np.float32) * flood.astype(np.float32)
    drifts = _red_noise(bends.shape, _MEMORIES[-1], random)
    return np.exp(_BEND * np.sqrt(scatter) * bends + _DRIFT * scatter * drifts).astype(np.float32)


def _red_noise(shape: tuple[int, ...], memory: float, random: np.random.Generator) -> NDArray:
    """Series with a variance of one, which forget their past in so many days."""
    kept = np.exp(-1 / memory)
    shocks = random.standard_normal(shape, np.float32)
    shocks[:, 1:] *= np.sqrt(1 - kept**2)
    return lfilter(np.ones(1, np.float32), np.array([1, -kept], np.float32), shocks)


def _size_by_flow(record: Record, residuals: NDArray) -> NDArray:
    """Each day's typical residual, from the samples at similar flows. Floods scatter the most."""
    log_flow = np.log(np.where(record.flowing, record.flow, np.nan))
    sampled = log_flow[record.day]
    levels = np.linspace(sampled.min(), sampled.max(), 20)
    width = max(sampled.std() / 2, 1e-6)
    weights = np.exp(-(((levels[:, None] - sampled) / width) ** 2) / 2)
    # The record's own variance counts as one more sample, for flows that have few.
    variance = (weights @ residuals**2 + np.mean(residuals**2)) / (weights.sum(axis=1) + 1)
    return np.interp(log_flow, levels, np.sqrt(variance).clip(min=1e-12))


def _variances(residuals: NDArray) -> NDArray:
    """How much of the residuals' variance has each memory, by least squares on their products."""
    lags = np.arange(min(730, len(residuals)))

    def lagged_products(series: NDArray) -> NDArray:
        return np.array([series[lag:] @ series[: len(series) - lag] for lag in lags])

    pairs = lagged_products((~np.isnan(residuals)).astype(float))
    products = lagged_products(np.nan_to_num(residuals))
    weights = np.sqrt(pairs / (lags + 1))
    design = np.exp(-lags[:, None] / _MEMORIES)
    return nnls(design * weights[:, None], products / pairs.clip(min=1) * weights)[0]
