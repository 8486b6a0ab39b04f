"""Winning games for the agents' missions. experiments/missions.py plays them."""

import itertools

import numpy as np

import animalcule
from animalcule.systems.places import distances, offsets


def drive(sim, ticks, **keys):
    sim.apply("hold", **keys)
    sim.step(ticks)


def take_the_wheel(
    sim, stops=((675, 425), (725, 425), (675, 375), (925, 225), (975, 225), (925, 625))
):
    sim.step(2)
    for stop in stops:
        while sim.mission.verdict == "open":
            way = offsets(sim, stop, sim["agents"]["position"][0]) @ [1, 1j]
            off = np.angle(way / np.exp(1j * sim["agents"]["heading"][0]))
            if abs(way) < 20:
                drive(sim, 100)
                break
            drive(sim, 4, **({"turn": int(np.sign(off))} if abs(off) > 0.3 else {"forward": 1}))


def thickest(sim):
    places = sim["agents"]["position"].tolist()
    return max(places, key=lambda place: (distances(sim, sim["agents"], *place) < 200).sum())


def lean_years(sim, first=550, pause=700):
    sim.step(first)
    for _ in range(3):
        x, y = thickest(sim)
        sim.apply("tool", name="food", x=x, y=y)
        sim.step(pause)


def bring_back_the_hunters(sim, pause=100, name="Green Harrier"):
    hunter = animalcule.bestiary().read(name)
    sim.apply("take_up", genome=hunter.genome, label=hunter.label)
    for _ in range(3):
        sim.step(pause)
        x, y = thickest(sim)
        sim.apply("tool", name="place", x=x, y=y)


def safe_water(sim, ground="deep water", apart=200, wait=150):
    sim.step(wait)
    sim.apply("set", values={"brush_terrain": ground})
    for x, y in itertools.product((-1, 0, 1), repeat=2):
        sim.apply("tool", name="terrain", x=800 + apart * x, y=550 + apart * y)
