"""How often a method finds a change in synthetic rivers whose flow trends and whose chemistry
does not.

`python -m benchmarks.load_false_trends METHOD` prints the figures in docs/loads.md.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tracescape import estimate_loads

YEARS = (8, 12, 16)
PERSISTENCE = (0, 0.9, 0.97, 0.9)  # of the concentration's noise, from one day to the next
DAYS_BETWEEN_SAMPLES = (30, 21)
SPIN_UP = 500  # days


def river(number):
    """Its samples and its daily flow."""
    random, years = np.random.default_rng(1000 + number), YEARS[number % len(YEARS)]
    dates = pd.date_range("2000-10-01", f"{2000 + years}-09-30")
    time = np.arange(len(dates)) / 365.25

    def noise(persistence):
        shocks = random.normal(size=len(dates) + SPIN_UP)
        return lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks)[SPIN_UP:]

    log_flow = 0.8 * noise(0.95) + 0.5 * np.cos(2 * np.pi * time)
    log_flow += random.choice([-0.7, 0.7]) * (time / years - 0.5)
    log_value = random.choice([-0.3, 0.4]) * log_flow + 0.3 * np.sin(2 * np.pi * time)
    log_value += 0.3 * noise(PERSISTENCE[number % len(PERSISTENCE)])
    samples = pd.Series(np.exp(log_value), dates)[5 :: DAYS_BETWEEN_SAMPLES[number // 12 % 2]]
    return samples, pd.Series(np.exp(log_flow + 2), dates)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["auto", "wrtds"])
    parser.add_argument("--rivers", type=int, default=60)
    arguments = parser.parse_args()
    changes = pd.concat(
        estimate_loads(*river(number), models=arguments.method, seed=1000 + number).changes
        for number in range(arguments.rivers)
    )
    excludes_zero = (changes.lower > 0) | (changes.upper < 0)
    for quantity, count in excludes_zero.groupby(changes.quantity).sum().items():
        print(f"{quantity}: {count} of {arguments.rivers} intervals exclude zero")


if __name__ == "__main__":
    main()
