"""Does an organism cost more on a grid of ten times the area?

A grown world is copied into the corner of a larger one, which is then filled with more copies.
"""

import sys
import time

import numpy as np

import animalcule
from animalcule import Simulation
from animalcule.worlds.hive.arrivals import introduce
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.rules.grid import Square


def tiled(preset: str, small: Simulation, across: int, down: int, copies: int) -> Simulation:
    table, (height, width) = small["organisms"], small.field("squares").shape
    size = {"width": width * across, "height": height * down, "max_founders": 1}
    rain = {"food_drop": 0, "restart_when_extinct": False}
    sim = animalcule.load(preset, seed=1, set=size | rain, threads=1)
    sim.apply("tool", name="kill", x=0, y=0, radius=width * across + height * down)
    squares = sim.field("squares")
    squares[...] = Square.EMPTY
    creatures = [Organism.of(table, row) for row in range(len(table))]
    state = {name: table[name] for name in ("rotation", "course", "age", "stored", "thought")}
    for y, x in list(np.ndindex(down, across))[:copies]:
        part = squares[y * height : (y + 1) * height, x * width : (x + 1) * width]
        part[small.field("squares") == Square.FOOD] = Square.FOOD
        origin = table["origin"] + (x * width, y * height)
        rng = np.random.default_rng(1)
        introduce(sim, rng, creatures, table["lineage"].tolist(), origin=origin, **state)
    return sim


def main(preset: str) -> None:
    small = animalcule.load(preset, seed=1, threads=1)
    small.step(4000)
    sims = {
        "the grid as it is": tiled(preset, small, 1, 1, 1),
        "ten times the area, the same organisms": tiled(preset, small, 5, 2, 1),
        "ten times the area, ten times the organisms": tiled(preset, small, 5, 2, 10),
    }
    seconds = dict.fromkeys(sims, 0.0)
    for _ in range(24):  # in turns, so that a busy machine slows them all alike
        for title, sim in sims.items():
            start = time.process_time()
            sim.step(25)
            seconds[title] += time.process_time() - start
    for title, sim in sims.items():
        cost = 1e9 * seconds[title] / sim.entity_ticks
        print(f"{title}: {sim.entity_ticks // sim.tick:,} organisms, {cost:.0f} ns each a tick")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "hive/bench")
