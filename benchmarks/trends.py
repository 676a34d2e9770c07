"""Trend maps, against pymannkendall cell by cell."""

import numpy as np
import pymannkendall
from scipy.signal import lfilter

from benchmarks.timing import Result, timed
from tracescape.trends.mann_kendall import trend_test

MONTHS = 288
# Each method's peer, and what turns the peer's slope into one per year.
PEERS = {
    "original": (pymannkendall.original_test, 12),
    "seasonal": (pymannkendall.seasonal_test, 1),
    "hamed_rao": (pymannkendall.hamed_rao_modification_test, 12),
    "hirsch_slack": (pymannkendall.correlated_seasonal_test, 1),
}


def run(quick: bool) -> list[Result]:
    cells, sample = (2_000, 20) if quick else (20_000, 100)
    series = monthly_series(cells)
    return [compare(method, series, sample) for method in PEERS]


def monthly_series(cells):
    """A seasonal cycle, a trend and red noise. Every other cell has ties, as a forest's maps do."""
    rng, steps = np.random.default_rng(0), np.arange(MONTHS)
    noise = lfilter([1], [1, -0.5], rng.normal(size=(cells, MONTHS)))
    series = np.sin(steps * np.pi / 6) + rng.normal(size=(cells, 1)) * steps / MONTHS + noise
    series[::2] = series[::2].round(1)
    return series.astype(np.float32)


def compare(method, series, sample):
    peer, steps_per_year = PEERS[method]
    times = (np.datetime64("2000-01") + np.arange(MONTHS)).astype("datetime64[D]")
    trend_test(series[:1], times, method)  # compiles, or loads the cache
    our_seconds, ours = timed(lambda: trend_test(series, times, method))
    with np.errstate(invalid="ignore"):
        peer_seconds, answers = timed(lambda: [peer(cell) for cell in series[:sample]])

    theirs = np.array([(cell.slope * steps_per_year, cell.Tau, cell.p) for cell in answers])
    found = np.column_stack([ours[name][:sample] for name in ("slope", "tau", "p")])
    # pymannkendall has no p where Hamed-Rao's variance goes negative.
    difference = float(np.abs(found - theirs)[~np.isnan(theirs)].max())
    assert difference < 1e-9, f"{method} differs from pymannkendall by {difference}"
    return Result(
        work=f"Mann-Kendall ({method}), {len(series):,} cells × {MONTHS} months",
        peer="pymannkendall",
        peer_seconds=peer_seconds * len(series) / sample,
        our_seconds=our_seconds,
        largest_difference=difference,
        note=f"peer timed on {sample} cells and scaled; only ours gives the slope's interval",
    )
