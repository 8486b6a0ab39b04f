"""Fills an agent's 36 inputs."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Heading,
    Id,
    Neighbours,
    Param,
    Phase,
    Player,
    Position,
    Random,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import Age
from animalcule.systems.physics import PI, TURN, signed_angle, sine
from animalcule.vectors import (
    LANES,
    at_most,
    lanes_of,
    load_lanes,
    prefetch,
    store_lanes,
    sum_lanes,
)

from . import sight
from .body import FULL_HEALTH, Body, Corpse, DayLength, Fertility, Health, Remains, State
from .brain_state import INPUTS, Input, Inputs
from .genes import EARS, EYES, TINY_RADIUS, Ears, Eyes, Gene, Genes
from .ground import BEACH, CELL, Ground, cell_ahead, cell_at, wrapped

_SMELL_EVERY = 4
"""As often as the cells change."""
_EAR_X, _EAR_Y, _CLOCKS, _SUN, _ANGLES = 0, EARS, 2 * EARS, 2 * EARS + 3, 2 * EARS + 4
"""The angles whose sines an agent needs."""
_DRY = np.nextafter(np.float32(BEACH), np.float32(1))
_ZERO, _ONE = np.float32(0), np.float32(1)


class Senses(NamedTuple):
    sense_range: Annotated[float, Param(50, 700, "reach of eyes, ears and nose")] = 400.0
    blood_range: Annotated[float, Param(1, 700, "reach for blood, within sense_range")] = 400.0
    moonlight: Annotated[float, Param(0, 1, "the least light that eyes get")] = 0.25
    glare: Annotated[float, Param(0, 1, "what an eye reads by day with nothing in view")] = 0.25
    cell_sight: Annotated[bool, Param(help="let eyes see food, hazard and water")] = True


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    heading: Read[Heading]
    genes: Read[Genes]
    eyes: Read[Eyes]
    ears: Read[Ears]
    body: Read[Body]
    health: Read[Health]
    fertility: Read[Fertility]
    age: Read[Age]
    inputs: Write[Inputs]
    corpse_position: Read[Position, Corpse]
    remains: Read[Remains, Corpse]


@kernel
def _take_sines(
    rows: Rows, agents: _Agents, sines: Array, ticks: int, sun: tuple[float, float]
) -> None:
    """All together, since eight cost no more than one."""
    for i in rows:
        angles = sines[np.uint32((i - rows.start) * _ANGLES) :]
        for ear in range(EARS):
            facing = agents.heading[i] + agents.ears[i, ear, 0]
            angles[_EAR_X + ear], angles[_EAR_Y + ear] = facing + PI / np.float32(2), facing
        for k in range(2):  # still exact after billions of ticks
            half_turns = ticks / math.pi / agents.genes[i, Gene.CLOCK_1 + k]
            angles[_CLOCKS + k] = math.pi * (half_turns - np.floor(half_turns))
        angles[_CLOCKS + 2] = agents.body[i, State.CLOCK_PHASE]
        angles[_SUN] = sun[0] + sun[1] * agents.position[i, 0]
    for k in range(len(sines)):
        sines[k] = sine(sines[k])


@kernel(inline=True)
def _list_bodies(
    agents: _Agents, i: int, living: Array, dead: Array, space: Space, seen: Array
) -> int:
    """Return how many are alive. The agent itself, among the `living`, is left out."""
    x, y, others = agents.position[i, 0], agents.position[i, 1], 0
    for k in range(len(living)):
        j = np.uint32(living[k])
        offset = space.shortest(agents.position[j, 0] - x, agents.position[j, 1] - y)
        body, radius = agents.body[j], agents.genes[j, Gene.RADIUS]
        wound = _ONE - agents.health[j] * np.float32(1 / FULL_HEALTH)
        looks = body[State.RED], body[State.GREEN], body[State.BLUE], radius, wound
        rumble = np.float32(0.1) * max(abs(body[State.LEFT_WHEEL]), abs(body[State.RIGHT_WHEEL]))
        sight.list_body(seen, others, offset, looks, (body[State.TONE], body[State.VOLUME], rumble))
        others += j != i
    for k in range(len(dead)):
        j = np.uint32(dead[k])
        offset = space.shortest(agents.corpse_position[j, 0] - x, agents.corpse_position[j, 1] - y)
        remains = agents.remains[j]
        looks = remains[0], remains[1], remains[2], remains[3], _ONE
        sight.list_body(seen, others + k, offset, looks, (_ZERO, _ZERO, _ZERO))  # type: ignore[arg-type]
    return others


@kernel(inline=True)
def _sense_self(agents: _Agents, i: int, sines: Array, height: float) -> None:
    inputs, full_size = agents.inputs[i], agents.genes[i, Gene.RADIUS] > TINY_RADIUS
    inputs[Input.HEALTH] = agents.health[i] * np.float32(1 / FULL_HEALTH)
    inputs[Input.REPRODUCTION] = agents.fertility[i]
    inputs[Input.TEMPERATURE] = abs(agents.position[i, 1] * np.float32(2 / height) - _ONE)
    inputs[Input.USER] = 0
    for k in range(3):
        inputs[Input.CLOCK_1 + k] = abs(sines[_CLOCKS + k]) * np.float32(full_size | (k == 0))


@kernel(inline=True)
def _hear(agents: _Agents, i: int, sines: Array, seen: Array, others: int, reach: float) -> None:
    radius, gain = agents.genes[i, Gene.RADIUS], agents.genes[i, Gene.HEARING_GAIN]
    for ear in range(EARS):
        offset = radius * sines[_EAR_X + ear], radius * sines[_EAR_Y + ear]
        band = agents.ears[i, ear, 1], agents.ears[i, ear, 2]
        works = np.float32((radius > TINY_RADIUS) | (ear == 0))
        sound = sight.listen(seen, others, offset, band, reach)
        agents.inputs[i, Input.EAR_1 + ear] = works * gain * sound


@kernel(inline=True)
def _see(
    agents: _Agents, i: int, seen: Array, cells: bool, bodies: int, ambient: float | np.float32
) -> None:
    inputs, full_size = agents.inputs[i], agents.genes[i, Gene.RADIUS] > TINY_RADIUS
    for eye in range(EYES):
        colour, works = sight.light_at(seen, cells, bodies, eye), full_size | (eye < EYES // 2)
        for channel in range(3):
            inputs[3 * eye + channel] = (ambient + colour[channel]) * np.float32(works)


@kernel
def _sense_others(
    rows: Rows,
    agents: _Agents,
    near: Neighbours,
    corpses: Neighbours[Corpse],
    ground: Ground,
    senses: Senses,
    buffers: tuple[Array, ...],
) -> None:
    """The steps alternate so that none has to wait for the result of the one just before."""
    all_sines, living, dead, seen, blood = buffers
    space, reach = near.space, senses.sense_range
    for i in rows:
        sight.prefetch_view(ground, cell_ahead(ground.plant, agents.position, i + 2))
        x, y = agents.position[i, 0], agents.position[i, 1]
        genes, inputs, heading = agents.genes[i], agents.inputs[i], signed_angle(agents.heading[i])
        sines = all_sines[np.uint32((i - rows.start) * _ANGLES) :]
        alive, corpse_count = near.gather(x, y, reach, living), corpses.gather(x, y, reach, dead)
        light = max(min(np.float32(0.6) + sines[_SUN], _ONE), senses.moonlight)
        line = column = way = 0
        if senses.cell_sight:
            cell_gain = light * genes[Gene.CELL_SIGHT_GAIN]
            line, column, way = sight.locate_cells(seen, ground, x, y, cell_gain)
        others = _list_bodies(agents, i, living[:alive], dead[:corpse_count], space, seen)
        if senses.cell_sight:
            sight.colour_cells(seen, ground, line, column, way)
        _sense_self(agents, i, sines, space.height)
        inputs[Input.AGENT_SMELL] = genes[Gene.SMELL_GAIN] * np.float32(others)
        bodies, gain = others + corpse_count, light * genes[Gene.EYE_GAIN]
        lanes = sight.locate_bodies(seen, bodies, heading, gain, reach, senses.blood_range)
        store_lanes(blood, 0, LANES, lanes * lanes_of(genes[Gene.BLOOD_GAIN]))
        _hear(agents, i, sines, seen, others, reach)
        sight.look_around(seen, senses.cell_sight, bodies, agents.eyes[i], heading)
        _see(agents, i, seen, senses.cell_sight, bodies, senses.glare * light)
        strongest = _ZERO
        for lane in range(LANES):
            strongest = max(strongest, blood[lane])
        inputs[Input.BLOOD] = strongest


@kernel(inline=True)
def _smell(agents: _Agents, i: int, ground: Ground, half: int, ahead: int) -> None:
    """Average four layers over a square. The next square, `ahead` of it, is fetched meanwhile."""
    lines, columns = ground.fruit.shape
    line, column = cell_at(ground.fruit, agents.position[i, 0], agents.position[i, 1])
    fruit = meat = hazard = land = lanes_of(0)
    x, left, area = wrapped(column - half, columns), 2 * half + 1, (2 * half + 1) ** 2
    while left > 0:
        count, cell = min(left, columns - x, LANES), wrapped(line - half, lines) * columns + x
        for _ in range(2 * half + 1):
            for layer in (ground.fruit, ground.meat, ground.hazard, ground.elevation):
                prefetch(layer, cell + ahead)
            fruit = fruit + load_lanes(ground.fruit, cell, count)
            meat = meat + load_lanes(ground.meat, cell, count)
            hazard = hazard + load_lanes(ground.hazard, cell, count)
            land = land + at_most(lanes_of(_DRY), load_lanes(ground.elevation, cell, count))
            cell += columns if cell < (lines - 1) * columns else (1 - lines) * columns
        x, left = wrapped(x + count, columns), left - count
    gain = agents.genes[i, Gene.SMELL_GAIN] / area
    agents.inputs[i, Input.FRUIT_SMELL] = gain * sum_lanes(fruit)
    agents.inputs[i, Input.MEAT_SMELL] = gain * sum_lanes(meat)
    agents.inputs[i, Input.HAZARD_SMELL] = gain * sum_lanes(hazard)
    agents.inputs[i, Input.WATER_SMELL] = gain * (area - sum_lanes(land))


@kernel
def _sniff(
    rows: Rows, agents: _Agents, ground: Ground, random: Random, reach: float, due: Array
) -> None:
    """The slow senses. Those whose turn it is are listed first, to spare the others a branch."""
    count = 0
    for i in rows:
        due[count] = i
        count += agents.age[i] % _SMELL_EVERY == 0
    half, position = int(reach / math.sqrt(2) / CELL), agents.position
    for k in range(count):
        here = cell_ahead(ground.fruit, position, due[k])
        later = cell_ahead(ground.fruit, position, due[min(k + 1, count - 1)])
        _smell(agents, np.uint32(due[k]), ground, half, later - here)  # type: ignore[arg-type]
    for row in due[:count]:
        agents.inputs[row, Input.RANDOM] += np.float32(0.16) * random.normal(agents.ids[row], 0)


@system(Phase.SENSE, parallel=True, block=32, per_thread=True)
def sense(
    rows: Rows,
    agents: _Agents,
    near: Neighbours,
    corpses: Neighbours[Corpse],
    ground: Ground,
    clock: Clock,
    random: Random,
    player: Player,
    senses: Senses,
    day_length: DayLength,
) -> None:
    """Fill the 36 inputs: eyes, ears, smells, blood, clocks, the body's state and the spacebar."""
    sines, living = np.empty(len(rows) * _ANGLES, np.float32), near.buffer()
    seen = sight.room_for(len(agents.ids) + len(agents.remains))
    buffers = sines, living, corpses.buffer(), seen, np.empty(LANES, np.float32)
    time_of_day = clock.age % day_length / day_length  # the day sweeps along x
    sun = np.float32(-math.tau * time_of_day), TURN / near.space.width
    _take_sines(rows, agents, sines, clock.age, sun)  # type: ignore[arg-type]
    _sense_others(rows, agents, near, corpses, ground, senses, buffers)
    _sniff(rows, agents, ground, random, senses.sense_range, living)
    levels = agents.inputs.reshape(-1)[rows.start * INPUTS : rows.stop * INPUTS]
    for k in range(len(levels)):
        level = levels[k] if levels[k] > _ZERO else _ZERO
        levels[k] = level if level < _ONE else _ONE
    if player.action and rows.start <= player.selected < rows.stop:
        agents.inputs[player.selected, Input.USER] = 1
