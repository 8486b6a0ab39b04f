"""The sensor angle is a gene. Agents that keep to the trail leave the most children."""

from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Dead, Heading, Nursery, Param, Phase, Position, Random, Read, Write
from animalcule.systems import replication, sensing, trails
from animalcule.worlds.physarum import params

REACH, WOBBLE, CONTESTS = 8.0, 0.6, 0.04
MOD = ac.Mod(worlds=["physarum"], disable=["follow_trails", "weigh_trails", "sensors", "heat_wave"])


class SensorAngle(replication.Gene, on="agents", within=(0.3, 2.3), rate=0.5, step=0.2, gap=1):
    """Radians from the forward sensor to each side one. Founders have the middle, 1.3."""


class Slime(NamedTuple):
    at: Write[Position]
    heading: Write[Heading]
    colony: Read[trails.Colony]
    trail: Read[trails.Trail]
    space: ac.Space
    selection: Annotated[bool, Param(help="Without it, chance settles each contest.")] = True


def smell(slime: Slime, i: int, reach: float, side: float):
    way = slime.heading[i] + side
    x, y = slime.at[i, 0] + reach * np.cos(way), slime.at[i, 1] + reach * np.sin(way)
    return sensing.value_at(slime.trail[slime.colony[i]], slime.space, x, y)


@ac.system(Phase.STEER)
def steer(slime: Slime, gene: Read[SensorAngle], random: Random, turn_angle: params.turn_angle):
    """Turn towards the side that smells stronger, unless the way ahead beats both."""
    for i, angle in enumerate(gene):
        left, right = smell(slime, i, REACH, -angle), smell(slime, i, REACH, angle)
        turn = np.sign(right - left) * (max(left, right) > smell(slime, i, REACH, 0.0))
        slime.heading[i] += turn_angle * turn + WOBBLE * (random.uniform(i, 0) - 0.5)


@ac.system(Phase.LIVE)
def compete(slime: Slime, dead: Write[Dead], nursery: Nursery, random: Random):
    """A few meet a rival of their colony, and if on a fainter trail, make way for its child."""
    count = nursery.population()
    for i in range(count):
        rival, coin = random.below(count, i, 0), random.uniform(i, 1) < 0.5
        if random.uniform(i, 2) < CONTESTS and slime.colony[rival] == slime.colony[i]:
            astray = smell(slime, i, 0.0, 0.0) < smell(slime, rival, 0.0, 0.0)
            child = nursery.claim(rival) if (astray if slime.selection else coin) else -1
            if child >= 0:
                slime.at[child], slime.heading[child], dead[i] = slime.at[i], slime.heading[i], True
