"""A mature pile becomes a bot, the child of whichever bot did most to build it.

It takes from that parent a place in the family, and perhaps a shape.
"""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Dead,
    Emit,
    Epithet,
    Happened,
    Heading,
    Id,
    Newborn,
    Nursery,
    Param,
    Parent,
    Phase,
    Position,
    Random,
    Read,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import Generation, draw_lots, room_in

from .components import (
    Bot,
    Hatched,
    LastToucher,
    Loose,
    MaturingTime,
    Mouth,
    Outline,
    PileMap,
    Piles,
    Sculpted,
)
from .piles import SCAN_TICKS, square_of
from .swimming import Arc, random_course


class _Cells(NamedTuple):
    position: Read[Position, Loose]
    toucher: Read[LastToucher, Loose]
    dead: Write[Dead, Loose]


class _Bots(NamedTuple):
    ids: Read[Id, Bot]
    position: Write[Position, Bot]
    nursery: Nursery[Bot]


@kernel(rare=True)
def _elect_parent(cells: _Cells, pile_map: Array, place: int, space: Space, votes: Array) -> int:
    """Each cell votes for its last toucher. A tie goes to the elder, and no votes to nobody."""
    for i in range(len(cells.position)):
        line, column = square_of(space, cells.position[i, 0], cells.position[i, 1])
        if pile_map[line, column] == place and cells.toucher[i] >= 0:
            votes[cells.toucher[i]] += 1
    parent, most = -1, 0
    for bot in range(len(votes)):
        if votes[bot] > most:
            parent, most = bot, votes[bot]
    return parent


@kernel(rare=True)
def _use_up(cells: _Cells, pile: Array) -> int:
    used = 0
    for i in range(len(cells.position)):
        dx, dy = cells.position[i, 0] - pile["x"], cells.position[i, 1] - pile["y"]
        if dx * dx + dy * dy <= pile["radius"] * pile["radius"] and not cells.dead[i]:
            cells.dead[i] = True
            used += 1
    return used


@system(Phase.LIVE, every=SCAN_TICKS)
def hatch_piles(
    cells: _Cells,
    bots: _Bots,
    piles: Write[Piles],
    pile_map: Read[PileMap],
    space: Space,
    clock: Clock,
    random: Random,
    hatched: Emit[Hatched],
    maturing_time: MaturingTime,
) -> None:
    """Turn each pile that has ripened for long enough into a bot."""
    ripe, count = np.empty(len(piles), np.int64), 0
    for place in range(len(piles)):
        ripe[count], pile = place, piles[place]
        count += pile["mass"] != 0 and pile["ripe_for"] + 0.5 >= maturing_time / clock.dt
    if count > room_in(bots.nursery):
        draw_lots(ripe[:count], random)
    for place in ripe[:count]:
        pile = piles[place]
        votes = np.zeros(bots.nursery.population(), np.int64)
        parent = _elect_parent(cells, pile_map, place, space, votes)
        child = bots.nursery.claim(parent)
        if child >= 0:
            bots.position[child, 0], bots.position[child, 1] = pile["x"], pile["y"]
            parent_id = bots.ids[parent] if parent >= 0 else -1
            hatched.emit(bots.ids[child], pile["x"], pile["y"], parent_id, _use_up(cells, pile))
            pile["mass"], pile["ripe_for"] = 0, -1


@system(Phase.BIRTH, when=Newborn)
def round_up(
    rows: Newborn,
    mouths: Write[Mouth],
    outlines: Write[Outline],
    sculpted: Write[Sculpted],
    offspring_are_spheres: Annotated[
        bool, Param(help="as in the lab; switched off, a hatchling has its parent's shape")
    ] = True,
) -> None:
    """A pile rounds up into a sphere, whatever the shape of its builder."""
    if offspring_are_spheres:
        for i in rows:
            mouths[i], outlines[i], sculpted[i] = 0, 0, False


@system(Phase.BIRTH, when=Newborn)
def count_generations(
    rows: Newborn,
    ids: Read[Id],
    parent: Read[Parent],
    position: Read[Position],
    from_piles: Happened[Hatched],
    hatched: Emit[Hatched],
) -> None:
    """Count a child that a mod asked for as a hatch."""
    for i in rows:
        counted = parent[i] < 0
        for k in range(len(from_piles)):
            counted |= from_piles[k]["subject"] == ids[i]
        if not counted:
            hatched.emit(ids[i], position[i, 0], position[i, 1], ids[parent[i]], 0.0)


@system(Phase.PREPARE)
def take_in_latecomers(
    ids: Read[Id],
    position: Read[Position],
    heading: Write[Heading],
    arc: Write[Arc],
    generation: Read[Generation],
    lineage: Write[Lineage],
    hatched: Emit[Hatched],
    founded: Emit[Founded],
    random: Random,
) -> None:
    """A child added after the last tick's births has no arc yet, and still its parent's name."""
    for i in range(len(ids)):
        if arc[i] == 0 and generation[i] > 0 and 0 <= lineage[i] != ids[i]:
            heading[i], arc[i] = random_course(random, ids[i])
            hatched.emit(ids[i], position[i, 0], position[i, 1], lineage[i], 0.0)
            founded.emit(ids[i], position[i, 0], position[i, 1], lineage[i], Epithet.PLAIN)
            lineage[i] = ids[i]


@system(Phase.BIRTH, when=Newborn)
def join_family(
    rows: Newborn,
    ids: Read[Id],
    position: Read[Position],
    mouths: Read[Mouth],
    outlines: Read[Outline],
    lineage: Write[Lineage],
    founded: Emit[Founded],
) -> None:
    """Bots are few, so each has a name and a branch of the family tree to itself."""
    for i in rows:
        epithet = Epithet.BUILDING if mouths[i] > 0 or outlines[i].any() else Epithet.ROUND
        founded.emit(ids[i], position[i, 0], position[i, 1], lineage[i], epithet)
        lineage[i] = ids[i]
