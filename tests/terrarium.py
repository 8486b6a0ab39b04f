"""Small hand-made hives, for the tests."""

from dataclasses import replace

import numpy as np

import animalcule
from animalcule.worlds.hive.arrivals import introduce
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.rules.grid import Square
from animalcule.worlds.hive.rules.recurrent_brain import unpack, weight_count

LETTERS = {"M": Square.MOUTH, "P": Square.PRODUCER, "K": Square.KILLER, "A": Square.ARMOR}
LETTERS |= {"V": Square.MOVER} | dict.fromkeys("^>v<", Square.EYE)


def empty(width=40, height=30, seed=1, world="hive/ancestor", **params):
    settings = {"width": width, "height": height, "restart_when_extinct": False} | params
    if not isinstance(world, str):
        world = replace(world, default_preset="ancestor")
    sim = animalcule.load(world, seed=seed, set=settings, threads=1)
    sim.apply("tool", name="kill", x=0, y=0, radius=width + height)
    sim.field("squares")[...] = Square.EMPTY
    return sim


def creature(row, neural=True, **traits):
    """A row of cells, with the origin on the first. An eye is an arrow."""
    cells = [(x, 0, LETTERS[c], max("^>v<".find(c), 0)) for x, c in enumerate(row) if c != " "]
    return Organism(np.array(cells, np.int16), neural, **({"mutability": 0} | traits))


def always(move, strength=1.0):
    """A brain that makes one move whatever it senses."""
    network = unpack(np.zeros(weight_count(16), np.float32), 16)
    network.bias[:], network.motor[move] = 1, strength
    return network


def put(sim, body, x, y, **state):
    """Return the id of the new organism."""
    body = creature(body) if isinstance(body, str) else body
    assert introduce(sim, np.random.default_rng(0), [body], origin=(x, y), **state) >= 0
    return int(sim["organisms"]["id"][-1])


def brood(body, count=400, **params):
    """Let well-spaced copies breed once each. Returns the world and the rows of the children."""
    sim = empty(24 * 20, 24 * count // 20, food_production=0, **params)
    for x, y in np.ndindex(20, count // 20):
        put(sim, body, 12 + 24 * x, 12 + 24 * y, stored=len(body.cells))
    sim.step()
    return sim, range(count, len(sim["organisms"]))


def value(sim, entity, column):
    table, row = sim.find(entity)
    return table[column][row].tolist()


def squares_of(table, row):
    """Where each cell lies, by the plainest reading of the rotation rule."""
    for x, y, kind, _ in table.run("body", row).tolist():
        for _ in range(table["rotation"][row]):
            x, y = -y, x
        yield x + table["origin"][row, 0], y + table["origin"][row, 1], kind


def assert_grid_agrees(sim):
    table, squares = sim["organisms"], sim.field("squares")
    owners, kinds = np.full(squares.shape, -1), np.where(squares <= Square.WALL, squares, 0)
    for row, entity in enumerate(table["id"]):
        for x, y, kind in squares_of(table, row):
            assert min(x, y) >= 0
            assert owners[y, x] in (-1, entity)
            owners[y, x], kinds[y, x] = entity, min(kind, len(Square))
    np.testing.assert_array_equal(sim.field("owners"), owners)
    np.testing.assert_array_equal(squares, kinds)
    assert (np.diff(table["id"]) > 0).all()
