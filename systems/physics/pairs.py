"""A force between every two entities within reach, by a law that depends on their kinds.

It equals the plain double loop over all pairs. For speed, everything that one bin can feel is
copied into a single run, moved across the seam where need be, so that the sum over it vectorises.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Component,
    Field,
    InputError,
    Neighbours,
    Param,
    Phase,
    Read,
    RowsOf,
    Space,
    System,
    Write,
    kernel,
    system,
)
from animalcule.vectors import LANES, lanes_of, load_lanes, multiply_add, sum_lanes

from .coincidence import COINCIDENT
from .forces import Force

_WHOLE = 32
"""The run is padded to a multiple of this, so that the hot loop has no remainder."""
_FAR = np.float32(1e15)


class _Run(NamedTuple):
    xs: Array
    ys: Array
    kinds: Array
    affinities: Array
    shares: Array
    """Of each offset, in the pull."""


def pair_force(
    law: Callable[[float, float], float],
    kind: type[Component],
    affinity: type[Field],
    reach: float = 10.0,
) -> System:
    """A system, named after `law`, that adds to each `Force` the pull of all within reach.

    `law(distance, affinity[own kind, other's kind])` is the pull, or below 0 the push, at a
    distance that runs from 0 to 1 at the `reach`. The sliders are `reach` and `strength`.
    """
    if not (issubclass(kind, Component) and kind.dtype.kind in "iu" and kind.shape == ()):
        raise InputError(f"pair_force: {kind.__name__} must be a Component with one integer.")
    summed = _summing(kernel(inline=True)(getattr(law, "py_func", law)))
    distance = Param(reach / 100, reach * 4, "How far the force is felt.", reach)

    def pull(
        lines: RowsOf[Neighbours],
        near: Neighbours,
        kinds: Read[kind],  # type: ignore[valid-type]
        affinities: Read[affinity],  # type: ignore[valid-type]
        force: Write[Force],
        reach: Annotated[float, distance],
        strength: Annotated[float, Param(0, 1000, "What the force is multiplied by.", 1.0)],
    ) -> None:
        """Add the pull of everything within reach."""
        reach, run = _fitted(reach, near.space), _empty_run(kinds, affinities)
        for home in range(lines.start * near.bins_x, lines.stop * near.bins_x):
            first, stop = near.starts[home], near.starts[home + 1]
            count = _gather(near, home, reach, kinds, run) if stop > first else 0
            for own in range(len(affinities)):
                is_looked_up = False
                for row in near.order[first:stop]:
                    if kinds[row] == own:
                        for k in range(0 if is_looked_up else count):
                            run.affinities[k] = affinities[own, run.kinds[k]]
                        is_looked_up, slot = True, near.slots[row]
                        x, y = summed(near.xs[slot], near.ys[slot], reach, run, count)
                        force[row, 0] += strength * x
                        force[row, 1] += strength * y

    return system(Phase.STEER, parallel=True, block=2)(pull).using(name=law.__name__)


def _summing(law: Callable[[float, float], float]) -> Callable[..., tuple[float, float]]:
    @kernel
    def summed(x: float, y: float, reach: float, run: _Run, count: int) -> tuple[float, float]:
        """In three short loops: one long one would mostly wait for its own results."""
        zero: Any = np.float32(0)
        shares, scale = run.shares, np.float32(1) / reach
        for k in range(count):
            dx, dy = run.xs[k] - x, run.ys[k] - y
            squared = multiply_add(dx, dx, dy * dy)
            shares[k] = math.sqrt(squared if squared > COINCIDENT else _FAR)
        for k in range(count):
            apart = shares[k]
            share = np.float32(law(apart * scale, run.affinities[k])) / apart
            shares[k] = share if apart < reach else zero
        sum_x, sum_y = _total(shares, run.xs, x, count), _total(shares, run.ys, y, count)
        if not abs(sum_x) + abs(sum_y) < 1e9:
            raise ValueError("its law gave a force that is NaN, or over 1e9")
        return sum_x, sum_y

    return summed


@kernel(inline=True)
def _total(shares: Array, places: Array, own: float, count: int) -> Any:
    even = odd = lanes_of(0)
    for k in range(0, count, LANES):
        offsets = load_lanes(places, k, LANES) - lanes_of(own)
        even, odd = odd, even + load_lanes(shares, k, LANES) * offsets
    return sum_lanes(even + odd)


@kernel
def _fitted(reach: float, space: Space) -> float:
    """On a torus, nothing is to be felt from two sides."""
    half: Any = np.float32(0.5) * min(space.width, space.height)
    return min(reach, half) if space.boundary == Boundary.TORUS else reach


@kernel(allocates=True)
def _empty_run(kinds: Array, affinities: Array) -> _Run:
    """In a torus of one bin, that bin is copied nine times."""
    lowest = highest = kinds.dtype.type(0)
    for row in range(len(kinds)):
        lowest, highest = min(lowest, kinds[row]), max(highest, kinds[row])
    if lowest < 0 or highest >= min(affinities.shape):
        raise IndexError("the affinities need a line and a column for each kind, counted from 0")
    room = 9 * len(kinds) + _WHOLE
    xs, ys = np.empty(room, np.float32), np.empty(room, np.float32)
    liked, shares = np.empty(room, np.float32), np.empty(room, np.float32)
    return _Run(xs, ys, np.empty(room, np.uint32), liked, shares)


@kernel
def _gather(near: Neighbours, home: int, reach: float, kinds: Array, run: _Run) -> int:
    """Copy the bins within reach of one, and return the run's length."""
    space, count = near.space, 0
    across = min(math.ceil(reach * near.bins_x / space.width), near.bins_x)
    down = min(math.ceil(reach * near.bins_y / space.height), near.bins_y)
    home_y, home_x = divmod(home, near.bins_x)
    for bin_y in range(home_y - down, home_y + down + 1):
        for bin_x in range(home_x - across, home_x + across + 1):
            laps_y, line = divmod(bin_y, near.bins_y)
            laps_x, column = divmod(bin_x, near.bins_x)
            if space.boundary == Boundary.TORUS or laps_x == laps_y == 0:
                east, south = np.float32(laps_x * space.width), np.float32(laps_y * space.height)
                index = line * near.bins_x + column
                for slot in range(near.starts[index], near.starts[index + 1]):
                    run.xs[count], run.ys[count] = near.xs[slot] + east, near.ys[slot] + south
                    run.kinds[count] = kinds[near.order[slot]]
                    count += 1
    while count % _WHOLE:
        run.xs[count], run.ys[count], run.kinds[count] = _FAR, _FAR, 0
        count += 1
    return count
