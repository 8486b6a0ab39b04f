"""The forces of springs and angles.

Cells are taken a batch at a time. Their bonds are first laid out in planes, one for each slot that
any of them uses, so that the arithmetic is plain loops over cells, which the compiler vectorises.
A cell with fewer bonds repeats its last one: the last plane then holds what comes before slot 0.
"""

import math
from typing import NamedTuple

import numpy as np

from animalcule import Array, Component, Field, Space, kernel
from animalcule.vectors import LANES, move_items, prefetch, transpose_items

from .bonds import are_bonded, slot_of
from .matter import CLOSEST, LONGEST_BOND, MOST_BONDS, Frame, MaxCells

_f, _u = np.float32, np.uint64

_FAR_SLOT, _FIRST, _LAST, _HINGED = 7, 8, 16, 32
_BATCH = 128
_PLANES = MOST_BONDS * _BATCH
_IN_BATCH = np.arange(_BATCH, dtype=np.int32)
_X, _Y, _REST_LENGTH, _REST_ANGLE, _TORQUE = range(0, 5 * _PLANES, _PLANES)
_CROSS, _DOT, _SLOPE, _END = range(5 * _PLANES, 5 * _PLANES + 4 * _BATCH, _BATCH)


class Joints(Component, dtype=np.uint8, shape=MOST_BONDS):
    """Bits that save searching: each bond's slot at its far end, and how its angle acts."""


def _one_vector_a_bond(max_cells: MaxCells) -> tuple[int, int, int]:
    return _FAR_SLOT + 1, max_cells, 2


class Pulls(Field, shape=_one_vector_a_bond, scratch=True):
    """By bond slot and row, the force of a cell on the far one. The cell feels the opposite."""


class Planes(NamedTuple):
    """Working space for one batch."""

    links: Array
    joints: Array
    numbers: Array
    """From `_X` to `_END`. In one array, the compiler sees that they never overlap."""
    places: Array
    far: Array
    """For one plane, the vectors fetched from `places`."""


@kernel(allocates=True)
def new_planes() -> Planes:
    links, joints = np.empty(_PLANES, np.int32), np.empty(_PLANES, np.uint8)
    numbers, far = np.empty(_END, np.float32), np.empty(2 * _BATCH, np.float32)
    return Planes(links, joints, numbers, np.empty(_BATCH, np.int32), far)


@kernel
def survey_joints(bonds: Array, count: int, cell: int, joints: Array) -> None:
    for slot in range(MOST_BONDS):
        bits = slot
        if slot < count:
            other, before = bonds[cell, slot], bonds[cell, (slot + count - 1) % count]
            bits = slot_of(bonds, other, cell) | _FIRST * (slot == 0) | _LAST * (slot == count - 1)
            if count > 1 and not are_bonded(bonds, other, before):
                bits |= _HINGED
        joints[cell, slot] = bits


@kernel(inline=True)
def _clockwise_angle(cross: float, dot: float, t: float) -> float:
    """atan2 in degrees from 0 to 360, good to 0.001, by Abramowitz and Stegun's polynomial.

    `t` is the smaller of the two magnitudes over the larger.
    """
    s = t * t
    series = _f(0.1801410) + s * (_f(-0.0851330) + s * _f(0.0208351))
    angle = t * _f(180 / math.pi) * (_f(0.9998660) + s * (_f(-0.3302995) + s * series))
    angle = _f(90) - angle if abs(cross) > abs(dot) else angle
    angle = _f(180) - angle if dot < _f(0) else angle
    return _f(360) - angle if cross < _f(0) else angle  # type: ignore[return-value]


@kernel(inline=True)
def _slots_in_use(counts: Array, first: int, size: int) -> int:
    most = np.uint8(0)
    for k in range(size):
        most = max(most, counts[_u(first + k)])
    return min(int(most) + 0, MOST_BONDS)


@kernel
def _lay_out(column: Array, first: int, size: int, slots: int, planes: Array, at: int) -> None:
    whole = size - size % LANES
    for slot in range(0, 4 if slots > 4 else 2, 2):  # slots 0 to 3, and perhaps 2 to 5
        for k in range(0, whole, LANES):
            start = (first + k) * MOST_BONDS + slot
            transpose_items(planes, at + slot * _BATCH + k, _BATCH, column, start, MOST_BONDS)
    for k in range(whole, size):
        for slot in range(MOST_BONDS):
            planes[_u(at + slot * _BATCH + k)] = column[_u(first + k), slot]


@kernel(inline=True)
def _prefetch_run(array: Array, start: int, count: int) -> None:
    """Have memory deliver what a later batch needs, while this one is busy with arithmetic."""
    for item in range(start, start + count, 16):
        prefetch(array, item)


@kernel(inline=True)
def _or_else(link: np.int32, other: np.int32) -> np.int32:
    """In bits, since a choice would become a masked store, which some processors do slowly."""
    return np.int32(link & (other | ~(link >> 31)))


@kernel
def _fetch(vectors: Array, size: int, planes: Planes) -> None:
    for k in range(size):
        move_items(planes.far, 2 * k, vectors, 2 * np.int64(planes.places[k]), 2)  # type: ignore[arg-type]


@kernel
def _measure(
    position: Array, first: int, plane: int, size: int, space: Space, planes: Planes
) -> None:
    """Take each bond's offset the short way round. `position` is flat."""
    links, work, far = planes.links, planes.numbers, planes.far
    for k in range(size):
        before = planes.places[k] if plane else np.int32(first + _IN_BATCH[k])
        planes.places[k] = _or_else(links[_u(plane + k)], before)
    _fetch(position, size, planes)
    for k in range(size):
        x = far[_u(2 * k)] - position[_u(2 * (first + k))]
        y = far[_u(2 * k + 1)] - position[_u(2 * (first + k) + 1)]
        work[_u(_X + plane + k)] = x - space.width * np.rint(x * (_f(1) / space.width))
        work[_u(_Y + plane + k)] = y - space.height * np.rint(y * (_f(1) / space.height))


@kernel
def _twist(plane: int, before: int, size: int, stiffness: float, work: Array, bits: Array) -> None:
    """The torque that the angle between each bond and the one before it gives."""
    for k in range(size):
        end = plane + k
        x, y = work[_u(_X + end)], work[_u(_Y + end)]
        bx, by = work[_u(_X + before + k)], work[_u(_Y + before + k)]
        cross, dot = bx * y - by * x, bx * x + by * y
        small = abs(dot) if abs(dot) < abs(cross) else abs(cross)
        large = abs(cross) if abs(cross) > abs(dot) else abs(dot)
        work[_CROSS + k], work[_DOT + k], work[_SLOPE + k] = cross, dot, small / (large + _f(1e-20))
    for k in range(size):
        end, angle = plane + k, _clockwise_angle(work[_CROSS + k], work[_DOT + k], work[_SLOPE + k])
        excess = angle - work[_u(_REST_ANGLE + end)]
        acts = (bits[_u(end)] & np.uint8(_HINGED) != 0) & (abs(excess) < _f(180))
        work[_u(_TORQUE + end)] = excess * (stiffness * _f(1 / 2000)) if acts else _f(0)


@kernel
def _pull(
    plane: int, after: int, size: int, stiffness: float, work: Array, bits: Array, pulls: Array
) -> bool:
    """Fill the flat `pulls`, and say whether any bond is too long."""
    overlong = np.int32(0)  # as wide as the floats
    for k in range(size):
        end = plane + k
        x, y = work[_u(_X + end)], work[_u(_Y + end)]
        length = math.sqrt(x * x + y * y)
        inverse = _f(1) / (length + _f(1e-12))
        overlong = np.int32(overlong + (length > _f(LONGEST_BOND)))
        first, following = work[_u(_TORQUE + k)], work[_u(_TORQUE + after + k)]
        is_last = bits[_u(end)] & np.uint8(_LAST)
        torque = work[_u(_TORQUE + end)] - (first if is_last else following)
        sideways = torque * inverse * (inverse if length > _f(CLOSEST) else _f(1 / CLOSEST))
        stretch = length - work[_u(_REST_LENGTH + end)]
        # Each end accounts for half of the spring.
        tension = (stretch if stretch < _f(10) else _f(10)) * inverse * (stiffness * _f(0.25))
        pulls[_u(2 * k)] = y * sideways - x * tension
        pulls[_u(2 * k + 1)] = -x * sideways - y * tension
    return bool(overlong)


@kernel
def strain(
    start: int,
    stop: int,
    frame: Frame,
    joints: Array,
    stiffness: float,
    pulls: Array,
    snapped: Array,
    planes: Planes,
) -> None:
    """Fill the pulls of some rows, and mark those that have a bond too long."""
    work, bits = planes.numbers, planes.joints
    position, flat_pulls = frame.position.reshape(-1), pulls.reshape(-1)
    for first in range(start, stop, _BATCH):
        size = min(_BATCH, stop - first)
        slots = _slots_in_use(frame.counts, first, size)
        _lay_out(frame.bonds, first, size, slots, planes.links, 0)
        _lay_out(joints, first, size, slots, bits, 0)
        _lay_out(frame.lengths, first, size, slots, work, _REST_LENGTH + 0)
        _lay_out(frame.angles, first, size, slots, work, _REST_ANGLE + 0)
        share = size * MOST_BONDS // max(slots, 1)
        for slot in range(slots):
            _prefetch_run(frame.bonds, (first + size) * MOST_BONDS + slot * share, share)
            _measure(position, first, slot * _BATCH, size, frame.space, planes)
        for slot in range(slots):
            _prefetch_run(frame.lengths, (first + size) * MOST_BONDS + slot * share, share)
            _twist(slot * _BATCH, ((slot or slots) - 1) * _BATCH, size, stiffness, work, bits)
        for slot in range(slots):
            _prefetch_run(frame.angles, (first + size) * MOST_BONDS + slot * share, share)
            plane, after = slot * _BATCH, min(slot + 1, slots - 1) * _BATCH
            own = flat_pulls[2 * (slot * pulls.shape[1] + first) :]
            if _pull(plane, after, size, stiffness, work, bits, own):
                for k in range(size):
                    x, y = work[_X + plane + k], work[_Y + plane + k]
                    snapped[first + k] |= math.sqrt(x * x + y * y) > _f(LONGEST_BOND)


@kernel
def add_up(
    start: int, stop: int, frame: Frame, joints: Array, pulls: Array, force: Array, planes: Planes
) -> None:
    """Sum the pulls on some rows. An unused slot is its own far end, so it cancels out."""
    flat_pulls, flat_force, rows = pulls.reshape(-1), force.reshape(-1), np.int32(pulls.shape[1])
    for first in range(start, stop, _BATCH):
        size = min(_BATCH, stop - first)
        slots = _slots_in_use(frame.counts, first, size)
        _lay_out(frame.bonds, first, size, slots, planes.links, 0)
        _lay_out(joints, first, size, slots, planes.joints, 0)
        for k in range(2 * size):
            flat_force[_u(2 * first + k)] = 0
        for slot in range(slots):
            for k in range(size):
                end = _u(slot * _BATCH + k)
                other = _or_else(planes.links[end], np.int32(first + _IN_BATCH[k]))
                planes.places[k] = (planes.joints[end] & _FAR_SLOT) * rows + other
            near = 2 * (slot * rows + first)
            _prefetch_run(pulls, near + 20 * size, 2 * size)  # type: ignore[arg-type]
            _fetch(flat_pulls, size, planes)
            for k in range(2 * size):
                flat_force[_u(2 * first + k)] += planes.far[k] - flat_pulls[_u(near + k)]
