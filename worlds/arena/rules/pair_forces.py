"""Soft, sticky contact between the entities of one table, at a bounded cost for each.

Run the two systems one straight after the other. A cell feels only the first `neighbour_limit` rows
of each of the nine bins around it, which is part of the model: it caps the pressure in a crush.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Component,
    Id,
    Neighbours,
    Param,
    Phase,
    Random,
    Read,
    Rows,
    RowsOf,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import COINCIDENT, Force, parting
from animalcule.vectors import (
    LANES,
    lanes_of,
    larger,
    load_lanes,
    move_items,
    multiply_add,
    smaller,
    square_root,
    store_lanes,
    sum_lanes,
)

CellRadius = Annotated[
    float, Param(1e-4, 1e4, "cells repel within one radius, and cling within two", default=0.005)
]

_TWIN_SLOTS = 16
_NOWHERE = np.float32(1e15)
_TINY = np.float32(1e-20)


class PushBySlot(Component, shape=2, scratch=True):
    """Contact forces in the grid's order, where each thread writes a stretch of its own."""


class Contact(NamedTuple):
    cell_radius: CellRadius
    stickiness: Annotated[float, Param(0, 1, "how strongly cells cling once they touch")] = 0.5
    neighbour_limit: Annotated[
        int, Param(1, 256, "the most cells of one bin that push on a cell", slider=(4, 64))
    ] = 16
    repulsion: Annotated[
        float, Param(0, 1e3, "the push between two cells on one spot", slider=(0, 0.1))
    ] = 0.03
    adhesion: Annotated[
        float, Param(0, 1e3, "the strongest pull at full stickiness", slider=(0, 0.02))
    ] = 0.006
    top_push: Annotated[
        float, Param(0, 1e6, "the most that contacts add up to", slider=(0, 0.1))
    ] = 1e6
    contact_ticks: Annotated[int, Param(1, 10, "the ticks that one push stands for")] = 1


class _Strip(NamedTuple):
    """The entities that a line of bins can feel, in order of column.

    Merging three lines makes the nine bins around a cell one run, from `starts[column]` to
    `starts[column + 3]`. Whatever follows that run is out of reach, so reading on does no harm.
    """

    starts: Array
    xs: Array
    ys: Array


@kernel(inline=True)
def _append_bin(near: Neighbours, index: int, limit: int, strip: _Strip, top: int) -> int:
    """Whole vectors are copied, which spares a branch. The next bin overwrites the surplus."""
    first: Any = np.int64(near.starts[np.uint32(index)])
    count, done = min(near.starts[np.uint32(index + 1)] - first, limit), 0
    while done == 0 or done < count:
        left = len(near.xs) - first - done
        store_lanes(strip.xs, top + done, LANES, load_lanes(near.xs, first + done, left))
        store_lanes(strip.ys, top + done, LANES, load_lanes(near.ys, first + done, left))
        done += LANES
    return top + count


@kernel
def _append_edge_column(
    near: Neighbours, column: int, line: int, limit: int, strip: _Strip, top: int
) -> int:
    """Bins past the edge are empty or, on a torus, those of the far side moved by one lap."""
    for beside in range(line - 1, line + 2):
        laps_x, laps_y = column // near.bins_x, beside // near.bins_y
        if near.space.boundary == Boundary.TORUS or laps_x == laps_y == 0:
            index = (beside % near.bins_y) * near.bins_x + column % near.bins_x
            first = near.starts[index]
            for slot in range(first, min(near.starts[index + 1], first + limit)):
                strip.xs[top] = near.xs[slot] + laps_x * near.space.width
                strip.ys[top] = near.ys[slot] + laps_y * near.space.height
                top += 1
    return top


@kernel
def _fill_strip(near: Neighbours, line: int, limit: int, strip: _Strip) -> None:
    columns = near.bins_x
    top = _append_edge_column(near, np.int64(-1), line, limit, strip, np.int64(0))  # type: ignore[arg-type]
    for column in range(columns):
        strip.starts[column + 1] = top
        index = line * columns + column
        if not 0 < line < near.bins_y - 1 or columns < 2:
            top = _append_edge_column(near, column, line, limit, strip, top)
        elif near.starts[np.uint32(index - 1)] != near.starts[np.uint32(index + 2)]:
            # Otherwise nobody on this line is near the column, as is usual once cells clump.
            top = _append_bin(near, index - columns, limit, strip, top)
            top = _append_bin(near, index, limit, strip, top)
            top = _append_bin(near, index + columns, limit, strip, top)
    strip.starts[columns + 1] = top
    top = _append_edge_column(near, columns, line, limit, strip, top)
    strip.starts[columns + 2] = top
    strip.xs[top : top + LANES] = _NOWHERE
    strip.ys[top : top + LANES] = _NOWHERE


@kernel
def _push_line(near: Neighbours, line: int, strip: _Strip, contact: Contact, push: Array) -> None:
    zero, zeros, edge = np.float32(0), lanes_of(0), lanes_of(1 / contact.cell_radius)
    repulsion = lanes_of(contact.repulsion)
    pull = lanes_of(2 * contact.adhesion * contact.stickiness)
    scale, last = np.float32(near.bins_x / near.space.width), np.float32(near.bins_x - 1)
    slots = near.starts[line * near.bins_x], near.starts[(line + 1) * near.bins_x]
    for slot in range(np.uint32(slots[0]), np.uint32(slots[1])):
        x, y = near.xs[slot], near.ys[slot]
        across = (x - near.space.left) * scale
        column = np.uint32(min(across if across > zero else zero, last))
        k, stop = strip.starts[column] + 0, strip.starts[column + np.uint32(3)]  # + 0 widens
        sum_x = sum_y = zeros
        while k < stop:
            dx = lanes_of(x) - load_lanes(strip.xs, k, LANES)
            dy = lanes_of(y) - load_lanes(strip.ys, k, LANES)
            # Both ramps are written over the distance, which leaves one root and one division.
            squared = multiply_add(dx, dx, multiply_add(dy, dy, lanes_of(_TINY)))
            nearness = lanes_of(1) / square_root(squared)
            overlap, fading = nearness - edge, multiply_add(lanes_of(-2), nearness, edge)
            clinging = smaller(larger(overlap, fading), zeros)
            strength = multiply_add(larger(overlap, zeros), repulsion, clinging * pull)
            sum_x, sum_y = multiply_add(strength, dx, sum_x), multiply_add(strength, dy, sum_y)
            k += LANES
        push[slot, 0], push[slot, 1] = sum_lanes(sum_x), sum_lanes(sum_y)
    for slot in range(np.uint32(slots[0]), np.uint32(slots[1])):
        x, y = push[slot, 0], push[slot, 1]
        kept: Any = contact.top_push / math.sqrt(x * x + y * y + _TINY)
        kept = min(kept, np.float32(1)) * np.float32(contact.contact_ticks)
        push[slot, 0], push[slot, 1] = kept * x, kept * y


@system(Phase.STEER, parallel=True, block=4)
def stick_and_repel(
    lines: RowsOf[Neighbours], near: Neighbours, push: Write[PushBySlot], contact: Contact
) -> None:
    """Overlapping cells push each other apart, and cells that just touch cling together."""
    side = min(near.space.width / near.bins_x, near.space.height / near.bins_y)
    if side < 1.999 * contact.cell_radius:
        raise ValueError("the table's bin_size must be at least twice cell_radius")
    most = min(3 * (near.bins_x + 2) * contact.neighbour_limit, 9 * len(near.xs))
    xs, ys = np.empty(most + LANES, np.float32), np.empty(most + LANES, np.float32)
    strip = _Strip(np.zeros(near.bins_x + 3, np.int32), xs, ys)
    for line in lines:
        _fill_strip(near, line, contact.neighbour_limit, strip)
        _push_line(near, line, strip, contact, push)


@system(Phase.STEER, parallel=True, block=512, per_thread=True)
def feel_contacts(
    rows: Rows,
    near: Neighbours,
    push: Read[PushBySlot],
    force: Write[Force],
    ids: Read[Id],
    random: Random,
    contact: Contact,
    part_coincident: Annotated[
        bool, Param(help="push apart cells on one spot; noise does that at less cost")
    ] = True,
) -> None:
    """Add what `stick_and_repel` found to each cell's force."""
    if part_coincident:
        push_apart(rows, near, ids, random, contact.repulsion, force)
    pushes = found = push.view(np.complex64).reshape(-1)
    if len(rows) < len(pushes):  # what other cores wrote comes far sooner if it is read in order
        pushes = np.empty(len(found), np.complex64)
        move_items(pushes, 0, found, 0, len(pushes))
    _add_by_slot(rows, near.slots, pushes, force.view(np.complex64).reshape(-1))


@kernel(rare=True, apart=True)
def push_apart(
    rows: Rows, near: Neighbours, ids: Array, random: Random, repulsion: float, force: Array
) -> None:
    """Cells on one spot share a bin, so each looks only at the slots around its own."""
    for i in rows:
        own: Any = np.int64(near.slots[i])
        for slot in range(max(own - _TWIN_SLOTS, 0), min(own + _TWIN_SLOTS + 1, len(near.xs))):
            dx, dy = near.xs[own] - near.xs[slot], near.ys[own] - near.ys[slot]
            if dx * dx + dy * dy < COINCIDENT and slot != own:
                x, y = parting(random, ids[near.order[slot]], ids[i], repulsion)
                force[i, 0] += x
                force[i, 1] += y


@kernel
def _add_by_slot(rows: Rows, slots: Array, push: Array, force: Array) -> None:
    """As a complex number, a vector is fetched in one piece."""
    for i in rows:
        force[i] += push[slots[i]]
