"""What the engine itself costs: an empty system, and columns against plain esper objects.

python benchmarks/engine.py
"""

import math
import time
from dataclasses import dataclass

import esper
import numpy as np

import animalcule
from animalcule import (
    Heading,
    Phase,
    Population,
    Position,
    Random,
    Read,
    Rows,
    Space,
    World,
    system,
)
from animalcule.systems.physics.walking import walk

WALKERS = 100_000


def seconds_a_tick(step, ticks):
    step()
    best = math.inf
    for _ in range(5):
        began = time.perf_counter()
        for _ in range(ticks):
            step()
        best = min(best, (time.perf_counter() - began) / ticks)
    return best


def simulation(systems, count):
    tables = {"dots": Population([Position, Heading])}
    world = World(name="dots", space=Space(100, 100), tables=tables, setup=[], systems=systems)
    sim = animalcule.load(world, threads=1)
    sim["dots"].spawn(count, heading=np.linspace(0, math.tau, count))
    return sim


@system(Phase.MOVE)
def empty(rows: Rows, position: Read[Position], heading: Read[Heading], random: Random):
    pass


@dataclass(slots=True)
class Place:
    x: float
    y: float


@dataclass(slots=True)
class Course:
    heading: float


def walk_objects():
    for _, (place, course) in esper.get_components(Place, Course):
        place.x = (place.x + math.cos(course.heading)) % 100
        place.y = (place.y + math.sin(course.heading)) % 100


if __name__ == "__main__":
    bare = seconds_a_tick(simulation([], 100).step, 5000)
    hundred = seconds_a_tick(
        simulation([empty.using(name=f"e{k}") for k in range(100)], 100).step, 500
    )
    print(f"a tick with no systems: {bare * 1e6:.1f} µs")
    print(f"an empty system with two columns and dice: {(hundred - bare) * 1e4:.2f} µs")

    for heading in np.linspace(0, math.tau, WALKERS).tolist():
        esper.create_entity(Place(0.0, 0.0), Course(heading))
    objects = seconds_a_tick(walk_objects, 5)
    columns = seconds_a_tick(simulation([walk], WALKERS).step, 200)
    print(f"{WALKERS:,} walkers on one thread: {objects * 1e3:.1f} ms as esper objects, ", end="")
    print(f"{columns * 1e3:.3f} ms as columns ({objects / columns:.0f}×)")
