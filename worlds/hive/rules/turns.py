"""The tick: organisms act one by one, oldest first, and each changes the grid at once."""

import numpy as np

from animalcule import Array, Phase, Random, Read, Write, kernel, system
from animalcule.systems.life import draw_lots

from .births import Breeding, most_organisms, room_to_draft, try_birth
from .bodies import FACING, KIND, Bodies, Habit, die, pose_of, span_of, square_of
from .classic_brain import Walkers, walk
from .collective import Heard, SpokeAt
from .grid import Square, is_inside
from .organs import Life, Vitals, eat, produce, strike
from .recurrent_brain import REPORTING_EYES, Brains, Sense, perform, report, room_to_think, think
from .settling import Register, id_checksum, is_settled, locate, settle
from .sight import Sight, Sighting, cast_ray

# Cells draw their dice by their place in the body, so other draws count down from -1.
_BIRTH, _WHIM, _LOTS = -1, -2, -3


@system(Phase.INTERACT)
def take_turns(
    bodies: Bodies,
    vitals: Vitals,
    brains: Brains,
    walkers: Walkers,
    breeding: Breeding,
    heard: Read[Heard],
    spoke_at: Write[SpokeAt],
    register: Register,
    life: Life,
    sight: Sight,
    random: Random,
) -> None:
    """Each organism ages, breeds, works its cells and then moves. Newborns wait a tick."""
    elders = breeding.nursery.population()
    if not is_settled(bodies, register, elders):
        settle(bodies, register, brains.weights.spans, elders)
    draft = room_to_draft(bodies.cells.spans, elders)
    # At a cap, the oldest would take every place that comes free. So births go first, by lot.
    rivals = _rival_parents(bodies, vitals, breeding, life, random.fork(0, _LOTS))
    for i in rivals:
        vitals.stored[i] -= _price(bodies, i, life)
        dice = random.fork(bodies.ids[i], _BIRTH)
        try_birth(bodies, brains, walkers, breeding, life, i, draft, dice)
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
        room_to_think(brains.thought.shape[1]),
        elders,
        len(rivals) > 0,
    )
    population = breeding.nursery.population()
    register.roll[0] = id_checksum(bodies.ids, bodies.dead, population)
    locate(bodies, register.position, elders, population)


@kernel(inline=True)
def _lifespan(bodies: Bodies, i: int, life: Life) -> float:
    return np.float32(bodies.cells.length(i)) * life.lifespan_per_cell  # type: ignore[return-value]


@kernel(inline=True)
def _price(bodies: Bodies, i: int, life: Life) -> float:
    extra = 0.0 if bodies.habit[i] == Habit.ROOTED else life.sighted_food_cost
    return bodies.cells.length(i) + extra


@kernel(allocates=True)
def _rival_parents(
    bodies: Bodies, vitals: Vitals, breeding: Breeding, life: Life, dice: Random
) -> Array:
    """Those who will breed in this tick, in a random order, if there are places for only some."""
    population = breeding.nursery.population()
    places = most_organisms(bodies, breeding) - population
    rivals, count = np.empty(population if 0 < places < population else 0, np.int64), 0
    for i in range(len(rivals)):
        acts = not bodies.dead[i] and breeding.enrolled[i] == bodies.ids[i]
        lives = vitals.age[i] + 1 <= _lifespan(bodies, i, life)
        if acts and lives and vitals.stored[i] >= _price(bodies, i, life):
            rivals[count] = i
            count += 1
    rivals = rivals[: count if count > places else 0]
    draw_lots(rivals, dice)
    return rivals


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
    elders: int,
    have_bred: bool,
) -> None:
    for i in range(elders):
        own, size, habit = bodies.ids[i], bodies.cells.length(i), bodies.habit[i]
        if bodies.dead[i] or breeding.enrolled[i] != own:
            continue
        lifespan, price = _lifespan(bodies, i, life), _price(bodies, i, life)
        vitals.age[i] += 1
        if vitals.age[i] > lifespan:
            die(bodies, i)
            continue
        if vitals.stored[i] >= price and not have_bred:
            vitals.stored[i] -= price
            try_birth(bodies, brains, walkers, breeding, life, i, draft, random.fork(own, _BIRTH))
        population = breeding.nursery.population()
        nearest, eye = _work_cells(
            bodies, vitals, brains.senses, i, population, life, sight, random
        )
        if habit == Habit.ROOTED or bodies.dead[i]:
            continue
        if habit == Habit.WALKER:
            whim = int(random.bits(own, _WHIM))
            walk(bodies, walkers, i, nearest, eye, whim, life.rotation, life.food_blocks)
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
) -> tuple[Sighting, int]:
    """A thinker's eyes report to its senses. A walker's give the nearest thing, and the eye."""
    own, habit, pose, cells = bodies.ids[i], bodies.habit[i], pose_of(bodies, i), bodies.cells.data
    share = 1.0 if habit == Habit.ROOTED else life.sighted_production
    fertility = int(life.food_production * share * (2.0**32 / 100))
    nearest, keenest, eyes = Sighting(-1, -1, sight.look_range + 1, 0), 0, 0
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
            elif (
                seen.distance < nearest.distance
                and is_inside(bodies.owners, seen.x, seen.y)
                and bodies.owners[seen.y, seen.x] != own
            ):
                nearest, keenest = seen, k
    return nearest, keenest
