"""Maps from halves of the stations, for `stability`."""

from collections.abc import Sequence

import numpy as np

from tracescape.folds.block import Block
from tracescape.folds.samples import Samples
from tracescape.grids.grid import Grid
from tracescape.grids.layer import Layer
from tracescape.maps.cube import VALUES_AT_ONCE
from tracescape.models.fitting import Scorer
from tracescape.parallel import chunks
from tracescape.periods import Dates, year_of
from tracescape.seeds import derive_seed
from tracescape.trends.stability import Halves, annual_anomalies

PAIRS = 8


def map_halves(
    scorer: Scorer,
    samples: Samples,
    layers: Sequence[Layer],
    grid: Grid,
    times: Dates,
    seed: int,
    threads: int,
) -> Halves:
    """They do not depend on the trend's settings, so they force no refit."""
    result = np.empty((PAIRS, len(np.unique(year_of(times))), len(grid)), np.float32)
    for pair in range(PAIRS):
        halves = [
            sketch for sketch, _ in scorer.held_out(samples, 2, derive_seed(seed, pair), threads)
        ]
        for cells in chunks(len(grid), VALUES_AT_ONCE // len(times)):
            block = Block.of_cells(layers, grid, cells, times)
            one, other = (half.scores(block, threads) for half in halves)
            result[pair, :, cells] = annual_anomalies((one - other).T / 2, times)
    return Halves(scorer.transform, result)
