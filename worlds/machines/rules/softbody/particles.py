"""Energy particles: what cells radiate and leave when they die, and what feeds them again."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Dead,
    Field,
    Id,
    Nursery,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import draw_lots, room_in

from .bonds import unbond_all
from .flags import flagged
from .geometry import offset, round_torus, settle
from .matter import (
    LEAST_ENERGY,
    MOST_SPEED,
    Barrier,
    Cell,
    Colour,
    Energy,
    Particle,
    Skeleton,
    Snapped,
    Velocity,
)
from .squares import Squares, occupant, square_of, unit_squares

_RADIATION_CHANCE = 0.03
_BURSTING_ENERGY = 500_000.0


class ParticleSquares(Field, dtype=np.uint32, shape=unit_squares, scratch=True):
    """The row, plus one, of a particle in each unit square, while particles move."""


class Particles(NamedTuple):
    position: Write[Position, Particle]
    velocity: Write[Velocity, Particle]
    energy: Write[Energy, Particle]
    colour: Write[Colour, Particle]


class Emitters(NamedTuple):
    """All that it takes to turn some of a cell's energy into a particle."""

    position: Read[Position, Cell]
    velocity: Read[Velocity, Cell]
    energy: Write[Energy, Cell]
    colour: Read[Colour, Cell]
    particles: Particles
    nursery: Nursery[Particle]
    space: Space


@kernel
def release(cells: Emitters, cell: int, energy: float) -> int:
    """Return the row of a new particle at a cell, or -1. The caller takes the energy away."""
    particles, row = cells.particles, cells.nursery.claim(-1)
    if row >= 0:
        for axis in range(2):
            particles.position[row, axis] = cells.position[cell, axis]
            particles.velocity[row, axis] = cells.velocity[cell, axis]
        particles.energy[row], particles.colour[row] = energy, cells.colour[cell]
    return row


@kernel
def shed(cells: Emitters, cell: int, wanted: float, random: Random) -> None:
    """Throw off a particle, keeping at least 1 unit of energy."""
    energy = min(wanted, cells.energy[cell] - 1)
    first, stop = cells.nursery.counts[0], cells.nursery.population()
    if energy <= 0 or (stop == first and not room_in(cells.nursery)):
        return
    cells.energy[cell] -= energy
    particles, row = cells.particles, release(cells, cell, energy)
    if row < 0:  # one of those just made takes it: an older one may be spent
        particles.energy[first + random.below(stop - first, 2, 0)] += energy
        return
    vx = cells.velocity[cell, 0] + (random.uniform(0, 0) - 0.5) / 2
    vy = cells.velocity[cell, 1] + (random.uniform(1, 0) - 0.5) / 2
    vx, vy = min(max(vx, -MOST_SPEED), MOST_SPEED), min(max(vy, -MOST_SPEED), MOST_SPEED)
    ahead = 1.5 / max(math.hypot(vx, vy), 1e-9)
    particles.velocity[row, 0], particles.velocity[row, 1] = vx, vy
    x, y = cells.position[cell, 0] + vx * ahead, cells.position[cell, 1] + vy * ahead
    settle(particles.position, cells.space, row, x, y)


@system(Phase.PREPARE, on="cells")
def radiate(
    ids: Read[Id],
    barrier: Read[Barrier],
    cells: Emitters,
    random: Random,
    radiation: Annotated[
        float, Param(0, 0.01, "share of a cell's energy lost in a tick", slider=(0, 0.001))
    ] = 0.0002,
) -> None:
    """Let cells lose a little energy as particles."""
    if radiation > 0:
        glowing = np.empty(len(ids), np.bool_)
        for cell in range(len(ids)):
            glowing[cell] = (random.uniform(ids[cell], 0) < _RADIATION_CHANCE) & ~barrier[cell]
        rows = flagged(glowing)
        if len(rows) > room_in(cells.nursery):
            draw_lots(rows, random)
        for cell in rows:
            share = 2 * random.uniform(ids[cell], 1) * radiation / _RADIATION_CHANCE
            shed(cells, cell, share * cells.energy[cell], random.fork(ids[cell], 2))


@kernel
def _merge(particles: Particles, row: int, into: int) -> None:
    total = particles.energy[into] + particles.energy[row]
    weight = particles.energy[row] / max(total, 1e-30)
    for axis in range(2):
        difference = particles.velocity[row, axis] - particles.velocity[into, axis]
        particles.velocity[into, axis] += weight * difference
    particles.energy[into] = total


@system(Phase.STEER)
def fly(
    particles: Particles,
    spent: Write[Dead, Particle],
    cell_energy: Write[Energy, Cell],
    barrier: Read[Barrier, Cell],
    squares: Read[Squares],
    taken: Write[ParticleSquares],
    space: Space,
) -> None:
    """Move particles in straight lines. They merge with each other, and cells absorb them."""
    position = particles.position
    for row in range(len(spent)):
        position[row, 0] = round_torus(position[row, 0] + particles.velocity[row, 0], space.width)
        position[row, 1] = round_torus(position[row, 1] + particles.velocity[row, 1], space.height)
        x, y = square_of(position, row, squares)
        taken[y, x] = 0
    for row in range(len(spent)):
        x, y = square_of(position, row, squares)
        other, cell = np.int64(taken[y, x]) - 1, occupant(squares, x, y, 0)
        if other >= 0 and not spent[other]:
            dx, dy = offset(position, space, row, other)  # type: ignore[arg-type]
            if dx * dx + dy * dy < 0.5:
                _merge(particles, row, other)  # type: ignore[arg-type]
                spent[row], particles.energy[row] = True, 0
                continue
        if 0 <= cell < len(barrier) and not barrier[cell]:
            cell_energy[cell] += particles.energy[row]
            spent[row], particles.energy[row] = True, 0
        elif other < 0:
            taken[y, x] = row + 1


@system(Phase.LIVE, parallel=True, block=8192)
def starve(
    rows: Rows,
    energy: Read[Energy],
    barrier: Read[Barrier],
    dead: Write[Dead],
    snapped: Write[Snapped],
) -> None:
    """Doom cells with too little energy, and burst the bonds of those with far too much."""
    amiss = 0
    for cell in rows:  # this loop vectorises
        own = energy[np.uint64(cell)]
        amiss += (own < LEAST_ENERGY) | (own > _BURSTING_ENERGY)
    if amiss:
        for cell in rows:
            if energy[cell] < LEAST_ENERGY and not barrier[cell]:
                dead[cell] = True
            elif energy[cell] > _BURSTING_ENERGY:
                snapped[cell] = True


@system(Phase.BIRTH)
def dissolve_cells(dead: Write[Dead, Cell], body: Skeleton, cells: Emitters) -> None:
    """Turn each dead cell into a particle. What there is no room for yet keeps its energy."""
    for cell in flagged(dead):
        unbond_all(body, cell)
        if release(cells, cell, cells.energy[cell]) >= 0:
            cells.energy[cell] = 0
