"""The regions, or patches, with the highest values."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import ndimage

from tracescape.core.grid import Grid
from tracescape.grids.zones import Zone, whole_area

HOT_SHARE = 0.1
_MOST_PATCHES = 50


def hotspots(mean: NDArray, inside: NDArray, grid: Grid, regions: list[Zone]) -> pd.DataFrame:
    """Regions ranked by their mean. Without regions, the largest patches of hot cells are ranked.

    A cell is hot if it lies in the highest tenth of the study area, and for most of the time
    `inside` the area of applicability. A peak is sought inside that area too, and regions that lie
    mostly outside it come last.
    """
    applies = inside >= 0.5
    hot = applies & (mean >= whole_area(grid).quantile(mean, 1 - HOT_SHARE))
    rows = []
    for zone in regions or _patches(hot, grid):
        trusted = zone.cells[applies[zone.cells]] if applies[zone.cells].any() else zone.cells
        peak = trusted[mean[trusted].argmax()]
        rows.append(
            (
                zone.name,
                zone.mean(mean),
                zone.km2.sum(),
                zone.mean(hot),
                zone.mean(inside),
                mean[peak],
                grid.lat[peak],
                grid.lon[peak],
            )
        )
    columns = [
        "region",
        "mean",
        "area_km2",
        "hot_share",
        "share_applicable",
        "peak",
        "peak_lat",
        "peak_lon",
    ]
    table = pd.DataFrame(rows, columns=columns).sort_values("mean", ascending=False, kind="stable")
    table = table.sort_values("share_applicable", key=lambda share: share < 0.5, kind="stable")
    table.loc[table.peak_lon > 180, "peak_lon"] -= 360
    table.insert(0, "rank", np.arange(len(table)) + 1)
    return table


def _patches(hot: NDArray, grid: Grid) -> list[Zone]:
    if not hot.any():
        return []
    patch = ndimage.label(grid.spread(hot, False), np.ones((3, 3)))[0].ravel()[grid.cells]
    areas = np.bincount(patch, grid.area_km2 * hot)
    largest = np.argsort(-areas, kind="stable")[:_MOST_PATCHES]
    largest = largest[areas[largest] >= areas.sum() / 100]  # specks would crowd the top ranks
    members = [np.flatnonzero(patch == number) for number in largest]
    return [Zone(f"patch {i}", cells, grid.area_km2[cells]) for i, cells in enumerate(members, 1)]
