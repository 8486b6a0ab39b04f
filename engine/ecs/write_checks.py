"""Looks over what a mod or a program wrote, before a built-in kernel trusts it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..jit.compile import is_mod_code, kernel
from ..space.extent import Boundary, Space
from .components import Array, Births, Dead, Id, Pool, Position
from .declarations import Function
from .heads import Head
from .roster import Roster
from .steps import Chore, Python, Step
from .validation import check_place, is_outside, is_plain, sound_range
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .world import World


def guard(sim: "BaseSimulation", written: Sequence[Place]) -> None:
    """Bring strayed positions back inside. Raise ValueError for anything else that is amiss."""
    for place in written:
        if place.kind is not Position:
            check_place(sim, place)
        elif not _confine(sim.layout.store.at(place), *sim.space):
            raise ValueError("position holds NaN or infinity")
    if check := _check_of(sim.world, written):
        sim.call(check)
    reset_caches(sim, written)


def reset_caches(sim: "BaseSimulation", written: Sequence[Place]) -> None:
    for place in sim.world.derived(Roster).outdated_by(written):
        sim.layout.store.values_at(place)[...] = place.kind.default


def guarding(world: "World", roster: Roster, written: Sequence[Place]) -> list[Step]:
    """`guard` for a compiled tick. Kernels pass what is plainly sound, and leave it the rest."""
    steps = [step for place in dict.fromkeys(written) if (step := _glance(roster, place))]
    if check := _check_of(world, written):
        steps.append(Python(lambda sim: sim.call(check)))
    if roster.outdated_by(written):
        steps.append(Python(lambda sim: reset_caches(sim, written)))
    return steps


def _glance(roster: Roster, place: Place) -> Step | None:
    kind, name = place.kind, place.table or ""
    look = Python(lambda sim: guard(sim, [place]) if kind is Position else check_place(sim, place))
    if kind is Position:
        return Chore(
            _is_lost,
            lambda sim: (sim.tables[name].head, sim.tables[name].columns[Position], sim.space),
            [look],
        )
    if kind is Id or issubclass(kind, Pool) or not is_plain(kind):
        return look
    if linked := roster.links.get(place):
        return Chore(
            _is_astray,
            lambda sim: (*sim.layout.store.buffer_of(place), sim.tables[linked.name].head),
            [look],
        )
    if (bounds := sound_range(kind)) is None:  # type: ignore[arg-type]
        return None

    def arguments(sim: "BaseSimulation") -> tuple[object, ...]:
        values, rows, width = sim.layout.store.buffer_of(place)
        return values.view(bounds.dtype), rows, width, bounds

    return Chore(is_outside, arguments, [look])


@kernel
def _is_astray(links: Array, rows: int, width: int, linked: Head) -> bool:
    count, inside = np.int32(linked.count), True
    for k in range(rows * width):
        inside &= (links[k] >= np.int32(-1)) & (links[k] < count)
    return not inside


@kernel
def _is_lost(head: Head, position: Array, space: Space) -> bool:
    return not _confine(position[: head.count], space[0], space[1], space[2], space[3], space[4])


def _check_of(world: "World", written: Sequence[Place]) -> Function | None:
    """A mod's own check waits for the end of the tick: its rules may be half done now."""
    is_due = world.check and not is_mod_code(world.check) and any(map(_concerns_the_world, written))
    return world.check if is_due else None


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
