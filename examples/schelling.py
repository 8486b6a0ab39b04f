"""A mild wish for like neighbours divides a town. After Thomas Schelling (1971)."""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule.systems import grid

Wish = Annotated[float, ac.Param(0, 1, "The share of like neighbours that is enough.", 0.6)]


class Group(ac.Component, dtype=np.bool_):
    """Which of the two a household belongs to."""


def settle(sim: ac.Simulation, rng: np.random.Generator):
    grid.scatter(sim, "households", 4600, rng, group=np.arange(4600) % 2)


@ac.system(ac.Phase.MOVE)
def relocate(town: grid.Grid, group: ac.Read[Group], wish: Wish):
    """One by one, those with too few like neighbours move to any empty home."""
    for i in grid.in_turn(town):
        alike = [group[j] == group[i] for j in grid.neighbours(town, i)]
        if sum(alike) < wish * len(alike):
            grid.move(town, i, grid.random_empty(town))


@ac.metric
def alike_next_door(town: grid.Grid, group: ac.Read[Group]):
    left, right = town.occupants[:, :-1], town.occupants[:, 1:]
    return np.mean(group[left] == group[right], where=(left >= 0) & (right >= 0))


@ac.layer
def homes(at: ac.Read[ac.Position], group: ac.Read[Group]):
    return ac.Discs(at, 0.46, ac.categories(group))


WORLD = ac.World(
    name="schelling",
    space=ac.Space(96, 54),
    tables={"households": ac.Population([ac.Position, Group])},
    setup=[settle],
    systems=[relocate],
    metrics=[alike_next_door],
    chart_every=1,
    layers=[homes],
    pace=10,
)
