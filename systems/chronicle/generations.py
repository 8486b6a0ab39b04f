"""How far descent has gone, as a metric and as news."""

from animalcule import Chronicle, Clock, Phase, Read, metric, system

from ..life import Generation, TopGeneration
from .lineages import Lineage

_MILESTONES = (5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000)


@metric
def max_generation(top: Read[TopGeneration]) -> int:
    """The highest generation reached. Founders are generation 0."""
    return int(top[0])


@system(Phase.RECORD, every=120)
def tell_of_generations(
    chronicle: Chronicle, clock: Clock, generation: Read[Generation], lineage: Read[Lineage]
) -> None:
    """Tell when a line of descent passes a round number."""
    highest = generation.max(initial=0)
    for milestone in _MILESTONES:
        if highest >= milestone and chronicle.first(f"generation.{milestone}"):
            who = int(lineage[generation.argmax()])
            news = f"{chronicle.name_of(who)} reaches generation {milestone:,}."
            chronicle.tell(clock.tick, "generation", news, who)
