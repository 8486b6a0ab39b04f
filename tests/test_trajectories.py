"""Each world's first ticks are pinned, on two very different builds of its machine code.

The hashes hold on every computer. After a deliberate change to a model, copy the new one from the
failure. `experiments/bits/everywhere.py` compares many more games, and on ARM.
"""

import os
import subprocess
import sys

import numpy as np
import pytest

import animalcule
from animalcule.presets import GALLERY_ORDER

PINNED = {
    "physarum": (100, "597f14099c24540db2080969cb3374db"),
    "hive/diverse-crowd": (300, "1c9cfb348b146f355c74a00d36496c1e"),
    "arena": (300, "92e78ea1fe99c2670a1b1d16c7bb5215"),
    "agents": (300, "7c789bd6752a6d8800f9c35d0f98f978"),
    "machines": (300, "583771dda487bda312ae14470fd0c828"),
}
PLAINEST = {  # on x86, that is without AVX, and without a fused multiply and add
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": " ".join(
        np.show_config("dicts")["SIMD Extensions"].get("found", ())
    ),
}
PROGRAM = """
import sys, animalcule
sim = animalcule.load(sys.argv[1], seed=1, threads=2)
sim.step(int(sys.argv[2]))
print(sim.hash())
"""


def test_every_world_is_pinned():
    assert [target.partition("/")[0] for target in PINNED] == list(GALLERY_ORDER)


@pytest.mark.parametrize("target", PINNED)
def test_a_world_keeps_its_trajectory_on_this_processor(target):
    ticks, pinned = PINNED[target]
    sim = animalcule.load(target, seed=1, threads=1)
    sim.step(ticks)
    assert sim.hash() == pinned
    for system in (system for system in sim.world.schedule if system.is_compiled):
        cache, compiled = system.kernel.by_entry._cache, system.kernel.by_entry.overloads
        assert all(cache._path(kinds).exists() for kinds in compiled), f"{system.name}: no cache"


@pytest.mark.parametrize("target", PINNED)
def test_and_on_the_plainest_with_no_bounds_checks(target):
    ticks, pinned = PINNED[target]
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_BOUNDSCHECK"}
    line = [sys.executable, "-c", PROGRAM, target, str(ticks)]
    done = subprocess.run(line, env=env | PLAINEST, capture_output=True, text=True)
    assert done.stdout.strip() == pinned, done.stderr
