"""Kirchhoff's laws on a mesh of pipes, by a sparse LDLᵀ factorisation, a row at a time.

A library's solver goes through BLAS, which rounds differently on each processor.
"""

import functools

import numpy as np

from animalcule import Array, kernel

_LEAK = 1e-9
"""It gives a pressure to parts that are walled off."""


def pressures(
    shape: tuple[int, ...], start: Array, end: Array, bore: Array, pumped: Array
) -> Array:
    """At each joint of a torus, for each column of `pumped`. A pipe joins two neighbours."""
    order = _dissected(shape)
    turn, real = order.argsort(), start != end
    early, late = np.sort(turn[np.stack([start, end])[:, real]], axis=0)
    diagonal = np.bincount(np.r_[early, late], np.tile(bore[real], 2), len(order)) + _LEAK
    by_row = late.argsort(kind="stable")
    rows, early = np.searchsorted(late[by_row], np.arange(len(order) + 1)), early[by_row]
    parent, tops = np.full(len(order), -1), np.zeros(len(order) + 1, np.int64)
    _count_entries(rows, early, parent, np.arange(len(order)), tops[1:])
    tops = tops.cumsum()
    factor = tops, np.empty(tops[-1], np.uint32), np.empty(tops[-1]), diagonal
    _factorise(rows, early, bore[real][by_row], parent, *factor)
    _substitute(*factor, solution := pumped[order])
    return np.asarray(solution[turn])


@functools.lru_cache(4)
def _dissected(shape: tuple[int, ...]) -> Array:
    """The joints, with each line that parts two halves after both. It keeps the factor sparse."""

    def halves(joints: Array) -> list[Array]:
        if joints.size < 3:
            return [joints.ravel()]
        joints = joints if len(joints) >= len(joints.T) else joints.T
        middle = len(joints) // 2
        return [*halves(joints[:middle]), *halves(joints[middle + 1 :]), joints[middle]]

    joints = np.arange(shape[0] * shape[1]).reshape(shape)
    return np.concatenate([*halves(joints[1:, 1:]), joints[0], joints[1:, 0]])


@kernel
def _count_entries(rows: Array, early: Array, parent: Array, seen: Array, counts: Array) -> None:
    """A row of the factor has an entry in each column from its pipes up the elimination tree."""
    for row in range(len(parent)):
        for pipe in range(rows[row], rows[row + 1]):
            column = early[pipe]
            while seen[column] != row:
                if parent[column] < 0:
                    parent[column] = row
                counts[column] += 1
                seen[column], column = row, parent[column]


@kernel(allocates=True)
def _factorise(
    rows: Array,
    early: Array,
    bore: Array,
    parent: Array,
    tops: Array,
    places: Array,
    entries: Array,
    diagonal: Array,
) -> None:
    count = len(parent)
    ends, line, (seen, stack) = tops.copy(), np.zeros(count), np.zeros((2, count), np.int64)
    for row in range(count):
        seen[row], first = row, count
        for pipe in range(rows[row], rows[row + 1]):
            column, depth = early[pipe], 0
            line[column] -= bore[pipe]
            while seen[column] != row:
                stack[depth], seen[column] = column, row
                column, depth = parent[column], depth + 1
            for k in range(depth):  # so that each column comes before its parent
                first -= 1
                stack[first] = stack[depth - 1 - k]
        for column in stack[first:]:
            value, line[column], end = line[column], 0, ends[column]
            for k in range(np.uint64(tops[column]), np.uint64(end)):
                line[places[k]] -= entries[k] * value
            places[end], entries[end], ends[column] = row, value / diagonal[column], end + 1
            diagonal[row] -= entries[end] * value


@kernel
def _substitute(tops: Array, places: Array, entries: Array, diagonal: Array, values: Array) -> None:
    for column in range(len(values)):
        for k in range(tops[column], tops[column + 1]):
            _subtract(values[places[k]], entries[k], values[column])
    for column in range(len(values) - 1, -1, -1):
        for pair in range(values.shape[1]):
            values[column, pair] /= diagonal[column]
        for k in range(tops[column], tops[column + 1]):
            _subtract(values[column], entries[k], values[places[k]])


@kernel(inline=True)
def _subtract(target: Array, times: float, source: Array) -> None:
    for k in range(len(target)):
        target[k] -= times * source[k]
