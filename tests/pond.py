"""A toy world that uses all that the larger worlds lean on.

Cells drift, bond to neighbours, bud and die. Grazers latch on to cells, and split at once.
"""

import enum
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Births,
    Brush,
    Component,
    Dead,
    Discs,
    Emit,
    Event,
    Field,
    Happened,
    Id,
    Lines,
    Neighbours,
    Newborn,
    Nursery,
    Param,
    Parent,
    Phase,
    Pool,
    Population,
    Position,
    Random,
    Read,
    ReadPool,
    Record,
    Rows,
    Simulation,
    Space,
    Tag,
    World,
    Write,
    WritePool,
    kernel,
    layer,
    metric,
    system,
    tool,
)


class Trait(enum.IntEnum):
    SPEED = 0
    APPETITE = 1


class Cell(Tag):
    """Marks the cells."""


class Grazer(Tag):
    """Marks the grazers."""


class Bonds(Component, link=True, shape=2):
    """The cells that this one is joined to."""


class BondIds(Component, dtype=np.int64, shape=2, default=-1):
    """The same by id, for the tests to hold the links against."""


class Prey(Component, link=Cell):
    """The cell that a grazer holds."""


class PreyId(Component, dtype=np.int64, default=-1):
    """The same by id."""


class Traits(Component, shape=Trait, default=1.0, inherit=True):
    """Heritable numbers."""


class Ancestry(Pool, dtype=np.int64, inherit=True):
    """The ids of an entity's ancestors, and then its own."""


class Footprints(Field, dtype=np.int32, shape=(8, 8)):
    """Visits by grazers."""


class Budded(Event, splash="#2fc79b"):
    """`subject` asked for a child."""


class Diary(Record):
    def __init__(self):
        self.buds = []


class Life(NamedTuple):
    bud_chance: Annotated[float, Param(0, 1, "per tick")] = 0.03
    death_chance: Annotated[float, Param(0, 1, "per tick")] = 0.025


class Links(NamedTuple):
    rows: Write[Bonds]
    ids: Write[BondIds]


def stock(
    sim: Simulation,
    rng: np.random.Generator,
    cells: Annotated[int, Param(0, 5000, "at the start")] = 300,
):
    sim["cells"].spawn(cells, position=rng.uniform(0, 40, (cells, 2)))
    sim["grazers"].spawn(10, position=rng.uniform(0, 40, (10, 2)))
    for table in sim.tables.values():
        for row, entity in enumerate(table[Id]):
            table.set_run(Ancestry, row, [entity])


@system(Phase.PREPARE, every=7)
def sort_cells(sim: Simulation):
    sim.sort_by_place("cells")


@system(Phase.MOVE, parallel=True, block=32)
def drift(
    rows: Rows,
    ids: Read[Id],
    position: Write[Position],
    traits: Read[Traits],
    space: Space,
    random: Random,
):
    """Runs on both tables."""
    for i in rows:
        step = traits[i, Trait.SPEED] * 0.3
        x = position[i, 0] + step * random.normal(ids[i], 0)
        y = position[i, 1] + step * random.normal(ids[i], 1)
        position[i, 0], position[i, 1] = space.confine(x, y)


@kernel
def join(links, i, slot, j, ids):
    links.rows[i, slot] = j
    links.ids[i, slot] = ids[j]


@system(Phase.INTERACT, parallel=True, block=32)
def bond(rows: Rows, ids: Read[Id], position: Read[Position], links: Links, near: Neighbours):
    found = near.buffer()
    for i in rows:
        for j in near.within(position[i, 0], position[i, 1], 1.5, found):
            for slot in range(2):
                if j != i and links.rows[i, slot] < 0 and links.rows[i, 1 - slot] != j:
                    join(links, i, slot, j, ids)


@system(Phase.INTERACT)
def latch(
    position: Read[Position],
    prey: Write[Prey],
    prey_id: Write[PreyId],
    cells: Neighbours[Cell],
    cell_ids: Read[Id, Cell],
    footprints: Write[Footprints],
):
    found = cells.buffer()
    for i in range(len(position)):
        footprints[int(position[i, 1] / 5), int(position[i, 0] / 5)] += 1
        if prey[i] < 0 and cells.gather(position[i, 0], position[i, 1], 3.0, found):
            prey[i], prey_id[i] = found[0], cell_ids[found[0]]


@system(Phase.LIVE, on="cells", parallel=True, block=32)
def bud_and_die(
    rows: Rows,
    ids: Read[Id],
    position: Read[Position],
    births: Write[Births],
    dead: Write[Dead],
    random: Random,
    budded: Emit[Budded],
    life: Life,
):
    for i in rows:
        if random.uniform(ids[i], 0) < life.bud_chance:
            births[i] += 1
            budded.emit(ids[i], position[i, 0], position[i, 1], -1, 0.0)
        dead[i] = random.uniform(ids[i], 1) < life.death_chance


@system(Phase.LIVE, on="grazers")
def split(
    rows: Rows,
    ids: Read[Id],
    ancestry: WritePool[Ancestry],
    dead: Write[Dead],
    nursery: Nursery,
    random: Random,
):
    for i in rows:
        dice = random.fork(ids[i], 0)
        child = nursery.claim(i) if dice.below(20, 0, 0) == 0 else -1
        if child >= 0:
            dead[child] = not ancestry.copy(i, child)
        dead[i] = dice.below(25, 0, 1) == 0


@system(Phase.BIRTH)
def sign(
    rows: Newborn,
    ids: Read[Id],
    parent: Read[Parent],
    traits: Write[Traits],
    ancestry: WritePool[Ancestry],
):
    for i in rows:
        if ancestry.resize(i, ancestry.length(i) + 1):
            ancestry.of(i)[-1] = ids[i]
        if parent[i] >= 0:
            traits[i, Trait.APPETITE] = traits[parent[i], Trait.APPETITE] + 1


@system(Phase.RECORD)
def keep_diary(diary: Diary, budded: Happened[Budded]):
    diary.buds += budded["subject"].tolist()


@metric
def cells(bonds: Read[Bonds]):
    """Living cells."""
    return len(bonds)


@metric
def longest_line(ancestry: ReadPool[Ancestry]):
    """The most generations behind any cell."""
    return ancestry.spans[:, 1].max(initial=0)


@tool(radius=2.0)
def sprinkle(sim: Simulation, brush: Brush, rng: np.random.Generator):
    """Add five cells."""
    spots = np.array([brush.x, brush.y]) + rng.uniform(-brush.radius, brush.radius, (5, 2))
    rows = sim["cells"].spawn(5, position=spots % 40)
    for row in range(rows.start, rows.stop):
        sim["cells"].set_run(Ancestry, row, [sim["cells"][Id][row]])


@layer
def pond(position: Read[Position], bonds: Read[Bonds], grazers: Read[Position, Grazer]):
    joined = bonds[:, 0] >= 0
    yield Lines(position[joined], position[bonds[joined, 0]], "#56b4e940")
    yield Discs(position, 0.3, "#56b4e9")
    yield Discs(grazers, 1.0, "#e69f00", opening=0.6, relief=1.0)


POND = World(
    name="pond",
    space=Space(40, 40),
    tables={
        "cells": Population([Cell, Position, Traits, Bonds, BondIds, Ancestry], limit=5000),
        "grazers": Population([Grazer, Position, Traits, Prey, PreyId, Ancestry], limit=200),
    },
    setup=[stock],
    systems=[sort_cells, drift, bond, latch, bud_and_die, split, sign, keep_diary],
    metrics=[cells, longest_line],
    layers=[pond],
    tools=[sprinkle],
    chart_every=10,
)
