"""Births on the grid: a mutated copy lands a little way off, if there is room for it."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Emit, Nursery, Param, Random, Write, kernel
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import COUNT, Born, Generation, TopGeneration

from .bodies import (
    NOBODY,
    BirthRadius,
    Bodies,
    Enrolled,
    Habit,
    Pose,
    count_eyes,
    fits,
    habit_of,
    has_kind,
    pose_of,
    put_down,
    radius_of,
    span_of,
)
from .body_mutation import MOST_GROWTH, Draft, Mutation, epithet_of, mutate_body
from .classic_brain import INSTINCTS, Walkers
from .classic_heredity import (
    follow_eyes,
    mutate_decisions,
    mutate_range,
    mutate_reactions,
    open_first_eye,
)
from .grid import STEP_X, STEP_Y, Square, is_inside
from .organs import Life
from .recurrent_brain import Brains, mutate_network
from .sketches import draw_sketch

LEAST_COUPLING, MOST_COUPLING = 0.05, 4.0
MOST_MUTABILITY = 1e6
_INSTINCTS = np.array(INSTINCTS)


class Mutability(Component, within=(-MOST_MUTABILITY, MOST_MUTABILITY), inherit=True):
    """The percentage of its children that mutate."""


class Coupling(Component, default=1.0, within=(LEAST_COUPLING, MOST_COUPLING), inherit=True):
    """How strongly its mutability shakes the brains of its children."""


class Breeding(NamedTuple):
    nursery: Nursery
    mutability: Write[Mutability]
    coupling: Write[Coupling]
    radius: Write[BirthRadius]
    enrolled: Write[Enrolled]
    generation: Write[Generation]
    top_generation: Write[TopGeneration]
    lineage: Write[Lineage]
    born: Emit[Born]
    founded: Emit[Founded]
    mutation: Mutation
    max_organisms: Annotated[
        int, Param(-1, 20_000_000, "births fail at this many; -1 for no cap", slider=(-1, 10_000))
    ] = -1


class Embryo(NamedTuple):
    """A child, before it is known to have anywhere to go."""

    model: int
    """The row whose genes it has: its parent's, or its own if it was given some."""
    draft: Draft
    mutates: bool
    new_habits: bool


@kernel(inline=True)
def most_organisms(bodies: Bodies, breeding: Breeding) -> int:
    rows = len(bodies.ids)
    return rows if breeding.max_organisms < 0 else min(breeding.max_organisms, rows)


@kernel(allocates=True)
def draft_buffer(spans: Array, population: int) -> Array:
    longest = np.int32(0)
    for i in range(population):
        longest = max(longest, spans.flat[2 * i + 1])
    return np.empty((longest + MOST_GROWTH, 4), np.int16)


@kernel(inline=True)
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
    embryo = conceive(bodies, brains, walkers, breeding, parent, cells, dice)
    home, way = pose_of(bodies, parent), dice.below(4, 0, 3)
    distance = least_distance(breeding, parent) + dice.below(3, 0, 4)
    rotation = dice.below(4, 0, 5) if life.rotation else 0
    pose = Pose(home.x + STEP_X[way] * distance, home.y + STEP_Y[way] * distance, rotation)
    if (
        breeding.nursery.population() >= most_organisms(bodies, breeding)
        or not fits(bodies, cells, (0, embryo.draft.size), pose, NOBODY, life.food_blocks)
        or not way_is_clear(bodies, parent, home, way, distance)
    ):
        return
    child = breeding.nursery.claim(parent)
    if child >= 0:
        add_child(bodies, brains, walkers, breeding, life, parent, child, embryo, cells, pose, dice)


@kernel(inline=True)
def least_distance(breeding: Breeding, parent: int) -> int:
    return max(4, 2 * breeding.radius[parent] + 2)


@kernel(inline=True)
def conceive(
    bodies: Bodies,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    model: int,
    cells: Array,
    dice: Random,
) -> Embryo:
    """The older classic brain mutates instead of the body, and a state machine as well as it."""
    odds = breeding.mutation
    rate = odds.global_mutability if odds.use_global_mutability else breeding.mutability[model]
    mutates = dice.uniform(0, 0) * 100 < rate
    new_habits = mutates and dice.uniform(0, 1) < odds.brain_mutation_chance / 100
    older = not walkers.decisions.length(model)
    new_habits = new_habits and (bodies.habit[model] == Habit.WALKER or not older)
    draft = _copy_body(bodies, model, cells)
    if mutates and not (new_habits and older):
        neural = brains.weights.length(model) > 0
        draft = mutate_body(cells, draft.size, neural, odds, dice.fork(0, 2))
    return Embryo(model, draft, mutates, new_habits)


@kernel(rare=True, apart=True)
def add_child(
    bodies: Bodies,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    life: Life,
    parent: int,
    child: int,
    embryo: Embryo,
    cells: Array,
    pose: Pose,
    dice: Random,
) -> None:
    """Fill the child's row, and put it down where it is known to fit."""
    model, draft, odds = embryo.model, embryo.draft, breeding.mutation
    if not (brains.weights.copy(model, child) and walkers.decisions.copy(model, child)):
        bodies.dead[child] = True
        return
    _pass_on_mind(bodies, brains, walkers, model, child)
    neural, has_states = brains.weights.length(child) > 0, walkers.decisions.length(child) > 0
    if draft.changed and has_states and walkers.independent_eyes[child]:
        follow_eyes(bodies, walkers, child, model, cells, draft.size)
    if not bodies.cells.resize(child, draft.size):
        bodies.dead[child] = True
        return
    _give_body(bodies, child, cells, pose, neural)
    _pass_on_heritage(bodies, breeding, parent, child, embryo, cells, dice.fork(0, 6))

    own = dice.fork(0, 7)
    if embryo.mutates and neural:
        mutate_network(brains, child, _brain_noise(breeding, model), odds.weight_scale, own)
        return
    if draft.first_eye:
        open_first_eye(walkers, child, own)
    if embryo.new_habits and bodies.habit[child] == Habit.WALKER:
        mutate_range(walkers, child, own)
        eyes = count_eyes(cells, (0, draft.size))
        if eyes and has_states:
            eyes_evolve = odds.evolve_independent_eyes
            mutate_decisions(walkers, child, eyes, eyes_evolve, life.rotation, dice.fork(0, 8))
        elif eyes:
            mutate_reactions(walkers, child, own)


@kernel(inline=True)
def _copy_body(bodies: Bodies, parent: int, cells: Array) -> Draft:
    start, stop = span_of(bodies, parent)
    for k in range(stop - start):
        for part in range(4):
            cells[k, part] = bodies.cells.data[start + k, part]
    return Draft(stop - start, radius_of(cells, (0, stop - start)), False, False)


@kernel(inline=True)
def way_is_clear(bodies: Bodies, parent: int, home: Pose, way: int, distance: int) -> bool:
    x, y, _ = home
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
    draw_sketch(bodies, child)
    put_down(bodies, child, pose)


@kernel(inline=True)
def _pass_on_mind(bodies: Bodies, brains: Brains, walkers: Walkers, model: int, child: int) -> None:
    brains.gain[child] = brains.gain[model]
    for channel in range(brains.thought.shape[1]):
        brains.thought[child, channel] = brains.thought[model, channel]
    walkers.move_range[child], walkers.states[child] = (
        walkers.move_range[model],
        walkers.states[model],
    )
    walkers.independent_eyes[child] = walkers.independent_eyes[model]
    # The older brain is not passed on by an owner that cannot use it.
    used = bodies.habit[model] != Habit.ROOTED
    used = used and has_kind(bodies.cells.data, span_of(bodies, model), Square.EYE)
    used = used or walkers.decisions.length(model) > 0
    for kind in range(len(_INSTINCTS)):
        inherited = walkers.reactions[model, kind]
        walkers.reactions[child, kind] = inherited if used else np.uint8(_INSTINCTS[kind])


@kernel(inline=True)
def _pass_on_heritage(
    bodies: Bodies,
    breeding: Breeding,
    parent: int,
    child: int,
    embryo: Embryo,
    cells: Array,
    dice: Random,
) -> None:
    model, draft = embryo.model, embryo.draft
    mutability, coupling = breeding.mutability[model] + 0.0, breeding.coupling[model] + 0.0
    if not breeding.mutation.use_global_mutability:
        mutability = mutability + 1 if dice.below(2, 0, 0) else max(mutability - 1, 1)
        coupling += LEAST_COUPLING if dice.below(2, 0, 1) else -LEAST_COUPLING
    breeding.mutability[child] = min(mutability, MOST_MUTABILITY)
    breeding.coupling[child] = min(max(coupling, LEAST_COUPLING), MOST_COUPLING)
    breeding.radius[child], breeding.enrolled[child] = draft.radius, bodies.ids[child]
    breeding.generation[child] = min(breeding.generation[parent] + 1, COUNT[1])
    breeding.top_generation[0] = max(breeding.top_generation[0], breeding.generation[child])

    newborn, x, y = bodies.ids[child], bodies.origin[child, 0] + 0.5, bodies.origin[child, 1] + 0.5
    breeding.born.emit(newborn, x, y, bodies.ids[parent], 0.0)
    breeding.lineage[child] = newborn if draft.changed else breeding.lineage[model]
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
