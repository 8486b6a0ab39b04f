"""Children that a mod, a tool or Python asked for are born as any others are."""

import numpy as np

from animalcule import Array, Phase, Random, kernel, system
from animalcule.systems.life import draw_lots

from .births import (
    Breeding,
    Embryo,
    add_child,
    conceive,
    draft_buffer,
    least_distance,
    most_organisms,
    way_is_clear,
)
from .bodies import NOBODY, Bodies, Pose, fits, habit_of, pose_of, row_with_id, span_of
from .body_mutation import Draft
from .classic_brain import Walkers
from .grid import STEP_X, STEP_Y
from .organs import Life
from .recurrent_brain import Brains
from .settling import Register, centre

_SPOTS = 12
"""Four ways, and three distances in each."""


@system(Phase.BIRTH)
def deliver(
    bodies: Bodies,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    register: Register,
    life: Life,
    random: Random,
) -> None:
    """Each mutates and lands near its parent, at no cost in food. With no room it is never born."""
    population = breeding.nursery.population()
    waiting, count = np.empty(population, np.int64), 0
    places = most_organisms(bodies, breeding)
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
        dice = random.fork(bodies.ids[child], 1)
        if parent >= 0 and places > 0 and bodies.cells.length(child):
            _deliver(bodies, brains, walkers, breeding, life, parent, child, cells, dice)
        if register.enrolled[child] == bodies.ids[child]:
            centre(bodies, register.position, child)
            places -= 1
        else:
            bodies.dead[child] = True


@kernel
def _deliver(
    bodies: Bodies,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    life: Life,
    parent: int,
    child: int,
    cells: Array,
    dice: Random,
) -> None:
    neural = brains.weights.length(child) > 0
    bodies.habit[child] = habit_of(bodies.cells.data, span_of(bodies, child), neural)
    _, draft, mutates, new_habits = conceive(bodies, brains, walkers, breeding, child, cells, dice)
    changed = draft.changed or not _are_alike(bodies, parent, child)
    draft = Draft(draft.size, draft.radius, changed, draft.first_eye)
    found, pose = _find_spot(bodies, breeding, life, parent, child, cells, draft.size, dice)
    if found:
        embryo = Embryo(child, draft, mutates, new_habits)
        add_child(bodies, brains, walkers, breeding, life, parent, child, embryo, cells, pose, dice)


@kernel
def _are_alike(bodies: Bodies, one: int, other: int) -> bool:
    cells, size = bodies.cells, bodies.cells.length(one)
    alike = size == cells.length(other)
    for k in range(size if alike else 0):
        for part in range(4):
            mine, theirs = cells.start(one) + k, cells.start(other) + k
            alike &= cells.data[mine, part] == cells.data[theirs, part]
    return alike


@kernel
def _find_spot(
    bodies: Bodies,
    breeding: Breeding,
    life: Life,
    parent: int,
    child: int,
    cells: Array,
    size: int,
    dice: Random,
) -> tuple[bool, Pose]:
    """The place that it was given, or else any on which a child cast from there could land."""
    home = pose_of(bodies, child)
    given = home.x != bodies.origin[parent, 0] or home.y != bodies.origin[parent, 1]
    if given and fits(bodies, cells, (0, size), home, NOBODY, False):
        return True, home
    first, rotation = dice.below(_SPOTS, 0, 3), dice.below(4, 0, 5) if life.rotation else 0
    for spot in range(first, first + _SPOTS):
        way, distance = spot & 3, least_distance(breeding, parent) + spot % 3
        pose = Pose(home.x + STEP_X[way] * distance, home.y + STEP_Y[way] * distance, rotation)
        free = fits(bodies, cells, (0, size), pose, NOBODY, life.food_blocks)
        if free and way_is_clear(bodies, parent, home, way, distance):
            return True, pose
    return False, home
