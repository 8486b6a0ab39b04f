"""Mods and worlds that are passed as objects, as from a notebook."""

import enum
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import animalcule as ac
from animalcule import InputError, Phase, Read, Write
from animalcule.engine.mods.code_digest import digest_of_objects

CELLS = """
from __future__ import annotations
import enum, sys
from typing import Annotated, NamedTuple
import numpy as np
import animalcule as ac

GAINS = np.array([1, 2])
class Slot(enum.IntEnum):
    LEFT = 0
    RIGHT = 1
class Wealth(ac.Component, shape=Slot, default=0, on="dots"): ...
class Wages(NamedTuple):
    rate: Annotated[float, ac.Param(0, 9)] = 1.0

def doubled(x): return 2 * x

@ac.system(ac.Phase.LIVE)
def earn(wealth: ac.Write[Wealth], wages: Wages):
    for i in range(len(wealth)):
        wealth[i, Slot.RIGHT] += doubled(GAINS[1]) * wages.rate

@ac.metric
def total(wealth: ac.Read[Wealth]): return wealth.sum()

def place(sim: ac.Simulation): sim["dots"].spawn(5)
tables = {"dots": ac.Population([ac.Position])}
world = ac.World(name="dots", space=ac.Space(9, 9), tables=tables, setup=[place], systems=[])
plan = {"target": world, "ticks": 3, "seeds": 1, "plot": [], "sweep": {"rate": [1, 2]}}
print([row["metric.total"] for row in ac.sweep(plan, "out", mods=[earn, total], workers=1)])
"""


class Hand(enum.IntEnum):
    LEFT = 0
    RIGHT = 1


class Purse(ac.Component, shape=Hand, on="dots"): ...


def place(sim: ac.Simulation):
    sim["dots"].spawn(3, position=[(1, 2), (3, 4), (5, 6)])


def endow(purse: Write[Purse]):
    purse[:, Hand.LEFT] += 7


@ac.system(Phase.LIVE, python=True)
def earn(purse: Write[Purse]):
    purse[:, Hand.RIGHT] += 1


@ac.metric
def total(purse: Read[Purse]):
    return purse.sum()


TABLES = {"dots": ac.Population([ac.Position])}
DOTS = ac.World(name="dots", space=ac.Space(9, 9), tables=TABLES, setup=[place], systems=[])
PARTS = [earn, total, ac.Mod(setup=[endow])]
PLAN = {"target": "dots", "ticks": 2, "seeds": 1, "plot": []}


def test_a_save_reopens_with_its_parts_and_names_those_that_it_lacks(tmp_path):
    sim = ac.load(DOTS, 1, mods=PARTS)
    sim.step(2)
    assert sim.metrics()["total"] == 27
    sim.save(path := tmp_path / "a.world")
    assert ac.load(path, mods=[PARTS[::-1], DOTS]).hash() == sim.hash()
    with pytest.raises(InputError, match=r"needs earn, from a notebook.*require_mods=False"):
        ac.load(path, mods=[DOTS, PARTS[1:]])
    with pytest.raises(InputError, match=r"unknown world 'dots'.*pass the World"):
        ac.load(path, mods=PARTS)
    ac.load(path, mods=[DOTS], require_mods=False).save(path)
    assert ac.load(path, mods=[DOTS, *PARTS]).hash() == sim.hash(), "its state was carried along"


def test_mistakes_are_named_with_their_lines(caplog):
    @ac.system(Phase.LIVE)
    def vague(purse): ...

    @ac.system(Phase.LIVE, after="eran")
    def late(): ...

    @ac.system(Phase.LIVE)
    def fancy():
        open(__file__)  # noqa: SIM115

    def dicey(sim: ac.Simulation):
        sim["dots"]["position"][:] = np.random.rand()

    with pytest.raises(InputError, match=r"test_inline.py, line \d+\n +def vague.*\n.*cannot tell"):
        ac.load(DOTS, mods=[vague])
    with pytest.raises(InputError, match=r"def late.*\n.*Did you mean 'earn'"):
        ac.load(DOTS, mods=[earn, late])
    with pytest.raises(InputError, match=r"not 'endow'. Does it lack its @"):
        ac.load(DOTS, mods=[endow])
    with pytest.raises(InputError, match=r"mod <inline>: unknown part of dots to disable 'x'"):
        ac.load(DOTS, mods=ac.Mod(disable=["x"]))
    with pytest.raises(ac.SystemFailure, match=r"line \d+, in fancy\n +open.*\nCompiled code can"):
        ac.load(DOTS, mods=[fancy]).step()
    assert not caplog.text
    ac.load(DOTS, mods=[ac.Mod(setup=[dicey])])
    assert "np.random.rand()\nThese random numbers ignore the seed" in caplog.text


def test_a_sweep_carries_the_parts_of_a_module_that_no_worker_can_import():
    @ac.system(Phase.LIVE)
    def bonus(purse: Write[Purse]):
        purse[0, 0] += 100

    (row,) = ac.sweep(PLAN, mods=[DOTS, bonus, *PARTS], workers=1)
    sim = ac.load(DOTS, row["seed"], mods=[bonus, *PARTS])
    sim.step(2)
    assert (row["metric.total"], row["hash"]) == (227, sim.hash())


def test_what_cannot_reach_a_worker_is_refused_at_once():
    lock = threading.Lock()

    @ac.metric
    def locked():
        return lock.locked() and sim.tick

    sim = ac.load(DOTS, mods=[locked])
    assert sim.metrics()["locked"] == 0
    with pytest.raises(InputError, match=r"cannot be sent to a worker.*lock"):
        ac.sweep(PLAN, mods=[DOTS, locked])


def test_a_sweep_resumes_in_another_process_only_with_the_same_code(tmp_path):
    def run(code):
        line = [sys.executable, "-c", code]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    first = run(CELLS)
    assert first.stdout == "[60.0, 120.0]\n", first.stderr
    written = (tmp_path / "out/runs/1.json").stat().st_mtime_ns
    assert run("# another day\n" + CELLS).stdout == first.stdout
    assert (tmp_path / "out/runs/1.json").stat().st_mtime_ns == written
    assert "different sweep" in run(CELLS.replace("2 * x", "3 * x")).stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2 * x", "2 + x"),
        ("[1, 2])", "[1, 3])"),
        ("RIGHT = 1", "RIGHT = 2"),
        ("default=0", "default=1"),
        ("= 1.0", "= 2.0"),
        ("Phase.LIVE", "Phase.MOVE"),
        ("spawn(5)", "spawn(6)"),
        ("Space(9, 9)", "Space(9, 8)"),
    ],
)
def test_the_digest_covers_all_that_the_code_uses(old, new):
    def digest(code):
        exec(code.partition("plan =")[0].replace("from __future__", "#"), cell := {"__name__": "c"})
        return digest_of_objects([cell["earn"], cell["world"]])

    assert digest(CELLS) == digest("\n\n" + CELLS) != digest(CELLS.replace(old, new))


def test_a_table_goes_into_pandas():
    class Log(ac.Component, dtype=[("when", "i4"), ("where", "f4", 2)], shape=2, on="dots"): ...

    sim = ac.load(DOTS, 1, mods=[*PARTS, Log])
    columns = sim["dots"].to_dict()
    frame = pd.DataFrame(columns)
    assert frame["position.y"].tolist() == [2, 4, 6]
    assert frame[["purse.left", "purse.right"]].sum().tolist() == [21, 0]
    assert {"id", "log.0.when", "log.1.where.1"} < set(frame)
    before = sim.hash()
    columns["id"][:] = columns["position.x"][:] = 0
    assert sim.hash() == before
