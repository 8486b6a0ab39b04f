"""Copies are independent and exact, and dropped state is freed at once."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from pond import POND

import animalcule as ac
from animalcule.engine.ecs import snapshot
from animalcule.presets import GALLERY_ORDER

NOTEBOOK = """
import pickle, sys
import animalcule as ac

class Spin(ac.Component, default=1):
    pass

def doubled(x):
    return 2 * x

@ac.kernel
def turned(x):
    return doubled(x) % 7

@ac.system(ac.Phase.LIVE)
def spin(values: ac.Write[Spin]):
    for i in range(len(values)):
        values[i] = turned(values[i] + i)

def place(sim: ac.Simulation):
    sim["dots"].spawn(5)

tables = {"dots": ac.Population([Spin], limit=lambda: 9)}
world = ac.World(name="w", space=ac.Space(9, 9), tables=tables, setup=[place], systems=[spin])
sims = [ac.load(world, seed=1), ac.load("pond", seed=1, mods=[sys.argv[2]])]
with open(sys.argv[1], "wb") as file:
    pickle.dump(sims, file)
for sim in sims:
    sim.step(5)
    print(sim.hash())
"""


@pytest.mark.parametrize("name", GALLERY_ORDER)
def test_a_copy_is_independent_and_exact(name):
    sim = ac.load(name, seed=1)
    sim.step(10)
    before, futures = sim.hash(), set()
    for make in (
        ac.Simulation.copy,
        copy.copy,
        copy.deepcopy,
        lambda s: pickle.loads(pickle.dumps(s)),
    ):
        twin = make(sim)
        twin.step(10)
        futures.add(twin.hash())
        assert sim.hash() == before
    sim.step(10)
    assert futures == {sim.hash()}


def test_a_pickle_brings_its_mods_and_a_notebooks_world_to_another_process(tmp_path):
    mod = tmp_path / "other_pond.py"
    mod.write_text((Path(__file__).parents[1] / "pond.py").read_text() + "# another\n")
    line = [sys.executable, "-c", NOTEBOOK, tmp_path / "sims.pickle", mod]
    hashes = subprocess.run(line, capture_output=True, text=True, check=True).stdout.split()
    mod.unlink()
    sims = pickle.loads((tmp_path / "sims.pickle").read_bytes())
    for sim in sims:
        sim.step(5)
    assert [sim.hash() for sim in sims] == hashes


def test_a_failure_crosses_between_processes():
    class LocalError(Exception):
        pass

    for cause in (ValueError("a mistake"), LocalError("a mistake")):
        failure = pickle.loads(pickle.dumps(ac.SystemFailure("fail", 3, cause)))
        assert (failure.system, failure.tick) == ("fail", 3)
        assert "a mistake" in str(failure)


def memory_of(sim):
    store = sim.layout.store
    arrays = [store.at(place) for place in store.places()]
    return [weakref.ref(array.base) for array in arrays if isinstance(array.base, np.ndarray)]


@pytest.mark.parametrize("target", [POND, *GALLERY_ORDER], ids=lambda t: getattr(t, "name", t))
def test_dropped_state_does_not_wait_for_the_cycle_collector(target):
    ac.load(target, seed=1).step(2)  # numba's frames make cycles while it loads kernels
    gc.disable()
    try:
        sim = ac.load(target, seed=1)
        for drop in (ac.Simulation.restart, lambda s: snapshot.restore(s, snapshot.take(s)), None):
            sim.step(2)
            sim.metrics()
            memory = memory_of(sim)
            if drop:
                drop(sim)
            else:
                del sim
            assert len(memory) > 3
            assert [array for array in memory if array() is not None] == []
    finally:
        gc.enable()
