"""Finds the few rows of a column that are set, at a small part of the cost of a plain loop."""

import numpy as np

from animalcule import Array, kernel

_STRETCH = 8
"""Words of eight bytes that are passed over at once if all are 0."""
_u = np.uint64


@kernel(inline=True)
def _list(flags: Array, start: int, stop: int, rows: Array, count: int) -> int:
    for row in range(start, stop):
        rows[_u(count)] = row
        count += flags[_u(row)] != 0
    return count


@kernel(allocates=True)
def flagged(flags: Array) -> Array:
    rows, count, each = np.empty(len(flags) + 1, np.int64), np.int64(0), 8 // flags.itemsize
    whole = len(flags) - len(flags) % (_STRETCH * each)
    words = flags[:whole].view(np.uint64)
    stretches, busy = np.empty(len(words) // _STRETCH + 1, np.int64), 0
    for start in range(0, len(words), _STRETCH):
        found = _u(0)
        for k in range(_STRETCH):
            found |= words[_u(start + k)]
        stretches[_u(busy)] = start
        busy += found != 0
    for start in stretches[:busy]:
        for word in range(start, start + _STRETCH):
            if words[_u(word)]:
                count = _list(flags, word * each, word * each + each, rows, count)  # type: ignore[arg-type, assignment]
    return rows[: _list(flags, whole, len(flags), rows, count)]  # type: ignore[arg-type]
