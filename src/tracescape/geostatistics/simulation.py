"""Gaussian fields whose value at a place follows from the seed and that place alone."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from tracescape.core.kernels import kernel, part_of_kernel
from tracescape.core.sphere import EARTH_RADIUS_KM
from tracescape.geostatistics.covariance import Covariance, Structure

_WAVES, _LEVELS = 96, 1024
_PLACES_AT_ONCE = 512


def simulate_field(covariance: Covariance, places: NDArray, draws: int, seed: int) -> NDArray:
    """`[place, draw]`, without the nugget, as sums of random waves (Shinozuka 1971)."""
    random = np.random.default_rng(seed)
    field = np.tile(np.sqrt(covariance.constant) * random.normal(size=draws), (len(places), 1))
    by_axis = np.ascontiguousarray(places[:, :3].T)
    for structure in covariance.structures:
        _add_waves(by_axis, *_waves(structure, draws, random), field)
    return field


def white_noise(keys: NDArray[np.int64], draws: int, seed: int) -> NDArray:
    """`[key, draw]`: standard normal values, the same for the same key."""
    return _normals(np.array(keys, np.int64).view(np.uint64), draws, np.uint64(seed))


def place_keys(places: NDArray) -> NDArray[np.int64]:
    """A number for each place, to the nearest decimetre."""
    x, y, z = np.rint((places[:, :3].T + EARTH_RADIUS_KM) * 1e4).astype(np.int64)
    return (x * 1_000_000_007 + y) * 998_244_353 + z


@cache
def _spectrum() -> tuple[NDArray, NDArray]:
    """The frequency at each level, for a rough and for a smooth field, and the level's weight."""
    angles = np.pi / 2 * (np.arange(_LEVELS) + 0.5) / _LEVELS
    share, density = np.sin(angles) ** 2, np.pi / 2 * np.sin(2 * angles)
    # The squared frequency of a Matérn field follows a beta prime distribution.
    beta = np.array([betaincinv(1.5, order, share) for order in (0.5, 1.5)]).clip(max=1 - 1e-15)
    return np.sqrt(beta / (1 - beta)), density


def _waves(structure: Structure, draws: int, random: np.random.Generator) -> tuple[NDArray, ...]:
    """Each wave's cycles a km along the three axes, its phase in cycles, and its amplitude.

    The spectrum is cut into bands that are narrow at both ends, with one wave in each. Rare long
    waves decide the error of a large region's mean, and rare short ones that between near sites.
    """
    shape = (draws, _WAVES)
    per_range, density = _spectrum()
    frequencies = per_range / (2 * np.pi * structure.range_km)
    band = ((np.arange(_WAVES) + random.random(shape)) * _LEVELS / _WAVES).astype(int)
    is_smooth = random.random(shape) < structure.smoothness
    direction = random.normal(size=(*shape, 3))
    direction /= np.linalg.norm(direction, axis=2, keepdims=True)
    cycles = direction * frequencies[is_smooth.astype(int), band][:, :, None]
    amplitude = np.sqrt(structure.sill * density[band] / _WAVES) * random.rayleigh(size=shape)
    return cycles, random.random(shape), amplitude


@kernel()
def _add_waves(
    places: NDArray, cycles: NDArray, phase: NDArray, amplitude: NDArray, field: NDArray
) -> None:
    total = np.empty(_PLACES_AT_ONCE)
    for first in range(0, places.shape[1], _PLACES_AT_ONCE):
        x, y, z = places[0, first:], places[1, first:], places[2, first:]
        count = min(_PLACES_AT_ONCE, len(x))
        for draw in range(len(cycles)):
            total[:] = 0
            for wave in range(cycles.shape[1]):
                along_x, along_y, along_z = cycles[draw, wave]
                start, size = phase[draw, wave], amplitude[draw, wave]
                for i in range(count):
                    turns = start + along_x * x[i] + along_y * y[i] + along_z * z[i]
                    total[i] += size * _cosine(turns)
            for i in range(count):
                field[first + i, draw] += total[i]


@part_of_kernel(forceinline=True)
def _cosine(turns: float) -> float:
    """By a series for half the angle, since `cos` is not vectorised."""
    x = (np.pi * (turns - np.rint(turns))) ** 2
    half = 1 - x * (1 / 2 - x * (1 / 24 - x * (1 / 720 - x * (1 / 40320))))
    return 2 * half * half - 1


@kernel()
def _normals(keys: NDArray, draws: int, seed: np.uint64) -> NDArray:
    """Box and Muller's transform, of two halves of a hash."""
    values = np.empty((len(keys), draws))
    for row, key in enumerate(keys):
        stream = _hashed(key ^ _hashed(seed))
        for draw in range(draws):
            bits = _hashed(stream + np.uint64(draw))
            radius = np.sqrt(-2 * np.log((np.float64(bits >> np.uint64(32)) + 0.5) / 2.0**32))
            values[row, draw] = radius * _cosine(np.float64(bits & np.uint64(2**32 - 1)) / 2.0**32)
    return values


@part_of_kernel(forceinline=True)
def _hashed(number: np.uint64) -> np.uint64:
    """SplitMix64 (Steele et al. 2014)."""
    bits = (number + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
