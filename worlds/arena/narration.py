"""The arena's own news for the chronicle."""

from animalcule import Chronicle, Clock, Happened, Id, Phase, Read, Simulation, system
from animalcule.systems.life import Generation

from .dish import TICKS_A_SECOND
from .rules.components import Hatched
from .rules.piles import SCAN_TICKS

_LULL_SECONDS = 60


@system(Phase.RECORD, when=Hatched)
def tell_of_hatches(
    chronicle: Chronicle,
    clock: Clock,
    hatched: Happened[Hatched],
    ids: Read[Id],
    generation: Read[Generation],
) -> None:
    """Tell of each hatch and each new generation."""
    for child, parent, _, _, cells in hatched.tolist():
        number = int(generation[ids == child].max(initial=0))
        kind, text = "hatch", f"{chronicle.name_of(child)} hatches from {cells:,.0f} cells"
        if not cells:
            text = f"{chronicle.name_of(child)} is born to {chronicle.name_of(parent)}."
        elif parent < 0:
            text += " that no bot had touched."
        elif chronicle.first(f"arena.generation.{number}"):
            kind = "generation"
            text += f" piled by {chronicle.name_of(parent)}, the first of generation {number}."
        else:
            text += f" piled by {chronicle.name_of(parent)}."
        chronicle.tell(clock.tick, kind, text, child)


@system(Phase.RECORD, every=SCAN_TICKS)
def tell_of_lulls(sim: Simulation, chronicle: Chronicle) -> None:
    """Tell of a dish that has stalled."""
    notes, hatches = chronicle.notes, sim.total(Hatched)
    if hatches > notes.get("arena.hatches", hatches):
        notes["arena.last_hatch"] = sim.age
    notes["arena.hatches"] = hatches
    overdue = sim.age - notes.get("arena.last_hatch", 0) - _LULL_SECONDS * TICKS_A_SECOND
    if 0 <= overdue < SCAN_TICKS:
        chronicle.tell(sim.tick, "lull", f"Nothing has hatched for {_LULL_SECONDS} seconds.")
