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

from tracescape.core.kernels import kernel

LANES = 64
# A node's left child follows it. A leaf has no `right`, and keeps its prediction in `value`.
NODE = np.dtype([("value", "f4"), ("right", "u4"), ("predictor", "u2"), ("blank_left", "u2")])
_VISIT = np.dtype([("rows", "u8"), ("node", "u4"), ("word", "u4")])
_SPLIT = np.dtype([("left", "u8"), ("right", "u8")])
_VALUES_IN_CACHE = 2**16  # the predictors of so many words stay there while the trees pass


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
def _put_where(typing: Any, values: Any, start: Any, rows: Any, value: Any) -> tuple[Any, Callable]:
    """Put a value in those of 64 places whose bit is set. They must hold zero.

    Each lane tests its own bit, which AVX2 and NEON do in an instruction or two a vector. Casting
    the word to 64 flags would be as fast only with the mask registers of AVX-512.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        half = ir.IntType(32)
        halves = ir.VectorType(half, LANES)
        word = builder.bitcast(arguments[2], ir.VectorType(half, 2))
        own_half = builder.shuffle_vector(word, word, halves([i // 32 for i in range(LANES)]))
        own_bit = builder.and_(own_half, halves([1 << i % 32 for i in range(LANES)]))
        is_set = builder.icmp_unsigned("!=", own_bit, halves(None))
        place = _lanes_of(context, builder, values, *arguments[:2])
        # Bits are merged, since a choice would become a masked store, which is slow on AMD.
        value_bits = _in_every_lane(builder, builder.bitcast(arguments[3], half))
        added = builder.and_(builder.sext(is_set, halves), value_bits)
        place = builder.bitcast(place, halves.as_pointer())
        builder.store(builder.or_(builder.load(place, align=4), added), place, align=4)

    return numba.void(values, numba.intp, numba.uint64, numba.float32), generate


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> tuple[Any, Callable]:
    """Start bringing an element into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [place.type, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [place.type], kind)
        builder.call(prefetch, [place, flag(0), flag(3), flag(1)])  # data to read, and to keep

    return numba.void(array, numba.intp), generate


@kernel()
def add_trees(
    nodes: NDArray,
    roots: NDArray,
    lanes: NDArray,
    has_blanks: bool,
    chosen: NDArray,
    totals: NDArray,
) -> None:
    """Add each tree's prediction to `totals[row]`.

    `lanes` is `[predictor, row]`, and `chosen[tree, word]` has the rows that a tree predicts.
    """
    words, at_once = chosen.shape[1], max(_VALUES_IN_CACHE // (LANES * len(lanes)), 8)
    most = at_once * LANES + 2
    level, below = np.empty(most, _VISIT), np.empty(most, _VISIT)
    leaves, splits = np.empty(most, _VISIT), np.empty(most, _SPLIT)
    found = np.zeros(at_once * LANES, np.float32)  # by row, the present tree's prediction
    for first in range(0, words, at_once):
        own_totals = totals[first * LANES : (first + at_once) * LANES]
        for tree in range(len(roots)):
            root, waiting, reached = np.uint32(roots[tree]), np.uint64(0), np.uint64(0)
            for word in range(first, min(first + at_once, words)):
                visit = level[waiting]
                visit.rows, visit.node, visit.word = chosen[tree, word], root, word
                waiting += np.uint64(visit.rows != 0)
            while waiting:
                for i in range(waiting):
                    node = nodes[level[i].node]
                    start = node.predictor * lanes.shape[1] + level[i].word * LANES
                    splits[i].left, splits[i].right = _at_most(lanes, start, node.value), node.right
                    _prefetch(nodes, root + node.right)
                # A loop of its own: LLVM takes 64 flags across a branch one by one, unless it has
                # the mask registers of AVX-512.
                for i in range(waiting if has_blanks else np.uint64(0)):
                    node = nodes[level[i].node]
                    if node.blank_left:
                        start = node.predictor * lanes.shape[1] + level[i].word * LANES
                        splits[i].left |= ~_at_most(lanes, start, np.float32(np.inf))
                queued = np.uint64(0)
                for i in range(waiting):
                    rows, at, word = level[i].rows, level[i].node, level[i].word
                    left, right = splits[i].left, splits[i].right
                    # Each visit is written, and kept only if its count moves on.
                    leaf = leaves[reached]
                    leaf.rows, leaf.node, leaf.word = rows, at, word
                    reached += np.uint64(right == 0)
                    visit = below[queued]
                    visit.rows, visit.node, visit.word = rows & left, at + 1, word
                    queued += np.uint64((right != 0) & (rows & left != 0))
                    visit = below[queued]
                    visit.rows, visit.node, visit.word = rows & ~left, root + right, word
                    queued += np.uint64((right != 0) & (rows & ~left != 0))
                level, below, waiting = below, level, queued
            for i in range(reached):
                leaf = leaves[i]
                _put_where(found, (leaf.word - first) * LANES, leaf.rows, nodes[leaf.node].value)
            for row in range(len(own_totals)):
                own_totals[row] += found[row]
                found[row] = 0
