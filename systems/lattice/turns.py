"""The tick: organisms act one by one, oldest first, and each changes the grid at once."""

import numpy as np

from ...engine.public import Array, Phase, Position, Random, Read, Write, kernel, system
from ..brains.classic import Walkers, walk
from ..brains.collective import Heard, SpokeAt
from ..brains.recurrent import REPORTING_EYES, Brains, Sense, perform, report, room_to_think, think
from ..replication.seeding import Breeding, try_birth
from ..sensing.grid_sight import Sight, Sighting, cast_ray
from .bodies import FACING, KIND, Bodies, Habit, die, pose_of, span_of, square_of
from .grid import Square, is_inside
from .organs import Life, Vitals, eat, produce, strike
from .settling import Roll, call_roll, locate, settle

# Cells draw their dice by their place in the body, so other draws count down from -1.
_BIRTH, _WHIM = -1, -2


@system(Phase.INTERACT)
def take_turns(
    bodies: Bodies,
    vitals: Vitals,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    heard: Read[Heard],
    spoke_at: Write[SpokeAt],
    position: Write[Position],
    roll: Write[Roll],
    life: Life,
    sight: Sight,
    random: Random,
) -> None:
    """Each organism ages, breeds, works its cells and then moves. Newborns wait a tick."""
    population = breeding.nursery.population()
    if roll[0] != call_roll(bodies.ids, bodies.dead, population):
        settle(bodies, brains.weights.spans, population)
    draft = np.empty((_longest(bodies.cells.spans, population) + 1, 4), np.int16)
    room = room_to_think(brains.thought.shape[1])
    _take_turns(
        bodies,
        vitals,
        brains,
        walkers,
        breeding,
        heard,
        spoke_at,
        life,
        sight,
        random,
        draft,
        room,
    )
    population = breeding.nursery.population()
    roll[0] = call_roll(bodies.ids, bodies.dead, population)
    locate(bodies.origin, bodies.squares, position, population)


@kernel
def _longest(spans: Array, population: int) -> int:
    longest = 0
    for i in range(population):
        longest = max(longest, spans[i, 1])
    return longest


@kernel
def _take_turns(
    bodies: Bodies,
    vitals: Vitals,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    heard: Array,
    spoke_at: Array,
    life: Life,
    sight: Sight,
    random: Random,
    draft: Array,
    room: Array,
) -> None:
    for i in range(breeding.nursery.population()):
        if bodies.dead[i]:
            continue
        own, size, habit = bodies.ids[i], bodies.cells.length(i), bodies.habit[i]
        lifespan = np.float32(size) * life.lifespan_per_cell
        vitals.age[i] += 1
        if vitals.age[i] > lifespan:
            die(bodies, i)
            continue
        price = size + (0.0 if habit == Habit.ROOTED else life.sighted_food_cost)
        if vitals.stored[i] >= price:
            vitals.stored[i] -= price
            try_birth(bodies, brains, walkers, breeding, life, i, draft, random.fork(own, _BIRTH))
        population = breeding.nursery.population()
        nearest = _work_cells(bodies, vitals, brains.senses, i, population, life, sight, random)
        if habit == Habit.ROOTED or bodies.dead[i]:
            continue
        if habit == Habit.WALKER:
            whim = random.below(16, own, _WHIM)
            walk(bodies, walkers, i, nearest, whim, life.rotation, life.food_blocks)
        else:
            brains.senses[i, Sense.FULLNESS.value] = min(vitals.stored[i] / price, 1)
            brains.senses[i, Sense.INTEGRITY.value] = max(1 - vitals.damage[i] / size, 0)
            brains.senses[i, Sense.AGE.value] = vitals.age[i] / lifespan
            brains.senses[i, Sense.NOISE.value] = 2 * random.uniform(own, _WHIM) - 1
            spoke_at[i, 0], spoke_at[i, 1] = max(bodies.origin[i, 0], 0), bodies.origin[i, 1]
            perform(bodies, i, think(brains, heard, i, room), life.rotation, life.food_blocks)


@kernel(inline=True)
def _work_cells(
    bodies: Bodies,
    vitals: Vitals,
    senses: Array,
    i: int,
    population: int,
    life: Life,
    sight: Sight,
    random: Random,
) -> Sighting:
    """A thinker's eyes report to its senses. For a walker, return the nearest thing seen."""
    own, habit, pose, cells = bodies.ids[i], bodies.habit[i], pose_of(bodies, i), bodies.cells.data
    share = 1.0 if habit == Habit.ROOTED else life.sighted_production
    fertility = int(life.food_production * share * (2.0**32 / 100))
    nearest, eyes = Sighting(-1, -1, sight.look_range + 1, 0), 0
    start, stop = span_of(bodies, i)
    for k in range(start, stop):
        x, y = square_of(cells, k, pose)
        kind = cells[k, KIND]
        if kind == Square.PRODUCER:
            roll = int(random.bits(own, k - start))
            if roll < fertility:
                produce(bodies, x, y, roll, life)
        elif kind == Square.MOUTH:
            meals = eat(bodies, x, y, life)
            vitals.stored[i] += meals
            vitals.eaten[i] += meals
        elif kind == Square.KILLER:
            strike(bodies, vitals, i, x, y, population, life)
            if bodies.dead[i]:
                break
        elif kind == Square.EYE and habit != Habit.ROOTED and eyes < REPORTING_EYES:
            direction = (pose.rotation + cells[k, FACING]) & 3
            seen = cast_ray(bodies.squares, bodies.owners, x, y, direction, own, sight)
            if habit == Habit.THINKER:
                report(bodies, senses, i, eyes, seen, sight)
                eyes += 1
            elif seen.distance < nearest.distance and is_inside(bodies.owners, seen.x, seen.y):
                nearest = nearest if bodies.owners[seen.y, seen.x] == own else seen
    return nearest
