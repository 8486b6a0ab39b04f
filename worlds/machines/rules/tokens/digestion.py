"""The digester: it bites every cell within reach that is not its own close kin by bonds."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Field,
    Id,
    LifeStory,
    Param,
    Phase,
    Random,
    Read,
    Vital,
    Write,
    kernel,
    system,
)

from ..census import Eaten, Fate, Machine
from ..softbody.bonds import are_bonded
from ..softbody.geometry import bearing
from ..softbody.matter import HUES, LEAST_ENERGY, Barrier, Cell, Frame
from ..softbody.particles import Emitters, shed
from ..softbody.squares import SEATS_AROUND, Squares, within_reach
from .state import LEAST_TOKEN_ENERGY, Body, Job, Token, Tokens, tokens_on
from .symbols import At, Digested


class Diet(Field, shape=(HUES, HUES), default=1.0, within=(-1, 1)):
    """Scales a bite, by the colours of the digester and its victim. Below 0 it is poison."""


class Digestion(NamedTuple):
    bite: Annotated[float, Param(0, 1, "share of a victim's energy in one bite")] = 0.1
    digestion_cost: Annotated[float, Param(0, 5, "energy radiated at each try")] = 0.2
    bond_armour: Annotated[float, Param(0, 1, "bite lost on a cell with more bonds")] = 0.33
    colour_armour: Annotated[float, Param(0, 1, "bite lost on a colour not asked for")] = 0.0
    token_armour: Annotated[float, Param(0, 1, "bite lost on a cell with a token")] = 0.0
    shape_armour: Annotated[float, Param(0, 10, "how well mouth and victim must fit")] = 0.0


class _Notes(NamedTuple):
    piece: Read[Body, Cell]
    eaten: Write[Eaten, Token]
    ids: Read[Id, Machine]
    bodies: Read[Body, Machine]
    story: Write[LifeStory, Machine]


@kernel
def _note_fatal_bite(notes: _Notes, mouth: int, cell: int) -> None:
    killer = victim = -1
    for row in range(len(notes.bodies)):
        if notes.bodies[row] == notes.piece[cell]:
            victim = row
        elif notes.bodies[row] == notes.piece[mouth]:
            killer = notes.ids[row]
    if victim >= 0 and notes.story[victim, Vital.CAUSE.value] < 0:
        notes.story[victim, Vital.CAUSE.value] = Fate.BITES.value
        notes.story[victim, Vital.KILLER.value] = killer


@kernel
def _within_two_bonds(bonds: Array, cell: int, other: int) -> bool:
    for neighbour in bonds[cell]:
        if neighbour == other or (neighbour >= 0 and are_bonded(bonds, other, neighbour)):
            return True
    return False


@kernel
def _gap_facing(frame: Frame, cell: int, other: int) -> float:
    """The actual angle between the two bonds of `cell` that `other` lies between."""
    if frame.counts[cell] < 2:
        return 360.0
    towards = bearing(frame.position, frame.space, cell, other)
    clockwise = anticlockwise = 360.0
    for slot in range(frame.counts[cell]):
        along = bearing(frame.position, frame.space, cell, frame.bonds[cell, slot] + 0)
        clockwise = min(clockwise, (along - towards) % 360)
        anticlockwise = min(anticlockwise, (towards - along) % 360)
    return clockwise + anticlockwise


@kernel
def _share_past_armour(frame: Frame, rules: Digestion, mouth: int, victim: int) -> float:
    share = 1.0
    for _ in range(min(frame.counts[victim] + 0 - frame.counts[mouth], 2)):
        share *= 1 - rules.bond_armour
    if rules.shape_armour > 0:
        gaps = _gap_facing(frame, mouth, victim) + _gap_facing(frame, victim, mouth)
        share *= max(1 - abs(360 - gaps) / 360, 0.0) ** rules.shape_armour
    return share


@system(Phase.INTERACT)
def digest(
    tokens: Tokens,
    ids: Read[Id, Token],
    frame: Frame,
    cells: Emitters,
    barrier: Read[Barrier, Cell],
    squares: Read[Squares],
    diet: Read[Diet],
    random: Random,
    rules: Digestion,
    notes: _Notes,
) -> None:
    """Let each digester that a token has reached bite. The two share what it takes."""
    found, energy = np.empty(SEATS_AROUND, np.int64), cells.energy
    has_token = np.zeros(len(barrier), np.bool_)
    for host in tokens.host:
        if host >= 0:
            has_token[host] = True
    for token in tokens_on(tokens, len(tokens.host), Job.DIGESTION):
        mouth, memory = tokens.host[token] + 0, tokens.memory[token]
        result = Digested.NO_TARGET.value
        for k in range(within_reach(frame.position, frame.space, squares, mouth, found)):
            victim = found[k]
            if barrier[victim] or _within_two_bonds(frame.bonds, mouth, victim):
                continue
            bite = rules.bite * energy[victim] + 1
            bite *= _share_past_armour(frame, rules, mouth, victim)
            bite *= diet[cells.colour[mouth], cells.colour[victim]]
            if cells.colour[victim] != memory[At.DIGESTION_IN_COLOR] % HUES:
                bite *= 1 - rules.colour_armour
            if has_token[victim]:
                bite *= 1 - rules.token_armour
            if 0 < bite < energy[victim]:
                result = max(result, Digested.SUCCESS.value)
            elif (
                bite < 0
                and tokens.energy[token] + bite / 2 > 2 * LEAST_TOKEN_ENERGY
                and energy[mouth] + bite / 2 > LEAST_ENERGY
            ):
                result = Digested.POISONED.value
            else:
                continue
            energy[victim] -= bite
            energy[mouth] += bite / 2
            tokens.energy[token] += bite / 2
            built = notes.piece[victim] >= 0
            notes.eaten[token, int(built)] += max(bite, 0.0)
            if built and energy[victim] < LEAST_ENERGY <= energy[victim] + bite:
                _note_fatal_bite(notes, mouth, victim)
        memory[At.DIGESTION_OUT] = result
        shed(cells, mouth, np.float64(rules.digestion_cost), random.fork(ids[token], 0))
