"""Rewind, undo, rollback and replays, with no window."""

import dataclasses

import pond
import pytest
from pond import POND, Diary

import animalcule
from animalcule import Clock, InputError, Phase, Position, SystemFailure, Write, system
from animalcule.engine.ecs.charts import Charts
from animalcule.engine.ecs.commands import Command
from animalcule.engine.files.replays import write_replay
from animalcule.engine.files.targets import open_target
from animalcule.engine.mods.reading import read_mod
from animalcule.engine.player.history import History
from animalcule.engine.player.request import Request
from animalcule.engine.player.stage import Stage

DAB = {"name": "sprinkle", "x": 5, "y": 5}


def staged(world=POND):
    return Stage(open_target(world, seed=1), Request("pond"))


def advance(stage, ticks):
    seen = {}
    for _ in range(ticks):
        if stage.sim.tick % 7 == 3:
            stage.apply("tool", DAB)
        records = [stage.sim.record(kind).to_data() for kind in (Diary, Charts)]
        seen[stage.sim.tick] = stage.sim.hash(), records
        stage.step()
        stage.history.stepped(0.05)
    return seen


def test_any_tick_is_reached_exactly_within_a_small_budget():
    stage = staged()
    stage.history = History(stage.sim, from_seed=True, budget=200_000)
    seen = advance(stage, 120)
    assert sum(point.state.size for point in stage.history._checkpoints) <= 200_000
    for tick in (119, 3, 60, 59, 101, 0, 118):
        stage.history.go_to(tick)
        records = [stage.sim.record(kind).to_data() for kind in (Diary, Charts)]
        assert (stage.sim.hash(), records) == seen[tick]


def test_resuming_after_a_rewind_drops_the_old_future():
    stage, straight = staged(), staged()
    advance(stage, 50)
    stage.history.go_to(20)
    assert stage.history.span == (0, 50)
    advance(straight, 20)
    for each in (stage, straight):
        each.apply("set", {"values": {"bud_chance": 0.06}})
        advance(each, 15)
    assert stage.history.span == (0, 35)
    for each in (stage, straight):
        each.history.go_to(30)
    assert stage.sim.hash() == straight.sim.hash()


def test_undo_takes_back_a_whole_stroke_and_then_a_restart():
    stage = staged()
    stage.step()
    before_restart = stage.sim.hash()
    stage.apply("restart", {})
    stage.step()
    before_stroke = stage.sim.hash()
    for last in (None, (4, 4), (5, 5)):
        stage.apply("tool", DAB | {"last": last})
        stage.step()
    assert (stage.undo(), stage.sim.hash()) == (True, before_stroke)
    assert (stage.undo(), stage.sim.hash()) == (True, before_restart)
    assert not stage.undo()


def test_undo_never_enters_a_dropped_future():
    stage = staged()
    advance(stage, 12)
    stage.history.go_to(2)
    before_slider = stage.sim.hash()
    for chance in (0.1, 0.2):
        stage.apply("set", {"values": {"bud_chance": chance}})
    for _ in range(20):
        stage.step()
    assert (stage.undo(), stage.sim.hash(), stage.undo()) == (True, before_slider, False)


def test_after_a_rewind_looking_keeps_the_future_and_released_keys_stay_released():
    stage = staged()
    stage.apply("hold", {"forward": 1})
    advance(stage, 10)
    stage.apply("hold", {"forward": 0})
    stage.history.go_to(5)
    stage.apply("select", {"entity": 7})
    with stage.as_seen():
        assert (stage.sim.selected, stage.sim.held, stage.history.span) == (7, (1, 0, 0), (0, 10))
    stage.step()
    assert (stage.sim.selected, stage.sim.held, stage.history.span) == (7, (0, 0, 0), (0, 6))


def test_a_failing_tick_is_rolled_back():
    @system(Phase.INTERACT, python=True)
    def sabotage(position: Write[Position], clock: Clock):
        if clock.tick == 12:
            position[...] = 0
            raise ZeroDivisionError

    stage = staged(dataclasses.replace(POND, systems=[*POND.systems, sabotage]))
    advance(stage, 12)
    before = stage.sim.hash()
    with pytest.raises(SystemFailure, match="sabotage"):
        stage.step()
    assert stage.sim.hash() == before


def test_an_edit_is_checked_and_a_refused_one_changes_nothing():
    sim = animalcule.load(POND, seed=1)
    sim.apply("edit", entity=4, component="traits", value="2.5", slot=1)
    assert sim["cells"]["traits"][4].tolist() == [1, 2.5]
    before = sim.hash()
    for component, value in (
        ("traits", "nan"),
        ("traits", "x"),
        ("bonds", 7),
        ("bond_ids", 7),
        ("id", 1),
    ):
        with pytest.raises(InputError):
            sim.apply("edit", entity=4, component=component, value=value, slot=0)
    assert (sim.hash(), len(sim.log)) == (before, 1)


@pytest.fixture
def game(tmp_path):
    stage = staged()
    seen = advance(stage, 40)
    write_replay(stage.history.replay(), tmp_path / "game.replay")
    return stage, seen, tmp_path / "game.replay"


def test_a_replay_is_small_and_can_be_scrubbed_both_ways(game):
    played, seen, path = game
    assert path.stat().st_size < 2000
    stage = Stage(open_target(path, mods=[read_mod(pond.__file__)]), Request("replay"))
    for tick in (30, 10, 25):
        stage.history.go_to(tick)
        assert stage.sim.hash() == seen[tick][0]
    for _ in range(2):
        stage.apply("select", {"entity": 3})
        stage.apply("hold", {"forward": 1})
        while stage.is_replaying:
            stage.step()
        assert stage.sim.hash() == played.sim.hash()
        stage.history.go_to(10)


def test_a_replay_says_when_it_diverges(game, caplog):
    stage, _, path = game
    replay = stage.history.replay()
    meddled = [Command(0, "set", {"values": {"death_chance": 0.2}}), *replay.commands]
    write_replay(dataclasses.replace(replay, commands=meddled), path)
    sim = animalcule.load(path, mods=[pond.__file__])
    sim.step(40)
    assert sim.script.diverged_at <= 6
    assert caplog.text.count("diverged") == 1
