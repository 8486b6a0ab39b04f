"""Births and deaths that come from set-up, a tool, a mod or Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from animalcule import (
    Chronicle,
    Dead,
    Id,
    Phase,
    Read,
    Simulation,
    Table,
    Write,
    WritePool,
    maths,
    system,
)
from animalcule.systems.chronicle import Lineage

from .mod_cells import list_mod_cells, mod_names
from .organism import TRAITS, Organism, ancestor_body
from .rules.births import Mutability, deliver
from .rules.bodies import Bodies, Body, Enrolled
from .rules.body_mutation import epithet_of
from .rules.recurrent_brain import Weights
from .rules.settling import Register, Unsettled, id_checksum, settle


def settle_bodies(bodies: Bodies, register: Register, weights: WritePool[Weights]) -> None:
    """Make the grid show the table as it now is."""
    settle(bodies, register, weights.spans, len(bodies.ids))


@system(Phase.BIRTH)
def notice_births(ids: Read[Id], enrolled: Read[Enrolled], unsettled: Write[Unsettled]) -> None:
    """Call for `settle_births` if the youngest was not born in an organism's turn."""
    if len(ids) and ids[-1] != enrolled[-1]:
        unsettled[0] = True


@system(Phase.DEATH)
def settle_deaths(bodies: Bodies, register: Register, weights: WritePool[Weights]) -> None:
    """Those that a mod, a tool or Python killed become food."""
    population = len(bodies.ids)
    checksum = id_checksum(bodies.ids, bodies.dead, population)
    if register.unsettled[0] or register.checksum[0] != checksum:
        settle(bodies, register, weights.spans, population)


# With `after`, a mod's system that is ordered before this one comes before `notice_births` too.
@system(Phase.BIRTH, when=Unsettled, after="notice_births")
def settle_births(sim: Simulation, unsettled: Read[Unsettled]) -> None:
    """Those that a mod, a tool or Python added or moved go through the world's rules."""
    sim.call(settle_bodies)
    if unsettled[0]:
        _embody_founders(sim)
        sim.call(settle_bodies)
    if unsettled[0]:
        sim.call(list_mod_cells)
        sim.call(deliver)
        sim.call(settle_bodies)


settle_orphans = settle_births.using(name="settle_orphans", phase=Phase.DEATH, after=None)
"""Children that are still waiting must be born before their parents' rows go."""


def ancestor(sim: Simulation) -> Organism:
    """As the world's parameters have it."""
    mutability = float(sim.params["founder_mutability"])
    return Organism(ancestor_body(), sim.params["controller"] == "neural", mutability=mutability)


def _embody_founders(sim: Simulation) -> None:
    """A row that was spawned with no body becomes the ancestor."""
    table, creature = sim["organisms"], ancestor(sim)
    size, scale = int(sim.params["brain_size"]), float((sim.params | sim.varied)["weight_scale"])
    bodiless = (table[Enrolled] < 0) & (table[Body][:, 1] == 0) & ~table[Dead]
    for row in np.flatnonzero(bodiless).tolist():
        rng = maths.generator([sim.seed, int(table[Id][row])])
        table.set_run(Body, row, creature.cells)
        if not len(table.run(Weights, row)):
            table.set_run(Weights, row, creature.weights(rng, size, scale))
        table[Mutability][row] = table[Mutability][row] or creature.mutability


def embody(
    sim: Simulation,
    rng: np.random.Generator,
    creatures: Sequence[Organism],
    species: Sequence[object] | None = None,
    **state: Any,
) -> slice:
    """Add these with no lineage, and return their rows. Those that do not fit are dead.

    `state` gives `origin` and any other columns. Equal `species` share one random brain.
    """
    table, keys = sim["organisms"], species or range(len(creatures))
    size, scale = int(sim.params["brain_size"]), float((sim.params | sim.varied)["weight_scale"])
    seeds = {key: rng.integers(1 << 63) for key in dict.fromkeys(keys)}
    if sim.params["state_machines"]:
        creatures = [one if one.neural else one.with_states() for one in creatures]
    for creature in creatures:
        if creature.mod_names:
            mod_names(sim, creature.mod_names)
    machines = [creature.machine for creature in creatures]
    rows: slice = table.spawn(
        len(creatures),
        body=[creature.cells for creature in creatures],
        weights=[
            creature.weights(maths.generator(seeds[key]), size, scale)
            for creature, key in zip(creatures, keys, strict=True)
        ],
        decisions=[creature.tables for creature in creatures],
        brain_states=[machine.states if machine else 1 for machine in machines],
        brain_state=[machine.state if machine else 0 for machine in machines],
        independent_eyes=[bool(machine and machine.independent_eyes) for machine in machines],
        reactions=[creature.reactions for creature in creatures],
        **{trait: [getattr(creature, trait) for creature in creatures] for trait in TRAITS},
        **state,
    )
    sim.call(settle_bodies)
    return rows


def introduce(
    sim: Simulation,
    rng: np.random.Generator,
    creatures: Sequence[Organism],
    species: Sequence[object] | None = None,
    **state: Any,
) -> int:
    """`embody` founders, and return the lineage of the last, or -1 if none fits."""
    table, keys = sim["organisms"], species or range(len(creatures))
    rows, tree = embody(sim, rng, creatures, species, **state), sim.record(Chronicle).lineages
    named = {branch.name: branch.id for branch in tree.branches()}
    founders: dict[object, int] = {}
    last = -1
    for row, creature, key in zip(range(rows.start, rows.stop), creatures, keys, strict=False):
        if table[Dead][row]:
            continue
        if key not in founders:
            known = namesake(table, named, creature)
            founders[key] = known if known >= 0 else int(table[Id][row])
        table[Lineage][row] = last = founders[key]
        tree.found(sim.tick, last, hint=epithet_of(creature.cells), name=creature.name)
    return last


def namesake(table: Table, named: dict[str, int], creature: Organism) -> int:
    """The lineage that has its name, unless that lives on in other bodies. Otherwise -1."""
    if (lineage := named.get(creature.name, -1)) < 0:
        return -1
    members = np.flatnonzero((table[Lineage] == lineage) & ~table[Dead]).tolist()
    alike = (np.array_equal(table.run(Body, row), creature.cells) for row in members)
    return lineage if not members or any(alike) else -1
