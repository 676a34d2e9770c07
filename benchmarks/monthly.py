"""A forest for each of 120 months, fitted and mapped, beside a plain scikit-learn loop."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.synthetic import TIMES, paper_layers
from benchmarks.timing import Result, timed
from tracescape.core.block import Block
from tracescape.core.samples import Samples
from tracescape.core.target import Target
from tracescape.grids.area import study_grid
from tracescape.grids.settings import GridSettings
from tracescape.pipeline.models import StudyModel
from tracescape.study.models import ForestSettings


def run(quick):
    random, times = np.random.default_rng(0), TIMES[: 3 if quick else 48]
    grid = study_grid(GridSettings(resolution=0.5, bounds=(0, 35, 35, 60)))
    layers = paper_layers(grid, random)[4:15]
    cell, time = (
        np.repeat(random.choice(len(grid), 130, replace=False), len(times)),
        np.tile(times, 130),
    )
    x = np.column_stack([layer.at(cell, time) for layer in layers])
    y = x[:, [0, 4, 8]].sum(axis=1) + random.normal(0, 0.5, len(x))
    names, label = tuple(map(str, range(len(layers)))), cell.astype(str)
    samples = Samples(names, {}, x, y, label, cell, grid.lat[cell], grid.lon[cell], time, label)
    settings = ForestSettings(type="rf_monthly", trees=200, mtry=4, node_size=5)
    unfitted = StudyModel(settings, Target(name="y", unit="1"), samples)
    block = Block.of_cells(layers, grid, slice(None), times)

    def plain_loop():
        forest = RandomForestRegressor(200, max_features=4, min_samples_split=5, random_state=0)
        return np.column_stack(
            [
                forest.fit(x[time == t], y[time == t]).predict(block.periods(np.array([i])).table())
                for i, t in enumerate(times)
            ]
        )

    unfitted.model(times[:1]).fit(samples).predict_block(block.places(slice(2)))
    ours, predicted = timed(lambda: unfitted.model().fit(samples).predict_block(block), 1)
    peer, expected = timed(plain_loop, 1)
    r = np.corrcoef(predicted.ravel(), expected.ravel())[0, 1]
    note = f"other random draws, so r = {r:.3f}"
    work = f"{len(times)} monthly forests of 200 trees, 130 stations, {len(grid):,} cells"
    difference = np.abs(predicted - expected).max()
    return [Result(work, "scikit-learn, in a loop", peer, ours, difference, note, r > 0.99)]
