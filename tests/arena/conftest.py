import math

import numpy as np
import pytest

import animalcule


class Dish:
    """An arena that starts empty, to stage a scene in."""

    def __init__(self, seed=0, **params):
        params = {"cells": 0, "parents": 0} | params
        self.sim = animalcule.load("arena", seed=seed, set=params, threads=1)
        self.cells, self.bots = self.sim["cells"], self.sim["bots"]
        self.rng = np.random.default_rng(seed)

    def heap(self, count, x, y, radius=0.05, **columns):
        """An even disc of cells, laid out like the seeds of a sunflower."""
        k = np.arange(count)
        spots = complex(x, y) + radius * np.sqrt((k + 0.5) / count) * np.exp(2.39996j * k)
        return self.cells.spawn(count, position=np.stack([spots.real, spots.imag], 1), **columns)

    def bot(self, x, y, heading=0.0, degrees=0.0, **columns):
        mouth = math.radians(degrees)
        return self.bots.spawn(1, position=(x, y), heading=heading, mouth=mouth, **columns).start

    def seen_from(self, bot):
        """The cells as complex numbers, with the bot at 0 and facing along the real axis."""
        offset = (self.cells["position"] - self.bots["position"][bot]).astype(float)
        return (offset[:, 0] + 1j * offset[:, 1]) * np.exp(-1j * float(self.bots["heading"][bot]))


@pytest.fixture(scope="session")
def dish():
    return Dish


@pytest.fixture(scope="session")
def still_dish():
    """Nothing in it moves by itself."""
    still = {"swim_speed": 0, "wander": 0, "jiggle": 0, "repulsion": 0, "stickiness": 0}
    return lambda **params: Dish(**still | {"packing": 1e6} | params)
