"""The dead become meat, and a corpse that others can see."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Dead,
    Field,
    LifeStory,
    Nursery,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Simulation,
    Vital,
    Write,
    kernel,
    maths,
    system,
)
from animalcule.systems.life import COUNT, Age, room_in

from .body import Body, Cause, Corpse, DayLength, Harm, Health, Remains, State, TicksDead
from .genes import Gene, Genes
from .ground import Meat, cell_at
from .wear import maturity

SORTED_FROM = 900
"""With this many agents, their rows outgrow the cache."""
_CLEAR_EVERY = 16


class Deaths(Field, dtype=np.int64, shape=Cause, within=COUNT):
    """How many agents have died of each cause."""


class _Mortals(NamedTuple):
    position: Read[Position]
    genes: Read[Genes]
    body: Read[Body]
    age: Read[Age]
    health: Read[Health]
    harm: Read[Harm]
    dead: Read[Dead]
    story: Write[LifeStory]
    meat: Write[Meat]
    deaths: Write[Deaths]
    day_length: DayLength
    carrion: Annotated[float, Param(0, 1, "share of meat left by one that was not slain")] = 0.75


class Gaps(Field, dtype=np.bool_, scratch=True):
    """Some have died among so many agents that their rows are in order of place."""


@system(Phase.BIRTH, every=2)
def die(health: Read[Health], dead: Write[Dead], gaps: Write[Gaps]) -> None:
    """Those without health die."""
    some = False
    for i in range(len(health)):
        dead[i] |= health[i] <= 0
        some |= dead[i]
    gaps[0] = some and len(dead) >= SORTED_FROM


@system(Phase.BIRTH, every=2, when=Gaps)
def sink_dead_agents(sim: Simulation) -> None:
    """In a large world, spare the living from moving up a row for every death."""
    sim["agents"].sink_dead()


@kernel
def _cause_of_death(agents: _Mortals, i: int) -> int:
    """A fresh wound, or else whatever has lately cost the most health."""
    if agents.health[i] > 0:
        return Cause.PLAYER.value
    wounded = agents.body[i, State.TICKS_OF_BLEEDING] > 0
    cause, last = (Cause.SPIKE.value, Cause.BITE.value) if wounded else (0, Cause.PLAYER.value)
    for other in range(cause, last + 1):
        if agents.harm[i, other] > agents.harm[i, cause]:
            cause = other
    return cause


@system(Phase.DEATH)
def butcher(agents: _Mortals) -> None:
    """Count the dead, and turn them into meat. The young and the carnivorous give little."""
    for i in range(len(agents.dead)):
        if agents.dead[i]:
            flesh = maturity(agents.age[i], agents.day_length)
            flesh *= 1 - 0.875 * math.sqrt(agents.genes[i, Gene.MEAT_STOMACH])
            flesh *= 1.0 if agents.body[i, State.TICKS_OF_BLEEDING] > 0 else agents.carrion
            cell = cell_at(agents.meat, agents.position[i, 0], agents.position[i, 1])
            agents.meat[cell] = min(agents.meat[cell] + flesh, 1.0)
            cause = _cause_of_death(agents, i)
            agents.deaths[cause] += 1
            if agents.health[i] <= 0 and agents.story[i, Vital.CAUSE] < 0:
                agents.story[i, Vital.CAUSE] = cause


class _Fallen(NamedTuple):
    dead: Read[Dead]
    position: Read[Position]
    body: Read[Body]
    genes: Read[Genes]


class Massacre(Field, dtype=np.bool_, scratch=True):
    """More have died at once than a nursery has room for corpses."""


@system(Phase.DEATH)
def lay_out_corpses(
    fallen: _Fallen,
    corpses: Nursery[Corpse],
    places: Write[Position, Corpse],
    remains: Write[Remains, Corpse],
    massacre: Write[Massacre],
) -> None:
    """Each of the dead leaves a corpse."""
    count = 0
    for i in range(len(fallen.dead)):
        count += fallen.dead[i]
    massacre[0] = count > room_in(corpses)
    for i in range(len(fallen.dead) if count and not massacre[0] else 0):
        if fallen.dead[i]:
            row = corpses.claim(-1)
            places[row, 0], places[row, 1] = fallen.position[i, 0], fallen.position[i, 1]
            for channel in range(3):
                remains[row, channel] = fallen.body[i, State.RED + channel]
            remains[row, 3] = fallen.genes[i, Gene.RADIUS]


@system(Phase.DEATH, when=Massacre)
def lay_out_massacre(sim: Simulation, fallen: _Fallen, random: Random) -> None:
    """The same for a great many. Where there is no room for all, lots are drawn."""
    rows, corpses = fallen.dead.nonzero()[0], sim["corpses"]
    if len(rows) > (room := corpses.limit - len(corpses)):
        rows = maths.generator(random).choice(rows, room, replace=False)
    colour, radius = fallen.body[rows, State.RED : State.BLUE + 1], fallen.genes[rows, Gene.RADIUS]
    corpses.spawn(len(rows), position=fallen.position[rows], remains=np.c_[colour, radius])


@system(Phase.LIVE, every=_CLEAR_EVERY)
def rot(
    ticks_dead: Write[TicksDead],
    position: Read[Position],
    gone: Write[Dead],
    meat: Read[Meat],
    corpse_ticks: Annotated[
        int, Param(1, 10_000, "the least that a corpse lies", slider=(1, 1000))
    ] = 400,
) -> None:
    """A corpse stays for a while, and then for as long as its cell is rich in meat."""
    for i in range(len(gone)):
        ticks_dead[i] += _CLEAR_EVERY
        picked_clean = meat[cell_at(meat, position[i, 0], position[i, 1])] <= 0.25
        gone[i] |= ticks_dead[i] >= corpse_ticks and picked_clean
