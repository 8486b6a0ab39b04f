"""A toy world with lineages: weeds that seed, mutate into new species and crowd each other out."""

from typing import Annotated

import numpy as np

from animalcule import (
    Births,
    Dead,
    Discs,
    Emit,
    Epithet,
    Id,
    Newborn,
    Param,
    Phase,
    Population,
    Position,
    Random,
    Read,
    Rows,
    Simulation,
    Space,
    World,
    Write,
    hues,
    layer,
    metric,
    system,
)
from animalcule.systems.chronicle import Founded, Lineage, with_chronicle


def sow(
    sim: Simulation,
    rng: np.random.Generator,
    founders: Annotated[int, Param(0, 5000, "at the start")] = 1,
):
    sim["weeds"].spawn(founders, position=rng.uniform(0, 40, (founders, 2)))


@system(Phase.LIVE)
def seed_and_wither(
    rows: Rows,
    ids: Read[Id],
    births: Write[Births],
    dead: Write[Dead],
    random: Random,
    room: Annotated[int, Param(0, 5000, "weeds that the meadow feeds")] = 300,
):
    crowding = len(ids) / max(room, 1e-9)
    for i in rows:
        births[i] = random.uniform(ids[i], 0) < 0.1
        dead[i] = random.uniform(ids[i], 1) < 0.1 * crowding


@system(Phase.BIRTH)
def speciate(
    rows: Newborn,
    ids: Read[Id],
    position: Write[Position],
    lineage: Write[Lineage],
    founded: Emit[Founded],
    random: Random,
    space: Space,
    novelty: Annotated[float, Param(0, 1, "share of births that found a species")] = 0.02,
):
    for i in rows:
        x, y = space.confine(
            position[i, 0] + random.normal(ids[i], 0), position[i, 1] + random.normal(ids[i], 1)
        )
        position[i, 0], position[i, 1] = x, y
        if random.uniform(ids[i], 2) < novelty:
            founded.emit(ids[i], x, y, lineage[i], Epithet.GROWING)
            lineage[i] = ids[i]


@metric
def weeds(ids: Read[Id]):
    """Living weeds."""
    return len(ids)


@layer
def meadow(position: Read[Position], lineage: Read[Lineage]):
    yield Discs(position, 0.3, hues(lineage))


MEADOW = with_chronicle(
    World(
        name="meadow",
        space=Space(40, 40),
        tables={"weeds": Population([Position, Lineage], limit=5000)},
        setup=[sow],
        systems=[seed_and_wither, speciate],
        metrics=[weeds],
        layers=[meadow],
        chart_every=10,
    ),
    every=10,
    ring=0.5,
)
