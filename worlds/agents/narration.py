"""Chronicle entries on diets, habitats, mating and climate."""

from animalcule import Array, Chronicle, Clock, Phase, Read, system
from animalcule.systems.chronicle import Lineage, commonest
from animalcule.systems.life import Generation

from .rules.body import Hybrid
from .rules.climate import DROUGHT, OVERGROWTH, Climate, Weather
from .rules.genes import Genes, diet_of, habitat_of

_ESTABLISHED, _A_FEW = 3, 8
"""A way of life is news when a few agents, some generations from a founder, follow it."""
_DIETS = ("makes a living by grazing", "makes a living on fruit", "makes a living on meat")
_HABITATS = ("settles the sea", "settles the shores", "settles the land")


def _tell_first(chronicle: Chronicle, tick: int, kind: str, deed: str, lineages: Array) -> None:
    if len(lineages) >= _A_FEW and chronicle.first(f"agents.{deed}"):
        who = commonest(lineages)
        chronicle.tell(tick, kind, f"{chronicle.name_of(who)} {deed}.", who)


@system(Phase.RECORD, every=400)
def tell_of_evolution(
    chronicle: Chronicle,
    clock: Clock,
    genes: Read[Genes],
    generation: Read[Generation],
    hybrid: Read[Hybrid],
    lineage: Read[Lineage],
) -> None:
    """Tell of new diets and habitats, and of the coming of sex."""
    settled = generation >= _ESTABLISHED
    diets, habitats = diet_of(genes), habitat_of(genes)
    for diet, deed in enumerate(_DIETS):
        _tell_first(chronicle, clock.tick, "diet", deed, lineage[settled & (diets == diet)])
    for habitat, deed in enumerate(_HABITATS):
        settlers = lineage[settled & (habitats == habitat)]
        _tell_first(chronicle, clock.tick, "habitat", deed, settlers)
    _tell_first(chronicle, clock.tick, "sex", "takes to breeding in pairs", lineage[hybrid])


@system(Phase.RECORD, every=400)
def tell_of_weather(chronicle: Chronicle, clock: Clock, climate: Read[Climate]) -> None:
    """Tell of droughts, overgrowths and epochs of mutation, as they begin and end."""
    growth = climate[Weather.GROWTH]
    season = int(growth > OVERGROWTH) - int(growth < DROUGHT)
    if season != chronicle.notes.get("agents.season", 0):
        news = ("A drought sets in.", "The seasons return to normal.", "The plants run riot.")
        chronicle.tell(clock.tick, "climate", news[season + 1])
    mutagen = int(climate[Weather.MUTAGEN])
    if mutagen > 1 and mutagen != chronicle.notes.get("agents.mutagen", 1):
        chronicle.tell(clock.tick, "climate", f"An epoch of {mutagen} times the mutation begins.")
    chronicle.notes |= {"agents.season": season, "agents.mutagen": mutagen}
