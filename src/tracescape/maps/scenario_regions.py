"""A scenario's difference by region, and how much it depends on the stations.

The map's own error is in both maps, and largely cancels. What is left is the doubt in the response
that the model has learned, which a jackknife over groups of neighbouring stations measures.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from tracescape.core.block import Block
from tracescape.core.estimator import fit_copy
from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.parallel import chunks
from tracescape.core.samples import Samples
from tracescape.core.seeds import derive_seed
from tracescape.grids.zones import Zone
from tracescape.maps.cube import VALUES_AT_ONCE
from tracescape.maps.model_map import Dissimilarity, ModelMap
from tracescape.maps.regional_table import regional_means
from tracescape.maps.summaries import summarise, weighted_means, yearly_weights
from tracescape.maps.zone_samples import ZoneSample
from tracescape.model_selection.splitters import ClusterKFold
from tracescape.models.base import Model
from tracescape.uncertainty.calibration import LEVEL

_GROUPS = 8
_CELLS_IN_ALL, _LEAST_CELLS, _WHOLE_CELLS = 1000, 2, 300


@dataclass(frozen=True)
class ScenarioMaps:
    base: ModelMap
    other: ModelMap
    base_layers: Sequence[Layer]
    other_layers: Sequence[Layer]
    dissimilarity: Dissimilarity  # of the scenario
    grid: Grid

    def table(
        self, whole: Zone, regions: Sequence[Zone], model: Model, samples: Samples, seed: int
    ) -> pd.DataFrame:
        """The whole area comes first. `model` need not be fitted."""
        times = self.base.errors.times
        before, after = summarise(self.base, times), summarise(self.other, times)
        by_year = yearly_weights(times, self.base.errors.counted)[1]
        inside = self.base.cube.by_cells(
            lambda cells: weighted_means(by_year, self.dissimilarity.applicable(cells=cells))
        )
        annual = np.subtract(after.annual, before.annual, out=after.annual)
        difference = replace(after, annual=annual, inside=inside)
        table = regional_means(difference, [whole, *regions], samples.is_dated)

        cells = [ZoneSample.of([whole], self.grid, _WHOLE_CELLS)]
        if regions:
            size = max(_CELLS_IN_ALL // len(regions), _LEAST_CELLS)
            cells.append(ZoneSample.of(regions, self.grid, size))
        groups = min(_GROUPS, len(np.unique(samples.site)))
        group = ClusterKFold(groups, random_state=seed).folds(samples).of_row
        refitted = []
        for number in np.unique(group):
            fitted = fit_copy(
                model.surrogate(), samples[group != number], derive_seed(seed, number)
            )
            by_zone = [own.weights @ self._difference(fitted, own.cells, by_year) for own in cells]
            refitted.append(np.vstack(by_zone).ravel())
        freedom = len(refitted) - 1
        reach = stdtrit(freedom, 0.5 + LEVEL / 2) * np.sqrt(freedom * np.var(refitted, axis=0))
        return table.assign(lower=table["mean"] - reach, upper=table["mean"] + reach)

    def _difference(self, fitted: Model, cells: NDArray, by_year: NDArray) -> NDArray:
        """`[cell, year]`."""
        times, calibration = self.base.errors.times, self.base.errors.model.calibration
        parts = []
        for some in chunks(len(cells), VALUES_AT_ONCE // len(times)):
            before, after = (
                calibration.mean(
                    fitted.predict_block(Block.of_cells(layers, self.grid, cells[some], times))
                )
                for layers in (self.base_layers, self.other_layers)
            )
            parts.append(weighted_means(by_year, (after - before).T).T)
        return np.vstack(parts)
