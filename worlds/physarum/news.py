"""Tells the chronicle as veins form, colonies part, foods are joined and idle veins wither."""

import numpy as np

from animalcule import Chronicle, Phase, Read, Simulation, system
from animalcule.systems.trails import Trail

from .maps import TownTable
from .network import measure, read_network
from .rules.sap import Streaming

_PRUNED = 0.85
"""Of the cost that was last told."""
_VEINS_AT, _SEAMS_AT = 800, 2400
_NARROW, _APART = 0.15, 0.05
"""Shares of the ground: the most that half the trail may lie on, and that rivals may share."""


@system(Phase.RECORD, every=_VEINS_AT)
def tell_of_veins(sim: Simulation, trail: Read[Trail], chronicle: Chronicle) -> None:
    """Tell, once each, how narrow the veins have become and how far the colonies keep apart."""
    if sim.age not in (_VEINS_AT, _SEAMS_AT) or not trail.any():
        return
    level = trail.sum(axis=0)
    if sim.age == _VEINS_AT:
        gathered = np.sort(level, axis=None)[::-1].cumsum(dtype=float)
        if (share := (1 + (gathered < gathered[-1] / 2).sum()) / level.size) < _NARROW:
            text = f"Veins have formed: half of all the trail lies on {share:.1%} of the ground."
            chronicle.tell(sim.tick, "veins", text)
    elif np.count_nonzero(trail.any(axis=(1, 2))) > 1:
        claims = (trail >= level.mean()).sum(axis=0)
        if claims.any() and (share := (claims[claims > 0] > 1).mean()) < _APART:
            most = int(100 * share) + 1
            text = f"The colonies keep apart: rivals share under {most}% of the veins' ground."
            chronicle.tell(sim.tick, "seams", text)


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
