"""The one way in for organisms that nobody gave birth to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.public import Chronicle, Dead, Id, Position, Simulation, Write, WritePool
from ...systems.brains.recurrent import Weights
from ...systems.chronicle import Lineage
from ...systems.lattice.bodies import Bodies
from ...systems.lattice.settling import Roll, call_roll, locate, settle
from ...systems.replication.body_mutation import epithet_of
from .creature import Creature


def settle_bodies(
    bodies: Bodies, weights: WritePool[Weights], position: Write[Position], roll: Write[Roll]
) -> None:
    """Make the grid show the table as it now is."""
    population = len(bodies.ids)
    settle(bodies, weights.spans, population)
    roll[0] = call_roll(bodies.ids, bodies.dead, population)
    locate(bodies.origin, bodies.squares, position, population)


def introduce(
    sim: Simulation,
    rng: np.random.Generator,
    creatures: Sequence[Creature],
    species: Sequence[object] | None = None,
    lineage: int = -1,
    **state: Any,
) -> int:
    """Add those creatures that fit, and return the lineage of the last, or -1 if none did.

    `state` gives `origin` and any other columns. Creatures with equal `species` share a lineage,
    and one random brain if they need it. With a `lineage`, all join that.
    """
    table, keys = sim["organisms"], species or range(len(creatures))
    size, scale = int(sim.params["brain_size"]), float(sim.params["weight_scale"])
    seeds = {key: rng.integers(1 << 63) for key in dict.fromkeys(keys)}
    rows = table.spawn(
        len(creatures),
        body=[creature.cells for creature in creatures],
        weights=[
            creature.weights(np.random.default_rng(seeds[key]), size, scale)
            for creature, key in zip(creatures, keys, strict=True)
        ],
        birth_radius=[creature.radius for creature in creatures],
        **{
            trait: [getattr(creature, trait) for creature in creatures]
            for trait in ("mutability", "gain", "coupling", "reactions", "move_range")
        },
        **state,
    )
    sim.call(settle_bodies)

    founders: dict[object, int] = {}
    last = -1
    for row, creature, key in zip(range(rows.start, rows.stop), creatures, keys, strict=False):
        if not table[Dead][row]:
            last = lineage if lineage >= 0 else founders.setdefault(key, int(table[Id][row]))
            table[Lineage][row] = last
            hint = epithet_of(creature.cells, len(creature.cells))
            sim.record(Chronicle).lineages.found(sim.tick, last, hint=hint, name=creature.name)
    return last
