"""The forces of springs and angles.

Bonds are taken a batch at a time, all six slots of each cell whether in use or not, in plain loops
that the compiler turns into vector instructions.
"""

import math

import numpy as np

from animalcule import Array, Component, Field, kernel

from .bonds import are_bonded, slot_of
from .matter import CLOSEST, LONGEST_BOND, MOST_BONDS, Frame, MaxCells

_f, _u = np.float32, np.uint64

_FAR_SLOT, _FIRST, _LAST, _HINGED = 7, 8, 16, 32
_BATCH = 128
_LANE = _BATCH * MOST_BONDS + 8
# One array holds every lane of working space, so that the compiler sees that they never overlap.
_X, _Y, _LAST_X, _LAST_Y, _TORQUE, _FIRST_TORQUE, _LENGTH = range(8, 7 * _LANE, _LANE)
WORKSPACE = 7 * _LANE + 8


class Joints(Component, dtype=np.uint8, shape=MOST_BONDS):
    """Bits that save searching: each bond's slot at its far end, and how its angle acts."""


def _one_vector_a_bond(max_cells: MaxCells) -> tuple[int, int]:
    return (max_cells + 1) * MOST_BONDS, 2


class Pulls(Field, shape=_one_vector_a_bond, scratch=True):
    """For each bond slot, the force of its cell on the far one. The cell feels the opposite."""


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
def clockwise_angle(cross: float, dot: float) -> float:
    """atan2 in degrees from 0 to 360, good to 0.001, by Abramowitz and Stegun's polynomial."""
    steep = abs(cross) > abs(dot)
    t = (abs(dot) if steep else abs(cross)) / ((abs(cross) if steep else abs(dot)) + _f(1e-20))
    s = t * t
    series = _f(0.1801410) + s * (_f(-0.0851330) + s * _f(0.0208351))
    angle = t * _f(180 / math.pi) * (_f(0.9998660) + s * (_f(-0.3302995) + s * series))
    angle = _f(90) - angle if steep else angle
    angle = _f(180) - angle if dot < _f(0) else angle
    return _f(360) - angle if cross < _f(0) else angle  # type: ignore[return-value]


@kernel(inline=True)
def _last_slot(counts: Array, cell: int) -> int:
    return max(min(int(counts[cell]) + 0, MOST_BONDS) - 1, 0)


@kernel
def _gather_offsets(position: Array, bonds: Array, counts: Array, first: int, work: Array) -> None:
    """`position` is flat and whole. The other columns are flat and begin at row `first`."""
    for cell in range(len(counts)):
        own, base = _u(first + cell), cell * MOST_BONDS
        x, y = position[own + own], position[own + own + _u(1)]
        for slot in range(MOST_BONDS):
            link = bonds[_u(base + slot)]
            other = own if link < 0 else _u(link)
            work[_u(_X + base + slot)] = position[other + other] - x
            work[_u(_Y + base + slot)] = position[other + other + _u(1)] - y


@kernel
def _measure(ends: int, width: float, height: float, work: Array) -> bool:
    """Take offsets the short way round, and say whether any is too long."""
    overlong = False
    for end in range(ends):
        x, y = work[_X + end], work[_Y + end]
        x -= width * np.rint(x * (_f(1) / width))
        y -= height * np.rint(y * (_f(1) / height))
        work[_X + end], work[_Y + end] = x, y
        work[_LENGTH + end] = length = math.sqrt(x * x + y * y)
        overlong |= bool(length > _f(LONGEST_BOND))
    return overlong


@kernel
def _twist(joints: Array, angles: Array, stiffness: float, work: Array) -> None:
    """The torque that the angle between each bond and the one before it gives."""
    for end in range(len(angles)):
        x, y, first = work[_X + end], work[_Y + end], joints[end] & np.uint8(_FIRST)
        last_x, last_y = work[_LAST_X + end], work[_LAST_Y + end]
        before_x, before_y = work[_X - 1 + end], work[_Y - 1 + end]
        bx, by = last_x if first else before_x, last_y if first else before_y
        excess = clockwise_angle(bx * y - by * x, bx * x + by * y) - angles[end]
        acts = (joints[end] & np.uint8(_HINGED) != 0) & (abs(excess) < _f(180))
        work[_TORQUE + end] = excess * (stiffness * _f(1 / 2000)) if acts else _f(0)


@kernel
def _pull(joints: Array, lengths: Array, stiffness: float, work: Array, pulls: Array) -> None:
    for end in range(len(lengths)):
        x, y, length = work[_X + end], work[_Y + end], work[_LENGTH + end]
        inverse = _f(1) / (length + _f(1e-12))
        first, following = work[_FIRST_TORQUE + end], work[_TORQUE + 1 + end]
        torque = work[_TORQUE + end] - (first if joints[end] & np.uint8(_LAST) else following)
        sideways = torque * inverse * (inverse if length > _f(CLOSEST) else _f(1 / CLOSEST))
        stretch = length - lengths[end]
        # Each end accounts for half of the spring. An unused slot has no offset, and so no pull.
        tension = (stretch if stretch < _f(10) else _f(10)) * inverse * (stiffness * _f(0.25))
        pulls[_u(2 * end)] = y * sideways - x * tension
        pulls[_u(2 * end + 1)] = -x * sideways - y * tension


@kernel(allocates=True)
def strain(
    start: int,
    stop: int,
    frame: Frame,
    joints: Array,
    stiffness: float,
    pulls: Array,
    snapped: Array,
    work: Array,
) -> None:
    """Fill the pulls of some rows, and mark those that have a bond too long."""
    position = frame.position.reshape(-1)
    for first in range(start, stop, _BATCH):
        batch = slice(first, min(first + _BATCH, stop))
        counts, bits = frame.counts[batch], joints[batch].reshape(-1)
        _gather_offsets(position, frame.bonds[batch].reshape(-1), counts, first, work)
        if _measure(len(bits), frame.space.width, frame.space.height, work):
            for end in range(len(bits)):
                snapped[first + end // MOST_BONDS] |= work[_LENGTH + end] > _f(LONGEST_BOND)
        # A cell's bonds go round in a circle, so its first and last need each other's values.
        for cell in range(len(counts)):
            head, tail = cell * MOST_BONDS, cell * MOST_BONDS + _last_slot(counts, cell)
            work[_u(_LAST_X + head)] = work[_u(_X + tail)]
            work[_u(_LAST_Y + head)] = work[_u(_Y + tail)]
        _twist(bits, frame.angles[batch].reshape(-1), stiffness, work)
        for cell in range(len(counts)):
            head, tail = cell * MOST_BONDS, cell * MOST_BONDS + _last_slot(counts, cell)
            work[_u(_FIRST_TORQUE + tail)] = work[_u(_TORQUE + head)]
        own = pulls[first * MOST_BONDS :].reshape(-1)
        _pull(bits, frame.lengths[batch].reshape(-1), stiffness, work, own)


@kernel(inline=True)
def net_force(bonds: Array, joints: Array, pulls: Array, cell: int) -> tuple[float, float]:
    """All three arrays are flat. An unused slot is its own far end, so it cancels out."""
    x = y = _f(0)
    for slot in range(MOST_BONDS):
        near = _u(cell * MOST_BONDS + slot)
        link = bonds[near]
        far = _u(cell if link < 0 else link) * _u(MOST_BONDS) + _u(joints[near] & _FAR_SLOT)
        x += pulls[far + far] - pulls[near + near]
        y += pulls[far + far + _u(1)] - pulls[near + near + _u(1)]
    return x, y  # type: ignore[return-value]
