"""Deaths that the tick's own rules have not finished: a mod's, a program's, or too many at once."""

import numpy as np

from animalcule import Dead, Field, Phase, Position, Read, Simulation, Write, system

from .census import Machine
from .softbody.bonds import unbond_all
from .softbody.flags import flagged
from .softbody.matter import Cell, Colour, Energy, Skeleton, Velocity
from .tokens.state import Body, Host, Token


@system(Phase.DEATH)
def let_go(
    body: Skeleton,
    dead: Read[Dead, Cell],
    piece: Read[Body, Cell],
    host: Read[Host, Token],
    gone: Write[Dead, Token],
    ended: Read[Dead, Machine],
    machine: Read[Body, Machine],
) -> None:
    """A dead cell loses its bonds and its tokens, and a dead machine its tokens."""
    for cell in flagged(dead):
        unbond_all(body, cell)
    stopped = flagged(ended)
    for token in range(len(host)):
        if host[token] >= 0:
            gone[token] |= dead[host[token]]
            for row in stopped:
                gone[token] |= 0 <= machine[row] == piece[host[token]]


class HoldEnergy(Field, dtype=np.bool_, default=True, scratch=True, reset_by=[Dead, Energy]):
    """Some of the dead may still hold energy."""


@system(Phase.DEATH)
def weigh_the_dead(
    dead: Read[Dead, Cell],
    energy: Read[Energy, Cell],
    gone: Read[Dead, Token],
    token_energy: Read[Energy, Token],
    hold_energy: Write[HoldEnergy],
) -> None:
    """Call for `dissolve_the_killed` only when it has work, since it takes Python."""
    hold_energy[0] = False
    for rows, held in ((flagged(dead), energy), (flagged(gone), token_energy)):
        for row in rows:
            hold_energy[0] |= held[row] != 0


@system(Phase.DEATH, when=HoldEnergy)
def dissolve_the_killed(
    sim: Simulation,
    dead: Read[Dead, Cell],
    energy: Write[Energy, Cell],
    gone: Read[Dead, Token],
    host: Read[Host, Token],
    token_energy: Write[Energy, Token],
) -> None:
    """Turn the energy that is still in dead cells and tokens into particles."""
    tokens = np.flatnonzero(gone & (token_energy > 0) & (host >= 0))
    rows = np.flatnonzero(dead & (energy > 0))
    sources = np.concatenate([host[tokens], rows])
    released = np.concatenate([token_energy[tokens], energy[rows]])
    token_energy[tokens] = energy[rows] = 0
    cells, particles = sim["cells"], sim["particles"]
    count = min(len(sources), particles.limit - len(particles))
    like = {kind.name: cells[kind][sources[:count]] for kind in (Position, Velocity, Colour)}
    particles.spawn(count, None, energy=released[:count], **like)
    if count < len(sources):
        particles[Energy][:] += released[count:].sum() / len(particles)
