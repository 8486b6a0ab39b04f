"""Looks over what a mod or a program wrote, before a built-in kernel trusts it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..jit.compile import is_mod_code, kernel
from ..space.extent import Boundary, Space
from .components import Array, Births, Dead, Position
from .validation import check_place
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation


def guard(sim: "BaseSimulation", written: Sequence[Place]) -> None:
    """Bring strayed positions back inside. Raise ValueError for anything else that is amiss."""
    for place in written:
        if place.kind is not Position:
            check_place(sim, place)
        elif not _confine(sim.layout.store.at(place), *sim.space):
            raise ValueError("position holds NaN or infinity")
    # A mod's own check waits for the end of the tick: its rules may be half done now.
    check = sim.world.check
    if check and not is_mod_code(check) and any(map(_concerns_the_world, written)):
        sim.call(check)


def _concerns_the_world(place: Place) -> bool:
    return place.kind not in (Births, Dead) and not is_mod_code(place.kind)


@kernel
def _confine(
    position: Array, width: float, height: float, boundary: int, left: float, top: float
) -> bool:
    """The space comes in pieces, which numba dispatches on many times faster."""
    space = Space(width, height, boundary, left, top)
    for row in range(len(position)):
        x, y = position[row, 0], position[row, 1]
        inside = left <= x < left + width and top <= y < top + height
        if boundary == Boundary.DISH:
            across, down = (x - left) / width - 0.5, (y - top) / height - 0.5
            inside = across * across + down * down <= 0.25
        if not inside:
            if not (np.isfinite(x) and np.isfinite(y)):
                return False
            position[row, 0], position[row, 1] = space.confine(x, y)
    return True
