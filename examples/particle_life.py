"""Colours that chase and flee each other make cells and snakes.

After Jeffrey Ventrella's Clusters, with the force law of Tom Mohr's Particle Life.
"""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule import Param, Position, Read, Write
from animalcule.systems import physics, places

SIZE, COLOURS, REACH = (1280, 720), 6, 28
CORE, EDGE, PUSH, RISE = np.array([0.4, 1, 10, 1 / 0.3], np.float32)  # float64 would be slower
Count = Annotated[int, Param(0, 200_000, "How many there are at the start.", 20_000)]


class Colour(ac.Component, dtype=np.uint8, within=(0, COLOURS - 1)):
    """A particle's kind."""


class Liking(ac.Field, shape=(COLOURS, COLOURS), within=(-1, 1)):
    """How each colour is drawn to each other. It need not be returned, and so they chase."""


def attraction(distance, liking):
    """All repel inside the core. Beyond it, the liking rises to a peak and fades."""
    pull = liking * RISE * min(distance - CORE, EDGE - distance)
    return PUSH * (distance - CORE) if distance < CORE else pull


def sprinkle(sim: ac.Simulation, rng: np.random.Generator, particles: Count):
    position, colour = rng.random((particles, 2)) * SIZE, rng.integers(COLOURS, size=particles)
    sim["particles"].spawn(particles, position=position, colour=colour)


@ac.action("N")
def new_likings(liking: Write[Liking], rng: np.random.Generator):
    """Draw the likings again. Each colour leans to its own and the next, which makes snakes."""
    own = np.eye(COLOURS)
    liking[:] = 0.58 * own + 0.35 * np.roll(own, 1, axis=1) + rng.uniform(-0.13, 0.03, liking.shape)


@ac.tool(radius=60)
def stir(sim: ac.Simulation, velocity: Write[physics.Velocity], brush: ac.Brush):
    """Drag the particles along."""
    rows = places.rows_under(sim, sim["particles"], brush)
    velocity[rows] = brush.x - brush.last_x, brush.y - brush.last_y


@ac.metric
def speed(velocity: Read[physics.Velocity]):
    """The mean speed, which stays up for as long as something is being chased."""
    return ac.maths.hypot(*velocity.T).mean() if len(velocity) else np.nan


@ac.layer
def particles(at: Read[Position], colour: Read[Colour]):
    return ac.Dots(at, 1.2, ac.categories(colour))


PARTICLE = [Position, physics.Velocity, physics.Force, Colour]
WORLD = ac.World(
    name="particle_life",
    space=ac.Space(*SIZE),
    tables={"particles": ac.Population(PARTICLE, bin_size=REACH)},
    setup=[sprinkle, new_likings],
    systems=[physics.pair_force(attraction, Colour, Liking, REACH), physics.accelerate],
    defaults={"strength": 0.06},
    actions=[new_likings],
    tools=[stir],
    metrics=[speed],
    layers=[particles],
)
