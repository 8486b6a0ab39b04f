"""The tick: organisms act one by one, oldest first, and each changes the grid at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Phase, Random, System, Vital, kernel, system
from animalcule.systems.life import draw_lots

from .births import Breeding, draft_buffer, most_organisms, try_birth
from .bodies import KIND, Bodies, Habit, die, pose_of, span_of, square_of
from .cell import Cell
from .cells import CELLS
from .classic_brain import Walkers, walk
from .collective import Voice
from .grid import Square
from .organs import EYES_USED, NEAREST_EYE, OLD_AGE, Life, Turn, Vitals
from .recurrent_brain import Brains, Sense, perform, think, think_buffer
from .settling import Register, id_checksum, is_settled, locate, settle
from .sight import Sight, Sighting

# Cells draw their dice by their place in the body, so other draws count down from -1.
_BIRTH, _MOVE, _LOTS = -1, -2, -3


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


def _dispatcher(cells: Sequence[type[Cell]]) -> Callable[[int, Turn, Any], None]:
    """A chain of tests, one for each kind of cell that acts, which is inlined into the loop."""
    if not cells:
        return kernel(inline=True)(lambda _kind, _turn, _needs: None)
    last, others = len(cells) - 1, _dispatcher(cells[:-1])
    if (function := cells[last].act) is None:
        return others
    own_kind, act = cells[last].kind, kernel(inline=True)(function)

    @kernel(inline=True)
    def dispatch(kind: int, turn: Turn, needs: Any) -> None:
        if kind == own_kind:
            act(turn, *needs[last][:])  # numba spreads only a plain tuple
        else:
            others(kind, turn, needs)

    return dispatch


def turns_of(cells: Sequence[type[Cell]]) -> System:
    """The system `take_turns`, with these kinds of cell compiled into it."""
    act = _dispatcher(cells)

    @kernel
    def each_in_turn(
        bodies: Bodies,
        vitals: Vitals,
        brains: Brains,
        walkers: Walkers,
        breeding: Breeding,
        voice: Voice,
        life: Life,
        sight: Sight,
        random: Random,
        needs: Any,
        scratch: tuple[Array, Array, Array],
        elders: int,
        have_bred: bool,
    ) -> None:
        draft, room, gaze = scratch
        for i in range(elders):
            own, habit = bodies.ids[i], bodies.habit[i]
            if bodies.dead[i] or breeding.enrolled[i] != own:
                continue
            lifespan, price = _lifespan(bodies, i, life), _price(bodies, i, life)
            vitals.age[i] += 1
            if vitals.age[i] > lifespan:
                die(bodies, i)
                vitals.story[i, Vital.CAUSE.value] = OLD_AGE
                continue
            if vitals.stored[i] >= price and not have_bred:
                vitals.stored[i] -= price
                dice = random.fork(own, _BIRTH)
                try_birth(bodies, brains, walkers, breeding, life, i, draft, dice)

            gaze[0], gaze[1], gaze[2], gaze[EYES_USED] = -1, -1, sight.look_range + 1, 0
            rows, senses, pose = breeding.nursery.population(), brains.senses, pose_of(bodies, i)
            start, stop = span_of(bodies, i)
            for k in range(start, stop):
                (x, y), kind = square_of(bodies.cells.data, k, pose), bodies.cells.data[k, KIND]
                turn = Turn(
                    *(x, y, i, own, kind, k - start, habit, rows),
                    *(bodies, vitals, senses, gaze, life, sight, random),
                )
                act(kind, turn, needs)
                if kind > Square.PRODUCER and bodies.dead[i]:  # the commonest two are harmless
                    break

            if habit == Habit.ROOTED or bodies.dead[i]:
                continue
            if habit == Habit.WALKER:
                nearest, eye = Sighting(gaze[0], gaze[1], gaze[2], gaze[3]), gaze[NEAREST_EYE]
                bits = int(random.bits(own, _MOVE))
                walk(bodies, walkers, i, nearest, eye, bits, life.rotation, life.food_blocks)
                continue
            senses[i, Sense.FULLNESS.value] = min(vitals.stored[i] / price, 1)
            senses[i, Sense.INTEGRITY.value] = max(1 - vitals.damage[i] / (stop - start), 0)
            senses[i, Sense.AGE.value] = vitals.age[i] / lifespan
            senses[i, Sense.NOISE.value] = 2 * random.uniform(own, _MOVE) - 1
            voice.spoke_at[i, 0], voice.spoke_at[i, 1] = max(pose.x, 0), pose.y
            perform(bodies, i, think(brains, voice.heard, i, room), life)

    def take_turns(
        bodies: Bodies,
        vitals: Vitals,
        brains: Brains,
        walkers: Walkers,
        breeding: Breeding,
        voice: Voice,
        register: Register,
        life: Life,
        sight: Sight,
        random: Random,
        needs: Any,
    ) -> None:
        """Each organism ages, breeds, works its cells and then moves. Newborns wait a tick."""
        elders = breeding.nursery.population()
        if not is_settled(bodies, register, elders):
            settle(bodies, register, brains.weights.spans, elders)
        draft = draft_buffer(bodies.cells.spans, elders)
        # At a cap, the oldest would take every place that comes free. So births go first, by lot.
        rivals = _rival_parents(bodies, vitals, breeding, life, random.fork(0, _LOTS))
        for i in rivals:
            vitals.stored[i] -= _price(bodies, i, life)
            dice = random.fork(bodies.ids[i], _BIRTH)
            try_birth(bodies, brains, walkers, breeding, life, i, draft, dice)
        scratch = draft, think_buffer(brains.thought.shape[1]), np.zeros(EYES_USED + 1, np.int64)
        each_in_turn(
            *(bodies, vitals, brains, walkers, breeding, voice, life, sight, random),
            *(needs, scratch, elders, len(rivals) > 0),
        )
        population = breeding.nursery.population()
        register.checksum[0] = id_checksum(bodies.ids, bodies.dead, population)
        locate(bodies, register.position, elders, population)

    bundle: Any = NamedTuple
    needs = [(f"of_{cell.name}", cell.needs) for cell in cells]
    take_turns.__annotations__["needs"] = bundle("Needs", needs)
    take_turns.__qualname__ = take_turns.__name__  # so that the hive's own pickles by name
    return system(Phase.INTERACT)(take_turns)


take_turns = turns_of(CELLS)
