"""A mature pile becomes a bot, the child of whichever bot did most to build it."""

from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Dead,
    Emit,
    Id,
    Nursery,
    Phase,
    Position,
    Random,
    Read,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import draw_lots, room_in

from .components import Bot, Hatched, LastToucher, Loose, MaturingTime, PileMap, Piles
from .piles import SCAN_TICKS, square_of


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
