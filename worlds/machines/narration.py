"""The machines' own news for the chronicle."""

import contextlib

from animalcule import Chronicle, Happened, InputError, Phase, Simulation, system
from animalcule.species import creatures_of, specimen
from animalcule.systems.chronicle import Lineage

from .rules.census import Born

_QUIET = 400
_QUIET_SHARE = 0.1
"""Of the world's age. Variants are news at first, and routine later."""
_NEXT = "machines.next variant"


@system(Phase.RECORD, when=Born)
def tell_of_births(sim: Simulation, chronicle: Chronicle, born: Happened[Born]) -> None:
    """Tell of the first birth, and of new variants that are whole."""
    for child, elder, _, _, closed in born.tolist():
        machines, tick = sim["machines"], sim.tick
        row, parent = machines.row_of(child), machines.row_of(elder)
        if row < 0:  # a mod has killed it already
            continue
        lineage = machines[Lineage][row]
        name = chronicle.name_of(lineage)
        if lineage == child and closed and parent >= 0 and tick >= chronicle.notes.get(_NEXT, 0):
            stock = int(machines[Lineage][parent])
            news = f"A new variant, {name}, is born of {chronicle.name_of(stock)}"
            text = ": ".join([news, *_changes(sim, stock, row)[:1]])
            chronicle.tell(tick, "variant", f"{text}.", child)
            chronicle.notes[_NEXT] = tick + max(_QUIET, _QUIET_SHARE * sim.age)
        if chronicle.first("machines.birth"):
            chronicle.tell(tick, "birth", f"The first child, {name}, breaks free.", lineage)


def _changes(sim: Simulation, stock: int, row: int) -> list[str]:
    creatures = creatures_of(sim.world)
    with contextlib.suppress(InputError):  # a body too large for a blueprint
        if elder := specimen(sim, stock):
            return creatures.changes(elder.genome, creatures.capture(sim, row))
    return []
