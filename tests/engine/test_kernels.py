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
    for path in (tmp_path / "cache").glob("kernels/*"):
        path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert run(20) == ["41", "0"]
    assert run(20, cache=tmp_path / "caller.py" / "not a folder") == ["41", "0"]


LEAN = """
import sys
from typing import NamedTuple
import numba
import numpy as np
from animalcule import kernel

@kernel
def middle(pair):
    return np.searchsorted(pair.values, pair.value)

pair = NamedTuple("Made", [("values", object), ("value", float)])(np.arange(4.0), 1.5)
for _ in range(2):
    call = middle.compile((numba.typeof(pair),))
print(call(pair), sum(middle.stats.cache_hits.values()), "scipy.linalg" in sys.modules)
"""


def test_a_cached_kernel_is_loaded_once_and_brings_no_library_with_it(tmp_path):
    (tmp_path / "lean.py").write_text(LEAN)
    python(tmp_path / "lean.py")
    assert python(tmp_path / "lean.py") == ["2", "1", "False"]


CONSTANTS = """
import math, sys
import numba
import numpy as np
from animalcule import kernel

second = sys.argv[1] == "second"
COMPLEX, BYTES = (2j, b"b") if second else (1j, b"a")
BUILT_IN, UFUNC = (math.ceil, np.ceil) if second else (math.floor, np.floor)
OPAQUE = numba.vectorize(["f8(f8)"])((lambda x: x + 1) if second else (lambda x: x))
kernels = [
    lambda: COMPLEX.imag,
    lambda: BYTES[0] - 96,
    lambda: BUILT_IN(1.5),
    lambda: UFUNC(1.5),
    lambda: OPAQUE(1.0),
]
print(*(int(kernel(function)()) for function in kernels))
"""
NAMESAKES = """
import sys
from animalcule import kernel

def make(number):
    @kernel
    def f(depth):
        total = 0
        for k in range(depth):  # enough work that it is not inlined away
            total += k * k % (depth + 1) + len(str(k))
        return number + total * (depth < 0)

    @kernel
    def caller(depth):
        return f(depth)

    return caller

callers = [make(int(number)) for number in sys.argv[1:]]
print(*(caller(3) for caller in callers))
"""
SPEED = 1


def test_every_kind_of_constant_and_numbas_settings_are_in_the_key(tmp_path):
    (script := tmp_path / "constants.py").write_text(CONSTANTS)
    cache = {"ANIMALCULE_CACHE": str(tmp_path / "cache")}
    assert python(script, "first", **cache) == ["1"] * 5
    assert python(script, "second", **cache) == ["2"] * 5
    cached = len(list(tmp_path.rglob("*.kernel")))
    python(script, "second", NUMBA_OPT="1", **cache)
    assert (cached, len(list(tmp_path.rglob("*.kernel")))) == (8, 12)


def test_kernels_of_one_name_from_two_processes_keep_apart(tmp_path):
    (script := tmp_path / "namesakes.py").write_text(NAMESAKES)
    cache = {"ANIMALCULE_CACHE": str(tmp_path / "cache")}
    assert [python(script, *numbers, **cache) for numbers in ("1", "2", "12")][-1] == ["1", "2"]


def scaled(x):
    return x * SPEED


def test_loading_afresh_sees_a_changed_global(monkeypatch):
    class Total(animalcule.Field, shape=1):
        pass

    @animalcule.system(animalcule.Phase.LIVE)
    def add(total: animalcule.Write[Total]):
        total[0] += scaled(10)

    tables = {"dots": animalcule.Population([])}
    world = animalcule.World(
        name="w", space=animalcule.Space(1, 1), tables=tables, setup=[], systems=[add]
    )
    for speed in (1, 2):
        monkeypatch.setitem(globals(), "SPEED", speed)
        sim = animalcule.load(world)
        sim.step()
        assert sim[Total][0] == 10 * speed


def test_a_kernel_that_counts_no_references_may_not_return_an_array():
    same = compiled(lambda values: values, allocates=False, inline=False)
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
