"""Birds that turn and fly one after another, in float64. After Craig Reynolds (1987)."""

import math
from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Param, Position, Read, Write
from animalcule.systems import life

Side = Annotated[int, Param(40, 10_000, "The width and height of the sky.", 100)]
Count = Annotated[int, Param(0, 100_000, "How many there are.", 200)]
Sight = Annotated[float, Param(0, 20, "How far each bird sees.", 5.0)]
ROUNDING = 0.01
"""More than a `Position`, in float32, can be off."""


class Place(ac.Component, dtype=np.float64, shape=2):
    """Exactly where it is. Its `Position` only serves to find it."""


class Course(ac.Component, dtype=np.float64, shape=2):
    """The way that it flies."""


class Speed(ac.Component, dtype=np.float64, default=1):
    """How far it flies in a tick."""


class Vision(ac.Component, dtype=np.float64):
    """How far it sees."""


class Separation(ac.Component, dtype=np.float64, default=1):
    """The distance that it likes to keep."""


class Urges(ac.Component, dtype=np.float64, shape=3, default=(0.03, 0.015, 0.05)):
    """To join the others, to leave those too close, and to fly their way."""


class Birds(NamedTuple):
    position: Write[Position]
    place: Write[Place]
    course: Write[Course]
    speed: Read[Speed]
    vision: Read[Vision]
    separation: Read[Separation]
    urges: Read[Urges]


def sky(side: Side):
    return ac.Space(side, side)


def release(sim: ac.Simulation, rng: np.random.Generator, side: Side, birds: Count, vision: Sight):
    place, angle = rng.random((birds, 2)) * side, rng.random(birds) * math.tau
    course = np.stack([ac.maths.cos(angle), ac.maths.sin(angle)], axis=1)
    sim["birds"].spawn(birds, position=place, place=place, course=course, vision=vision)


def shortest(offset, side):
    return offset - side * np.rint(offset * (1 / side))


@ac.system(ac.Phase.MOVE)
def fly(birds: Birds, near: ac.Neighbours, random: ac.Random, side: Side):
    """One by one, steer by the birds in sight and move on."""
    position, place, course, speed, vision, separation, urges = birds
    # `near` knows where the birds were when the tick began, and some have flown since.
    buffer, slack = near.buffer(), (speed.max() if len(speed) else 0) + ROUNDING
    for i in life.shuffled(len(place), random):
        x, y, sight, too_close = place[i, 0], place[i, 1], vision[i] ** 2, separation[i] ** 2
        cohere, separate, match = urges[i, 0], urges[i, 1], urges[i, 2]
        seen, east, south = 0, 0.0, 0.0
        for j in near.within(position[i, 0], position[i, 1], vision[i] + slack, buffer):
            dx, dy = shortest(place[j, 0] - x, side), shortest(place[j, 1] - y, side)
            squared = dx * dx + dy * dy
            sees, pull = (squared <= sight) & (j != i), cohere - separate * (squared < too_close)
            seen += sees
            east += sees * (pull * dx + match * course[j, 0])
            south += sees * (pull * dy + match * course[j, 1])
        east, south = course[i, 0] + east / max(seen, 1), course[i, 1] + south / max(seen, 1)
        length = math.sqrt(east * east + south * south)
        course[i, 0], course[i, 1] = east / length, south / length
        for axis in range(2):
            ahead = place[i, axis] + course[i, axis] * speed[i]
            position[i, axis] = place[i, axis] = ahead - side * np.floor(ahead * (1 / side))


@ac.layer
def birds(at: Read[Position], course: Read[Course]):
    return ac.Lines(at - 1.5 * course, at, "#f4f1e8", width=0.5)


BIRD = [Position, Place, Course, Speed, Vision, Separation, Urges]
WORLD = ac.World(
    name="flocking",
    space=sky,
    tables={"birds": ac.Population(BIRD)},
    setup=[release],
    systems=[fly],
    layers=[birds],
)
