"""Fitted trees, packed into arrays that are memory-mapped and walked by `walk`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.parallel import chunks, map_threads
from tracescape.io.store import read_only
from tracescape.models.trees.walk import LANES, NODE, add_trees

_LARGEST = np.finfo(np.float32).max
_VALUES_PER_TILE = 2**20


def make_nodes(
    right: NDArray, predictor: NDArray, at_most: NDArray, blank_left: NDArray, leaf: NDArray
) -> NDArray:
    """Nodes in depth-first order. `right` counts from the tree's root, and is 0 at a leaf."""
    nodes, is_split = np.zeros(len(right), NODE), right > 0
    # The largest float32 not above a threshold splits float32 values exactly as the threshold does.
    threshold = at_most.clip(-_LARGEST, _LARGEST).astype(np.float32)
    threshold = np.where(threshold > at_most, np.nextafter(threshold, -np.inf), threshold)
    nodes["value"] = np.where(is_split, threshold, leaf)
    nodes["right"] = right
    nodes["predictor"] = predictor * is_split
    nodes["blank_left"] = blank_left * is_split
    return nodes


def pack_trees(trees: Sequence[Any], node_size: int = 2) -> Forest:
    """scikit-learn's `tree_`s, grown depth first. Nodes with fewer rows than `node_size` become
    leaves."""

    def joined(name: str) -> NDArray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    sizes = np.array([tree.node_count for tree in trees])
    roots, predictor = np.cumsum(sizes) - sizes, joined("feature")
    right = joined("children_right").clip(min=0) * (joined("n_node_samples") >= node_size)
    nodes = make_nodes(
        right,
        predictor,
        joined("threshold"),
        joined("missing_go_to_left"),
        joined("value")[:, 0, -1],
    )
    error, split = joined("impurity") * joined("weighted_n_node_samples"), np.flatnonzero(right)
    gain = error[split] - error[split + 1] - error[(right + np.repeat(roots, sizes))[split]]
    return Forest([(nodes, roots)], np.bincount(predictor[split], gain, trees[0].n_features))


@dataclass(frozen=True)
class Forest:
    batches: list[tuple[NDArray, NDArray]]  # some trees' nodes, and where each of them starts
    gains: NDArray | float = 0.0  # by predictor: the fall in squared error at its splits

    @classmethod
    def of(cls, trees: Sequence[NDArray]) -> Forest:
        roots = np.cumsum([0] + [len(tree) for tree in trees[:-1]])
        return cls([(np.concatenate(trees), roots)])

    def __len__(self) -> int:
        return sum(len(roots) for _, roots in self.batches)

    def __add__(self, other: Forest) -> Forest:
        return Forest(self.batches + other.batches, self.gains + other.gains)

    def part(self, start: int, stop: int) -> Forest:
        batches, first = [], 0
        for nodes, roots in self.batches:
            if len(kept := roots[max(start - first, 0) : max(stop - first, 0)]):
                batches.append((nodes, kept))
            first += len(roots)
        return Forest(batches, self.gains)

    def predict(self, block: Block, threads: int = 1) -> NDArray[np.float64]:
        """The mean of the trees, `[place, period]`."""
        block, position = block.distinct_periods()
        places, periods = block.shape
        result = np.empty((places, periods))

        def predict_tile(tile: slice) -> None:
            lanes = _lanes(len(block.columns), result[tile].size)
            for column, into in zip(block.columns, lanes, strict=True):
                column.write(tile, into[: result[tile].size].reshape(-1, periods))
            result[tile] = self._walk(lanes, result[tile].size).reshape(-1, periods) / len(self)

        tiles = chunks(places, _VALUES_PER_TILE // (periods * len(block.columns)))
        map_threads(predict_tile, tiles, threads)
        return result[:, position]

    def totals(self, table: NDArray, chosen: NDArray | None = None) -> NDArray[np.float64]:
        """The sum of the trees for each row, or of those in `chosen[tree, row]`."""
        lanes = _lanes(table.shape[1], len(table))
        lanes[:, : len(table)] = table.T
        return self._walk(lanes, len(table), chosen)

    def _walk(self, lanes: NDArray, rows: int, chosen: NDArray | None = None) -> NDArray:
        bits = np.zeros((len(self), lanes.shape[1] // 8), np.uint8)
        wanted = np.ones((1, rows), bool) if chosen is None else chosen
        bits[:, : -(-rows // 8)] = np.packbits(wanted, axis=1, bitorder="little")
        totals, first = _aligned((lanes.shape[1],), np.float64), 0
        has_blanks = bool(np.isnan(lanes.max()))
        for nodes, roots in self.batches:
            trees = bits[first : first + len(roots)].view(np.uint64)
            add_trees(read_only(nodes), read_only(roots), lanes, has_blanks, trees, totals)
            first += len(roots)
        return totals[:rows]


def _lanes(predictors: int, rows: int) -> NDArray[np.float32]:
    """An odd number of words, or a word's predictors would compete for one place in the cache."""
    return _aligned((predictors, (-(-rows // LANES) | 1) * LANES), np.float32)


def _aligned(shape: tuple[int, ...], dtype: type) -> NDArray:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
