"""Searches of a toy world whose best is known."""

import csv
import importlib
import json
import signal
import sys
from unittest import mock

import numpy as np
import pytest
import tomli_w
from PIL import Image

import animalcule
from animalcule.engine.errors import InputError
from animalcule.engine.lab.file_mirror import Workplace
from animalcule.engine.lab.finds import write_contact_sheet, write_finds
from animalcule.engine.lab.job import Outcome, run_job, to_json
from animalcule.engine.lab.search import Search
from animalcule.engine.lab.search_file import Problem

HILL = """
from typing import Annotated
import numpy as np
import animalcule as ac
from animalcule.systems.chronicle import with_chronicle

class Legs(ac.Component, shape=3, inherit=True):
    "Their lengths."

class Tripods(ac.Creatures):
    form = (0.5, 0.5, 0.5)

    def from_form(self, numbers):
        return {"legs": list(numbers)}

Place = Annotated[float, ac.Param(-10, 10, "on the hill", default=0.0)]

def start(sim: ac.Simulation, count: Annotated[int, ac.Param(1, 9, "tripods")] = 3):
    sim["tripods"].spawn(count, position=(1, 1), legs=0.5)

@ac.system(ac.Phase.LIVE, python=True)
def wait(east: Place, north: Place):
    if east > 9:
        raise ArithmeticError("over the cliff")

@ac.metric
def height(sim: ac.Simulation, east: Place, north: Place):
    return 0.05 * np.random.default_rng(sim.seed).normal() - (east - 3) ** 2 - (north + 2) ** 2

@ac.metric
def place(east: Place, north: Place):
    return {"sum": east + north, "gap": east - north}

@ac.metric
def wobble(legs: ac.Read[Legs]):
    return float(np.abs(legs - (0.9, 0.1, 0.3)).sum(axis=1).mean())

WORLD = with_chronicle(ac.World(
    name="hill", space=ac.Space(4, 4), setup=[start], systems=[wait], creatures=Tripods(),
    tables={"tripods": ac.Population([ac.Position, Legs])}, metrics=[height, place, wobble],
))
"""
BOTH = {"east": {"from": -5, "to": 5}, "north": {"from": -5, "to": 5}}
SQUARES = {"from": -4, "to": 4, "steps": 3}


class Hill:
    def __init__(self, folder):
        self.folder, self.mod, self.outcomes = folder, folder / "hill.py", []
        self.mod.write_text(HILL)

    def begin(self, **keys):
        usual = {"target": "hill", "ticks": 1, "rounds": 12, "batch": 8, "final_seeds": 4}
        (file := self.folder / "search.toml").write_text(tomli_w.dumps(usual | keys))
        return Search(Problem(file, [str(self.mod)]), self.folder / "out")

    def search(self, **keys):
        search = self.begin(**keys)
        finds = search.run(self.runner, 1, lambda _: None)
        return search, finds, write_finds(search, finds)

    def runner(self, jobs):
        for number, job in jobs:
            self.outcomes.append(Outcome(**json.loads(run_job(to_json(job), Workplace()))))
            yield number, self.outcomes[-1]

    def open(self, name, seed=1):
        return animalcule.load(self.folder / "out/finds" / name, seed=seed, mods=[self.mod])


@pytest.fixture
def hill(tmp_path):
    with mock.patch("numba.config.DISABLE_JIT", 1):  # pyribs would compile for ten seconds
        importlib.import_module("ribs")
    return Hill(tmp_path)


def test_it_climbs_to_the_top_and_judges_its_finds_on_seeds_that_it_never_saw(hill):
    _, finds, rows = hill.search(score="height", vary=BOTH)
    best, start = rows[0], rows[-1]
    assert (best["param.east"], best["param.north"]) == pytest.approx((3, -2), abs=0.4)
    assert start["score"] == pytest.approx(-13, abs=0.2)
    assert 12.5 < best["change_low"] <= best["change_high"] < 13.01
    assert min(finds["best-1"].seeds) > 12
    again = hill.open("best-1.toml", finds["best-1"].seeds[0])
    assert again.metrics()["height"] == finds["best-1"].scores[0]


def test_a_form_is_found_and_its_file_founds_a_world_with_it(hill):
    search, finds, _ = hill.search(score="-wobble", form=True, params={"count": 2})
    assert finds["start"].score == pytest.approx(-1)
    sim = hill.open("best-1.creature")
    sim.restart()
    assert sim["tripods"]["legs"] == pytest.approx(np.array([[0.9, 0.1, 0.3]] * 2), abs=0.1)
    assert (
        sim.record(animalcule.Chronicle).name_of(sim["tripods"]["lineage"][1]).startswith("Best 1")
    )
    write_contact_sheet(search, finds)
    with Image.open(hill.folder / "out/contact-sheet.png") as sheet:
        tiles = np.array(sheet)[64:280].reshape(216, -1, 3)
    assert all(tiles[:, 8 + 224 * k : 224 * (k + 1)].max() > 200 for k in range(len(finds)))


def test_a_map_fills_its_squares_each_with_the_best_that_lies_in_it(hill):
    axes = {"place.sum": SQUARES, "place.gap": SQUARES}
    _, finds, rows = hill.search(score="height", vary=BOTH, map=axes, rounds=10)
    assert list(finds) == [f"{x}-{y}" for x in (1, 2, 3) for y in (1, 2, 3)]
    best = {}
    for run in hill.outcomes:
        place = [run.series[axis][-1] for axis in axes]
        square = "{}-{}".format(*np.digitize(place, [-4 / 3, 4 / 3]) + 1)
        best[square] = max(best.get(square, -np.inf), run.series["height"][-1])
    assert {row["find"]: row["score"] for row in rows} == best


def test_more_rounds_repeat_no_run_and_end_as_one_long_search_would(hill, tmp_path_factory):
    hill.search(score="height", vary=BOTH, rounds=2)
    hill.outcomes.clear()
    _, finds, _ = hill.search(score="height", vary=BOTH, rounds=3)
    assert 8 <= len(hill.outcomes) <= 8 + 2 * 4  # a round, and the final's two new entrants
    assert (
        finds
        == Hill(tmp_path_factory.mktemp("whole")).search(score="height", vary=BOTH, rounds=3)[1]
    )
    with pytest.raises(InputError, match="different search: its score"):
        hill.begin(score="-height", vary=BOTH)


def test_a_candidate_that_fails_is_never_a_find(hill):
    cliff = {"east": {"from": 0, "to": 10}}
    search, _, rows = hill.search(score="place.sum", vary=cliff, rounds=6)
    assert search.failed
    assert 8 < rows[0]["param.east"] <= 9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"score": "height"}, "nothing varies"),
        ({"vary": BOTH}, "nothing is sought"),
        ({"score": "hieght", "vary": BOTH}, "Did you mean 'height'"),
        ({"score": "height wobble", "vary": BOTH}, "Write a sum"),
        ({"score": "0,5 * height", "vary": BOTH}, "Write a sum"),
        ({"score": "place", "vary": BOTH}, "such as place.sum"),
        ({"score": "height", "vary": {"east": [0, 1]}}, "must be a range"),
        ({"score": "height", "vary": {"east": {"from": 0, "to": 99}}}, "from -10 to 10"),
        ({"score": "height", "vary": {"east": {"from": 1, "to": 1}}}, "lower number"),
        ({"score": "height", "vary": BOTH, "params": {"east": 1}}, "also in"),
        ({"vary": BOTH, "map": {"height": SQUARES | {"steps": 2000}}}, "to 1024"),
        ({"score": "height", "vary": BOTH, "rounds": 99_999}, "the limit is 100,000"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(hill, keys, message):
    with pytest.raises(InputError, match=message):
        hill.begin(**keys)
    assert not (hill.folder / "out").exists()


def test_a_missing_extra_is_named(hill, monkeypatch):
    monkeypatch.setitem(sys.modules, "ribs", None)
    with pytest.raises(InputError, match=r"pip install ..\[search\]"):
        hill.begin(score="height", vary=BOTH)


def test_the_command_resumes_after_ctrl_c(bench, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # pyribs would compile for ten seconds
    keys = {"target": "tally", "ticks": 3, "rounds": 2, "batch": 4, "final_seeds": 2}
    keys |= {"score": "height", "vary": {"drift": {"from": -1, "to": 1}}}
    bench.file.write_text(tomli_w.dumps(keys | {"params": {"diary": str(bench.diary), "hangs": 2}}))
    search = bench.start("--workers", "1", command="search")
    bench.worker_on(2)
    search.send_signal(signal.SIGINT)
    assert "with 4 runs done" in "".join(search.communicate(timeout=60))
    assert search.returncode == 130
    bench.release()
    search = bench.start("--workers", "1", command="search")
    assert "best-1" in "".join(search.communicate(timeout=120))
    assert search.returncode == 0
    assert bench.seeds_begun().count(1) == 4
    with (bench.output / "finds.csv").open() as file:
        assert float(next(csv.DictReader(file))["change"]) > 0
    assert (bench.output / "contact-sheet.png").is_file()
