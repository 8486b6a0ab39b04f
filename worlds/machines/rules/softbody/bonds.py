"""Making and breaking bonds. Each is listed at both of its ends."""

import math

import numpy as np

from animalcule import Array, Phase, Rows, Write, kernel, system

from .flags import flagged
from .geometry import bearing, offset
from .matter import MOST_BONDS, Skeleton, Snapped


@kernel(inline=True)
def slot_of(bonds: Array, cell: int, other: int) -> int:
    """Where `cell` lists `other`, or -1."""
    found = -1
    for slot in range(MOST_BONDS):
        found = slot if bonds[cell, slot] == other else found
    return found


@kernel(inline=True)
def are_bonded(bonds: Array, cell: int, other: int) -> bool:
    found = False
    for slot in range(MOST_BONDS):
        found |= bonds[cell, slot] == other
    return found


@kernel
def insert_end(
    body: Skeleton, cell: int, gap: int, other: int, length: float, angle: float
) -> None:
    """List `other` at `cell`, `angle` degrees into the gap that ends at slot `gap`."""
    count = body.counts[cell] + 0
    slot = gap if gap > 0 else count
    if count:
        angle = min(max(angle, 0.0), body.angles[cell, gap])
        body.angles[cell, gap] -= angle
    for later in range(count, slot, -1):
        body.bonds[cell, later] = body.bonds[cell, later - 1]
        body.lengths[cell, later] = body.lengths[cell, later - 1]
        body.angles[cell, later] = body.angles[cell, later - 1]
    body.bonds[cell, slot] = other
    body.lengths[cell, slot] = length
    body.angles[cell, slot] = angle if count else 360.0
    body.counts[cell] = count + 1
    body.rebonded[cell] = True


@kernel
def remove_end(body: Skeleton, cell: int, slot: int) -> None:
    """Strike a bond from one cell's list. The next bond takes over its angle."""
    last = body.counts[cell] - 1
    following = slot + 1 if slot < last else 0
    body.angles[cell, following] = min(body.angles[cell, following] + body.angles[cell, slot], 360)
    for later in range(slot, last):
        body.bonds[cell, later] = body.bonds[cell, later + 1]
        body.lengths[cell, later] = body.lengths[cell, later + 1]
        body.angles[cell, later] = body.angles[cell, later + 1]
    body.bonds[cell, last] = -1
    body.lengths[cell, last] = body.angles[cell, last] = 0
    body.counts[cell] = last
    body.rebonded[cell] = True


@kernel
def _attach_end(body: Skeleton, cell: int, other: int, length: float, alignment: int) -> None:
    """The new bond divides the rest angle of its gap as it divides the actual one."""
    count = body.counts[cell] + 0
    towards = bearing(body.position, body.space, cell, other)
    gap, part, whole = count * 0, 360.0, 360.0
    for slot in range(count):
        before = body.bonds[cell, (slot + count - 1) % count] + 0
        start = bearing(body.position, body.space, cell, before)
        if (towards - start) % 360 < part:
            end = bearing(body.position, body.space, cell, body.bonds[cell, slot] + 0)
            gap, part, whole = slot, (towards - start) % 360, (end - start) % 360 or 360.0
    angle = body.angles[cell, gap] * part / whole
    if alignment:
        angle = math.floor(angle * alignment / 360 + 0.5) * 360 / alignment
    insert_end(body, cell, gap, other, length, angle)


@kernel
def bond(body: Skeleton, cell: int, other: int, length: float, alignment: int) -> None:
    """Join two cells as they lie. An `alignment` above 0 rounds angles to that part of a turn."""
    _attach_end(body, cell, other, length, alignment)
    _attach_end(body, other, cell, length, alignment)


@kernel
def distance(body: Skeleton, cell: int, other: int) -> float:
    dx, dy = offset(body.position, body.space, cell, other)
    return math.hypot(dx, dy)


@kernel
def unbond(body: Skeleton, cell: int, slot: int) -> None:
    other = body.bonds[cell, slot] + 0
    remove_end(body, cell, slot)
    if other >= 0:
        remove_end(body, other, slot_of(body.bonds, other, cell))


@kernel
def unbond_all(body: Skeleton, cell: int) -> None:
    while body.counts[cell]:
        unbond(body, cell, body.counts[cell] - 1)


@kernel
def _loose_ends(bonds: Array, counts: Array, start: int, stop: int) -> int:
    """How many of these rows' bonds a mod has cut. `bonds` is flat."""
    ends = np.int32(0)  # narrow, so that more fit in a vector
    for row in range(start, stop):
        ends = np.int32(ends + counts[np.uint64(row)])
    for slot in range(start * MOST_BONDS, stop * MOST_BONDS):
        ends = np.int32(ends - (bonds[np.uint64(slot)] >= 0))
    return int(ends)


@system(Phase.MOVE, on="cells", parallel=True, block=8192)
def mend_bonds(rows: Rows, body: Skeleton) -> None:
    """Close up the lists of cells whose bonds a mod has cut, by writing -1 at both ends."""
    if _loose_ends(body.bonds.reshape(-1), body.counts, rows.start, rows.stop):
        for cell in rows:
            for slot in range(body.counts[cell] - 1, -1, -1):
                if body.bonds[cell, slot] < 0:
                    remove_end(body, cell, slot)


@system(Phase.BIRTH)
def break_bonds(body: Skeleton, snapped: Write[Snapped]) -> None:
    """Free the cells that were stretched too far, pressed too close or overfed."""
    for cell in flagged(snapped):
        snapped[cell] = False
        unbond_all(body, cell)
