"""The block bootstrap of Hirsch, Archfield and De Cicco (2015)."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from tracescape.core.errors import UserError
from tracescape.loads.record import Record

BLOCK_DAYS = 200
_LEAST_BLOCKS = 8  # a short record takes shorter blocks, or all its resamples would be alike
_TRIES = 100  # for each fit that is wanted


def resampled(record: Record, random: np.random.Generator) -> Record:
    """As many samples, drawn in runs of days so that neighbours' likeness is kept. A day may
    then have several."""
    day = record.day
    sampled_span = np.diff(day).clip(max=BLOCK_DAYS).sum()
    length = int(np.clip(sampled_span // _LEAST_BLOCKS, 1, BLOCK_DAYS))
    rows: list[int] = []
    while len(rows) < len(day):
        start = random.integers(day[0] - length + 1, day[-1] + 1)
        rows += range(*day.searchsorted([start, start + length]))
    return record.with_samples(np.sort(rows[: len(day)]))


def refits[Fit](
    fit: Callable[[Record], Fit], record: Record, count: int, random: np.random.Generator
) -> Iterator[Fit]:
    """Fits to so many resamples. A resample that is too poor to fit is drawn again."""
    for _ in range(count):
        for _ in range(_TRIES):
            with suppress(UserError):
                yield fit(resampled(record, random))
                break
        else:
            raise UserError("The samples above detection are too few to give an interval.")
