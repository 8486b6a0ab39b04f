"""The dead become meat, and a corpse that others can see."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ...engine.public import (
    Dead,
    Field,
    Nursery,
    Param,
    Phase,
    Position,
    Read,
    Write,
    kernel,
    system,
)
from ..anatomy.body import Body, Cause, Corpse, DayLength, Harm, Health, Remains, State, TicksDead
from ..anatomy.genes import Gene, Genes
from ..habitat.cells import Meat, cell_at
from ..life import Age
from .wear import maturity

CORPSE_TICKS = 400
_CLEAR_EVERY = 16


class Deaths(Field, dtype=np.int64, shape=Cause):
    """How many agents have died of each cause."""


class Mortals(NamedTuple):
    position: Read[Position]
    genes: Read[Genes]
    body: Read[Body]
    age: Read[Age]
    harm: Read[Harm]
    dead: Write[Dead]
    meat: Write[Meat]
    deaths: Write[Deaths]
    day_length: DayLength
    carrion: Annotated[float, Param(0, 1, "share of meat left by one that was not slain")] = 0.75


@kernel
def butcher(agents: Mortals, i: int, cause: int) -> tuple[float, float, float, float]:
    """Kill an agent and return its `Remains`. The young and the carnivorous give little meat."""
    body, genes = agents.body[i], agents.genes[i]
    flesh = maturity(agents.age[i], agents.day_length)
    flesh *= 1 - 0.875 * math.sqrt(genes[Gene.MEAT_STOMACH])
    flesh *= 1.0 if body[State.TICKS_OF_BLEEDING] > 0 else agents.carrion
    cell = cell_at(agents.meat, agents.position[i, 0], agents.position[i, 1])
    agents.meat[cell] = min(agents.meat[cell] + flesh, 1.0)
    agents.deaths[cause] += 1
    agents.dead[i] = True
    return body[State.RED], body[State.GREEN], body[State.BLUE], genes[Gene.RADIUS]


@kernel
def _cause_of_death(agents: Mortals, i: int) -> int:
    """A fresh wound takes the blame; otherwise whatever has lately cost the most."""
    slain = agents.body[i, State.TICKS_OF_BLEEDING] > 0
    cause, last = (Cause.SPIKE.value, Cause.BITE.value) if slain else (0, Cause.PLAYER.value)
    for other in range(cause, last + 1):
        if agents.harm[i, other] > agents.harm[i, cause]:
            cause = other
    return cause


@system(Phase.BIRTH, every=2)
def die(
    agents: Mortals,
    health: Read[Health],
    corpses: Nursery[Corpse],
    graves: Write[Position, Corpse],
    remains: Write[Remains, Corpse],
) -> None:
    """Turn those without health into meat and a corpse."""
    for i in range(len(health)):
        if health[i] <= 0:
            look = butcher(agents, i, _cause_of_death(agents, i))
            corpse = corpses.claim(-1)
            if corpse >= 0:
                graves[corpse, 0], graves[corpse, 1] = agents.position[i, 0], agents.position[i, 1]
                for k in range(len(look)):
                    remains[corpse, k] = look[k]


@system(Phase.LIVE, every=_CLEAR_EVERY)
def rot(
    ticks_dead: Write[TicksDead], position: Read[Position], gone: Write[Dead], meat: Read[Meat]
) -> None:
    """A corpse stays for 400 ticks, and then for as long as its cell is rich in meat."""
    for i in range(len(gone)):
        ticks_dead[i] += _CLEAR_EVERY
        picked_clean = meat[cell_at(meat, position[i, 0], position[i, 1])] <= 0.25
        gone[i] = ticks_dead[i] >= CORPSE_TICKS and picked_clean
