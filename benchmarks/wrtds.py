"""WRTDS with flow normalisation, against a plain loop of scipy fits."""

import numpy as np
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import log_ndtr

from benchmarks.timing import Result, timed
from tracescape.loads.methods import wrtds
from tracescape.loads.methods.settings import WrtdsSettings
from tracescape.loads.record import Record

SETTINGS = WrtdsSettings(type="wrtds")


def run(quick: bool) -> list[Result]:
    return [compare(river(), 60 if quick else 300)]


def river(years=32, samples=600):
    """The Choptank's size, with the lowest 1% of samples censored."""
    rng = np.random.default_rng(0)
    dates = np.datetime64("1979-10-01") + np.arange(round(years * 365.25))
    time = np.arange(len(dates)) / 365.25
    log_flow = lfilter([0.3], [1, -0.95], rng.normal(size=len(dates))) - np.cos(2 * np.pi * time)
    mean = 0.01 * time - 0.2 * log_flow - 0.05 * log_flow**2 + 0.2 * np.sin(2 * np.pi * time)
    day = np.sort(rng.choice(len(dates), samples, replace=False))
    value = np.exp(mean[day] + 0.3 * rng.normal(size=samples))
    limit = np.percentile(value, 1)
    return Record(dates, np.exp(log_flow), day, value.clip(min=limit), value < limit)


def compare(record, sample):
    surface = wrtds.fit_surface(SETTINGS, record)  # also compiles, or loads the cache
    our_seconds, _ = timed(lambda: wrtds.estimate(SETTINGS, record, 0))
    # At usual flows, since only ours holds its surface where no sample supports it.
    low, high = np.quantile(np.log(record.flow), [0.25, 0.75])
    is_usual = (low < surface.log_flows) & (surface.log_flows < high)
    usual = np.flatnonzero(np.broadcast_to(is_usual, surface.mean.shape))
    nodes = np.random.default_rng(0).choice(usual, sample, replace=False)
    step, level = np.unravel_index(nodes, surface.mean.shape)
    peer = Peer(record)
    places = list(zip(surface.years[step], surface.log_flows[level], strict=True))
    peer_seconds, theirs = timed(lambda: [peer.fit(*place) for place in places])
    peer_seconds *= surface.mean.size / sample

    ours = np.column_stack([surface.mean[step, level], surface.sigma[step, level]])
    difference = float(np.abs(ours - theirs).max())
    assert difference < 1e-3, f"WRTDS differs from scipy's fits by {difference}"
    assert our_seconds < peer_seconds / 10, "WRTDS takes over a tenth of the time of scipy's fits"
    return Result(
        work=f"Flow-normalised WRTDS, {len(record.dates):,} days, {len(record.day)} samples",
        peer="a loop of scipy fits",
        peer_seconds=peer_seconds,
        our_seconds=our_seconds,
        largest_difference=difference,
        note=f"peer timed on {sample} of {surface.mean.size:,} nodes and scaled; "
        "only ours includes the daily values and their normalisation",
    )


class Peer:
    """One node at a time, with EGRET's default windows."""

    def __init__(self, record):
        self.time, self.flow = record.years[record.day], np.log(record.flow[record.day])
        self.y, self.censored = np.log(record.value), record.censored
        first, last = record.dates[record.day[[0, -1]]].tolist()
        self.start = first.year + (first.month >= 10) - 0.25  # of the sampled water years
        self.end = last.year + (last.month >= 10) + 0.75

    def weights(self, year, log_flow):
        apart = np.abs(self.time - year)
        distances = np.array([apart, np.abs(self.flow - log_flow), np.abs(apart - apart.round())])
        widths = np.array([max(7, 14 - min(year - self.start, self.end - year)), 2, 0.5])
        while True:
            weights = ((1 - (distances / widths[:, None]) ** 3).clip(min=0) ** 3).prod(axis=0)
            if np.count_nonzero(weights) >= 100 and np.count_nonzero(weights[~self.censored]) >= 50:
                return weights
            widths[:2] *= 1.1

    def fit(self, year, log_flow):
        """The mean and standard deviation of log concentration, by BFGS from least squares."""
        weights = self.weights(year, log_flow)
        kept = weights > 0
        weights, y, censored = weights[kept] / weights.sum(), self.y[kept], self.censored[kept]
        time, flow = self.time[kept] - year, self.flow[kept] - log_flow
        angle = 2 * np.pi * time
        # Every term but the first is zero at the node.
        x = np.column_stack([np.ones(len(y)), time, flow, np.sin(angle), np.cos(angle) - 1])

        def loss(p):
            z = (y - x @ p[:-1]) / np.exp(p[-1])
            terms = -(z**2) / 2 - p[-1]
            terms[censored] = log_ndtr(z[censored])
            return -weights @ terms

        start = np.linalg.lstsq(x * weights[:, None] ** 0.5, y * weights**0.5)[0]
        best = minimize(loss, [*start, np.log(weights @ (y - x @ start) ** 2) / 2]).x
        return best[0], np.exp(best[-1])
