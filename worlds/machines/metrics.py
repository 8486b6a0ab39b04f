"""What is measured among the machines."""

import numpy as np

from animalcule import Read, Simulation, counted, metric
from animalcule.systems.chronicle import Lineage, max_generation
from animalcule.systems.life import TopGeneration

from .rules.census import BirthSize, Born, BornClosed, Machine, sizes_of
from .rules.softbody.matter import Cell, Energy, Particle
from .rules.tokens.state import Body, Token


@metric
def cells(energy: Read[Energy, Cell]) -> int:
    """Cells, food included."""
    return len(energy)


@metric
def food(body: Read[Body, Cell]) -> int:
    """Cells of food: those that have never been part of a machine."""
    return int(np.count_nonzero(body < 0))


@metric
def built_cells(body: Read[Body, Cell]) -> int:
    """Cells of machines, of their unborn children and of wrecks."""
    return int(np.count_nonzero(body >= 0))


@metric
def tokens(energy: Read[Energy, Token]) -> int:
    """Tokens on the move."""
    return len(energy)


@metric
def particles(energy: Read[Energy, Particle]) -> int:
    """Particles of loose energy."""
    return len(energy)


@metric
def machines(body: Read[Body, Machine]) -> int:
    """Living machines: bodies, stamped or built, that carry a token."""
    return len(body)


@metric
def intact(body: Read[Body, Cell], own: Read[Body, Machine], size: Read[BirthSize, Machine]) -> int:
    """Machines that still have every cell that they began with."""
    return int(np.count_nonzero(sizes_of(body, own) >= size))


@metric
def lineages(lineage: Read[Lineage, Machine]) -> int:
    """Living lineages. A whole child that differs from its parent at birth founds one."""
    return len(np.unique(lineage))


@metric
def births(sim: Simulation) -> int:
    """Bodies that have left a constructor with a token."""
    return sim.total(Born)


@metric
def closed_births(sim: Simulation) -> int:
    """Births with no loose end: for a loop, those whose ring closed."""
    return sim.total(BornClosed)


@metric
def energy(
    in_cells: Read[Energy, Cell], in_tokens: Read[Energy, Token], loose: Read[Energy, Particle]
) -> float:
    """The energy of all cells, tokens and particles. Only the player's tools change it."""
    return float(in_cells.sum() + in_tokens.sum() + loose.sum())


def status(sim: Simulation) -> str:
    living, parts = counted(len(sim["machines"]), "machine"), counted(len(sim["cells"]), "cell")
    return f"{living} · generation {sim[TopGeneration][0]} · {parts}"


METRICS = (
    *(machines, intact, births, closed_births, max_generation, lineages),
    *(cells, food, built_cells, tokens, particles, energy),
)
