"""Rewind, undo, rollback and replays, with no window."""

import dataclasses

import pond
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pond import POND, Diary

import animalcule
from animalcule import Clock, InputError, Phase, Position, SystemFailure, Write, system
from animalcule.engine.ecs.charts import Charts
from animalcule.engine.ecs.commands import Command
from animalcule.engine.files.replays import read_replay, write_replay
from animalcule.engine.loading.targets import open_target
from animalcule.engine.mods.loader import read_mod
from animalcule.engine.player.checkpoints import Checkpoints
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
    stage.history.checkpoints = Checkpoints(stage.sim, budget=200_000)
    seen = advance(stage, 120)
    assert stage.history.checkpoints.size <= 200_000
    for tick in (119, 3, 60, 59, 101, 0, 118):
        stage.history.go_to(tick)
        records = [stage.sim.record(kind).to_data() for kind in (Diary, Charts)]
        assert (stage.sim.hash(), records) == seen[tick]


def test_resuming_after_a_rewind_begins_another_future():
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


def test_redo_returns_to_what_undo_or_a_rewind_left_and_is_itself_undone():
    stage = staged()
    start = stage.sim.hash()
    stage.apply("tool", DAB)
    for _ in range(30):
        stage.step()
    first_end = stage.sim.hash()
    assert (stage.undo(), stage.sim.hash()) == (True, start)
    stage.step()
    assert (stage.redo(), stage.sim.hash(), stage.redo()) == (True, first_end, False)

    stage.go_to(10)
    assert (stage.redo(), stage.sim.hash()) == (True, first_end)
    stage.go_to(10)
    seen = advance(stage, 9)
    second_end = stage.sim.hash()
    assert (stage.redo(), stage.sim.hash()) == (True, first_end)
    assert (stage.undo(), stage.sim.hash()) == (True, second_end)
    stage.go_to(18)
    assert stage.sim.hash() == seen[18][0]


@given(st.lists(st.sampled_from(["step", "step", "tool", "restart", "undo", "redo", "rewind"])))
def test_whatever_was_done_undo_and_redo_cancel_and_the_log_makes_the_state(moves):
    stage = staged()
    stage.history.checkpoints = Checkpoints(stage.sim, budget=60_000)
    for move in moves:
        state, at_end = stage.sim.hash(), not stage.history.has_future
        if move == "step":
            stage.step()
            stage.history.stepped(0.2)
        elif move == "rewind":
            stage.go_to(stage.sim.tick - 2)
        elif move in ("tool", "restart"):
            stage.apply(move, DAB if move == "tool" else {})
        else:
            there, back = (stage.undo, stage.redo)[:: 1 if move == "undo" else -1]
            if there() and at_end:
                reached = stage.sim.hash()
                assert (back(), stage.sim.hash()) == (True, state)
                assert (there(), stage.sim.hash()) == (True, reached)
    again = animalcule.load(POND, seed=1)
    for tick, name, arguments in stage.history.replay().commands:
        again.step(tick - again.tick)
        if name != "(check)":
            again.apply(name, **arguments)
    assert again.hash() == stage.sim.hash()


def test_abandoned_lines_share_the_budget_and_are_still_reached():
    stage, ends = staged(), []
    stage.history.checkpoints = Checkpoints(stage.sim, budget=200_000)
    for _ in range(6):
        advance(stage, 40)
        ends.append(stage.sim.hash())
        stage.go_to(stage.sim.tick - 30)
        stage.apply("tool", DAB)
        assert stage.history.checkpoints.size <= 200_000
    assert [stage.redo() and stage.sim.hash() for _ in ends] == ends[::-1]


def test_a_run_of_undos_leaves_one_end_and_a_short_rewind_none():
    stage = staged()
    for _ in range(20):
        stage.step()
    stage.go_to(15)
    stage.step()
    assert not stage.undo_stack.ends
    for _ in range(5):
        stage.apply("tool", DAB)
    cells = len(stage.sim["cells"])
    while stage.undo():
        pass
    assert [len(end.state.arrays["tables/cells/id"]) for end in stage.undo_stack.ends] == [cells]


@pytest.mark.parametrize("batch", [1, 5])
def test_a_failing_tick_is_rolled_back_and_those_before_it_are_kept(batch):
    @system(Phase.INTERACT, python=True)
    def sabotage(position: Write[Position], clock: Clock):
        if clock.tick == 12:
            position[...] = 0
            raise ZeroDivisionError

    stage = staged(dataclasses.replace(POND, systems=[*POND.systems, sabotage]))
    advance(stage, 13 - batch)
    good = stage.sim.copy()
    good.step(batch - 1)
    with pytest.raises(SystemFailure, match="sabotage"):
        stage.step(batch + 3)
    assert stage.sim.hash() == good.hash()


def test_so_is_one_whose_metric_fails():
    @animalcule.metric
    def brittle(clock: Clock):
        return 1 / (clock.tick - 12)

    stage = staged(dataclasses.replace(POND, metrics=[brittle], chart_every=4))
    with pytest.raises(ZeroDivisionError):
        stage.step(20)
    assert stage.sim.tick == 11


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


def test_a_replay_begins_from_its_seed_and_can_be_scrubbed_both_ways(game):
    played, seen, path = game
    assert not read_replay(path).start.arrays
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


def test_a_replay_saved_again_has_its_own_camera_until_the_player_takes_it(tmp_path):
    def seen(zoom):
        return {"x": 0.5, "y": 0.5, "zoom": zoom, "overlays": []}

    def cameras(stage):
        write_replay(stage.history.replay(), tmp_path / "a.replay")
        commands = read_replay(tmp_path / "a.replay").commands
        return [(tick, given["zoom"]) for tick, name, given in commands if name == "(camera)"]

    played = staged()
    for tick in range(8):
        played.history.note_camera(seen(1 + tick // 2))
        played.step()
    assert cameras(played) == [(0, 1), (2, 2), (4, 3), (6, 4)]
    opened = open_target(tmp_path / "a.replay", mods=[read_mod(pond.__file__)])
    watched = Stage(opened, Request("replay"))
    for tick in range(8):
        watched.history.note_camera(seen(9), directed=tick < 3)
        watched.step()
    assert cameras(watched) == [(0, 1), (2, 2), (3, 9)]
    played.go_to(3)
    played.history.note_camera(seen(7))
    assert cameras(played) == [(0, 1), (2, 2), (3, 7)]


def test_a_replay_says_when_it_diverges(game, caplog):
    stage, _, path = game
    replay = stage.history.replay()
    meddled = [Command(0, "set", {"values": {"death_chance": 0.2}}), *replay.commands]
    write_replay(dataclasses.replace(replay, commands=meddled), path)
    sim = animalcule.load(path, mods=[pond.__file__])
    sim.step(40)
    assert sim.script.diverged_at <= 6
    assert caplog.text.count("diverged") == 1
