"""The samples of unknown origin, assigned one at a time so that memory stays small."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.grids.zones import Zone
from tracescape.io.writing import grid_file
from tracescape.origin.isoscapes import SearchArea
from tracescape.origin.posterior import Assigner
from tracescape.origin.samples import SampleRows
from tracescape.origin.settings import REGION_LEVELS

LEAST_FIT_P = 0.01
PERCENTS = [round(100 * level) for level in REGION_LEVELS]
MEANINGS = {
    "posterior": "probability that the sample came from the cell",
    **{f"region_{n}": f"smallest area that holds {n}% of the probability" for n in PERCENTS},
}
_MOST_EXACT_VALUES = 2**27  # in a file. Beyond, compressing the last digits takes most of the time


@dataclass(frozen=True)
class Assigned:
    """One sample's maps, by the names of `MEANINGS`, and what the tables say of it."""

    maps: dict[str, NDArray]
    summary: dict[str, float]
    chances: NDArray  # by region


def assign(assigner: Assigner, values: NDArray, zones: Sequence[Zone]) -> Assigned:
    grid, posterior = assigner.area.grid, assigner.posterior(values)
    regions, likeliest = posterior.regions(REGION_LEVELS), posterior.density.argmax()
    probability = np.multiply(posterior.density, grid.area_km2, dtype=np.float32)
    total = float(probability.sum())
    probability /= total
    summary = {
        "lat": grid.lat[likeliest],
        "lon": (grid.lon[likeliest] + 180) % 360 - 180,
        **{f"area_{n}_km2": km2 for n, km2 in zip(PERCENTS, regions.km2, strict=True)},
        "fit_p": posterior.fit_p,
    }
    chances = np.array([posterior.density[zone.cells] @ zone.km2 for zone in zones]) / total
    maps = dict(zip(MEANINGS, [probability, *regions.hold()], strict=True))
    return Assigned(maps, summary, chances.clip(max=1))


def assign_each(assigner: Assigner, values: NDArray, zones: Sequence[Zone]) -> Iterator[Assigned]:
    """Each is worked out while the caller is busy with the one before."""
    with ThreadPoolExecutor(1) as pool:
        ahead = pool.submit(assign, assigner, values[0], zones)
        for following in values[1:]:
            current, ahead = ahead, pool.submit(assign, assigner, following, zones)
            yield current.result()
        yield ahead.result()


def written(
    assigned: Iterable[Assigned], area: SearchArea, names: Sequence[str], path: Path
) -> Iterator[Assigned]:
    """Pass each sample on, once its maps are in the file."""
    is_large = len(names) * len(area.grid) > _MOST_EXACT_VALUES
    with grid_file(path, area.grid, title="Where each sample came from") as file:
        file.add_names("sample", names)
        for number, sample in enumerate(assigned):
            for name, values in sample.maps.items():
                kept = _rounded(values) if is_large and name == "posterior" else values
                file.write_step(name, number, kept, long_name=MEANINGS[name], units="1")
            yield sample


def _rounded(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """To the leading half of their bits, which is within 0.4%."""
    return ((values.view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)


def tabulate(
    assigned: Iterable[Assigned], samples: SampleRows, area: SearchArea, zones: Sequence[Zone]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each sample, and a row for each sample and region."""
    summaries, by_sample = zip(*((one.summary, one.chances) for one in assigned), strict=True)
    table, chances = pd.DataFrame(summaries), np.array(by_sample)
    names, regions = samples.used["sample"], [zone.name for zone in zones]
    for n in PERCENTS:
        table[f"share_of_area_{n}"] = table[f"area_{n}_km2"] / area.grid.area_km2.sum()
    table["fit_p"] = table.pop("fit_p")
    table["fits"] = table.fit_p >= LEAST_FIT_P
    table["note"] = np.where(table.fits, "", "fits nowhere on the map")
    if zones:
        is_within = table.fits & (chances.sum(axis=1) >= 0.5)
        table["region"] = np.where(is_within, np.array(regions)[chances.argmax(axis=1)], "")
        table.loc[table.fits & ~is_within, "note"] = "probably from outside the regions"
    measured = pd.DataFrame(samples.values, columns=area.isoscapes.tracers)
    by_region = pd.DataFrame(chances, columns=[f"probability_{name}" for name in regions])

    before = np.array([area.prior[zone.cells] @ zone.km2 for zone in zones])
    before = (before / (area.prior @ area.grid.area_km2)).clip(max=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = chances / (1 - chances)
        odds_ratio = odds * (1 - before) / before
    of_regions = pd.DataFrame(
        {
            "sample": np.repeat(names.to_numpy(), len(zones)),
            "region": np.tile(regions, len(names)),
            "probability": chances.ravel(),
            "odds": odds.ravel(),
            "prior_probability": np.tile(before, len(names)),
            "odds_ratio": odds_ratio.ravel(),
        }
    )
    return pd.concat([names, measured, table, by_region], axis=1), of_regions
