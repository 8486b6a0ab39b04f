"""Births on the grid: a mutated copy lands a little way off, if there is room for it.

An organism calls `try_birth` in its turn. `deliver` does the same for a mod, a tool or Python.
"""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Emit, Nursery, Param, Phase, Random, Write, kernel, system
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import COUNT, Born, Generation, TopGeneration, draw_lots

from .bodies import (
    NOBODY,
    BirthRadius,
    Bodies,
    Enrolled,
    Habit,
    Pose,
    copy_cells,
    count_kind,
    fits,
    habit_of,
    pose_of,
    put_down,
    radius_of,
    row_with_id,
    span_of,
)
from .body_mutation import MOST_GROWTH, Draft, Mutation, epithet_of, mutate_body
from .classic_brain import INSTINCTS, Walkers
from .classic_heredity import follow_eyes, mutate_controller, mutate_decisions, open_first_eye
from .grid import STEP_X, STEP_Y, Square, is_inside
from .organs import Life
from .recurrent_brain import Brains, mutate_network
from .settling import Register, centre
from .sketches import draw_sketch

LEAST_COUPLING, MOST_COUPLING = 0.05, 4.0
MOST_MUTABILITY = 1e6
_INSTINCTS = np.array(INSTINCTS)
_SPOTS = 12
"""Where a child can land: four ways, and three distances in each."""


class Mutability(Component, within=(-MOST_MUTABILITY, MOST_MUTABILITY), inherit=True):
    """The percentage of its children that mutate."""


class Coupling(Component, default=1.0, within=(LEAST_COUPLING, MOST_COUPLING), inherit=True):
    """How strongly its mutability shakes the brains of its children."""


class Breeding(NamedTuple):
    """All that a birth touches."""

    bodies: Bodies
    brains: Brains
    walkers: Walkers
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
        int, Param(-1, 20_000_000, "births fail at this many; -1 for no cap", -1, (-1, 10_000))
    ]
    life: Life


class Embryo(NamedTuple):
    """A child, before it is known to have anywhere to go."""

    model: int
    """The row whose genes it has: its parent's, or its own if it was given some."""
    draft: Draft
    mutates: bool
    new_habits: bool


@kernel(inline=True)
def most_organisms(breeding: Breeding) -> int:
    rows = len(breeding.bodies.ids)
    return rows if breeding.max_organisms < 0 else min(breeding.max_organisms, rows)


@kernel(allocates=True)
def draft_buffer(spans: Array, population: int) -> Array:
    longest = np.int32(0)
    for i in range(population):
        longest = max(longest, spans.flat[2 * i + 1])
    return np.empty((longest + MOST_GROWTH, 4), np.int16)


@kernel(inline=True)
def try_birth(breeding: Breeding, parent: int, cells: Array, dice: Random) -> None:
    """Most births fail, so the body is drafted in `cells` and nothing is claimed until it fits."""
    if breeding.nursery.population() >= most_organisms(breeding):
        return
    embryo, home = _conceive(breeding, parent, cells, dice), pose_of(breeding.bodies, parent)
    body, way, further = cells[: embryo.draft.size], dice.below(4, 0, 3), dice.below(3, 0, 4)
    lands, pose = _cast(breeding, parent, body, home, way, further, dice)
    child = breeding.nursery.claim(parent) if lands else -1
    if child >= 0:
        _add_child(breeding, parent, child, embryo, body, pose, dice)


@system(Phase.BIRTH)
def deliver(breeding: Breeding, register: Register, random: Random) -> None:
    """Each mutates and lands near its parent, at no cost in food. With no room it is never born."""
    bodies, population = breeding.bodies, breeding.nursery.population()
    waiting, count, places = np.empty(population, np.int64), 0, most_organisms(breeding)
    for i in range(population):
        if not bodies.dead[i] and register.enrolled[i] == bodies.ids[i]:
            places -= 1
        elif not bodies.dead[i]:
            waiting[count] = i
            count += 1
    draw_lots(waiting[:count], random)
    cells = draft_buffer(bodies.cells.spans, population)
    for child in waiting[:count]:
        parent = row_with_id(bodies.ids, population, register.enrolled[child])
        if parent >= 0 and places > 0 and bodies.cells.length(child):
            _deliver(breeding, parent, child, cells, random.fork(bodies.ids[child], 1))
        if register.enrolled[child] == bodies.ids[child]:
            centre(bodies, register.position, child)
            places -= 1
        else:
            bodies.dead[child] = True


@kernel
def _deliver(breeding: Breeding, parent: int, child: int, cells: Array, dice: Random) -> None:
    """At the place that it was given, or else at any on which a child cast from there can land."""
    bodies, neural = breeding.bodies, breeding.brains.weights.length(child) > 0
    bodies.habit[child] = habit_of(bodies.cells.data, span_of(bodies, child), neural)
    _, draft, mutates, new_habits = _conceive(breeding, child, cells, dice)
    changed = draft.changed or not _are_alike(bodies, parent, child)
    draft = Draft(draft.size, draft.radius, changed, draft.first_eye)
    body, home, first = cells[: draft.size], pose_of(bodies, child), dice.below(_SPOTS, 0, 3)
    given = home.x != bodies.origin[parent, 0] or home.y != bodies.origin[parent, 1]
    lands, pose = given and fits(bodies, body, (0, len(body)), home, NOBODY, False), home
    for spot in range(first, first + _SPOTS):
        if not lands:
            lands, pose = _cast(breeding, parent, body, home, spot & 3, spot % 3, dice)
    if lands:
        embryo = Embryo(child, draft, mutates, new_habits)
        _add_child(breeding, parent, child, embryo, body, pose, dice)


@kernel
def _are_alike(bodies: Bodies, one: int, other: int) -> bool:
    cells, size = bodies.cells, bodies.cells.length(one)
    alike = size == cells.length(other)
    for k in range(size if alike else 0):
        for part in range(4):
            mine, theirs = cells.start(one) + k, cells.start(other) + k
            alike &= cells.data[mine, part] == cells.data[theirs, part]
    return alike


@kernel(inline=True)
def _conceive(breeding: Breeding, model: int, cells: Array, dice: Random) -> Embryo:
    """The older classic brain mutates instead of the body, and a state machine as well as it."""
    bodies, odds = breeding.bodies, breeding.mutation
    rate = odds.global_mutability if odds.use_global_mutability else breeding.mutability[model]
    mutates = dice.uniform(0, 0) * 100 < rate
    new_habits = mutates and dice.uniform(0, 1) < odds.brain_mutation_chance / 100
    older = not breeding.walkers.decisions.length(model)
    new_habits = new_habits and (bodies.habit[model] == Habit.WALKER or not older)
    start, stop = span_of(bodies, model)
    copy_cells(bodies.cells.data, start, cells, 0, stop - start)
    draft = Draft(stop - start, radius_of(cells, (0, stop - start)), False, False)
    if mutates and not (new_habits and older):
        neural = breeding.brains.weights.length(model) > 0
        draft = mutate_body(cells, draft.size, neural, odds, dice.fork(0, 2))
    return Embryo(model, draft, mutates, new_habits)


@kernel(inline=True)
def _cast(
    breeding: Breeding, parent: int, body: Array, home: Pose, way: int, further: int, dice: Random
) -> tuple[bool, Pose]:
    """Whether a child has room and a clear way there, `further` beyond its parent's reach."""
    bodies, distance = breeding.bodies, max(4, 2 * breeding.radius[parent] + 2) + further
    rotation = dice.below(4, 0, 5) if breeding.life.rotation else 0
    pose = Pose(home.x + STEP_X[way] * distance, home.y + STEP_Y[way] * distance, rotation)
    if not fits(bodies, body, (0, len(body)), pose, NOBODY, breeding.life.food_blocks):
        return False, pose
    for step in range(1, distance):
        x, y = home.x + STEP_X[way] * step, home.y + STEP_Y[way] * step
        if not is_inside(bodies.squares, x, y):
            return False, pose
        if bodies.squares[y, x] > Square.FOOD and bodies.owners[y, x] != bodies.ids[parent]:
            return False, pose
    return True, pose


@kernel(rare=True, apart=True)
def _add_child(
    breeding: Breeding, parent: int, child: int, embryo: Embryo, body: Array, at: Pose, dice: Random
) -> None:
    """Fill the child's row, and put it down where it is known to fit."""
    bodies, brains, walkers = breeding.bodies, breeding.brains, breeding.walkers
    model, draft, odds = embryo.model, embryo.draft, breeding.mutation
    if not (brains.weights.copy(model, child) and walkers.decisions.copy(model, child)):
        bodies.dead[child] = True
        return
    _pass_on_mind(bodies, brains, walkers, model, child)
    neural, has_states = brains.weights.length(child) > 0, walkers.decisions.length(child) > 0
    if draft.changed and has_states and walkers.independent_eyes[child]:
        follow_eyes(bodies, walkers, child, model, body)
    if not bodies.cells.resize(child, len(body)):
        bodies.dead[child] = True
        return
    copy_cells(body, 0, bodies.cells.data, bodies.cells.start(child), len(body))
    bodies.habit[child] = habit_of(body, (0, len(body)), neural)
    draw_sketch(bodies, child)
    put_down(bodies, child, at)
    _pass_on_heritage(breeding, parent, child, embryo, body, dice.fork(0, 6))

    own = dice.fork(0, 7)
    if embryo.mutates and neural:
        mutate_network(brains, child, _brain_noise(breeding, model), odds.weight_scale, own)
        return
    if draft.first_eye:
        open_first_eye(walkers, child, own)
    if embryo.new_habits and bodies.habit[child] == Habit.WALKER:
        eyes = count_kind(body, (0, len(body)), Square.EYE)
        mutate_controller(walkers, child, eyes, own)
        if eyes and has_states:
            eyes_evolve, turns = odds.evolve_independent_eyes, breeding.life.rotation
            mutate_decisions(walkers, child, eyes, eyes_evolve, turns, dice.fork(0, 8))


@kernel(inline=True)
def _pass_on_mind(bodies: Bodies, brains: Brains, walkers: Walkers, model: int, child: int) -> None:
    brains.gain[child] = brains.gain[model]
    for channel in range(brains.thought.shape[1]):
        brains.thought[child, channel] = brains.thought[model, channel]
    walkers.move_range[child] = walkers.move_range[model]
    walkers.states[child] = walkers.states[model]
    walkers.independent_eyes[child] = walkers.independent_eyes[model]
    # The older brain is not passed on by an owner that cannot use it.
    used = bodies.habit[model] != Habit.ROOTED
    used = used and count_kind(bodies.cells.data, span_of(bodies, model), Square.EYE) > 0
    used = used or walkers.decisions.length(model) > 0
    for kind in range(len(_INSTINCTS)):
        inherited = walkers.reactions[model, kind]
        walkers.reactions[child, kind] = inherited if used else np.uint8(_INSTINCTS[kind])


@kernel(inline=True)
def _pass_on_heritage(
    breeding: Breeding, parent: int, child: int, embryo: Embryo, body: Array, dice: Random
) -> None:
    bodies, model, draft = breeding.bodies, embryo.model, embryo.draft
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
        epithet = float(epithet_of(body))
        breeding.founded.emit(newborn, x, y, breeding.lineage[parent], epithet)


@kernel(inline=True)
def _brain_noise(breeding: Breeding, parent: int) -> float:
    odds = breeding.mutation
    if odds.inherit_brain_noise and not odds.use_global_mutability:
        shaken = breeding.mutability[parent] * breeding.coupling[parent] / 5
        return min(odds.brain_noise * shaken, 1.0)
    return odds.brain_noise
