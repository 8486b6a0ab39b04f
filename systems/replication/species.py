"""Branches the family tree where genes have drifted far enough."""

from dataclasses import replace

from animalcule import Component, Emit, Id, Newborn, Phase, Read, System, World, Write, system

from ..chronicle import Founded, Lineage

_MOST_FOUNDERS = 256


class Drift(Component, shape=8, inherit=True):
    """How its genes differ from those of its lineage's founder, in gaps, folded onto a few axes."""

    genetic = False


@system(Phase.PREPARE)
def join_founders(ids: Read[Id], lineage: Write[Lineage], founded: Emit[Founded]) -> None:
    """A crowd that arrives at once starts as one lineage, or the tree would be all roots."""
    strays = first = 0
    for i in range(len(ids)):
        strays += lineage[i] < 0
    if strays > _MOST_FOUNDERS:
        while lineage[first] >= 0:
            first += 1
        founded.emit(ids[first], 0.0, 0.0, -1, 0.0)
        for i in range(first, len(ids)):
            lineage[i] = ids[first] if lineage[i] < 0 else lineage[i]


@system(Phase.BIRTH)
def branch_lineages(
    rows: Newborn,
    ids: Read[Id],
    drift: Write[Drift],
    lineage: Write[Lineage],
    founded: Emit[Founded],
) -> None:
    """A child that has drifted a whole gap from its lineage's founder founds its own."""
    for i in rows:
        square = 0.0
        for axis in range(drift.shape[1]):
            square += drift[i, axis] ** 2
        if square >= 1 and lineage[i] >= 0 and lineage[i] != ids[i]:
            founded.emit(ids[i], 0.0, 0.0, lineage[i], 0.0)
            lineage[i] = ids[i]
        if lineage[i] == ids[i]:
            drift[i] = 0


def with_species(world: World, table: str, heredity: System) -> World:
    """The same world, in which this system of heredity runs and the table's lineages branch."""
    if Lineage not in world.tables[table].components:
        join = join_founders.using(on=table, name=f"join_founders_in_{table}")
        world = replace(world, setup=[*world.setup, join]).including(join, first=True)
    world = world.giving(table, Lineage, Drift)
    systems = list(world.systems)
    for new in (branch_lineages, heredity):
        if new.name not in (known.name for known in systems):
            places = (k for k, known in enumerate(systems) if _follows_heredity(known))
            systems.insert(next(places, len(systems)), new)
    return replace(world, systems=systems)


def _follows_heredity(known: System) -> bool:
    """A mod sets up the `Newborn` by their own genes. A world's system may still be making them."""
    sets_up = known.checked and Newborn in known.function.__annotations__.values()
    return known.phase is Phase.BIRTH and (sets_up or known is branch_lineages)
