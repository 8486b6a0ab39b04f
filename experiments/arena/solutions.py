"""Winning games for the arena's missions. experiments/missions.py plays them."""

import numpy as np

HALF_MOON = [
    [0.2, 0.97],
    [-0.5, 0.85],
    [-1, 0],
    [-0.5, -0.85],
    [0.2, -0.97],
    [-0.1, -0.5],
    [-0.2, 0],
    [-0.1, 0.5],
]


def lead(sim, *places):
    for x, y in places:
        sim.apply("tool", name="steer", x=x, y=y)
        while sim["bots"]["steered"].any():
            sim.step(5)


def wait_for_generation(sim, generation):
    while sim.metric("max_generation") < generation and sim.mission.verdict == "open":
        sim.step(5)


def first_hatch(sim):
    lead(sim, (-0.5, 0), (0.6, 0))
    sim.apply("hold", forward=-1)
    sim.step(45)
    sim.apply("hold")
    lead(sim, (0, -0.2))


def the_long_ridge(sim):
    for x, y in (-0.23, -0.07), (0, -0.1), (0.23, -0.07):
        sim.apply("tool", name="cells", x=x, y=y, erase=True)


def third_generation(sim):
    first_hatch(sim)
    for generation in 1, 2:
        wait_for_generation(sim, generation)
        sim.step(30)
        (x, y), heading = sim["bots"]["position"][-1].tolist(), float(sim["bots"]["heading"][-1])
        for _ in range(3):
            sim.apply(
                "tool", name="cells", x=x - 0.07 * np.cos(heading), y=y - 0.07 * np.sin(heading)
            )


def a_better_scoop(sim):
    sim.apply("take_up", genome={"outline": HALF_MOON}, label={"name": "Half Moon"})
    for angle in np.arange(8) * np.pi / 4:
        sim.apply("tool", name="place", x=0.3 * np.cos(angle), y=0.3 * np.sin(angle))
