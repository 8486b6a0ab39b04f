"""What happens to cells and tokens by accident: mutation, wear, fusion and condensation."""

from typing import Annotated

from animalcule import (
    Array,
    Dead,
    Id,
    Nursery,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import draw_lots, room_in

from ..softbody.bonds import are_bonded, bond, distance
from ..softbody.collisions import MayFuse, Partner
from ..softbody.flags import flagged
from ..softbody.matter import (
    LEAST_ENERGY,
    LONGEST_BOND,
    MOST_BONDS,
    Barrier,
    Cell,
    Energy,
    MaxBonds,
    Particle,
    Skeleton,
    Velocity,
)
from ..softbody.particles import Particles
from .interpreter import INSTRUCTION_BYTES, MOST_INSTRUCTIONS
from .state import (
    BRANCHES,
    JOBS,
    PROGRAM_BYTES,
    TOKEN_BYTES,
    USABLE_CELL_BYTES,
    Branch,
    Job,
    Makeup,
    Memory,
    Token,
    Tokens,
    Visits,
    add_token,
)
from .symbols import At

_WORN_AFTER = 40_000
_SPARK = 4.5
"""The energy of the token that a fusion starts."""


@kernel(inline=True)
def _happens(random: Random, who: int, chance: float) -> bool:
    """With all 32 bits, since the rates here are as small as the steps of a float32."""
    return random.bits(who, 0) < chance * 2.0**32


@kernel
def _give_function(makeup: Makeup, cell: int, job: int) -> None:
    computes = job == Job.COMPUTATION
    makeup.function[cell] = job
    makeup.program_length[cell] = MOST_INSTRUCTIONS * INSTRUCTION_BYTES * computes
    makeup.memory_length[cell] = USABLE_CELL_BYTES if computes else 5 if job == Job.SENSOR else 0


@system(Phase.STEER, on="cells", parallel=True, block=8192)
def mutate_cells(
    rows: Rows,
    ids: Read[Id, Cell],
    makeup: Makeup,
    random: Random,
    cell_mutation: Annotated[
        float, Param(0, 1, "chance for each cell in each tick", slider=(0, 0.0001))
    ] = 0.0,
) -> None:
    """Now and then, change a cell's function, its branch number or a byte of its program."""
    if cell_mutation > 0:
        for cell in rows:
            if _happens(random, ids[cell], cell_mutation):
                slot = random.below(PROGRAM_BYTES + 3, ids[cell], 1)
                if slot < PROGRAM_BYTES:
                    makeup.program[cell, slot] = random.below(256, ids[cell], 2)
                elif slot == PROGRAM_BYTES + 1:
                    _give_function(makeup, cell, random.below(JOBS, ids[cell], 2))
                elif slot == PROGRAM_BYTES + 2:
                    makeup.branch[cell] = random.below(BRANCHES + 1, ids[cell], 2) % BRANCHES


@system(Phase.STEER)
def mutate_tokens(
    ids: Read[Id],
    memory: Write[Memory],
    random: Random,
    token_mutation: Annotated[
        float, Param(0, 1, "chance for each token in each tick", slider=(0, 0.01))
    ] = 0.0,
) -> None:
    """Now and then, change a byte of a token's memory."""
    for token in range(len(ids)):
        if _happens(random, ids[token], token_mutation):
            address = random.below(TOKEN_BYTES, ids[token], 1)
            memory[token, address] = random.below(256, ids[token], 2)


@system(Phase.LIVE, parallel=True, block=8192)
def wear_out(
    rows: Rows,
    ids: Read[Id],
    visits: Read[Visits],
    barrier: Read[Barrier],
    dead: Write[Dead],
    random: Random,
    wear: Annotated[
        float, Param(0, 1, "chance of death in a tick after 40,000 visits", slider=(0, 0.001))
    ] = 0.0,
) -> None:
    """Let cells that have passed on very many tokens die."""
    if wear > 0:
        for cell in rows:
            if visits[cell] > _WORN_AFTER and not barrier[cell]:
                dead[cell] |= _happens(random, ids[cell], wear)


@kernel
def _spark(
    tokens: Tokens, nursery: Nursery[Token], energy: Array, branch: Array, cell: int
) -> None:
    token = add_token(tokens, nursery, -1, cell) if energy[cell] > LEAST_ENERGY + _SPARK else -1
    if token >= 0:
        energy[cell] -= _SPARK
        tokens.energy[token], tokens.memory[token, At.BRANCH_NUMBER] = _SPARK, branch[cell]


@system(Phase.BIRTH, when=MayFuse)
def fuse(
    partner: Write[Partner],
    may_fuse: Write[MayFuse],
    max_bonds: Read[MaxBonds],
    branch: Read[Branch],
    energy: Write[Energy],
    body: Skeleton,
    tokens: Tokens,
    nursery: Nursery[Token],
    random: Random,
) -> None:
    """Bond the cells that met fast enough. Each starts an empty token if it can afford one."""
    meeting, may_fuse[0] = flagged(partner), False
    if 2 * len(meeting) > room_in(nursery):
        draw_lots(meeting, random)
    for cell in meeting:
        other, partner[cell] = partner[cell] - 1, 0
        if other == cell or not 0 <= other < len(partner):
            continue
        free = body.counts[cell] < max_bonds[cell] and body.counts[other] < max_bonds[other]
        if free and not are_bonded(body.bonds, cell, other):
            bond(body, cell, other, min(distance(body, cell, other), LONGEST_BOND), cell * 0)
            for end in (cell, other):
                _spark(tokens, nursery, energy, branch, end)


@system(Phase.BIRTH)
def condense(
    particles: Particles,
    ids: Read[Id, Particle],
    spent: Write[Dead, Particle],
    position: Write[Position, Cell],
    velocity: Write[Velocity, Cell],
    energy: Write[Energy, Cell],
    makeup: Makeup,
    nursery: Nursery[Cell],
    random: Random,
) -> None:
    """Turn each particle that holds enough energy into a cell of random makeup."""
    rich = flagged((particles.energy >= LEAST_ENERGY) & ~spent)
    if len(rich) > room_in(nursery):
        draw_lots(rich, random)
    for row in rich[: room_in(nursery)]:
        cell = nursery.claim(-1)
        for axis in range(2):
            position[cell, axis] = particles.position[row, axis]
            velocity[cell, axis] = particles.velocity[row, axis]
        energy[cell], makeup.colour[cell] = particles.energy[row], particles.colour[row]
        spent[row], particles.energy[row] = True, 0
        _give_function(makeup, cell, random.below(JOBS, ids[row], 0))
        makeup.branch[cell] = random.below(BRANCHES, ids[row], 1)
        makeup.max_bonds[cell] = random.below(MOST_BONDS + 1, ids[row], 2)
        for k in range(makeup.program_length[cell]):
            makeup.program[cell, k] = random.below(256, ids[row], 3 + k)
        for k in range(makeup.memory_length[cell]):
            makeup.memory[cell, k] = random.below(256, ids[row], 3 + PROGRAM_BYTES + k)
