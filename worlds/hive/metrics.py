"""The hive's metrics and status line."""

import math

import numpy as np

from animalcule import Chronicle, Read, ReadPool, Simulation, counted, metric
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Born, Killed, TopGeneration

from .atlas import Cultures, named_slots
from .census import cells_by_kind
from .cultures import cultures, divergence
from .mod_cells import cell_names
from .rules.births import Mutability
from .rules.bodies import Body, Habit, Lifestyle
from .rules.epochs import Ruins, WalledIn
from .rules.grid import Square, Squares


@metric
def organisms(habit: Read[Lifestyle]) -> int:
    """Living organisms."""
    return len(habit)


@metric
def body_cells(body: ReadPool[Body]) -> int:
    """Cells in all living bodies."""
    return int(body.spans[:, 1].sum())


@metric
def thinkers(habit: Read[Lifestyle]) -> int:
    """Organisms with an eye and a neural brain."""
    return int(np.count_nonzero(habit == Habit.THINKER.value))


@metric
def walkers(habit: Read[Lifestyle]) -> int:
    """Classic organisms with a mover cell."""
    return int(np.count_nonzero(habit == Habit.WALKER.value))


@metric
def species(lineage: Read[Lineage]) -> int:
    """Living species. Every change to a body founds one."""
    return int(np.count_nonzero(np.diff(np.sort(lineage)))) + bool(len(lineage))


@metric
def named_cultures(cultures: Read[Cultures]) -> int:
    """Named cultures: those that have lasted long enough to be on the map."""
    return len(named_slots(cultures))


@metric
def food(squares: Read[Squares]) -> int:
    """Squares of food."""
    return int(np.count_nonzero(squares == Square.FOOD.value))


@metric
def walls(squares: Read[Squares]) -> int:
    """Squares of wall."""
    return int(np.count_nonzero(squares == Square.WALL.value))


@metric
def epoch(chronicle: Chronicle) -> int:
    """How many times life has begun."""
    return chronicle.epoch


@metric
def anatomy(sim: Simulation, body: ReadPool[Body]) -> dict[str, float]:
    """Cells of each kind in the average body."""
    names, bodies = cell_names(sim), len(body.spans) or math.nan
    return {names[kind]: int(had.sum()) / bodies for kind, had in cells_by_kind(sim, body).items()}


@metric
def mean_mutability(mutability: Read[Mutability]) -> float:
    """The average inherited percentage of births that mutate."""
    return float(mutability.mean()) if len(mutability) else math.nan


@metric
def births(sim: Simulation, ruins: Ruins) -> int:
    """Births since the start, in all epochs."""
    return ruins.births + sim.total(Born)


@metric
def kills(sim: Simulation, ruins: Ruins) -> int:
    """Deaths by killer cells, or by a mod's, since the start, in all epochs."""
    return ruins.kills + sim.total(Killed)


@metric
def max_generation(top: Read[TopGeneration], ruins: Ruins) -> int:
    """The highest generation reached in any epoch. Founders are generation 0."""
    return max(ruins.max_generation, int(top[0]))


def status(sim: Simulation) -> str:
    parts = [counted(sim.call(organisms), "organism")]
    parts += [counted(n, one.name[:-1]) for one in (thinkers, walkers) if (n := sim.call(one))]
    parts += ["waiting: no founder has room"] if sim[WalledIn][0] >= 0 else []
    return " · ".join([*parts, f"epoch {sim.call(epoch)}"])


METRICS = (
    *(organisms, body_cells, thinkers, walkers, species, cultures, divergence, food, walls),
    *(epoch, anatomy, mean_mutability, births, kills, max_generation, named_cultures),
)
