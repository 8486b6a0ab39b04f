"""Small scenes for the machines tests."""

import numpy as np

import animalcule
from animalcule.assets import ASSETS
from animalcule.engine.files.disk import read_toml
from animalcule.worlds.machines import WORLD
from animalcule.worlds.machines.anatomy import program_of
from animalcule.worlds.machines.blueprint import parse_blueprint
from animalcule.worlds.machines.rules.tokens.state import Job
from animalcule.worlds.machines.rules.tokens.symbols import ADDRESSES
from animalcule.worlds.machines.stamping import place

CALM = {"width": 64, "height": 64, "food": 0, "machines": 0, "radiation": 0, "digestion_cost": 0}


def scene(cells, bonds=(), tokens=(), at=None, **params):
    """Cells go by their number from 1. Without `at`, they lie just where they say."""
    table = {"cells": list(cells), "bonds": [list(bond) for bond in bonds], "tokens": list(tokens)}
    return holding(table, at or np.mean([cell["at"] for cell in cells], axis=0), **params)


def holding(table, at=(32, 32), **params):
    sim = animalcule.Simulation(WORLD, CALM | {"max_cells": 5000} | params, seed=1, threads=1)
    place(sim, parse_blueprint(table), at, 0)
    return sim


def shipped(name):
    return read_toml(ASSETS / "machines" / f"{name}.toml")


def visit(function, memory, energy=500, others=(), length=1.0, cell=None, **params):
    """One tick in which a token comes from the left to the cell at (20, 20), which is row 1."""
    cells = [
        {"at": [20 - length, 20]},
        {"at": [20, 20], "function": function, "branch": 1} | (cell or {}),
        *others,
    ]
    sim = scene(cells, [(1, 2)], [{"on": 1, "energy": energy, "memory": memory}], **params)
    sim.step()
    return sim


def byte(sim, symbol, token=0):
    return sim["tokens"]["memory"][token, ADDRESSES[symbol]]


def run_fed(sim, ticks):
    """Fill every token that passes a mouth, as endless food would."""
    cells, tokens = sim["cells"], sim["tokens"]
    for _ in range(ticks):
        tokens["energy"][cells["function"][tokens["host"]] == Job.DIGESTION] = 500
        sim.step()


def members(sim, machine):
    """The rows of a machine's cells, in the order that they were made."""
    cells = sim["cells"]
    rows = np.flatnonzero(cells["body"] == sim["machines"]["body"][machine])
    return rows[np.argsort(cells["id"][rows])]


def ring(sim, machine):
    """Function, branch number and program of each cell going round from the scanner, if closed."""
    cells, own = sim["cells"], members(sim, machine).tolist()
    joined = {row: [other for other in cells["bonds"][row] if other in own] for row in own}
    if any(len(others) != 2 for others in joined.values()):
        return None
    path = [next(row for row in own if cells["function"][row] == Job.SCANNER)]
    path.append(min(joined[path[0]], key=lambda row: cells["branch"][row]))
    while (following := next(row for row in joined[path[-1]] if row != path[-2])) != path[0]:
        path.append(following)
    return [(cells["function"][r], cells["branch"][r], program_of(cells, r)) for r in path]
