"""One creature's life in a few sentences."""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from ..ecs.creatures import Genome
from ..ecs.life import UNNAMED
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..naming import listed
from .creature import creatures_of
from .lives import Life, life_of, living_children
from .phylogeny import Branch
from .record import Chronicle


class Biography(NamedTuple):
    life: Life
    species: Branch | None
    genome: Genome | None
    meals: Mapping[str, float]
    condition: Mapping[str, str]
    heading: str
    story: str
    end: str
    """Empty while it lives."""
    kin: dict[str, int]
    """The entities to select for its "parent", "mate", youngest "child" and "killer", if alive."""


def biography_of(
    sim: BaseSimulation, creature: int, before: Biography | None = None
) -> Biography | None:
    """By its id. Only `before`, an earlier telling, knows the body and the meals of the dead."""
    creatures, chronicle = creatures_of(sim.world), sim.record(Chronicle)
    table = sim[creatures.table]
    before = before if before and before.life.id == creature else None
    if (life := life_of(sim, creature)) is None:
        if before is None or before.life.born > sim.tick:
            return None
        life = before.life
    genome, meals = (before.genome, before.meals) if before else (None, {})
    condition: Mapping[str, str] = {}
    if (row := table.row_of(creature)) >= 0:
        with contextlib.suppress(InputError):
            genome = creatures.capture(sim, row) if genome is None else genome
        meals = {food: float(eaten[row]) for food, eaten in creatures.meals(sim).items()}
        condition = dict(creatures.condition(sim, row))
    children = living_children(sim, creature)
    ids = {"parent": life.parent, "mate": life.mate, "child": [*children, -1][0]}
    rows = {title: table.row_of(id_) for title, id_ in (ids | {"killer": life.killer}).items()}
    return Biography(
        life,
        chronicle.lineages.get(life.lineage),
        genome,
        meals,
        condition,
        f"{creatures.noun.capitalize()} #{creature}",
        f"{_birth(life, chronicle)} {_deeds(life, meals, len(children), alive=row >= 0)}",
        _death(life, chronicle) if row < 0 else "",
        {title: creatures.entity_of(sim, at) for title, at in rows.items() if at >= 0},
    )


def _birth(life: Life, chronicle: Chronicle) -> str:
    when = f" at tick {life.born:,}" if life.born >= 0 else ""
    if life.parent < 0:
        return f"It came into the world{when}, of no known parent."
    parents = listed([f"#{parent}" for parent in (life.parent, life.mate) if parent >= 0])
    first = life.id == life.lineage and life.lineage in chronicle.lineages
    return f"Born{when} to {parents}{', the first of its species' * first}."


def _deeds(life: Life, meals: Mapping[str, float], living: int, alive: bool) -> str:
    children = {0: "no children", 1: "one child"}.get(life.children, f"{life.children:,} children")
    deeds = [f"had {children}" + (f" ({living:,} alive)" if life.children else "")]
    if life.kills:
        deeds.append(f"killed {life.kills:,}")
    eaten = [f"{food} {n:,.{n < 10 and n % 1 > 0:d}f}" for food, n in meals.items() if n >= 0.05]
    diet = f" Eaten: {', '.join(eaten)}." if eaten else " It ate nothing." * (bool(meals) > alive)
    return f"It {'has ' * alive}{listed(deeds)}.{diet}"


def _death(life: Life, chronicle: Chronicle) -> str:
    if life.died < 0:
        return "It has died."
    text = "It died" + (f" of {life.cause}" if life.cause != UNNAMED else "")
    text += f" at tick {life.died:,}" + (f", aged {life.died - life.born:,}" * (life.born >= 0))
    if life.killer >= 0:
        species = chronicle.lineages.get(life.killer_lineage)
        text += f", killed by #{life.killer}" + (f" of {species.name}" if species else "")
    return f"{text}."
