"""Births on the grid: a mutated copy lands a little way off, if there is room for it."""

from typing import Annotated, NamedTuple

import numpy as np

from ...engine.public import (
    Array,
    Component,
    Emit,
    Nursery,
    Param,
    Random,
    Write,
    kernel,
)
from ..brains.classic import INSTINCTS, Walkers, mutate_habits, open_first_eye
from ..brains.recurrent import Brains, mutate_network
from ..chronicle import Founded, Lineage
from ..lattice.bodies import (
    MOST_OFFSET,
    UNBORN,
    Bodies,
    Habit,
    Pose,
    fits,
    habit_of,
    has_kind,
    pose_of,
    put_down,
    radius_of,
    span_of,
)
from ..lattice.grid import STEP_X, STEP_Y, Square, is_inside
from ..lattice.organs import Life
from ..life import Born, Generation, TopGeneration
from .body_mutation import Draft, Mutation, epithet_of, mutate_body

LEAST_COUPLING, MOST_COUPLING = 0.05, 4.0
MOST_MUTABILITY = 1e6
_INSTINCTS = np.array(INSTINCTS)


class Mutability(Component, within=(-MOST_MUTABILITY, MOST_MUTABILITY), inherit=True):
    """The percentage of its children that mutate."""


class Coupling(Component, default=1.0, within=(LEAST_COUPLING, MOST_COUPLING), inherit=True):
    """How strongly its mutability shakes the brains of its children."""


class BirthRadius(Component, dtype=np.int32, within=(0, MOST_OFFSET), inherit=True):
    """The reach of its body from its origin, which sets how far off its children land."""


class Breeding(NamedTuple):
    nursery: Nursery
    mutability: Write[Mutability]
    coupling: Write[Coupling]
    radius: Write[BirthRadius]
    generation: Write[Generation]
    top_generation: Write[TopGeneration]
    lineage: Write[Lineage]
    born: Emit[Born]
    founded: Emit[Founded]
    mutation: Mutation
    max_organisms: Annotated[
        int, Param(-1, 20_000_000, "births fail at this many; -1 for no cap", slider=(-1, 10_000))
    ] = -1


@kernel
def try_birth(
    bodies: Bodies,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    life: Life,
    parent: int,
    cells: Array,
    dice: Random,
) -> None:
    """Most births fail, so the body is drafted in `cells` and nothing is claimed until it fits."""
    odds, neural = breeding.mutation, brains.weights.length(parent) > 0
    rate = odds.global_mutability if odds.use_global_mutability else breeding.mutability[parent]
    mutates = dice.uniform(0, 0) * 100 < rate
    new_habits = mutates and bodies.habit[parent] == Habit.WALKER and dice.uniform(0, 1) < 0.1
    draft = _copy_body(bodies, parent, cells)
    if mutates and not new_habits:
        draft = mutate_body(cells, draft.size, neural, odds, dice.fork(0, 2))

    home, way = pose_of(bodies, parent), dice.below(4, 0, 3)
    distance = max(4, 2 * breeding.radius[parent] + 2) + dice.below(3, 0, 4)
    rotation = dice.below(4, 0, 5) if life.rotation else 0
    pose = Pose(home.x + STEP_X[way] * distance, home.y + STEP_Y[way] * distance, rotation)
    if (
        0 <= breeding.max_organisms <= breeding.nursery.population()
        or not fits(bodies, cells, (0, draft.size), pose, UNBORN, life.food_blocks)
        or not _way_is_clear(bodies, parent, way, distance)
    ):
        return
    child = breeding.nursery.claim(parent)
    if child < 0:
        return
    if not (bodies.cells.resize(child, draft.size) and brains.weights.copy(parent, child)):
        bodies.dead[child] = True
        return

    _give_body(bodies, child, cells, pose, neural)
    _pass_on_mind(bodies, brains, walkers, parent, child)
    _pass_on_heritage(bodies, breeding, parent, child, draft, cells, dice.fork(0, 6))
    if mutates and neural:
        noise = _brain_noise(breeding, parent)
        mutate_network(brains, child, noise, odds.weight_scale, dice.fork(0, 7))
    elif new_habits:
        sighted = has_kind(cells, (0, draft.size), Square.EYE)
        mutate_habits(walkers, child, sighted, dice.fork(0, 7))
    elif draft.first_eye:
        open_first_eye(walkers, child, dice.fork(0, 7))


@kernel(inline=True)
def _copy_body(bodies: Bodies, parent: int, cells: Array) -> Draft:
    start, stop = span_of(bodies, parent)
    for k in range(stop - start):
        for part in range(4):
            cells[k, part] = bodies.cells.data[start + k, part]
    return Draft(stop - start, radius_of(cells, (0, stop - start)), False, False)


@kernel(inline=True)
def _way_is_clear(bodies: Bodies, parent: int, way: int, distance: int) -> bool:
    x, y, _ = pose_of(bodies, parent)
    for _ in range(1, distance):
        x, y = x + STEP_X[way], y + STEP_Y[way]
        if not is_inside(bodies.squares, x, y):
            return False
        if bodies.squares[y, x] > Square.FOOD and bodies.owners[y, x] != bodies.ids[parent]:
            return False
    return True


@kernel(inline=True)
def _give_body(bodies: Bodies, child: int, cells: Array, pose: Pose, neural: bool) -> None:
    start, stop = span_of(bodies, child)
    for k in range(stop - start):
        for part in range(4):
            bodies.cells.data[start + k, part] = cells[k, part]
    bodies.habit[child] = habit_of(cells, (0, stop - start), neural)
    put_down(bodies, child, pose)


@kernel(inline=True)
def _pass_on_mind(
    bodies: Bodies, brains: Brains, walkers: Walkers, parent: int, child: int
) -> None:
    brains.gain[child] = brains.gain[parent]
    for channel in range(brains.thought.shape[1]):
        brains.thought[child, channel] = brains.thought[parent, channel]
    walkers.move_range[child] = walkers.move_range[parent]
    # A table of reactions that its owner cannot use is not passed on.
    used = bodies.habit[parent] != Habit.ROOTED
    used = used and has_kind(bodies.cells.data, span_of(bodies, parent), Square.EYE)
    for kind in range(len(_INSTINCTS)):
        inherited = walkers.reactions[parent, kind]
        walkers.reactions[child, kind] = inherited if used else np.uint8(_INSTINCTS[kind])


@kernel(inline=True)
def _pass_on_heritage(
    bodies: Bodies,
    breeding: Breeding,
    parent: int,
    child: int,
    draft: Draft,
    cells: Array,
    dice: Random,
) -> None:
    mutability, coupling = breeding.mutability[parent] + 0.0, breeding.coupling[parent] + 0.0
    if not breeding.mutation.use_global_mutability:
        mutability = mutability + 1 if dice.below(2, 0, 0) else max(mutability - 1, 1)
        coupling += LEAST_COUPLING if dice.below(2, 0, 1) else -LEAST_COUPLING
    breeding.mutability[child] = min(mutability, MOST_MUTABILITY)
    breeding.coupling[child] = min(max(coupling, LEAST_COUPLING), MOST_COUPLING)
    breeding.radius[child] = draft.radius
    breeding.generation[child] = breeding.generation[parent] + 1
    breeding.top_generation[0] = max(breeding.top_generation[0], breeding.generation[child])

    newborn, x, y = bodies.ids[child], bodies.origin[child, 0] + 0.5, bodies.origin[child, 1] + 0.5
    breeding.born.emit(newborn, x, y, bodies.ids[parent], 0.0)
    breeding.lineage[child] = newborn if draft.changed else breeding.lineage[parent]
    if draft.changed:
        epithet = float(epithet_of(cells, draft.size))
        breeding.founded.emit(newborn, x, y, breeding.lineage[parent], epithet)


@kernel(inline=True)
def _brain_noise(breeding: Breeding, parent: int) -> float:
    odds = breeding.mutation
    if odds.inherit_brain_noise and not odds.use_global_mutability:
        shaken = breeding.mutability[parent] * breeding.coupling[parent] / 5
        return min(odds.brain_noise * shaken, 1.0)
    return odds.brain_noise
