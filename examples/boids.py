"""Flocking, after Craig Reynolds (1987): birds keep together, keep apart and keep in line."""

from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Heading, Neighbours, Param, Position, Read, Space, Write

Count = Annotated[int, Param(0, 50_000, "How many there are at the start.")]


class Course(ac.Component, shape=2, scratch=True):
    """The heading as a vector."""


class Birds(NamedTuple):
    at: Read[Position]
    course: Read[Course]
    heading: Write[Heading]


class Urge(NamedTuple):
    vision: Annotated[float, Param(0, 75, "How far a bird sees.")] = 15.0
    separation: Annotated[float, Param(0, 20, "The distance that it likes to keep.")] = 1.0
    cohere: Annotated[float, Param(0, 0.2, "The urge to join its neighbours.")] = 0.03
    separate: Annotated[float, Param(0, 2, "The urge to leave those too close.")] = 0.015
    match: Annotated[float, Param(0, 1, "The urge to fly their way.")] = 0.05


def release(sim: ac.Simulation, rng: np.random.Generator, birds: Count = 400):
    position, heading = rng.uniform(0, 150, (birds, 2)), rng.uniform(-np.pi, np.pi, birds)
    sim["birds"].spawn(birds, position=position, heading=heading)


@ac.system(ac.Phase.SENSE)
def face(heading: Read[Heading], course: Write[Course]):
    """Show the others the way that each is flying, before any turns."""
    for i, angle in enumerate(heading):
        course[i, 0], course[i, 1] = np.cos(angle), np.sin(angle)


@ac.system(ac.Phase.STEER, parallel=True, block=25)
def flock(rows: ac.Rows, birds: Birds, near: Neighbours, space: Space, urge: Urge):
    """Steer by the birds in sight."""
    (at, course, heading), buffer = birds, near.buffer()
    for i in rows:
        x, y, east, south = at[i, 0], at[i, 1], course[i, 0], course[i, 1]
        seen = near.within(x, y, urge.vision, buffer)
        pull_x, pull_y = -urge.match * east, -urge.match * south  # it sees itself too
        for j in seen:
            dx, dy = space.shortest(at[j, 0] - x, at[j, 1] - y)
            pull = urge.cohere - urge.separate * (dx * dx + dy * dy < urge.separation**2)
            pull_x += pull * dx + urge.match * course[j, 0]
            pull_y += pull * dy + urge.match * course[j, 1]
        others = max(len(seen) - 1, 1)
        heading[i] = np.arctan2(south + pull_y / others, east + pull_x / others)


@ac.layer
def birds(at: Read[Position], heading: Read[Heading]):
    tail = at - 1.5 * np.stack([np.cos(heading), np.sin(heading)], axis=1)
    return ac.Lines(tail, at, ac.ramp(np.cos(heading), -1, 1, ac.HEAT[1:]), width=0.5)


WORLD = ac.World(
    name="boids",
    space=Space(150, 150),
    tables={"birds": ac.Population([Position, Heading, Course], bin_size=7.5)},
    setup=[release],
    systems=[face, flock, ac.systems.physics.walk],
    layers=[birds],
)
