"""The machines' own news for the chronicle."""

from animalcule import Chronicle, Happened, Phase, Simulation, system
from animalcule.systems.chronicle import Lineage

from .rules.census import BirthSize, Born

_QUIET = 400


@system(Phase.RECORD)
def tell_of_births(sim: Simulation, chronicle: Chronicle, born: Happened[Born]) -> None:
    """Tell of the first birth, and of new variants."""
    for child, elder, *_ in born.tolist():
        machines, tick = sim["machines"], sim.tick
        row, parent = machines.row_of(child), machines.row_of(elder)
        lineage = machines[Lineage][row]
        name = chronicle.name_of(lineage)
        if lineage == child:
            text = f"A new variant is born: {name}"
            if parent >= 0:
                size, usual = machines[BirthSize][row], machines[BirthSize][parent]
                change = f"{size} cells in place of {usual}" if size != usual else "a changed cell"
                text += f", from {chronicle.name_of(machines[Lineage][parent])}, with {change}"
            chronicle.tell(tick, "variant", f"{text}.", child, quiet=_QUIET)
        if chronicle.first("machines.birth"):
            chronicle.tell(tick, "birth", f"The first child, {name}, breaks free.", lineage)
