"""The tree walk behind every forest prediction.

Rows go down a tree 64 at a time, as the bits of one word. A cell's months share most of their
predictors, so most splits send a whole word one way, and each node is visited once for all of them.
Nodes are taken level by level from a queue, without a branch that depends on the data, so the
processor overlaps their memory reads.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 64
# A node's left child follows it. A leaf has no `right`, and keeps its prediction in `value`.
NODE = np.dtype([("value", "f4"), ("right", "u4"), ("predictor", "u2"), ("blank_left", "u2")])
_VISIT = np.dtype([("rows", "u8"), ("node", "u4"), ("word", "u4")])


def _lanes_of(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(
        first, ir.VectorType(context.get_value_type(kind.dtype), LANES).as_pointer()
    )


def _in_every_lane(builder: Any, value: Any) -> Any:
    empty, index = ir.Constant(ir.VectorType(value.type, LANES), None), ir.IntType(32)
    first = builder.insert_element(empty, value, index(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(index, LANES), None))


@intrinsic
def _at_most(typing: Any, values: Any, start: Any, limit: Any) -> tuple[Any, Callable]:
    """A bit for each of 64 values: whether it is at most the limit. A blank is not."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_lanes_of(context, builder, values, *arguments[:2]), align=4)
        bits = builder.fcmp_ordered("<=", lanes, _in_every_lane(builder, arguments[2]))
        return builder.bitcast(bits, ir.IntType(LANES))

    return numba.uint64(values, numba.intp, numba.float32), generate


@intrinsic
def _add_where(
    typing: Any, totals: Any, start: Any, rows: Any, amount: Any
) -> tuple[Any, Callable]:
    """Add an amount to those of 64 totals whose bit is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = _lanes_of(context, builder, totals, *arguments[:2])
        before = builder.load(place, align=8)
        after = builder.fadd(before, _in_every_lane(builder, arguments[3]))
        chosen = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), LANES))
        builder.store(builder.select(chosen, after, before), place, align=8)

    return numba.void(totals, numba.intp, numba.uint64, numba.float64), generate


@numba.njit(cache=True, nogil=True)
def add_trees(
    nodes: NDArray, roots: NDArray, lanes: NDArray, chosen: NDArray, totals: NDArray
) -> None:
    """Add each tree's prediction to `totals[row]`.

    `lanes` is `[word, predictor, 64]`, and `chosen[tree, word]` has the rows that a tree predicts.
    """
    words, predictors = lanes.shape[:2]
    has_blanks = np.isnan(lanes.sum())
    level, below = np.empty(words * LANES + 2, _VISIT), np.empty(words * LANES + 2, _VISIT)
    leaves = np.empty(words * LANES + 1, _VISIT)
    for tree in range(len(roots)):
        root = np.uint32(roots[tree])
        for word in range(words):
            level[word].rows, level[word].node, level[word].word = chosen[tree, word], root, word
        waiting, reached = np.uint64(words), np.uint64(0)
        while waiting:
            queued = np.uint64(0)
            for i in range(waiting):
                rows, at, word = level[i].rows, level[i].node, level[i].word
                node = nodes[at]
                start = (np.intp(word) * predictors + node.predictor) * LANES
                left = _at_most(lanes, start, node.value)
                if has_blanks and node.blank_left:
                    left |= ~_at_most(lanes, start, np.float32(np.inf))
                is_split = node.right != 0
                # Each visit is written, and kept only if its count moves on.
                leaf = leaves[reached]
                leaf.rows, leaf.node, leaf.word = rows, at, word
                reached += np.uint64((not is_split) & (rows != 0))
                visit = below[queued]
                visit.rows, visit.node, visit.word = rows & left, at + 1, word
                queued += np.uint64(is_split & (rows & left != 0))
                visit = below[queued]
                visit.rows, visit.node, visit.word = rows & ~left, root + node.right, word
                queued += np.uint64(is_split & (rows & ~left != 0))
            level, below, waiting = below, level, queued
        for i in range(reached):
            _add_where(totals, leaves[i].word * LANES, leaves[i].rows, nodes[leaves[i].node].value)
