"""Ranks, and the variance of Kendall's S under each method.

Tables are series × season × step, with NaN in their gaps.
"""

import numpy as np
from numpy.typing import NDArray

from tracescape.core.kernels import kernel

Floats = NDArray[np.float64]
Ranks = NDArray[np.float32]


def rank(tables: Floats) -> tuple[Ranks, NDArray[np.int64], Floats]:
    """Each value's centred rank in its season, and each series' tied pairs and variance.

    A centred rank is the number of smaller values less the number of larger ones. The variance is
    that for independent values.
    """
    # numpy's vectorised sort gives up on NaN.
    return _rank_in_order(tables, np.argsort(np.fmin(tables, np.inf)))


@kernel()
def _rank_in_order(
    tables: Floats, order: NDArray[np.intp]
) -> tuple[Ranks, NDArray[np.int64], Floats]:
    ranks = np.full(tables.shape, np.nan, np.float32)
    tied_pairs, variance = np.zeros(len(tables), np.int64), np.zeros(len(tables))
    for row in range(len(tables)):
        total = 0
        for season in range(tables.shape[1]):
            values, ascending = tables[row, season], order[row, season]
            n = len(values)
            while n and np.isnan(values[ascending[n - 1]]):
                n -= 1
            total += n * (n - 1) * (2 * n + 5)
            start = 0
            for end in range(1, n + 1):
                if end == n or values[ascending[end]] != values[ascending[start]]:
                    for i in range(start, end):
                        ranks[row, season, ascending[i]] = start - (n - end)
                    tied, start = end - start, end
                    if tied > 1:
                        tied_pairs[row] += tied * (tied - 1) // 2
                        total -= tied * (tied - 1) * (2 * tied + 5)
        variance[row] = total / 18
    return ranks, tied_pairs, variance


def hirsch_slack_variance(ranks: Ranks) -> Floats:
    """The sum of all covariances between seasons (Hirsch and Slack, 1984).

    The paper's sum over pairs of seasons factors into squares of sums over seasons. A gap has the
    mid-rank, which is 0 when centred, and adds no sign.
    """
    by_year = np.nan_to_num(ranks).sum(axis=1, dtype=np.float64)
    # With the series last, the innermost loop is long enough to vectorise.
    concordance = _squared_sign_sums(np.ascontiguousarray(ranks.T))
    return (concordance + (by_year**2).sum(axis=1)) / 3


@kernel()
def _squared_sign_sums(ranks: Ranks) -> Floats:
    years, seasons, size = ranks.shape
    total, signs = np.zeros(size), np.zeros(size, np.int32)
    for later in range(years):
        for earlier in range(later):
            for season in range(seasons):
                for row in range(size):
                    change = ranks[later, season, row] - ranks[earlier, season, row]
                    signs[row] += (change > 0) - (change < 0)
            for row in range(size):
                total[row] += signs[row] ** 2
                signs[row] = 0
    return total


def hamed_rao_factor(tables: Floats, slope: Floats, critical: float) -> Floats:
    """What autocorrelation multiplies the variance by (Hamed and Rao, 1998), for one season.

    Lags count where the detrended ranks' correlation exceeds `critical` standard errors.
    """
    ranks, _, _ = rank(_close_gaps_and_detrend(tables, slope))
    steps = tables.shape[2]
    length = _fast_length(2 * steps)
    present = ~np.isnan(ranks[:, 0])
    padded = np.zeros((len(tables), length))
    np.copyto(padded[:, :steps], ranks[:, 0], where=present)
    spectrum = np.fft.rfft(padded)
    spectrum *= spectrum.conj()
    return _weigh_lags(np.fft.irfft(spectrum, length), present.sum(axis=1), critical)


def _fast_length(least: int) -> int:
    """A power of two times 1, 3, 5 or 9. The FFT is slow on large prime factors."""
    return min(odd << ((least - 1) // odd).bit_length() for odd in (1, 3, 5, 9))


@kernel()
def _close_gaps_and_detrend(tables: Floats, slope: Floats) -> Floats:
    """Gaps are closed before the trend is taken out, as in pymannkendall."""
    residuals = np.full(tables.shape, np.nan)
    for row in range(len(tables)):
        n = 0
        for value in tables[row, 0]:
            if not np.isnan(value):
                residuals[row, 0, n] = value - (n + 1) * slope[row]
                n += 1
    return residuals


@kernel(error_model="numpy")
def _weigh_lags(products: Floats, sizes: NDArray[np.intp], critical: float) -> Floats:
    factor = np.ones(len(sizes))
    for row, n in enumerate(sizes):
        # Sums of products of centred ranks are whole, so rounding removes the FFT's error.
        squares, weighted = np.rint(products[row, 0]), 0.0
        noise = squares * critical / np.sqrt(n)
        for lag in range(1, n - 2):
            product = np.rint(products[row, lag])
            if abs(product) > noise:
                weighted += product * (n - lag) * (n - lag - 1) * (n - lag - 2)
        estimate = 1 + 2 * weighted / (squares * n * (n - 1) * (n - 2))
        if estimate > 0:  # negative correlations can outweigh the 1, and a straight line gives NaN
            factor[row] = estimate
    return factor
