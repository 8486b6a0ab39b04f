"""The kernel cache, and running with no compiler at all."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import animalcule
from animalcule.engine.jit.compile import compiled

CALLER = """
import callee
from animalcule import kernel

@kernel
def caller(x):
    return callee.scaled(x) + 1

print(caller(2), sum(caller.stats.cache_hits.values()))
"""
CALLEE = """
from animalcule import kernel
FACTOR = {}

@kernel
def scaled(x):
    return x * FACTOR
"""


def python(*arguments, **env):
    line, env = [sys.executable, "-B", *map(str, arguments)], os.environ | env
    return subprocess.run(line, env=env, capture_output=True, text=True, check=True).stdout.split()


def test_the_cache_follows_a_change_in_another_file_and_survives_damage(tmp_path):
    def run(factor, cache=tmp_path / "cache"):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor))
        return python(tmp_path / "caller.py", ANIMALCULE_CACHE=str(cache))

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(10), run(10), run(20)] == [["21", "0"], ["21", "1"], ["41", "0"]]
    for path in (tmp_path / "cache").rglob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert run(20) == ["41", "0"]
    assert run(20, cache=tmp_path / "caller.py" / "not a folder") == ["41", "0"]


def test_a_kernel_that_counts_no_references_may_not_return_an_array():
    same = compiled(lambda values: values, allocates=False, inline=False, fastmath=False)
    with pytest.raises(numba.TypingError, match="allocates=True"):
        same(np.zeros(3))


@pytest.mark.parametrize(
    ("target", "settings", "table"),
    [("pond", {}, "cells"), ("physarum", {"agents": 100, "width": 40, "height": 30}, "agents")],
)
def test_uncompiled_systems_agree_with_compiled_ones(target, settings, table, tmp_path):
    mods = [str(Path(__file__).parents[1] / "pond.py")]
    code = (
        f"import animalcule; sim = animalcule.load({target!r}, 1, {settings}, {mods}); "
        f"sim.step(8); sim.save({str(tmp_path / 'plain.world')!r})"
    )
    python("-c", code, NUMBA_DISABLE_JIT="1")
    plain = animalcule.load(tmp_path / "plain.world", mods=mods)
    compiled = animalcule.load(target, 1, settings, mods)
    compiled.step(8)
    assert np.array_equal(plain[table]["id"], compiled[table]["id"])
    error = np.abs(plain[table]["position"] - compiled[table]["position"]).max(axis=1)
    assert np.quantile(error, 0.9) < 1e-3  # a tie between sensors may round either way
