"""Each world's first ticks are pinned, on machine code with no bounds checks, as players run it.

Processors round differently, so the code is compiled for one that any x86 computer with AVX2 can
stand in for. After a deliberate change to a model, copy the new hash from the failure.
"""

import os
import platform
import subprocess
import sys

import pytest

from animalcule.presets import GALLERY_ORDER

PINNED = {
    "physarum": (100, "597f14099c24540db2080969cb3374db"),
    "hive/diverse-crowd": (300, "9d0da29f636b2edee3ae801b70022346"),
    "arena": (300, "f6bc58bbd0ea884a18fa0aa5f4f2b181"),
    "agents": (300, "3329e9074fb4973c358a9c379088238e"),
    "machines": (300, "583771dda487bda312ae14470fd0c828"),
}
AS_PLAYED = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
}
PROGRAM = """
import sys, animalcule
sim = animalcule.load(sys.argv[1], seed=1, threads=2)
sim.step(int(sys.argv[2]))
print(sim.hash())
"""


def test_every_world_is_pinned():
    assert [target.partition("/")[0] for target in PINNED] == list(GALLERY_ORDER)


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="pinned on x86 Linux"
)
@pytest.mark.parametrize("target", PINNED)
def test_a_world_keeps_its_trajectory(target):
    ticks, pinned = PINNED[target]
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_BOUNDSCHECK"}
    line = [sys.executable, "-c", PROGRAM, target, str(ticks)]
    done = subprocess.run(line, env=env | AS_PLAYED, capture_output=True, text=True)
    assert done.stdout.strip() == pinned, done.stderr
