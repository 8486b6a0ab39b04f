"""Winning games for Physarum's missions. experiments/missions.py plays them.

Run as a script, it tries each with a less steady hand, which slips from every point and dawdles.
"""

import itertools

import numpy as np

import animalcule


def steady():
    return 0


def drag(sim, tool, points, speed=1.0, **options):
    """As a mouse does, at `speed` units a tick."""
    last = None
    for start, end in itertools.pairwise(np.array(points, float)):
        for x, y in np.linspace(start, end, round(np.hypot(*(end - start)) / speed / 2) + 1):
            sim.apply("tool", name=tool, x=x, y=y, last=last, **options)
            sim.step(2)
            last = x, y


def click(sim, tool, point):
    sim.apply("tool", name=tool, x=float(point[0]), y=float(point[1]))


def write_a_road(sim, slip=steady, haste=1):
    sim.step(round(60 / haste))
    points = [(15, 54), (70, 80), (100, 88), (130, 80), (179, 54)]
    drag(sim, "trail", [np.add(point, slip()) for point in points], haste**2)


def crumbs(sim, slip=steady, haste=1):
    for point in (42, 54), (71, 54), (100, 54), (129, 54), (154, 34), (154, 74):
        sim.step(round(40 / haste))
        click(sim, "place_food", np.add(point, slip()))


def short_cut(sim, slip=steady, haste=1):
    for x in (75, 147):
        sim.step(round(10 / haste))
        drag(sim, "build_wall", np.add([(x - 5, 102), (x + 5, 102)], slip()), erase=True)


def underdog(sim, slip=steady, haste=1):
    for point in (48, 40), (40, 62), (56, 62), (48, 52):
        sim.step(round(40 / haste))
        click(sim, "place_food", np.add(point, slip()))


def no_single_cut(sim, slip=steady, haste=1):
    sim.step(round(300 + 200 / haste))
    drag(sim, "trail", [np.add(point, slip()) for point in ((179, 20), (179, 88), (179, 20))])


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    for solution in (write_a_road, crumbs, short_cut, underdog, no_single_cut):
        verdicts = []
        for haste in (0.3, 0.5, 0.7, 1, 1.5, 2):
            sim = animalcule.load(f"physarum/missions/{solution.__name__.replace('_', '-')}")
            solution(sim, lambda: rng.uniform(-4, 4, 2), haste)
            while sim.mission.verdict == "open":
                sim.step(10)
            verdicts.append(f"{sim.mission.verdict} {sim.tick}")
        print(solution.__name__, verdicts, flush=True)
