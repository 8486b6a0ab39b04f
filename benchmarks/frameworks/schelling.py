"""Households move one after another, until they have like neighbours. After Schelling (1971)."""

from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Param, Read, Write
from animalcule.systems import life

Side = Annotated[int, Param(2, 2000, "The width and height of the town.", 40)]
Count = Annotated[int, Param(0, 4_000_000, "How many there are.", 1000)]
Radius = Annotated[int, Param(1, 10, "How many squares away a neighbour may live.", 1)]
Wish = Annotated[int, Param(0, 440, "How many like neighbours are enough.", 3)]


def squares(side: Side):
    return side, side


def spare_homes(side: Side, households: Count):
    if households >= side * side:
        raise ac.InputError(f"{households:,} households leave no room to move in this town.")
    return side * side - households, 2


class Home(ac.Component, dtype=np.int32, shape=2):
    """Its square: x and y."""


class Group(ac.Component, dtype=np.int8):
    """1 or 2."""


class Happy(ac.Component, dtype=np.bool_):
    """Whether it has found enough like neighbours."""


class Occupant(ac.Field, link=Home, shape=squares):
    """The household on each square, or -1."""


class Vacant(ac.Field, dtype=np.int32, shape=spare_homes):
    """The empty squares."""


class Town(NamedTuple):
    home: Write[Home]
    group: Read[Group]
    happy: Write[Happy]
    occupant: Write[Occupant]
    vacant: Write[Vacant]


def town_limits(side: Side):
    return ac.Space(side, side, ac.Boundary.WALLS)


def settle(
    sim: ac.Simulation, rng: np.random.Generator, occupant: Write[Occupant], vacant: Write[Vacant]
):
    places, count = rng.permutation(occupant.size), occupant.size - len(vacant)
    homes, rows = np.empty((occupant.size, 2), np.int32), np.arange(count)
    homes[:, 1], homes[:, 0] = np.divmod(places, len(occupant))
    sim["households"].spawn(count, home=homes[:count], group=1 + (rows < count // 2))
    occupant.ravel()[places[:count]], vacant[:] = rows, homes[count:]


@ac.system(ac.Phase.MOVE)
def relocate(town: Town, ids: Read[ac.Id], random: ac.Random, radius: Radius, wish: Wish):
    """One by one, those with too few like neighbours move to any empty square."""
    home, group, happy, occupant, vacant = town
    lines, columns = occupant.shape
    for i in life.shuffled(len(ids), random):
        x, y, own, alike = home[i, 0], home[i, 1], group[i], -1  # it counts itself too
        for line in range(max(y - radius, 0), min(y + radius + 1, lines)):
            for column in range(max(x - radius, 0), min(x + radius + 1, columns)):
                other = occupant[line, column]
                alike += (other >= 0) & (group[other] == own)
        if alike >= wish:
            happy[i] = True
        else:
            k = random.below(len(vacant), ids[i], 0)
            home[i, 0], home[i, 1], vacant[k, 0], vacant[k, 1] = vacant[k, 0], vacant[k, 1], x, y
            occupant[y, x], occupant[home[i, 1], home[i, 0]] = -1, i


@ac.layer
def homes(home: Read[Home], group: Read[Group]):
    return ac.Discs(home + 0.5, 0.46, ac.categories(group))


WORLD = ac.World(
    name="schelling",
    space=town_limits,
    tables={"households": ac.Population([Home, Group, Happy])},
    setup=[settle],
    systems=[relocate],
    layers=[homes],
    pace=10,
)
