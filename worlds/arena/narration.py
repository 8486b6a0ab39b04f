"""The arena's own news for the chronicle."""

from animalcule import Chronicle, Clock, Happened, Id, Phase, Read, system
from animalcule.systems.life import Generation

from .dish import TICKS_A_SECOND
from .rules.components import Hatched

_LULL_SECONDS = 60


@system(Phase.RECORD)
def tell_of_hatches(
    chronicle: Chronicle,
    clock: Clock,
    hatched: Happened[Hatched],
    ids: Read[Id],
    generation: Read[Generation],
) -> None:
    """Tell of each hatch and each new generation, and of a dish that has stalled."""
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
        chronicle.notes["arena.last_hatch"] = clock.age
    if clock.age - chronicle.notes.get("arena.last_hatch", 0) == _LULL_SECONDS * TICKS_A_SECOND:
        chronicle.tell(clock.tick, "lull", f"Nothing has hatched for {_LULL_SECONDS} seconds.")
