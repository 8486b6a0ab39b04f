"""Tokens on the move, and the energy that passes between them and their hosts."""

from typing import NamedTuple

import numpy as np

from animalcule import Array, Dead, Nursery, Phase, Random, Read, Write, kernel, system
from animalcule.systems.life import draw_lots, room_in
from animalcule.vectors import prefetch

from ..softbody.matter import LEAST_ENERGY, MOST_BONDS, Bonds, Cell, Energy
from ..softbody.particles import Emitters, release
from .state import (
    BRANCHES,
    LEAST_TOKEN_ENERGY,
    TOKEN_BYTES,
    Blocked,
    Branch,
    Host,
    Token,
    Tokens,
    Visits,
    add_token,
)
from .symbols import At, Guidance

_MOST_ARRIVALS = 3
_FORESIGHT = 8
_TOPPED_UP = LEAST_TOKEN_ENERGY + 0.1
_GUIDED = 10.0


class _Network(NamedTuple):
    bonds: Read[Bonds, Cell]
    branch: Read[Branch, Cell]
    blocked: Read[Blocked, Cell]
    energy: Write[Energy, Cell]
    visits: Write[Visits, Cell]


@kernel(inline=True)
def _admits(cells: _Network, cell: int, branch: int) -> bool:
    return bool(cell >= 0 and cells.branch[cell] == branch and not cells.blocked[cell])


@kernel
def _copies_wanted(tokens: Tokens, cells: _Network, count: int) -> int:
    copies = 0
    for token in range(count):
        host, ways = tokens.host[token], 0
        for slot in range(MOST_BONDS if host >= 0 else 0):
            wanted = (tokens.memory[token, At.BRANCH_NUMBER] + 1) % BRANCHES
            ways += _admits(cells, cells.bonds[host, slot], wanted)
        copies += max(ways - 1, 0)
    return copies


@kernel
def _hop(
    tokens: Tokens,
    nursery: Nursery[Token],
    cells: _Network,
    token: int,
    arrivals: Array,
    targets: Array,
) -> bool:
    """Send a token and its copies on. False if it has nowhere to go."""
    host, count = tokens.host[token] + 0, 0
    wanted = (tokens.memory[token, At.BRANCH_NUMBER] + 1) % BRANCHES
    for slot in range(MOST_BONDS):
        cell = cells.bonds[host, slot]
        if _admits(cells, cell, wanted) and arrivals[cell] < _MOST_ARRIVALS:
            targets[count] = cell
            count += 1
    if count == 0 or tokens.energy[token] < LEAST_TOKEN_ENERGY:
        return False
    share = tokens.energy[token] / count
    for k in range(count):
        cell, copy = targets[k], add_token(tokens, nursery, token, host) if k else token
        if copy < 0:
            tokens.energy[token] += share
            continue
        tokens.energy[copy] = share
        if share < LEAST_TOKEN_ENERGY and cells.energy[host] > LEAST_ENERGY + _TOPPED_UP:
            cells.energy[host] -= _TOPPED_UP - share
            tokens.energy[copy] = _TOPPED_UP
        tokens.host[copy], tokens.source[copy] = cell, host
        tokens.memory[copy, At.BRANCH_NUMBER] = wanted
        cells.energy[host] = cells.energy[cell] = (cells.energy[host] + cells.energy[cell]) / 2
        cells.visits[host] += 1
        arrivals[cell] += 1
    return True


@kernel(inline=True)
def _prefetch_hop(tokens: Tokens, cells: _Network, token: int) -> None:
    """Start fetching what a hop needs. In a large world, it is seldom in the cache."""
    host = tokens.host[token] + 0
    prefetch(tokens.memory, TOKEN_BYTES * token)
    prefetch(cells.bonds, MOST_BONDS * host)
    prefetch(cells.branch, host)
    prefetch(cells.blocked, host)
    prefetch(cells.energy, host)
    prefetch(cells.visits, host)


@system(Phase.STEER)
def hop(
    tokens: Tokens,
    nursery: Nursery[Token],
    gone: Write[Dead, Token],
    cells: _Network,
    random: Random,
) -> None:
    """Move each token to every bonded cell with the next branch number. One with none vanishes."""
    arrivals, targets = np.zeros(len(cells.branch), np.uint8), np.empty(MOST_BONDS, np.int64)
    turns: Array = np.arange(nursery.population())
    room = room_in(nursery)
    if (MOST_BONDS - 1) * len(turns) > room and _copies_wanted(tokens, cells, len(turns)) > room:
        draw_lots(turns, random)
    for turn, token in enumerate(turns):
        _prefetch_hop(tokens, cells, turns[min(turn + _FORESIGHT, len(turns) - 1)])
        host = tokens.host[token]
        if host < 0 or not _hop(tokens, nursery, cells, token, arrivals, targets):
            if host >= 0:
                cells.energy[host] += tokens.energy[token]
            tokens.host[token], tokens.energy[token], gone[token] = -1, 0, True


@kernel
def flow_to_token(mode: int, cell_surplus: float, token_surplus: float) -> float:
    """What guidance moves from cell to token, given how far each is above its set level."""
    cell_gives, token_gives = cell_surplus > _GUIDED, token_surplus > _GUIDED
    if mode == Guidance.BALANCE_CELL:
        token_gives &= not cell_gives
    elif mode == Guidance.BALANCE_TOKEN:
        cell_gives &= not token_gives
    elif mode == Guidance.BALANCE_BOTH:
        cell_gives &= token_surplus < 0
        token_gives &= cell_surplus < 0
    else:
        cell_gives &= mode == Guidance.HARVEST_CELL
        token_gives &= mode == Guidance.HARVEST_TOKEN
    return _GUIDED if cell_gives else -_GUIDED if token_gives else 0.0


@system(Phase.INTERACT)
def guide_energy(tokens: Tokens, energy: Write[Energy, Cell]) -> None:
    """Pass energy between each token and its host, as the token's memory asks."""
    for token in range(len(tokens.host)):
        host, memory = tokens.host[token], tokens.memory[token]
        if host >= 0 and 0 < memory[At.ENERGY_GUIDANCE_IN] < 128:
            cell_level = LEAST_ENERGY + memory[At.ENERGY_GUIDANCE_IN_VALUE_CELL]
            token_level = LEAST_TOKEN_ENERGY + memory[At.ENERGY_GUIDANCE_IN_VALUE_TOKEN]
            mode = memory[At.ENERGY_GUIDANCE_IN] % (Guidance.HARVEST_TOKEN + 1)
            flow = flow_to_token(
                mode, energy[host] - cell_level, tokens.energy[token] - token_level
            )
            energy[host] -= flow
            tokens.energy[token] += flow


@system(Phase.BIRTH)
def dissolve_tokens(
    host: Read[Host, Token],
    energy: Write[Energy, Token],
    gone: Write[Dead, Token],
    dead: Read[Dead, Cell],
    cells: Emitters,
) -> None:
    """Turn the tokens on dead cells into particles."""
    for token in range(len(host)):
        if host[token] >= 0 and (dead[host[token]] or gone[token]):
            if release(cells, host[token] + 0, energy[token]) >= 0:
                energy[token] = 0
            gone[token] = True
