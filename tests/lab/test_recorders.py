"""Lives, columns and events, against what a plain loop sees of the same run."""

import json
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from heath import HEATH

import animalcule as ac
from animalcule import InputError
from animalcule.engine.files import row_files

TALLY = Path(__file__).with_name("tally.py")


class Size(ac.Component, default=1, inherit=True): ...


class Bitten(ac.Event): ...


def hatch(sim: ac.Simulation):
    sim["flies"].spawn(20, size=np.arange(20))
    sim["frogs"].spawn(2)


@ac.system(ac.Phase.LIVE)
def buzz(
    sim: ac.Simulation,
    rng: np.random.Generator,
    restart_at: Annotated[int, ac.Param(-1, 1000)] = -1,
    fail_at: Annotated[int, ac.Param(-1, 1000)] = -1,
):
    """Some die in the tick of their birth, and some as they breed."""
    flies = sim["flies"]
    flies.spawn(3, rng.integers(len(flies), size=3), size=rng.random(3))
    for row in (rows := rng.choice(len(flies), 3, replace=False)):
        sim.emit(Bitten, flies["id"][row], 1, 2, value=0.1)
    flies.kill(rows)
    if sim.tick == restart_at:
        sim.restart()
    if sim.tick == fail_at:
        raise ArithmeticError


@ac.action()
def botch(sim: ac.Simulation):
    sim["flies"].spawn(5, [0] * 5)
    raise InputError("no.")


# No table of it has a LifeStory, as in most mods.
BOG = ac.World(
    name="bog",
    space=ac.Space(1, 1),
    tables={"flies": ac.Population([Size]), "frogs": ac.Population([ac.Position])},
    setup=[hatch],
    systems=[buzz],
    actions=[botch],
)


def living(sim):
    return {entity for table in sim.tables.values() for entity in table["id"].tolist()}


def assert_balanced(lives, seen):
    assert lives["id"].is_unique
    assert (lives["alive"] == lives["died"].isna()).all()
    assert (lives["alive"] == lives["cause"].isna()).all()
    for tick, ids in seen.items():
        assert set(lives["id"][(lives["entered"] <= tick) & ~(lives["died"] <= tick)]) == ids


@pytest.mark.parametrize("world", [BOG, HEATH], ids=["bog", "heath"])
def test_lives_are_exactly_those_of_every_tick_whatever_is_done(world):
    sim, twin = (ac.load(world, seed=3, set={"room": 30} if world is HEATH else {}) for _ in "ab")
    name, seen = next(iter(sim.tables)), {}
    deeds = {
        5: lambda sim: sim[name].kill([0, 1]),
        6: lambda sim: (sim[name].spawn(2, [0, -1]), sim[name].kill([len(sim[name]) - 1])),
        40: lambda sim: (sim[name].spawn(1), sim.restart()),
        130: lambda sim: sim[name].spawn(1, [2]),
    }
    with sim.recorder("lives") as recorder:
        for tick in range(131):
            for one in (sim, twin):
                one.step(bool(tick))
                deeds.get(tick, lambda _: None)(one)
            if tick == 7 and world is BOG:
                with pytest.raises(InputError):
                    sim.apply("botch")
            seen[tick] = living(sim)
    lives = pd.DataFrame(recorder.to_dict()).set_index("id", drop=False)
    assert_balanced(lives, seen)
    assert sim.hash() == twin.hash()
    assert len(lives) == sim.next_id[0]
    assert (lives["died"][lives["cause"] == "restart"] == 40).all()
    assert lives["children"].tolist() == [(lives["parent"] == k).sum() for k in lives["id"]]
    assert (lives["age"] == lives["died"].fillna(130) - lives["born"]).all()
    assert not sim.observers
    assert not sim[name].observers


def test_causes_and_traits_are_the_worlds_own():
    sim, vigour = ac.load(HEATH, seed=1, set={"room": 60, "plague": 0.05}), {}
    with sim.recorder("lives") as recorder:
        for _ in range(30):
            sim.step()
            vigour |= dict(zip(*(sim["voles"][c].tolist() for c in ("id", "vigour")), strict=True))
    lives = pd.DataFrame(recorder.to_dict()).set_index("id")
    assert lives["cause"].value_counts().to_dict() == {
        cause: count for cause, count in sim.deaths("voles").items() if count
    }
    assert lives["parent"].count() == sim.births("voles")
    assert lives["vigour"][list(vigour)].tolist() == list(vigour.values())

    with sim.recorder("lives") as later:
        sim.step(3)
    elders = pd.DataFrame(later.to_dict()).query("entered == 30").set_index("id")
    assert elders["born"].to_dict() == lives["born"][lives["alive"]].to_dict()


def test_lives_have_a_mods_genes_beside_a_worlds_own_traits():
    class Luck(ac.Component, default=7, inherit=True, on="organisms"): ...

    sim = ac.load("hive", seed=1, mods=[Luck], threads=1)
    with sim.recorder("lives") as recorder:
        pass
    assert set(recorder.to_dict()["luck"]) == {7}


def test_a_world_that_restarts_itself_and_then_fails_leaves_whole_files(tmp_path):
    sim, seen = ac.load(BOG, seed=1, set={"restart_at": 4, "fail_at": 9}), {}
    (tmp_path / "lives.csv").write_text("an earlier result")
    recorders = [sim.recorder(what, tmp_path / f"{what}.csv") for what in ("lives", "events")]
    for _ in range(9):
        sim.step()
        seen[sim.tick] = living(sim)
    with pytest.raises(ac.SystemFailure), recorders[0], recorders[1]:
        sim.step()
    assert (tmp_path / "lives.csv").read_text() == "an earlier result"
    assert_balanced(pd.read_csv(tmp_path / "lives-2.csv"), seen)
    events = pd.read_csv(tmp_path / "events.csv")
    assert events["tick"].tolist() == [tick for tick in range(1, 10) for _ in range(3)]
    assert events.iloc[0, [1, 4, 5, 6]].tolist() == ["bitten", 1, 2, 0.1]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_columns_and_events_reach_a_file_as_they_were(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(row_files, "_CELLS_AT_ONCE", 100)
    read, sim, truth = getattr(pd, f"read_{suffix}"), ac.load(BOG, seed=2), []
    sim.emit(Bitten, 7)
    path, bites = tmp_path / f"flies.{suffix}", tmp_path / f"bites.{suffix}"
    path.write_text("an earlier result")
    with sim.recorder(" Flies : size", path, every=4), sim.recorder("events.Bitten", bites):
        for tick in range(11):
            sim.step(bool(tick))
            truth += [pd.DataFrame({"tick": tick} | sim["flies"].to_dict())] * (
                tick in (0, 4, 8, 10)
            )
        assert len(read(path.with_stem("flies-2"))) >= 40, "it is readable all along"
    truth = pd.concat(truth, ignore_index=True)[["tick", "id", "size"]]
    pd.testing.assert_frame_equal(read(path).astype({"size": "f4"}), truth, check_exact=True)
    assert read(bites)["tick"].value_counts().to_dict() == {0: 1} | dict.fromkeys(range(1, 11), 3)
    assert sorted(tmp_path.iterdir()) == [bites, path]
    assert path.is_file()


class Moulting(ac.Creatures):
    def traits(self, sim):
        name = "=wings" if sim.tick > 110 else "age"
        return {name: np.full(len(sim["voles"]), 2 if sim.tick < 50 else 2.5)}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_trait_that_comes_late_gets_its_column(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(row_files, "_CELLS_AT_ONCE", 500)
    sim = ac.load(HEATH, seed=1, set={"room": 20})
    monkeypatch.setattr(type(sim.world.creatures), "traits", Moulting.traits)
    with sim.recorder("lives", path := tmp_path / f"lives.{suffix}"):
        sim.step(120)
    lives = getattr(pd, f"read_{suffix}")(path)
    wings = lives["'=wings" if suffix == "csv" else "=wings"]
    assert len(lives) == sim.next_id[0]
    assert (wings.notna() == (lives["born"] > 111)).all()
    assert (lives["trait age"].isna() == wings.notna()).all()
    assert set(lives["trait age"].dropna()) == {2, 2.5}


def test_memory_does_not_grow_with_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(row_files, "_CELLS_AT_ONCE", 2000)
    sim, held = ac.load(BOG, seed=1), []
    with sim.recorder("lives", tmp_path / "l.csv"), sim.recorder("flies", tmp_path / "f.csv"):
        sim.step(100)
        tracemalloc.start()
        for _ in range(3):
            sim.step(100)
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert held[2] - held[0] < 60_000, "the 4,600 rows between them would take over 150,000"


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("flys", "Did you mean 'flies'"),
        ("flies: sise", "Did you mean 'size'"),
        ("flies.size", "a colon goes before"),
        ("events.biten", "Did you mean 'bitten'"),
        ("lives.frog", "Did you mean 'frogs'"),
        ("lives: id", "are fixed"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_made(tmp_path, what, message):
    with pytest.raises(InputError, match=message):
        ac.load(BOG).recorder(what, tmp_path / "rows.csv")
    assert not list(tmp_path.iterdir())


def test_the_command_records_and_ctrl_c_loses_no_row(tmp_path):
    words = ["run", "tally", "--mod", TALLY, "--ticks", 10**9, "--every", 1, "--json"]
    words += ["--lives", "lives.csv", "--record", "walkers:height=heights.csv"]
    command = [sys.executable, "-m", "animalcule", *map(str, words)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        path = tmp_path / "heights.csv"
        while process.poll() is None and not (path.exists() and path.stat().st_size > 1000):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        end = json.loads(process.communicate()[0].splitlines()[-1])
    heights, lives = pd.read_csv(path), pd.read_csv(tmp_path / "lives.csv")
    assert len(heights) == 10 * (end["tick"] + 1)
    assert heights["height"][-10:].mean() == pytest.approx(end["metrics"]["height"], abs=1e-3)
    assert lives["age"].tolist() == [end["tick"]] * 10
    assert lives["alive"].all()
