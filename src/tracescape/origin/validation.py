"""Assigning the samples of known origin, each by a calibration that has not seen its site."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tracescape.core.errors import UserError
from tracescape.core.seeds import derive_seed
from tracescape.origin.calibration import Known, TissueModel
from tracescape.origin.isoscapes import SearchArea
from tracescape.origin.posterior import Assigner

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
SCORES = ["level", "covered", "share_of_area", "n_samples", "n_sites"]
MOST_FOLDS = 20


def validate(
    calibrate: Callable[[Known], TissueModel], known: Known, area: SearchArea, seed: int
) -> pd.DataFrame:
    """For each level, how often the region holds the true place, and its mean share of the area.

    A sample from outside the mask helps to calibrate, and is not scored.
    """
    sites, site = np.unique(known.site, return_inverse=True)
    order = np.random.default_rng(derive_seed(seed, "origin")).permutation(len(sites))
    fold, cell = order[site] % MOST_FOLDS, area.isoscapes.cell_of(known.lat, known.lon)
    scored, covered, km2 = [], np.zeros(len(LEVELS)), np.zeros(len(LEVELS))
    for number in np.unique(fold[cell >= 0]):
        try:
            assigner = Assigner(calibrate(known[fold != number]), area)
        except UserError:  # the other sites are too few for a line
            continue
        for row in np.flatnonzero((fold == number) & (cell >= 0)):
            regions = assigner.posterior(known.values[row]).regions(LEVELS)
            covered += regions.hold(cell[row])[:, 0]
            km2 += regions.km2
            scored.append(row)
    count = len(scored) or np.nan
    share = km2 / count / area.grid.area_km2.sum()
    columns = (LEVELS, covered / count, share, len(scored), len(np.unique(site[scored])))
    return pd.DataFrame(dict(zip(SCORES, columns, strict=True)))
