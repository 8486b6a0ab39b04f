"""The hive's own news: first cells of each kind, minds, predators and giants."""

from animalcule import Array, Chronicle, Clock, Phase, Read, ReadPool, Simulation, system
from animalcule.systems.chronicle import Lineage, commonest
from animalcule.systems.life import Killed

from .census import cells_by_kind
from .mod_cells import cells_of
from .rules.bodies import Body, Habit, Lifestyle
from .rules.grid import Square

CENSUS_EVERY = 120
_QUIET = 8 * CENSUS_EVERY
_ESTABLISHED = 3
_NOTABLE_SIZE = 6


@system(Phase.RECORD, every=CENSUS_EVERY)
def tell_of_bodies(
    sim: Simulation,
    chronicle: Chronicle,
    clock: Clock,
    body: ReadPool[Body],
    habit: Read[Lifestyle],
    lineage: Read[Lineage],
) -> None:
    """Tell of new kinds of cell, of predators and of giants. What founders had is no news."""
    if not len(lineage):
        return
    counts = cells_by_kind(sim, body)

    def tell(kind: str, text: str, among: Array, quiet: int = 0) -> bool:
        who = commonest(lineage[among])
        line = text.replace("{}", chronicle.name_of(who))
        return not clock.age or chronicle.tell(clock.tick, kind, line, who, quiet=quiet)

    for cell in (cell for cell in cells_of(sim.world) if cell.news):
        enough, had = _ESTABLISHED if clock.age else 1, counts[cell.kind]
        if had.sum() >= enough and chronicle.first(f"hive.{cell.name.upper()}"):
            tell("first", cell.news, had > 0)
    hunters = (counts[Square.KILLER] > 0) & (habit != Habit.ROOTED.value)
    if hunters.sum() >= _ESTABLISHED and sim.total(Killed) and chronicle.first("hive.predators"):
        tell("predator", "Predators are abroad: {} carries its killer cells to its prey.", hunters)

    sizes, record = body.spans[:, 1], chronicle.notes.get("hive.largest", 0)
    text = f"{{}} grows to {sizes.max():,} cells, the largest body yet."
    if sizes.max() > record and (
        record < _NOTABLE_SIZE or tell("record", text, sizes == sizes.max(), _QUIET)
    ):
        chronicle.notes["hive.largest"] = int(sizes.max())


@system(Phase.RECORD, every=CENSUS_EVERY)
def tell_of_minds(
    chronicle: Chronicle, clock: Clock, habit: Read[Lifestyle], lineage: Read[Lineage]
) -> None:
    """Tell when minds wake and go dark."""
    thinkers, notes, tick = lineage[habit == Habit.THINKER.value], chronicle.notes, clock.tick
    if len(thinkers) >= _ESTABLISHED and not notes.get("hive.minds"):
        who = commonest(thinkers)
        opening = "Minds wake again" if "hive.minds" in notes else "The first minds wake"
        chronicle.tell(tick, "mind", f"{opening}: {chronicle.name_of(who)} sees and thinks.", who)
        notes["hive.minds"] = 1
    elif not len(thinkers) and notes.get("hive.minds"):
        told = chronicle.tell(tick, "darkness", "The last mind goes dark.", quiet=_QUIET)
        notes["hive.minds"] = not told
