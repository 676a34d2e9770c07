"""An invented island in the Atlantic: its terrain, rivers, climate, land use and stations.

Fields are north-up rasters over BOUNDS, so their shape tells their resolution.
"""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from tracescape.core.periods import Dates, month_of
from tracescape.core.sphere import EARTH_RADIUS_KM

BOUNDS = (-40.0, 35.0, -20.0, 50.0)  # west, south, east, north
SHAPE = (60, 80)  # the flow grid
CELL_DEGREES = 0.25
FINE = 4  # fine cells along the side of a flow cell
FOREST, GRASSLAND, CROPLAND, URBAN = 1, 2, 3, 4
D8 = {
    (0, 1): 1,
    (1, 1): 2,
    (1, 0): 4,
    (1, -1): 8,
    (0, -1): 16,
    (-1, -1): 32,
    (-1, 0): 64,
    (-1, 1): 128,
}
D8_SEA = 247
_STEPS = [(row * SHAPE[1] + column, float(np.hypot(row, column))) for row, column in D8]


def centres(shape: tuple[int, ...] = SHAPE) -> tuple[NDArray, NDArray]:
    """The latitude of each row and the longitude of each column."""
    west, south, east, north = BOUNDS
    rows, columns = ((np.arange(size) + 0.5) / size for size in shape[-2:])
    return north - (north - south) * rows, west + (east - west) * columns


LAT, LON = np.meshgrid(*centres(), indexing="ij")
AREA_KM2 = (EARTH_RADIUS_KM * np.radians(CELL_DEGREES)) ** 2 * np.cos(np.radians(LAT))


def noise(rng: Generator, scale: float, shape: tuple[int, ...] = SHAPE) -> NDArray:
    """A field of unit variance, smooth over `scale` cells. Leading axes are independent."""
    field = ndimage.gaussian_filter(rng.standard_normal(shape), scale, mode="wrap", axes=(-2, -1))
    return (field - field.mean()) / field.std()


def wobble(rng: Generator, scale: float, shape: tuple[int, ...]) -> NDArray:
    """Noise without the trend along its first axis that chance would give it."""
    field = noise(rng, scale, shape)
    time = np.arange(shape[0]) - (shape[0] - 1) / 2
    slope = np.einsum("t,t...", time, field) / (time**2).sum()
    return field - field.mean(axis=0) - np.multiply.outer(time, slope)


def refine(field: NDArray) -> NDArray:
    return ndimage.zoom(field.astype(float), FINE, order=1, mode="nearest", grid_mode=True)


def coarsen(field: NDArray, factor: int = FINE) -> NDArray:
    *leading, rows, _ = field.shape
    return field.reshape(*leading, rows // factor, factor, -1, factor).mean(axis=(-3, -1))


def enlarge(field: NDArray, factor: int) -> NDArray:
    """Interpolate the last two axes onto cells `factor` times narrower."""
    rows, columns = (
        ndimage.zoom(np.eye(size), (factor, 1), order=1, mode="nearest", grid_mode=True)
        for size in field.shape[-2:]
    )
    return rows @ field @ columns.T


def winter(times: Dates) -> NDArray:
    """1 in January and -1 in July, shaped to multiply fields."""
    return np.cos(2 * np.pi * (month_of(times) - 1) / 12)[:, None, None]


@dataclass(frozen=True)
class Rivers:
    links: list[tuple[int, int]]  # flat index of each land cell and its receiver, from the sea up

    @classmethod
    def down(cls, height: NDArray, land: NDArray) -> Rivers:
        """Steepest descent, filling hollows on the way up from the sea (a priority flood)."""
        level = np.where(land, height, 0.0).ravel().tolist()
        waiting = land.ravel().tolist()
        shore = ndimage.binary_dilation(land, np.ones((3, 3))) & ~land
        queue = [(0.0, cell) for cell in np.flatnonzero(shore).tolist()]
        flooded, links = set(), []
        while queue:
            here, cell = heapq.heappop(queue)
            if land.flat[cell]:
                lower = [(cell + step, run) for step, run in _STEPS if cell + step in flooded]
                links.append((cell, min(((level[to] - here) / run, to) for to, run in lower)[1]))
            flooded.add(cell)
            for step, _ in _STEPS:
                if waiting[neighbour := cell + step]:
                    waiting[neighbour] = False
                    level[neighbour] = max(level[neighbour], here + 1e-3)
                    heapq.heappush(queue, (level[neighbour], neighbour))
        return cls(links)

    def upstream_sum(self, field: NDArray) -> NDArray:
        """Accumulate `field[..., row, column]`. The result means nothing at sea."""
        total = field.reshape(-1, AREA_KM2.size).T.copy()
        for cell, receiver in reversed(self.links):
            total[receiver] += total[cell]
        return total.T.reshape(field.shape)

    def upstream_mean(self, field: NDArray) -> NDArray:
        return self.upstream_sum(field * AREA_KM2) / self.upstream_sum(AREA_KM2)

    def outlets(self) -> NDArray:
        """The flat index of the cell from which each cell's water enters the sea; -1 at sea."""
        outlet = np.full(AREA_KM2.size, -1)
        for cell, receiver in self.links:
            outlet[cell] = cell if outlet[receiver] < 0 else outlet[receiver]
        return outlet.reshape(SHAPE)

    def d8(self) -> NDArray[np.uint8]:
        code_of = {row * SHAPE[1] + column: code for (row, column), code in D8.items()}
        codes = np.full(AREA_KM2.size, D8_SEA, np.uint8)
        for cell, receiver in self.links:
            codes[cell] = 0 if codes[receiver] == D8_SEA else code_of[receiver - cell]
        return codes.reshape(SHAPE)


@dataclass(frozen=True)
class Landscape:
    land: NDArray
    height: NDArray  # m
    rivers: Rivers
    upstream_area: NDArray  # km²
    people: NDArray  # per km²
    elevation: NDArray  # fine; m, NaN at sea
    cover: NDArray  # fine; 0 at sea

    def share(self, kind: int) -> NDArray:
        """The part of each flow cell's land that has this cover."""
        return coarsen(self.cover == kind) / np.maximum(coarsen(self.cover > 0), 1e-9)


def make_landscape(rng: Generator) -> Landscape:
    fine_land = _island(rng)
    land = _one_piece(coarsen(fine_land) >= 0.5)
    height, rivers = _erode(rng, land)
    area = np.where(land, rivers.upstream_sum(AREA_KM2), AREA_KM2)
    ground = refine(height)
    relief = 0.07 * noise(rng, 1.5, ground.shape) + 0.03 * noise(rng, 0.7, ground.shape)
    elevation = np.where(fine_land, 1 + ground * np.exp(relief), np.nan)
    people = _settle(rng, land, height, area)
    cover = np.where(fine_land, _cover(rng, ground, people), 0).astype(np.uint8)
    return Landscape(land, height, rivers, area, people, elevation, cover)


def _one_piece(land: NDArray) -> NDArray:
    pieces, _ = ndimage.label(land)
    return ndimage.binary_fill_holes(pieces == np.bincount(pieces[land]).argmax())


def _island(rng: Generator) -> NDArray:
    y, x = np.meshgrid(*(np.linspace(-1, 1, size * FINE) for size in SHAPE), indexing="ij")
    bays = sum(scale**0.8 * noise(rng, scale, x.shape) for scale in (16, 7, 3, 1.2))
    # The last term keeps two flow cells of sea at the edge, so every neighbour is on the grid.
    edge = np.maximum(abs(x), abs(y))
    offshore = np.hypot(x, y) + 0.016 * bays + 0.02 / np.maximum(0.94 - edge, 1e-6)
    return _one_piece(offshore < np.quantile(offshore, 0.6))


def _erode(rng: Generator, land: NDArray) -> tuple[NDArray, Rivers]:
    """Let rivers cut into rising ground, which is what makes them branch like real ones."""
    inland = ndimage.distance_transform_edt(land)
    ridges = np.exp(-((noise(rng, 9) / 0.4) ** 2)) * np.clip(0.7 + 0.5 * noise(rng, 8), 0, 1.3)
    uplift = (0.1 + ridges) * np.exp(0.25 * noise(rng, 0.7))
    # A raised rim gathers the interior into a few large basins.
    height = np.sqrt(np.minimum(inland, 4)) + 0.04 * inland + 2 * ridges + 0.4 * noise(rng, 2)
    rivers = Rivers.down(height, land)
    for _ in range(3):
        rise = uplift * rivers.upstream_sum(np.ones(SHAPE)) ** -0.5
        height = np.zeros(SHAPE)
        for cell, receiver in rivers.links:
            height.flat[cell] = height.flat[receiver] + rise.flat[cell]
        height = 0.5 * height + 0.5 * ndimage.gaussian_filter(height, 1)  # slopes slump
        rivers = Rivers.down(height, land)
    return 2800 * (height / height.max()) ** 1.3, rivers


def _settle(rng: Generator, land: NDArray, height: NDArray, area: NDArray) -> NDArray:
    """A countryside that thins out uphill, and cities on lowland rivers."""
    rural = 25 * np.exp(-height / 500 + 0.7 * noise(rng, 5) + 0.3 * noise(rng, 1)) * land
    appeal = (rural * np.sqrt(area)).ravel()
    cities = np.zeros(SHAPE)
    sites = rng.choice(land.size, 30, replace=False, p=appeal / appeal.sum())
    cities.flat[sites] = 12_000 / np.arange(1, 31) ** 0.7
    return (rural + ndimage.gaussian_filter(cities, 0.8)) * land


def _cover(rng: Generator, ground: NDArray, people: NDArray) -> NDArray:
    density = refine(people)
    patches = noise(rng, 1, (3, *ground.shape))
    arable = 0.6 * np.log1p(density) - ground / 900 + refine(0.6 * noise(rng, 4)) + 0.6 * patches[0]
    wooded = np.minimum(ground, 900) / 700 + refine(0.7 * noise(rng, 4)) + 0.6 * patches[1]
    built = density * np.exp(0.5 * patches[2]) > 500
    below_tree_line = ground < 2000
    kinds = [built, arable > 1.9, (wooded > 0.2) & below_tree_line]
    return np.select(kinds, [URBAN, CROPLAND, FOREST], GRASSLAND)


def make_climate(rng: Generator, landscape: Landscape, months: Dates) -> dict[str, NDArray]:
    """Whole years of monthly °C and mm, on cells twice as wide as the flow grid's."""
    height, lat, lon = (coarsen(field, 2) for field in (landscape.height, LAT, LON))
    shape = (len(months), *height.shape)
    weather = [wobble(rng, 5, (len(months) // 12, 12, *height.shape)).reshape(shape) for _ in "tp"]
    season = winter(months)
    temperature = 14 - 0.6 * (lat - 42) - 0.0065 * height - 8 * season + 1.2 * weather[0]
    # Westerlies water the near coast and the mountains.
    wetness = -0.035 * (lon + 30) + height / 3000 + 0.15 * noise(rng, 3, height.shape)
    precipitation = 70 * np.exp(wetness + 0.3 * season + 0.3 * weather[1])
    evaporation = 8 + 4.5 * np.maximum(temperature, 0)
    runoff = precipitation * np.exp(-evaporation / precipitation) + 2  # Schreiber, plus base flow
    return {"temperature": temperature, "precipitation": precipitation, "runoff": runoff}


def site_stations(rng: Generator, landscape: Landscape, count: int, river_bias: float) -> NDArray:
    """Flat indices of distinct cells: most near people, and some anywhere."""
    nearby = ndimage.gaussian_filter(landscape.people, 2)
    appeal = (nearby / nearby[landscape.land].mean() + 0.35) * landscape.upstream_area**river_bias
    appeal = (appeal * landscape.land).ravel()
    return rng.choice(appeal.size, count, replace=False, p=appeal / appeal.sum())


def locate(rng: Generator, cells: NDArray) -> tuple[NDArray, NDArray]:
    """A latitude and a longitude somewhere inside each cell."""
    shift = rng.uniform(-0.4, 0.4, (2, len(cells))) * CELL_DEGREES
    return (LAT.flat[cells] + shift[0]).round(4), (LON.flat[cells] + shift[1]).round(4)


def series_at(field: NDArray, cells: NDArray) -> NDArray:
    """One row for each cell, and one column for each time."""
    return field.reshape(len(field), -1)[:, cells].T
