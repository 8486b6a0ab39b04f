"""Sheep, then wolves, then grass, with the animals one after another. After Uri Wilensky (1997)."""

from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Dead, Param, Phase, Random, Read, Write
from animalcule.systems import life

STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
GRASS_MEAL, SHEEP_MEAL = 5, 13
FERTILITY, MEAL = range(2)
Side = Annotated[int, Param(1, 2000, "The width and height of the pasture.", 25)]
Regrowth = Annotated[int, Param(1, 100, "Ticks until eaten grass is back.", 20)]
Count = Annotated[int, Param(0, 1_000_000, "How many there are at the start.")]
Chance = Annotated[float, Param(0, 1, "The chance of breeding in a tick.")]


def squares(side: Side):
    return side, side


class Square(ac.Component, dtype=np.int32, shape=2):
    """Where it stands: x and y."""


class Energy(ac.Component, dtype=np.float64):
    """A step costs 1."""


class Nature(ac.Component, dtype=np.float64, shape=2, inherit=True):
    """Its chance of breeding in a tick, and the energy that it gains by a meal."""


class Beneath(ac.Component, dtype=np.int32, scratch=True):
    """The next sheep on its square, or -1."""


class Top(ac.Field, dtype=np.int32, shape=squares, scratch=True):
    """The last sheep to have come to each square in this tick, or -1."""


class Bare(ac.Field, dtype=np.int32, shape=squares):
    """Ticks until each square's grass is grown."""


class Herd(NamedTuple):
    ids: Read[ac.Id]
    square: Write[Square]
    energy: Write[Energy]
    nature: Read[Nature]
    dead: Write[Dead]
    nursery: ac.Nursery


class Stock(NamedTuple):
    sheep: Count = 60
    wolves: Count = 40
    lambing: Chance = 0.2
    cubbing: Chance = 0.1


def fence(side: Side):
    return ac.Space(side, side, ac.Boundary.WALLS)


def stock(
    sim: ac.Simulation, rng: np.random.Generator, bare: Write[Bare], at: Stock, regrowth: Regrowth
):
    for name, count, fertility, meal in (
        ("sheep", at.sheep, at.lambing, GRASS_MEAL),
        ("wolves", at.wolves, at.cubbing, SHEEP_MEAL),
    ):
        drawn = np.floor(rng.random((count, 3)) * (*bare.shape, 2 * meal))
        square, energy = drawn[:, :2], drawn[:, 2] + 1
        sim[name].spawn(count, square=square, energy=energy, nature=(fertility, meal))
    lots = rng.permutation(bare.size).reshape(bare.shape)
    bare[:] = (lots < bare.size // 2) * (lots % regrowth + 1)


@ac.kernel(inline=True)
def walk(herd, i, random, side):
    """Step to one of the eight squares around, within the fence. Returns x, y and its luck."""
    way, luck = random.below(8, herd.ids[i], 0), random.uniform(herd.ids[i], 1)
    x = min(max(herd.square[i, 0] + STEPS[way, 0], 0), side - 1)
    y = min(max(herd.square[i, 1] + STEPS[way, 1], 0), side - 1)
    herd.square[i, 0], herd.square[i, 1] = x, y
    herd.energy[i] -= 1
    return x, y, luck


@ac.kernel(inline=True)
def breed(herd, i, luck):
    """By chance, share energy with a child. Returns its row, or -1."""
    if luck >= herd.nature[i, FERTILITY]:
        return -1
    child = herd.nursery.claim(i)
    if child >= 0:
        herd.energy[i] = herd.energy[child] = herd.energy[i] / 2
        herd.square[child, 0], herd.square[child, 1] = herd.square[i, 0], herd.square[i, 1]
    return child


@ac.system(Phase.LIVE, on="sheep")
def graze(
    flock: Herd,
    beneath: Write[Beneath],
    top: Write[Top],
    bare: Write[Bare],
    random: Random,
    regrowth: Regrowth,
):
    """Each sheep walks, eats the grass if it is grown, and then starves or may breed."""
    top.fill(-1)
    for i in life.shuffled(flock.nursery.population(), random):
        x, y, luck = walk(flock, i, random, len(bare))
        grass = max(1 - bare[y, x], 0)
        flock.energy[i] += grass * flock.nature[i, MEAL]
        bare[y, x] += grass * regrowth
        if flock.energy[i] < 1:
            flock.dead[i] = True
            continue
        beneath[i], top[y, x] = top[y, x], i
        lamb = breed(flock, i, luck)
        if lamb >= 0:
            beneath[lamb], top[y, x] = i, lamb


@ac.system(Phase.LIVE, on="wolves")
def hunt(
    pack: Herd,
    beneath: Read[Beneath, Beneath],
    eaten: Write[Dead, Beneath],
    top: Write[Top],
    random: Random,
):
    """Each wolf walks, eats a sheep if one is there, and then starves or may breed."""
    for i in life.shuffled(pack.nursery.population(), random):
        x, y, luck = walk(pack, i, random, len(top))
        prey = top[y, x]
        if prey >= 0:
            eaten[prey], top[y, x] = True, beneath[prey]
            pack.energy[i] += pack.nature[i, MEAL]
        if pack.energy[i] < 0:
            pack.dead[i] = True
        else:
            breed(pack, i, luck)


@ac.system(Phase.LIVE)
def grow(bare: Write[Bare]):
    """Count down to grown grass."""
    countdowns = bare.ravel()
    for k in range(len(countdowns)):
        countdowns[k] -= countdowns[k] > 0


@ac.layer
def pasture(sim: ac.Simulation, bare: Read[Bare], regrowth: Regrowth):
    yield ac.Picture(ac.ramp(bare, 0, regrowth, ["#24603c", "#33442a", "#2b2419"]), smooth=False)
    yield ac.Discs(sim["sheep"][Square] + 0.5, 0.4, "#f4f1e8")
    yield ac.Discs(sim["wolves"][Square] + 0.5, 0.4, "#f0703c")


ANIMAL = [Square, Energy, Nature]
WORLD = ac.World(
    name="wolf_sheep",
    space=fence,
    tables={"sheep": ac.Population([*ANIMAL, Beneath]), "wolves": ac.Population(ANIMAL)},
    setup=[stock],
    systems=[graze, hunt, grow],
    layers=[pasture],
    pace=15,
)
