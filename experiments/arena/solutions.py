"""Winning games for the arena's missions. experiments/missions.py plays them."""

import numpy as np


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


def do_not_disturb(sim, glance=30, near=0.4):
    while sim.mission.verdict == "open":
        for (x, y), heading in zip(
            sim["bots"]["position"].tolist(), sim["bots"]["heading"].tolist(), strict=True
        ):
            away = np.hypot(x, y)
            if (
                away < near
                and x * np.cos(heading) + y * np.sin(heading) < 0
                and not sim.metric("hatches")
            ):
                sim.apply("tool", name="steer", x=x, y=y)
                sim.apply("tool", name="steer", x=0.8 * x / away, y=0.8 * y / away, last=(x, y))
        sim.step(glance)
