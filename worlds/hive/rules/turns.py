"""The tick: organisms act one by one, oldest first, and each changes the grid at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Phase, Random, System, Vital, kernel, system
from animalcule.systems.life import draw_lots

from .births import Breeding, draft_buffer, most_organisms, try_birth
from .bodies import KIND, Bodies, Habit, Line, die, pose_of, span_of, square_of
from .cell import Cell
from .cells import CELLS
from .classic_brain import Walkers, walk
from .collective import Voice
from .moves import Lifted, lift, lower, perform
from .organs import EYES_USED, NEAREST_EYE, OLD_AGE, Life, Turn, Vitals
from .recurrent_brain import Brains, Sense, fetch_brain, think, think_buffer
from .settling import Register, id_checksum, is_settled, locate, settle
from .sight import Sight, Sighting
from .sketches import busy_cells, fetch_ahead, forecast, look_around, lowest_bit, read

# Cells draw their dice by their place in the body, so other draws count down from -1.
_BIRTH, _MOVE, _LOTS = -1, -2, -3
_EVERY_CELL = -1


class State(NamedTuple):
    """All that the turns touch, but for what the mods' cells ask for."""

    vitals: Vitals
    breeding: Breeding
    voice: Voice
    sight: Sight
    random: Random


@kernel(inline=True)
def _lifespan(bodies: Bodies, i: int, life: Life) -> float:
    return np.float32(bodies.cells.length(i)) * life.lifespan_per_cell  # type: ignore[return-value]


@kernel(inline=True)
def _price(bodies: Bodies, i: int, life: Life) -> float:
    extra = 0.0 if bodies.habit[i] == Habit.ROOTED else life.sighted_food_cost
    return bodies.cells.length(i) + extra


@kernel(inline=True)
def _survives_ageing(bodies: Bodies, vitals: Vitals, i: int, life: Life) -> bool:
    vitals.age[i] += 1
    if vitals.age[i] > _lifespan(bodies, i, life):
        die(bodies, i)
        vitals.story[i, Vital.CAUSE.value] = OLD_AGE
    return not bodies.dead[i]


@kernel(inline=True)
def _breed(state: State, i: int, draft: Array) -> None:
    bodies = state.breeding.bodies
    state.vitals.stored[i] -= _price(bodies, i, state.breeding.life)
    try_birth(state.breeding, i, draft, state.random.fork(bodies.ids[i], _BIRTH))


@kernel(inline=True)
def _ponder(turn: Turn, brains: Brains, voice: Voice, room: Array) -> int:
    """Add a thinker's inner senses to what it saw, and return its `Move`."""
    bodies, vitals, senses, i = turn.bodies, turn.vitals, turn.senses, turn.row
    senses[i, Sense.FULLNESS.value] = min(vitals.stored[i] / _price(bodies, i, turn.life), 1)
    senses[i, Sense.INTEGRITY.value] = max(1 - vitals.damage[i] / bodies.cells.length(i), 0)
    senses[i, Sense.AGE.value] = vitals.age[i] / _lifespan(bodies, i, turn.life)
    senses[i, Sense.NOISE.value] = 2 * turn.random.uniform(turn.id, _MOVE) - 1
    voice.spoke_at[i, 0], voice.spoke_at[i, 1] = max(bodies.origin[i, 0], 0), bodies.origin[i, 1]
    following = i + 1
    while following < turn.rows - 1 and bodies.habit[following] != Habit.THINKER:
        following += 1
    fetch_brain(brains, voice.heard, min(following, turn.rows - 1))
    return think(brains, voice.heard, i, room)


@kernel(inline=True)
def _move(turn: Turn, is_sketched: bool, offsets: Array, walkers: Walkers, choice: int) -> None:
    """`choice` is a thinker's `Move`, or a walker's dice."""
    bodies, i, gaze, life = turn.bodies, turn.row, turn.gaze, turn.life
    body = Lifted(bodies, i, is_sketched, bodies.sketch[i], offsets, life.food_blocks)
    pose = pose_of(bodies, i)
    lift(body, pose)
    if turn.habit == Habit.WALKER:
        nearest = Sighting(gaze[0], gaze[1], gaze[2])
        pose = walk(body, pose, walkers, nearest, gaze[NEAREST_EYE], choice, life.rotation)
    else:
        pose = perform(body, pose, choice, life)
    lower(body, pose)


@kernel(allocates=True)
def _rival_parents(breeding: Breeding, vitals: Vitals, dice: Random) -> Array:
    """Those who will breed in this tick, in a random order, if there are places for only some."""
    bodies, life, population = breeding.bodies, breeding.life, breeding.nursery.population()
    places = most_organisms(breeding) - population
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

    @kernel(inline=True)
    def work_cells(turn: Turn, chosen: int, needs: Any) -> None:
        """Those whose bits are set, in order, for as long as the organism lives."""
        bodies, k = turn.bodies, -1
        pose, (start, stop) = pose_of(bodies, turn.row), span_of(bodies, turn.row)
        while chosen and start + k < stop - 1 and not bodies.dead[turn.row]:
            passed = lowest_bit(chosen) + 1
            chosen, k = chosen >> passed, k + passed
            x, y = square_of(bodies.cells.data, start + k, pose)
            kind = bodies.cells.data[start + k, KIND] + 0
            act(kind, Turn(x, y, kind, k, *turn[4:]), needs)

    @kernel
    def each_in_turn(state: State, needs: Any, scratch: Any, elders: int, have_bred: bool) -> None:
        (vitals, breeding, voice, sight, random), (draft, room, gaze, known) = state, scratch
        bodies, brains, life = breeding.bodies, breeding.brains, breeding.life
        prime = int(0.999 * life.lifespan_per_cell)  # surely too young to die, for each cell
        for row in range(elders):
            i = row & 0x7FFFFFFF  # the compiler can then drop its tests for negatives
            fetch_ahead(bodies, known, i)
            if bodies.dead[i]:
                continue
            own, habit, sketch = bodies.ids[i], bodies.habit[i], bodies.sketch[i]
            is_sketched = read(sketch, Line.MARGIN) <= known.margin[i]
            size = read(sketch, Line.SIZE)
            if is_sketched and vitals.age[i] < size * prime and vitals.stored[i] < size:
                vitals.age[i] += 1  # it can neither die nor breed
            elif breeding.enrolled[i] != own or not _survives_ageing(bodies, vitals, i, life):
                continue
            elif vitals.stored[i] >= _price(bodies, i, life) and not have_bred:
                _breed(state, i, draft)

            busy = busy_cells(bodies, known, i, sketch) if is_sketched else _EVERY_CELL
            if not busy and habit == Habit.ROOTED:
                continue
            gaze[0], gaze[1], gaze[EYES_USED] = -1, sight.look_range + 1, 0
            turn = Turn(
                *(0, 0, 0, 0, i, own, habit, breeding.nursery.population()),
                *(bodies, vitals, brains.senses, gaze, life, sight, random),
            )
            if busy:  # what grows or dies may feed the mouths, and the eyes look in their order
                work_cells(turn, busy | read(sketch, Line.MOUTHS) | read(sketch, Line.EYES), needs)
                if bodies.dead[i] or habit == Habit.ROOTED:
                    continue
            else:
                look_around(turn, sketch)

            choice = int(known.dice[i]) + 0
            if habit == Habit.THINKER:
                choice = _ponder(turn, brains, voice, room)
            if is_sketched:  # it is compiled once for each
                _move(turn, True, known.offsets, breeding.walkers, choice)
            else:
                _move(turn, False, known.offsets, breeding.walkers, choice)

    def take_turns(state: State, register: Register, needs: Any) -> None:
        """Each organism ages, breeds, works its cells and then moves. Newborns wait a tick."""
        breeding, random = state.breeding, state.random
        bodies, brains, elders = breeding.bodies, breeding.brains, breeding.nursery.population()
        if not is_settled(bodies, register, elders):
            settle(bodies, register, brains.weights.spans, elders)
        draft = draft_buffer(bodies.cells.spans, elders)
        # At a cap, the oldest would take every place that comes free. So births go first, by lot.
        rivals = _rival_parents(breeding, state.vitals, random.fork(0, _LOTS))
        for i in rivals:
            _breed(state, i, draft)
        room, gaze = think_buffer(brains.thought.shape[1]), np.zeros(EYES_USED + 1, np.int64)
        scratch = draft, room, gaze, forecast(bodies, breeding.life, random, _MOVE, elders)
        each_in_turn(state, needs, scratch, elders, len(rivals) > 0)
        population = breeding.nursery.population()
        register.checksum[0] = id_checksum(bodies.ids, bodies.dead, population)
        locate(bodies, register.position, elders, population)

    bundle: Any = NamedTuple
    needs = [(f"of_{cell.name}", cell.needs) for cell in cells]
    take_turns.__annotations__["needs"] = bundle("Needs", needs)
    take_turns.__qualname__ = take_turns.__name__  # so that the hive's own pickles by name
    return system(Phase.INTERACT)(take_turns)


take_turns = turns_of(CELLS)
