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
    maths,
    system,
)
from animalcule.systems.life import Age
from animalcule.systems.physics import bearing, cosine, sine
from animalcule.vectors import (
    LANES,
    at_most,
    lanes_of,
    load_lanes,
    smaller,
    square_root,
    store_lanes,
    sum_lanes,
)

from .body import FULL_HEALTH, Body, Corpse, DayLength, Fertility, Health, Remains, State
from .brain_state import INPUTS, Input, Inputs
from .climate import daylight
from .genes import EARS, EYES, TINY_RADIUS, Ears, Eyes, Gene, Genes
from .ground import BEACH, CELL, Ground, cell_ahead, cell_at, wrapped
from .sight import BUFFER_SIZE, SLOTS, list_body, list_cells, look, prefetch_view

BLOOD_ARC = 3 * math.pi / 16
WHEEL_TONE = np.float32(0.125)
_SMELL_EVERY = 4
"""As often as the cells change."""
_BLOOD_SLOPE = np.float32(maths.tan(BLOOD_ARC))
_ZERO, _ONE = np.float32(0), np.float32(1)


class Senses(NamedTuple):
    sense_range: Annotated[float, Param(50, 700, "reach of eyes, ears and nose")] = 400.0
    blood_range: Annotated[float, Param(1, 700, "reach of the blood sense, within sense_range")] = (
        400.0
    )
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


@kernel(inline=True)
def _blood(along: float, aside: float, health: float, reach: float) -> float:
    """Strongest from one that is dead, near and straight ahead."""
    nearness = max(1 - math.sqrt(along * along + aside * aside) / reach, 0.0)
    return (1 - bearing(along, aside) / BLOOD_ARC) * nearness * (1 - health / FULL_HEALTH)


@kernel(inline=True)
def _hear(agents: _Agents, i: int, others: Array, space: Space, reach: float, work: Array) -> None:
    """Each ear has a lane."""
    body, radius = agents.body, agents.genes[i, Gene.RADIUS]
    for ear in range(EARS):
        facing = agents.heading[i] + agents.ears[i, ear, 0]
        work[ear], work[EARS + ear] = radius * cosine(facing), radius * sine(facing)
        work[2 * EARS + ear], work[3 * EARS + ear] = agents.ears[i, ear, 1], agents.ears[i, ear, 2]
    ear_x, ear_y = load_lanes(work, 0, EARS), load_lanes(work, EARS, EARS)
    low, high = load_lanes(work, 2 * EARS, EARS), load_lanes(work, 3 * EARS, EARS)
    hears_wheels = at_most(low, lanes_of(WHEEL_TONE)) * at_most(lanes_of(WHEEL_TONE), high)
    heard, one = lanes_of(0), lanes_of(1)
    for other in others:
        j = np.uint32(other)
        x, y = space.shortest(
            agents.position[j, 0] - agents.position[i, 0],
            agents.position[j, 1] - agents.position[i, 1],
        )
        left, right = abs(body[j, State.LEFT_WHEEL]), abs(body[j, State.RIGHT_WHEEL])
        rumble, tone = np.float32(0.1) * max(left, right), lanes_of(body[j, State.TONE])
        voice = lanes_of(body[j, State.VOLUME]) * at_most(low, tone) * at_most(tone, high)
        dx, dy = lanes_of(x) - ear_x, lanes_of(y) - ear_y
        farness = smaller(square_root(dx * dx + dy * dy) * lanes_of(_ONE / reach), one)
        heard = heard + (voice + lanes_of(rumble) * hears_wheels) * (one - farness)
    store_lanes(work, 0, LANES, heard * lanes_of(agents.genes[i, Gene.HEARING_GAIN]))
    for ear in range(EARS if radius > TINY_RADIUS else 1):
        agents.inputs[i, Input.EAR_1 + ear] = work[ear]


@kernel(inline=True)
def _see(
    agents: _Agents,
    i: int,
    living: Array,
    dead: Array,
    ground: Ground,
    space: Space,
    light: float,
    senses: Senses,
    seen: Array,
) -> None:
    """Sight and the blood sense, which both go over the living and the dead."""
    genes, inputs, heading = agents.genes[i], agents.inputs[i], agents.heading[i]
    eyes = agents.eyes[i, : EYES // 2 if genes[Gene.RADIUS] <= TINY_RADIUS else EYES]
    for channel in range(3 * EYES):
        inputs[channel] = senses.glare * light if channel < 3 * len(eyes) else 0.0
    x, y = agents.position[i, 0], agents.position[i, 1]
    listed = list_cells(seen, ground, x, y, light * genes[Gene.CELL_SIGHT_GAIN] * senses.cell_sight)
    ahead_x, ahead_y, blood = cosine(heading), sine(heading), 0.0
    gain, fading = np.float32(light * genes[Gene.EYE_GAIN]), _ONE / senses.sense_range**2
    for k in range(len(living) + len(dead)):
        if listed == SLOTS:
            look(seen, eyes, heading, inputs)
            listed = 0
        if k < len(living):
            j = np.uint32(living[k])
            dx, dy, body = agents.position[j, 0] - x, agents.position[j, 1] - y, agents.body[j]
            colour = body[State.RED], body[State.GREEN], body[State.BLUE]
            radius, health = agents.genes[j, Gene.RADIUS], agents.health[j]
        else:
            j = np.uint32(dead[k - len(living)])
            dx, dy = agents.corpse_position[j, 0] - x, agents.corpse_position[j, 1] - y
            colour = agents.remains[j, 0], agents.remains[j, 1], agents.remains[j, 2]
            radius, health = agents.remains[j, 3], _ZERO
        dx, dy = space.shortest(dx, dy)
        list_body(
            seen,
            listed,
            dx,
            dy,
            radius,
            colour,
            gain * (_ONE - (dx * dx + dy * dy) * fading),  # type: ignore[arg-type]
        )
        listed += 1
        along, aside = dx * ahead_x + dy * ahead_y, abs(dy * ahead_x - dx * ahead_y)
        if aside < along * _BLOOD_SLOPE:
            blood = max(blood, _blood(along, aside, health, senses.blood_range))
    look(seen, eyes, heading, inputs)
    inputs[Input.BLOOD] = blood * genes[Gene.BLOOD_GAIN]


@kernel
def _smell(agents: _Agents, i: int, ground: Ground, reach: float) -> None:
    """Average four layers over a square of side √2 × reach."""
    lines, columns = ground.fruit.shape
    line, column = cell_at(ground.fruit, agents.position[i, 0], agents.position[i, 1])
    half = int(reach / math.sqrt(2) / CELL)
    fruit = meat = hazard = land = lanes_of(0)
    x, left, area = wrapped(column - half, columns), 2 * half + 1, (2 * half + 1) ** 2
    while left > 0:
        count = min(left, columns - x, LANES)
        for y in range(line - half, line + half + 1):
            cell = wrapped(y, lines) * columns + x
            fruit = fruit + load_lanes(ground.fruit, cell, count)
            meat = meat + load_lanes(ground.meat, cell, count)
            hazard = hazard + load_lanes(ground.hazard, cell, count)
            wet = at_most(load_lanes(ground.elevation, cell, count), lanes_of(BEACH))
            land = land + (lanes_of(1) - wet)  # a spare lane is wet, and adds nothing
        x, left = wrapped(x + count, columns), left - count
    gain = agents.genes[i, Gene.SMELL_GAIN] / area
    agents.inputs[i, Input.FRUIT_SMELL] = gain * sum_lanes(fruit)
    agents.inputs[i, Input.MEAT_SMELL] = gain * sum_lanes(meat)
    agents.inputs[i, Input.HAZARD_SMELL] = gain * sum_lanes(hazard)
    agents.inputs[i, Input.WATER_SMELL] = gain * (area - sum_lanes(land))


@kernel(inline=True)
def _clock(ticks: int, period: float) -> float:
    """abs(sin(ticks / period)), still exact after billions of ticks."""
    half_turns = ticks / (math.pi * period)
    return abs(sine(math.pi * (half_turns - np.floor(half_turns))))


@kernel
def _sense_self(agents: _Agents, i: int, ticks: int, height: float) -> None:
    genes, inputs = agents.genes[i], agents.inputs[i]
    inputs[Input.HEALTH] = agents.health[i] / FULL_HEALTH
    inputs[Input.REPRODUCTION] = agents.fertility[i]
    inputs[Input.TEMPERATURE] = 2 * abs(agents.position[i, 1] / height - 0.5)
    full_size = genes[Gene.RADIUS] > TINY_RADIUS
    inputs[Input.CLOCK_1] = _clock(ticks, genes[Gene.CLOCK_1])
    inputs[Input.CLOCK_2] = _clock(ticks, genes[Gene.CLOCK_2]) * full_size
    inputs[Input.CLOCK_3] = abs(sine(agents.body[i, State.CLOCK_PHASE])) * full_size


@kernel(inline=True)
def _without(found: Array, count: int, row: int) -> int:
    kept = 0
    for k in range(count):
        found[kept] = found[k]
        kept += found[k] != row
    return kept


@kernel
def _sense_rows(
    rows: Rows,
    agents: _Agents,
    near: Neighbours,
    corpses: Neighbours[Corpse],
    ground: Ground,
    clock: Clock,
    random: Random,
    senses: Senses,
    day_length: int,
    buffers: tuple[Array, Array, Array, Array],
) -> None:
    living, dead, seen, ears = buffers
    space, reach = near.space, senses.sense_range
    for i in rows:
        prefetch_view(ground, cell_ahead(ground.plant, agents.position, i + 1))
        x, y, inputs = agents.position[i, 0], agents.position[i, 1], agents.inputs[i]
        others = living[: _without(living, near.gather(x, y, reach, living), i)]
        bodies = dead[: corpses.gather(x, y, reach, dead)]
        light = max(daylight(x / space.width, clock.age, day_length), senses.moonlight)
        _see(agents, i, others, bodies, ground, space, light, senses, seen)
        for ear in range(EARS):
            inputs[Input.EAR_1 + ear] = 0
        if len(others):
            _hear(agents, i, others, space, reach, ears)
        inputs[Input.AGENT_SMELL] = agents.genes[i, Gene.SMELL_GAIN] * len(others)
        if agents.age[i] % _SMELL_EVERY == 0:
            _smell(agents, i, ground, reach)
            inputs[Input.RANDOM] += 0.16 * random.normal(agents.ids[i], 0)
        _sense_self(agents, i, clock.age, space.height)
        inputs[Input.USER] = 0
        for k in range(INPUTS):
            level = inputs[k] if inputs[k] > _ZERO else _ZERO
            inputs[k] = level if level < _ONE else _ONE


@system(Phase.SENSE, parallel=True, block=64)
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
    seen, ears = np.zeros(BUFFER_SIZE, np.float32), np.zeros(4 * EARS, np.float32)
    buffers = near.buffer(), corpses.buffer(), seen, ears
    _sense_rows(rows, agents, near, corpses, ground, clock, random, senses, day_length, buffers)
    if player.action and rows.start <= player.selected < rows.stop:
        agents.inputs[player.selected, Input.USER] = 1
