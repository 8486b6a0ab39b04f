"""Is a tick linear in the size of a crush? If it is, the cost of a cell stays level."""

import time

import numpy as np

import animalcule

TICKS = 10


def full_mouth(sim: animalcule.Simulation, count: int) -> None:
    sim["bots"].spawn(1, position=(0, 0), mouth=1.0)
    spots = np.random.default_rng(0).uniform((0.01, -0.005), (0.02, 0.005), (count, 2))
    sim["cells"].spawn(count, position=spots)


def one_spot(sim: animalcule.Simulation, count: int) -> None:
    for _ in range(count // 200):
        sim.apply("tool", name="cells", x=0, y=0, radius=0)


if __name__ == "__main__":
    for scene in (full_mouth, one_spot):
        for count in (2_000, 20_000, 200_000):
            empty = {"cells": 0, "parents": 0, "handful": 200}
            sim = animalcule.load("arena", seed=1, set=empty, threads=1)
            scene(sim, count)
            sim.step()
            start = time.process_time()
            sim.step(TICKS)
            each = (time.process_time() - start) / TICKS / count
            print(f"{scene.__name__:10} {count:7,} cells {each * 1e9:5.0f} ns a cell a tick")
