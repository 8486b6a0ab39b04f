"""The dead become meat, and a corpse that others can see."""

import math

import numpy as np

from ...engine.public import (
    Dead,
    Field,
    Nursery,
    Phase,
    Position,
    Read,
    Write,
    system,
)
from ..anatomy.body import (
    Age,
    Body,
    Cause,
    Corpse,
    DayLength,
    Harm,
    Health,
    Remains,
    State,
    TicksDead,
)
from ..anatomy.genes import Gene, Genes
from ..habitat.cells import Meat, cell_at
from .wear import maturity

CORPSE_TICKS = 400
_CLEAR_EVERY = 16


class Deaths(Field, dtype=np.int64, shape=Cause):
    """How many agents have died of each cause."""


@system(Phase.BIRTH, every=2)
def die(
    health: Read[Health],
    dead: Write[Dead],
    position: Read[Position],
    genes: Read[Genes],
    body: Read[Body],
    age: Read[Age],
    harm: Read[Harm],
    meat: Write[Meat],
    deaths: Write[Deaths],
    corpses: Nursery[Corpse],
    graves: Write[Position, Corpse],
    remains: Write[Remains, Corpse],
    day_length: DayLength,
) -> None:
    """Turn those without health into meat. The young and the carnivorous give little."""
    for i in range(len(health)):
        if health[i] > 0:
            continue
        dead[i] = True
        slain = body[i, State.TICKS_OF_BLEEDING] > 0
        flesh = maturity(age[i], day_length) * (1 - 0.875 * math.sqrt(genes[i, Gene.MEAT_STOMACH]))
        cell = cell_at(meat, position[i, 0], position[i, 1])
        meat[cell] = min(meat[cell] + flesh * (1.0 if slain else 0.75), 1.0)
        # A fresh wound takes the blame; otherwise whatever has lately cost the most.
        cause, last = (Cause.SPIKE.value, Cause.BITE.value) if slain else (0, Cause.PLAYER.value)
        for other in range(cause, last + 1):
            if harm[i, other] > harm[i, cause]:
                cause = other
        deaths[cause] += 1
        corpse = corpses.claim(-1)
        if corpse >= 0:
            graves[corpse, 0], graves[corpse, 1] = position[i, 0], position[i, 1]
            for k in range(3):
                remains[corpse, k] = min(max(body[i, State.RED + k], 0.0), 1.0)
            remains[corpse, 3] = genes[i, Gene.RADIUS]


@system(Phase.LIVE, every=_CLEAR_EVERY)
def rot(
    ticks_dead: Write[TicksDead], position: Read[Position], gone: Write[Dead], meat: Read[Meat]
) -> None:
    """A corpse stays for 400 ticks, and then for as long as its cell is rich in meat."""
    for i in range(len(gone)):
        ticks_dead[i] += _CLEAR_EVERY
        picked_clean = meat[cell_at(meat, position[i, 0], position[i, 1])] <= 0.25
        gone[i] = ticks_dead[i] >= CORPSE_TICKS and picked_clean
