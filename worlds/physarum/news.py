"""Tells the chronicle when the foods are joined, and as the network is pruned."""

from animalcule import Chronicle, Phase, Simulation, system

from .maps import TownTable
from .network import measure, read_network
from .rules.sap import Streaming

_PRUNED = 0.85
"""Of the cost that was last told."""


@system(Phase.RECORD, every=200)
def tell_of_network(
    sim: Simulation, streaming: Streaming, towns: TownTable, chronicle: Chronicle
) -> None:
    """Tell when all the foods are joined, and when the veins between them have grown shorter."""
    if not (sim.age and (streaming or towns)):
        return
    graph = read_network(sim)
    if (measures := measure(graph)).get("joined") != 1:
        return
    count = sum(bool(town) for _, town in graph.nodes(data="town"))
    foods = "both foods" if count == 2 else f"all {count} {'towns' if towns else 'foods'}"
    least = "the straight line" if count == 2 else "the shortest tree"
    cost, before = measures["cost"], chronicle.notes.get("network.cost")
    if before is None:
        kind, text = "joining", f"The slime joins {foods}, with veins {cost:.1f} times {least}."
    elif cost <= _PRUNED * before:
        kind = "pruning"
        text = f"Idle veins wither: a network {1 - cost / before:.0%} shorter still joins {foods}."
    else:
        return
    chronicle.notes["network.cost"] = cost
    chronicle.tell(sim.tick, kind, text)
