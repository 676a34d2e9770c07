"""WRTDS-K (Zhang and Hirsch 2019): residuals are a standard normal AR(1) series, tied to samples.

As in EGRET, a censored sample's residual is a standard normal cut off at its limit, whatever the
samples beside it read.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.special import log_ndtr, ndtri_exp

from tracescape.loads.methods.censored import Floats
from tracescape.loads.record import Record


class Residuals:
    """`record` has positive values; `mean` and `sigma` describe each day's log concentration."""

    def __init__(self, record: Record, mean: Floats, sigma: Floats, rho: float) -> None:
        self.record, self.mean, self.sigma, self.rho = record, mean, sigma, rho
        day, days = record.day, np.arange(len(mean))
        self.known = (np.log(record.value) - mean[day]) / sigma[day]

        # The series is Markov, so a day depends only on the samples on either side of it.
        following = np.searchsorted(day, days, side="right")
        before, after = (following - 1).clip(min=0), following.clip(max=len(day) - 1)
        back = np.where(following > 0, rho ** np.abs(days - day[before]), 0)
        ahead = np.where(following < len(day), rho ** np.abs(day[after] - days), 0)
        shared = 1 - (back * ahead) ** 2
        self.neighbours = (
            (before, back * (1 - ahead**2) / shared),
            (after, ahead * (1 - back**2) / shared),
        )
        self.variance = (1 - back**2) * (1 - ahead**2) / shared

    def expected_concentration(self) -> Floats:
        """What EGRET's average of random series tends to."""
        log = self.mean + self.sigma**2 * self.variance / 2
        for sample, share in self.neighbours:
            known, power = self.known[sample], self.sigma * share
            term, cut = power * known, self.record.censored[sample]
            # The moment generating function of a truncated normal.
            term[cut] = (
                power[cut] ** 2 / 2 + log_ndtr(known[cut] - power[cut]) - log_ndtr(known[cut])
            )
            log += term
        return np.exp(log)

    def draw_concentrations(self, draws: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """Free series, each then bent to pass through the samples."""
        cut = self.record.censored
        log_share_below = log_ndtr(self.known[cut])
        series = np.empty((draws, len(self.mean)), np.float32)
        for row in series:
            shocks = rng.standard_normal(len(row))
            shocks[1:] *= np.sqrt(1 - self.rho**2)
            free = lfilter([1], [1, -self.rho], shocks)
            known = self.known.copy()
            known[cut] = ndtri_exp(log_share_below - rng.standard_exponential(cut.sum()))
            miss = known - free[self.record.day]
            for sample, share in self.neighbours:
                free += share * miss[sample]
            row[:] = np.exp(self.mean + self.sigma * free)
        return series
